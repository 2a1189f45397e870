import contextlib
import errno
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
import yaml

import screenbench
from helpers import COMMAND, ROOT, cli, read_fits, small_scenario, write

pytestmark = pytest.mark.slow

PLUGIN = """
    import time
    from screenbench import Screener, hookimpl

    def mine(y):
        import helper
        return helper.CHOICE

    def slow(data, rng):
        time.sleep(0.02)
        return rng.permutation(data.d)[:4]

    @hookimpl
    def screenbench_screeners():
        return [Screener("mine", mine), Screener("slow", slow)]
"""


def save(folder, screeners, **more):
    write(folder / "plugin.py", PLUGIN)
    if not (folder / "helper.py").exists():
        write(folder / "helper.py", "from deeper import CHOICE")
        write(folder / "deeper.py", "CHOICE = [0, 1]")
    return write(folder / "s.yaml", yaml.safe_dump(small_scenario(screeners, plugins=["plugin.py"], **more)))


def run(folder, screeners, *options, status=0, **more):
    """The number of fits that had to be run."""
    stderr = cli(folder, "run", save(folder, screeners, **more), "--out", "out", *options, status=status).stderr
    return int(stderr.split(" fits to run")[0].split()[-1])


def stored(folder):
    try:
        with contextlib.closing(sqlite3.connect(f"file:{folder}/out/results.sqlite?mode=rw", uri=True)) as store:
            return store.execute("SELECT count(*) FROM fits").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_only_new_fits_run_and_reports_cover_the_scenario_as_it_stands(tmp_path):
    assert run(tmp_path, ["omp", "slow"], report={}) == 12
    before = read_fits(tmp_path / "out")
    drawn = (tmp_path / "out/figures/rates.png").stat().st_mtime_ns
    assert run(tmp_path, ["omp", "slow"], report={}) == 0
    assert (tmp_path / "out/figures/rates.png").stat().st_mtime_ns == drawn

    changed = [{"method": "slow", "label": "renamed"}, "sis", "omp"]
    plan = cli(tmp_path, "run", save(tmp_path, changed), "--out", "out", "--replications", 8, "--dry-run").stdout
    assert "stored:  12\nto run:  12" in plan
    assert run(tmp_path, changed, "--replications", 8) == 12
    assert run(tmp_path, changed[:1], "--replications", 4, report={}) == 0
    assert read_fits(tmp_path / "out")["support"].tolist() == before.query("screener == 'slow'")["support"].tolist()[:4]
    assert not (tmp_path / "out/figures/criterion.png").exists()  # no path method is left


def test_editing_a_helpers_helper_refits_that_screener_alone(tmp_path):
    run(tmp_path, ["mine", "omp"])
    write(tmp_path / "deeper.py", "CHOICE = [0, 2]")
    assert run(tmp_path, ["mine", "omp"]) == 6
    assert set(read_fits(tmp_path / "out").query("screener == 'mine'")["support"]) == {"0 2"}


def test_failed_fits_are_tried_again_and_a_new_metric_needs_no_refit(tmp_path):
    write(tmp_path / "helper.py", "import os\nCHOICE = [0] if os.path.exists('mended') else None")
    assert run(tmp_path, ["mine", "sis"], status=1) == 12
    (tmp_path / "mended").touch()
    assert run(tmp_path, ["mine", "sis"]) == 6
    metric = """
        from screenbench import Metric, hookimpl
        @hookimpl
        def screenbench_metrics():
            return [Metric("twice_the_size", lambda outcome: 2 * len(outcome.selected))]
    """
    write(tmp_path / "metric.py", metric)
    write(tmp_path / "s.yaml", yaml.safe_dump(small_scenario(["mine", "sis"], plugins=["plugin.py", "metric.py"])))
    assert "0 fits to run" in cli(tmp_path, "run", "s.yaml", "--out", "out").stderr

    (tmp_path / "elsewhere").mkdir()
    shutil.move(tmp_path / "out/results.sqlite", tmp_path / "elsewhere")
    for source in tmp_path.glob("*.*"):
        source.unlink()
    cli(tmp_path, "report", "elsewhere")
    assert pd.read_csv(tmp_path / "elsewhere/summary.csv")["twice_the_size"].tolist() == [2, 16]


def test_killed_at_twenty_random_moments_a_run_ends_as_an_unbroken_one(tmp_path):
    file = save(tmp_path, ["omp", "slow", {"method": "lasso", "criterion": "cv"}], replications=300)
    cli(tmp_path, "run", file, "--out", "whole", "--jobs", 2)
    counts = []
    for kill, delay in enumerate(np.random.default_rng(0).random(20)):
        before = stored(tmp_path)
        process = subprocess.Popen(
            [*COMMAND, "run", file, "--out", "out", "--jobs", "1"], cwd=tmp_path, stderr=subprocess.DEVNULL
        )
        while kill % 2 and stored(tmp_path) == before and process.poll() is None:  # every other kill waits for fits
            time.sleep(0.05)
        time.sleep(delay * (0.3 if kill % 2 else 1))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        counts.append(stored(tmp_path))
    assert counts == sorted(counts)
    assert len(set(counts)) >= 10
    cli(tmp_path, "run", file, "--out", "out", "--jobs", 1)
    pd.testing.assert_frame_equal(read_fits(tmp_path / "out"), read_fits(tmp_path / "whole"), check_exact=True)


def test_ctrl_c_keeps_finished_fits_and_says_how_to_go_on(tmp_path):
    file = save(tmp_path, ["slow"], replications=2000)
    process = subprocess.Popen(
        [*COMMAND, "run", file, "--out", "out"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it as ignored
    )
    while not stored(tmp_path) and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    stderr = process.communicate()[1]
    assert process.returncode == 130
    assert "run the same command" in stderr
    assert "Traceback" not in stderr
    assert 0 < stored(tmp_path) < 2000
    row = screenbench.load(tmp_path / "out").summary.iloc[0]
    assert row["incomplete"]
    assert np.isnan(row["coverage"])


def test_a_full_disk_gives_a_clear_error_and_an_intact_store(tmp_path):
    run(tmp_path, ["sis"])
    room = (tmp_path / "out/results.sqlite").stat().st_size + 20_000

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = cli(tmp_path, "run", "s.yaml", "--out", "out", "--replications", 500, status=2, preexec_fn=limit)
    assert "disk may be full" in done.stderr
    with contextlib.closing(sqlite3.connect(tmp_path / "out/results.sqlite")) as store:
        assert store.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert run(tmp_path, ["sis"]) == 0


def test_only_the_runs_own_files_are_ever_replaced(tmp_path):
    mine = [write(tmp_path / "out" / name, "mine") for name in ("notes.txt", "figures/plot.png", "report.md")]
    assert "report.md" in cli(tmp_path, "run", save(tmp_path, ["sis"]), "--out", "out", "--fresh", status=2).stderr
    assert mine[-1].read_text() == "mine"
    mine.pop().unlink()
    assert run(tmp_path, ["sis"]) == run(tmp_path, ["sis"], "--fresh") == 6
    assert [file.read_text() for file in mine] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 7", "has format 7"), ("PRAGMA application_id = 0", "not a screenbench store")],
)
def test_a_newer_or_foreign_store_is_refused_and_left_alone(tmp_path, change, message):
    store = shutil.copytree(ROOT / "tests/fixtures/store-format-1", tmp_path / "out") / "results.sqlite"
    with contextlib.closing(sqlite3.connect(store)) as connection:
        connection.execute(change)
    content = store.read_bytes()
    assert message in cli(tmp_path, "run", "quick", "--out", "out", "--fresh", status=2).stderr
    assert store.read_bytes() == content


def test_a_format_1_store_opens_whole():
    folder = ROOT / "tests/fixtures/store-format-1"
    results, expected = screenbench.load(folder), pd.read_csv(folder / "expected-fits.csv", dtype={"support": str})
    assert set(expected["status"]) == {"ok", "error"}
    pd.testing.assert_frame_equal(results.fits[expected.columns].replace("", np.nan), expected, check_dtype=False)


def test_a_format_1_manifest_is_written_again_with_all_that_it_had():
    folder = ROOT / "tests/fixtures/store-format-1"
    with contextlib.closing(sqlite3.connect(folder / "results.sqlite")) as store:
        [[stored_text]] = store.execute("SELECT manifest FROM scenario")
    written = screenbench.load(folder).manifest.to_json()

    def within(old, new):
        if isinstance(old, dict):
            return all(within(value, new[key]) for key, value in old.items())
        return len(old) == len(new) and all(map(within, old, new, strict=True)) if isinstance(old, list) else old == new

    assert within(json.loads(stored_text), json.loads(written))


def test_functions_and_estimators_run_from_a_dict_and_are_never_reused(tmp_path):
    from sklearn.feature_selection import SelectKBest, f_regression

    choice = [0, 1]
    spec = small_scenario([{"method": lambda y: choice, "label": "closure"}, SelectKBest(f_regression, k=8), "sis"])
    first = screenbench.run(spec, out=tmp_path, jobs=1).fits.set_index("screener")["support"]
    assert set(first["closure"]) == {"0 1"}
    assert first["SelectKBest"].tolist() == first["sis"].tolist()
    choice = [2]
    assert set(screenbench.run(spec, out=tmp_path, jobs=1).fits.query("screener == 'closure'")["support"]) == {"2"}


@pytest.mark.parametrize(
    ("loading", "edited"),
    [
        ("sys.path.insert(0, HERE + '/lib'); import core", "lib/core.py"),
        ("importlib.import_module(f'variants.{name}')", "variants/fast.py"),
        ("runpy.run_path(HERE + '/' + name)", "deep/er/any.py"),
        ("pass", "prior.txt"),
        ("pass", "listed.txt"),
    ],
)
def test_indirect_code_and_default_files_are_part_of_a_fits_identity(tmp_path, loading, edited):
    from screenbench.runner.identity import Identities
    from screenbench.scenario.load import load_scenario

    def key():
        return Identities(load_scenario(file)).manifest(tmp_path).screeners[0].key

    plugin = f"""
        from pathlib import Path
        from screenbench import Screener, hookimpl
        def mine(y, *, prior: Path = Path("prior.txt"), more: list[Path] = ()):
            {loading}
        @hookimpl
        def screenbench_screeners():
            return [Screener("mine", mine)]
    """
    write(tmp_path / "p.py", plugin)
    file = write(
        tmp_path / "s.yaml",
        yaml.safe_dump(small_scenario([{"method": "mine", "more": ["listed.txt"]}], plugins=["p.py"])),
    )
    for name in (edited, "prior.txt", "listed.txt"):
        write(tmp_path / name, "K = 1")
    before = key()
    write(tmp_path / "notes.txt", "no part of it")
    assert key() == before
    write(tmp_path / edited, "K = 2")
    assert key() != before


def test_a_copied_project_reuses_its_fits_and_replays_its_own_code(tmp_path):
    (tmp_path / "a").mkdir()
    run(tmp_path / "a", ["mine"])
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert "to run:  0" in cli(copy, "run", "s.yaml", "--out", "out", "--dry-run").stdout
    write(copy / "deeper.py", "CHOICE = [7]")
    assert (
        "selected: 7"
        in cli(copy, "replay", "out", "--design", "small", "--screener", "mine", "--replication", 0).stdout
    )


def test_code_that_has_moved_does_not_silently_stop_counting():
    from screenbench.runner.identity import harness_digest

    with pytest.raises(FileNotFoundError, match="moved/"):
        harness_digest(["screening/*.py", "moved/*.py"])


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_with_the_way_out(tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(screenbench.InputError, match=f"cannot lock {tmp_path}: .* a folder on a local disk"):
        screenbench.run("quick", out=tmp_path)


def test_a_shorter_time_out_loses_no_finished_fit(tmp_path):
    def statuses(timeout):
        totals = []
        file = save(tmp_path, ["slow"], timeout=timeout)
        results = screenbench.run(file, out=tmp_path / "out", jobs=1, watch=lambda now: totals.append(now.total))
        return totals[0], set(results.fits["status"])

    assert [statuses(timeout) for timeout in (60, 0.01, 60)] == [(6, {"ok"}), (0, {"timeout"}), (0, {"ok"})]


def test_fresh_discards_only_this_scenarios_fits(tmp_path):
    def fitted(screeners, **options):
        totals = []
        screenbench.run(
            small_scenario(screeners), tmp_path, jobs=1, watch=lambda now: totals.append(now.total), **options
        )
        return totals[0]

    assert [fitted(["omp"]), fitted(["sis"]), fitted(["sis"], fresh=True), fitted(["omp"])] == [6, 6, 6, 0]


def test_data_that_differ_from_the_stored_stop_a_run_until_it_starts_afresh(tmp_path):
    plugin = """
        import numpy as np
        from screenbench import Predictors, hookimpl
        @hookimpl
        def screenbench_generators():
            return [Predictors("unseeded", lambda n, d: np.random.default_rng().random((n, d)))]
    """

    def again(screener, **options):
        spec = small_scenario([screener], plugins=[write(tmp_path / "p.py", plugin)])
        spec["designs"][0]["predictors"] = "unseeded"
        return screenbench.run(spec, tmp_path / "out", jobs=1, **options)

    again("omp")
    with pytest.raises(screenbench.InputError, match="the data differ"):
        again("sis")
    assert again("sis", fresh=True).unfinished == 0
    assert stored(tmp_path) == 6  # OMP's fits were to other data


def test_results_load_while_a_run_is_adding_to_them(tmp_path, monkeypatch):
    from screenbench.store.sqlite import Store

    screenbench.run(small_scenario(["sis"]), tmp_path, jobs=1)
    truths = Store.truths
    monkeypatch.setattr(Store, "truths", lambda store, design, _: truths(store, design, 4))  # as if read earlier
    assert screenbench.load(tmp_path).fits["replication"].tolist() == [0, 1, 2, 3]
