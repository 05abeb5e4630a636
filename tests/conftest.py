import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

# One thread, as in a worker: for the libraries that pytest's plugins have loaded, and for those still to come.
threadpool_limits(1)
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real public data."""
    if not os.environ.get("BENCH_DATA"):
        pytest.skip("BENCH_DATA is not set, so the public data sets are not at hand")
    return Path(os.environ["BENCH_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests never touch the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
