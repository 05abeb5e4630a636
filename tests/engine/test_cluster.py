import contextlib
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from benchmark import BenchError
from benchmark.engine.running import cluster as client_side
from benchmark.engine.running import remote
from benchmark.engine.running.snapshot import Snapshot
from tests.engine.small_study import TOOLS, SmallStudy, descendants, living, rows, wait_for

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")

PLUGIN = """
    import beside

    def fit():
        note("fits", os.environ.get("BENCH_WORKER_CACHE", "local"))
        note("gpus", os.environ.get("CUDA_VISIBLE_DEVICES"))
        time.sleep(0.1)
        if (NOTES / "trap").exists() and (NOTES / "fits").read_text().count("wearbench") > 3:
            with __import__("contextlib").suppress(FileNotFoundError):
                (NOTES / "trap").unlink()
                start_a_child()
                hang_holding_the_gil()

    method("line", fit, lambda y: y + beside.SHIFT)
    method("hangs", lambda: (start_a_child(), hang_holding_the_gil()))
    method("segfaults", lambda: ctypes.string_at(0))
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler and two workers, on loopback, in a folder with no plugin in it."""
    folder = tmp_path_factory.mktemp("dask")
    with contextlib.ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            environment = os.environ | {"CUDA_VISIBLE_DEVICES": "0,1"}
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=environment, **quiet))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        wait_for(lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").stat().st_size)
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        workers = [start("worker", address, "--nthreads=1", "--no-nanny", f"--local-directory={n}") for n in "ab"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, workers=workers, scheduler=scheduler)


@pytest.fixture
def study(tmp_path):
    (tmp_path / "beside.py").write_text("SHIFT = 0.5")
    return SmallStudy(tmp_path, PLUGIN)


def test_the_numbers_are_a_local_runs_and_a_view_is_sent_once_to_each_worker(cluster, study, monkeypatch):
    local = study.run(seeds=4, cache_dir=study.folder / "other")
    sent, run = [], distributed.Client.run

    def noting(self, function, *arguments, **keywords):
        if function is remote.receive and arguments[3] == 0:
            sent.append(keywords["workers"][0])
            study.plugin.unlink(missing_ok=True)  # the workers cannot be reading them from here
            (study.folder / "beside.py").unlink(missing_ok=True)
        return run(self, function, *arguments, **keywords)

    monkeypatch.setattr(distributed.Client, "run", noting)
    monkeypatch.setattr(client_side, "CHUNK", 100)
    assert study.run(seeds=4, cluster=cluster.address).predictions.equals(local.predictions)
    assert len(set(study.notes("fits")) - {"local"}) == len(sent) == len(set(sent)) == 2
    assert len(study.stored()) == 2 * 4 * TOOLS


def test_a_hang_and_a_crash_fail_alone_and_spare_the_dask_workers(cluster, study):
    results = study.run("hangs,segfaults,line", cluster=cluster.address, timeout=1.5, splits="tool:test=T0")
    assert "Timed out after 1.5 s" in rows(results).reason["hangs"]
    assert "SIGSEGV" in rows(results).reason["segfaults"]
    assert rows(results).status["line"] == "ok"
    assert not living(study.notes("pids"))
    assert [worker.poll() for worker in cluster.workers] == [None, None]


def test_the_workers_of_one_machine_take_its_gpus_in_turn(cluster, study):
    """The variable alone is checked: no GPU is used."""
    study.write(PLUGIN.replace("beside.SHIFT)", "beside.SHIFT, network=True)"))
    study.run(seeds=4, cluster=cluster.address, device="cuda")
    assert set(study.notes("gpus")) == {"0", "1"}


def test_killing_the_run_ends_its_work_on_the_cluster(cluster, study):
    with study.start("--methods=hangs", "--splits=tool:test=T0", f"--cluster={cluster.address}") as run:
        try:
            wait_for(lambda: len(study.notes("pids")) == 2)
        finally:
            run.kill()
    wait_for(lambda: not living(study.notes("pids")), seconds=20)


def test_the_numbers_are_the_same_when_a_worker_is_killed_midway(cluster, study):
    local = study.run(seeds=4, cache_dir=study.folder / "other")
    (study.folder / "trap").touch()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(study.run, seeds=4, cluster=cluster.address)
        wait_for(lambda: len(study.notes("pids")) == 2)
        next(each for each in cluster.workers if int(study.notes("pids")[0]) in descendants(each)).kill()
        assert running.result().predictions.equals(local.predictions)
    wait_for(lambda: not living(study.notes("pids")), seconds=10)


def test_losing_the_scheduler_ends_the_run_with_a_message(cluster, study, monkeypatch):
    """The last use of the cluster."""
    monkeypatch.setattr(client_side, "CONNECT_SECONDS", 3)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(study.run, "hangs", cluster=cluster.address)
        wait_for(lambda: study.notes("pids"))
        cluster.scheduler.kill()
        with pytest.raises(BenchError, match="was lost"):
            running.result()


def test_a_worker_with_other_versions_is_named():
    code, worker = Snapshot(versions={"numpy": "1.0", "not-installed-here": "1"}), SimpleNamespace(address="a")
    differences = remote.begin("run", code, (3, 4), 0, worker)
    assert [(each.split()[0], each.split()[-1]) for each in differences] == [("Python", "3.4"), ("numpy", "1.0")]


def test_an_address_with_no_scheduler_is_refused(study, monkeypatch):
    monkeypatch.setattr(client_side, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(BenchError, match="no Dask scheduler answers"):
            study.run(cluster=f"tcp://127.0.0.1:{held.getsockname()[1]}")


def test_an_encrypted_address_without_certificates_says_what_is_missing(study):
    with pytest.raises(BenchError, match="needs certificates"):
        study.run(cluster="tls://127.0.0.1:9")
