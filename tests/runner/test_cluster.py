"""A real Dask scheduler and workers, all on the loopback address."""

import json
import os
import subprocess
import sys
import time

import pandas as pd
import pytest
import yaml

import screenbench
from helpers import COMMAND, ROOT, cli, install_r_package, needs_r, read_fits, small_scenario, write

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")

PLUGIN = """
    import os, time
    from screenbench import Screener, hookimpl
    import helper

    def slow(data, rng):
        time.sleep(0.03)
        return rng.permutation(data.d)[:helper.SIZE]

    def shipped(y):
        return [0] if "screenbench-" in helper.__file__ else [1]

    @hookimpl
    def screenbench_screeners():
        others = {"aborts": lambda y: os.abort() if y[0] > 0 else [0], "hangs": lambda y: time.sleep(99)}
        return [Screener("slow", slow), Screener("shipped", shipped), *(Screener(*pair) for pair in others.items())]
"""


@pytest.fixture
def cluster(tmp_path):
    def start(program, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *local]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path / "dask")}
        environment["R_LIBS"] = str(tmp_path / "workers-library")
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL))

    processes, file = [], tmp_path / "scheduler.json"
    try:
        start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        write(tmp_path / "study/plugin.py", PLUGIN)
        write(tmp_path / "study/helper.py", "SIZE = 3")
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def finished(folder):
    try:
        return len(screenbench.load(folder).fits)
    except screenbench.InputError:
        return 0


def test_a_run_that_loses_a_worker_half_way_ends_as_a_local_one(tmp_path, cluster):
    address, (_, *workers) = cluster
    spec = small_scenario(["slow", "omp"], plugins=["plugin.py"], replications=100)
    table = {"kind": "file", "path": "spectra.csv", "drop": ["protein"]}
    spec["designs"].append({"name": "file", "predictors": table, "coefficients": {"kind": "fan_lv", "size": 2}})
    write(tmp_path / "study/spectra.csv", (ROOT / "scenarios/example_spectra.csv").read_text())
    file = write(tmp_path / "study/s.yaml", yaml.safe_dump(spec))
    cli(tmp_path, "run", file, "--out", "local")

    run = subprocess.Popen(
        [*COMMAND, "run", file, "--out", "dask-out", "--scheduler", address], cwd=tmp_path, stdout=subprocess.DEVNULL
    )
    while (done := finished(tmp_path / "dask-out")) < 100 and run.poll() is None:
        time.sleep(0.1)
    workers[0].kill()
    assert done < 400
    assert run.wait(120) == 0
    pd.testing.assert_frame_equal(read_fits(tmp_path / "dask-out"), read_fits(tmp_path / "local"), check_exact=True)


def test_files_are_shipped_and_faults_are_isolated(tmp_path, cluster):
    address, (_, *workers) = cluster
    spec = small_scenario(["shipped", "aborts", "hangs"], plugins=["plugin.py"], timeout=0.5)
    cli(
        tmp_path,
        "run",
        write(tmp_path / "study/s.yaml", yaml.safe_dump(spec)),
        "--out",
        "out",
        "--scheduler",
        address,
        status=1,
    )
    fits = read_fits(tmp_path / "out").set_index("screener")
    assert set(fits.loc["shipped", "support"]) == {"0"}
    assert set(fits.loc["aborts", "status"]) == {"ok", "crashed"}
    assert set(fits.loc["hangs", "status"]) == {"timeout", "skipped"}
    assert [worker.poll() for worker in workers] == [None, None]
    for _ in range(100):
        left = list((tmp_path / "dask").rglob("helper.py"))
        time.sleep(0.1 if left else 0)
    assert left == []


@needs_r
@pytest.mark.parametrize("loading", ["tiny::k", "loadNamespace(paste0('ti', 'ny'))$k"])
def test_a_worker_with_another_version_of_an_r_package_is_refused(tmp_path, cluster, monkeypatch, loading):
    install_r_package(tmp_path / "workers-library", 2, "2.0")
    install_r_package(tmp_path / "library", 1)
    monkeypatch.setenv("R_LIBS", str(tmp_path / "library"))
    script = write(tmp_path / "study/f.R", f"screen <- function(X, y) {loading}")
    with pytest.raises(screenbench.InputError, match="another version of R tiny"):
        screenbench.run(small_scenario([{"method": "r", "script": script}]), tmp_path / "out", scheduler=cluster[0])
    assert screenbench.load(tmp_path / "out").fits.empty


def test_a_run_says_when_its_last_worker_has_gone_and_gives_one_error_when_the_scheduler_does(tmp_path, cluster):
    address, (scheduler, *workers) = cluster
    spec = small_scenario(["slow"], plugins=["plugin.py"], replications=5000)
    command = [*COMMAND, "run", write(tmp_path / "study/s.yaml", yaml.safe_dump(spec)), "--out", "out"]
    with (tmp_path / "said").open("w") as said:
        run = subprocess.Popen([*command, "--scheduler", address], cwd=tmp_path, stderr=said)
    try:
        while not finished(tmp_path / "out") and run.poll() is None:
            time.sleep(0.1)
        before = (tmp_path / "said").read_text().count("has no workers")
        for worker in workers:
            worker.kill()
        deadline = time.monotonic() + 30
        while (tmp_path / "said").read_text().count("has no workers") == before:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        scheduler.kill()
        assert run.wait(90) == 2
    finally:
        run.kill()
    *progress, last = (tmp_path / "said").read_text().splitlines()
    assert last.startswith("error: lost the Dask scheduler")
    assert all(line.startswith(("5,000 fits", "Fits", "The scheduler has no", "Compiling")) for line in progress)


def test_a_client_brings_its_own_credentials_and_an_adaptive_cluster_starts_from_none(tmp_path):
    pytest.importorskip("cryptography")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, security=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert cluster.scheduler_address.startswith("tls://")
        cluster.adapt(maximum=1, wait_count=100, interval="100ms")
        assert screenbench.run(small_scenario(["omp"]), tmp_path / "out", scheduler=client).unfinished == 0
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
        assert plugins
        assert "screenbench" not in str(plugins)
