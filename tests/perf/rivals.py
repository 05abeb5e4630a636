"""The peers' side of `tests.perf.ratios`. It imports no wearbench, so that it also runs where the peers are installed.

    python tests/perf/rivals.py tsfresh WINDOWS.npy | benchopt FITS | csv FOLDER WINDOW

Each prints its seconds as JSON.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

# wearbench's name for each of tsfresh's statistics
STATISTICS = {
    "mean": "mean",
    "variance": "variance",
    "standard_deviation": "std",
    "root_mean_square": "rms",
    "median": "median",
    "maximum": "max",
    "absolute_maximum": "peak",
    "sum_values": "sum",
    "skewness": "skewness",
    "kurtosis": "kurtosis",
}
BENCHOPT_FILES = {
    "objective.py": """
from benchopt import BaseObjective
class Objective(BaseObjective):
    name = "nothing"
    def set_data(self): pass
    def get_objective(self): return {}
    def evaluate_result(self): return {"value": 0.0}
    def get_one_result(self): return {}
""",
    "datasets/nothing.py": """
from benchopt import BaseDataset
class Dataset(BaseDataset):
    name = "nothing"
    def get_data(self): return {}
""",
    "solvers/nothing.py": """
from benchopt import BaseSolver
class Solver(BaseSolver):
    name = "nothing"
    sampling_strategy = "run_once"
    def set_objective(self): pass
    def run(self, _): pass
    def get_result(self): return {}
""",
}


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def tsfresh(file):
    """The faster of one process and two. Building its long table is not counted."""
    import pandas as pd
    from tsfresh import extract_features

    windows = np.load(file)
    count, channels, samples = windows.shape
    frame = pd.DataFrame(windows.transpose(0, 2, 1).reshape(-1, channels)).add_prefix("c")
    frame["id"] = np.repeat(range(count), samples)
    settings = {"column_id": "id", "default_fc_parameters": dict.fromkeys(STATISTICS), "disable_progressbar": True}
    return min(timed(lambda jobs=jobs: extract_features(frame, n_jobs=jobs, **settings)) for jobs in (0, 2))


def benchopt(fits):
    """Cold and cached, in one process: without isolation, which is its fastest way."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in BENCHOPT_FILES.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        command = [Path(sys.executable).with_name("benchopt"), "run", folder, "--no-plot", "-r", fits]
        return [timed(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(2)]


def csv(folder, window):
    """pandas and SciPy under joblib, for the `del` feature set."""
    from joblib import Parallel, delayed

    files = sorted(Path(folder).glob("*.csv"))
    return timed(lambda: Parallel(n_jobs=2)(delayed(_features)(file, int(window)) for file in files))


def _features(file, window):
    import pandas as pd
    import pywt
    from scipy import fft, stats

    signal = pd.read_csv(file, header=None).to_numpy().T
    x = np.lib.stride_tricks.sliding_window_view(signal, window, axis=1)[:, :: window // 2]
    spectrum = np.abs(fft.rfft(x - x.mean(-1, keepdims=True)))
    columns = [np.sqrt((x**2).mean(-1)), x.var(-1), x.max(-1), np.ptp(x, axis=-1)]
    columns += [moment(each, -1) for each in (x, spectrum) for moment in (stats.skew, stats.kurtosis)]
    columns.append(sum((band**2).sum(-1) for band in pywt.wavedec(x, "db4", level=3)[1:]))
    return np.mean(columns, axis=-1)


if __name__ == "__main__":
    print(json.dumps({"tsfresh": tsfresh, "benchopt": benchopt, "csv": csv}[sys.argv[1]](*sys.argv[2:])))
