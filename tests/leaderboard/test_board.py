import json
import shutil

import numpy as np
import pytest
import yaml

import screenbench
from browser import opened
from helpers import ROOT, cli, small_scenario, write
from screenbench.leaderboard.board import baselines, read_board, read_entry
from screenbench.leaderboard.gate import compare
from screenbench.leaderboard.summary import check_summary
from screenbench.report.text import to_text

pytestmark = pytest.mark.slow

PLUGIN = """
    from screenbench import Screener, hookimpl

    def mine(data, rng, *, loses: float = 0, fails: float = 0):
        draw = rng.random()
        assert draw >= fails
        return [0] if draw < loses else [0, 1]

    @hookimpl
    def screenbench_screeners():
        return [Screener("mine", mine)]
"""
RUNS = {
    "reseeded": (["omp", "mine"], 2),
    "first": (["omp", "mine"], 1),
    "lossy": (["omp", {"method": "mine", "loses": 0.15}], 1),
    "failing": ([{"method": "mine", "fails": 0.05}], 1),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    write(folder / "mine.py", PLUGIN)
    for name, (screeners, seed) in RUNS.items():
        spec = small_scenario(screeners, plugins=["mine.py"], replications=100, seed=seed)
        cli(
            folder,
            "run",
            write(folder / "s.yaml", yaml.safe_dump(spec)),
            "--out",
            name,
            "--jobs",
            1,
            status=int(name == "failing"),
        )
    cli(folder, "leaderboard", "record", "first")
    return folder


def check(runs, name, *options, status):
    return " ".join(cli(runs, "leaderboard", "check", name, "--no-time", *options, status=status).stdout.split())


def test_the_same_outcomes_pass_and_are_recorded_once(runs):
    assert "passed" in check(runs, "first", status=0)
    cli(runs, "leaderboard", "record", "first")
    assert len(list((runs / "reports/leaderboard").iterdir())) == 1


def test_losing_a_variable_now_and_then_is_a_regression_and_mending_it_is_not(runs):
    table = check(runs, "lossy", status=1)
    assert "| mine | small | coverage (%) | 100.0 |" in table
    assert "| omp | small | coverage" not in table
    assert "improvement" in check(runs, "first", "--against", "lossy", status=0)


def test_new_failures_and_vanished_screeners_are_regressions(runs):
    table = check(runs, "failing", status=1)
    assert "| mine | small | failed fits | 0 |" in table
    assert "| omp | all designs | the screener has vanished |" in table


def test_a_check_that_compares_nothing_does_not_pass(runs):
    assert "Not comparable" in check(runs, "reseeded", status=1)
    assert "no entries" in check(runs, "first", "--board", "nowhere", status=1)


def retimed(entry, factor, noise, **changes):
    """The entry with made-up times, so that this machine's noise plays no part."""
    fields, rng = entry.model_dump(), np.random.default_rng(int(100 * factor))
    for outcomes in fields["designs"][0]["screeners"].values():
        outcomes["relative_times"] = (factor * rng.lognormal(0, noise, 10).repeat(10)).tolist()
    return type(entry).model_validate(fields | {"busy": False} | changes)


@pytest.mark.parametrize(
    ("factor", "noise", "changes", "passes"),
    [
        (2, 0.05, {}, False),
        (1.15, 0.001, {}, True),  # certain but small
        (1.4, 1.0, {}, True),  # large but uncertain
        (0.5, 0.05, {}, True),
        (2, 0.05, {"hardware": ["another"]}, True),
        (1.45, 0.02, {}, False),
        (1.45, 0.02, {"busy": True}, True),
        (2, 0.05, {"busy": True}, False),
        (2, 0.05, {"resumed": True}, True),
    ],
)
def test_a_slowdown_must_be_large_significant_and_comparable(runs, factor, noise, changes, passes):
    entry = read_entry(runs / "first")
    before, after = retimed(entry, 1, noise), retimed(entry, factor, noise, **changes)
    assert compare(before, after).passed is passes
    assert compare(before, after, slowdown=None).passed


@pytest.mark.parametrize(("share", "factor"), [(0.5, 21), (0.5, 5), (0.2, 50)])
def test_a_slowdown_on_only_some_data_sets_fails(runs, share, factor):
    before = retimed(read_entry(runs / "first"), 1, 0.05)
    fields = before.model_dump()
    times = fields["designs"][0]["screeners"]["mine"]["relative_times"]
    times[:] = np.where(np.random.default_rng(0).random(100) < share, factor, 1) * times
    [change] = compare(before, type(before).model_validate(fields)).changes
    assert (change.screener, change.metric, change.verdict) == ("mine", "time", "regression")


def test_a_real_run_that_is_slow_on_half_of_its_data_sets_fails(tmp_path):
    plugin = """
        import time
        from screenbench import Screener, hookimpl
        def mine(y, *, extra: float = 0):
            time.sleep(0.001 + extra * (y[0] > 0))
            return [0, 1]
        @hookimpl
        def screenbench_screeners():
            return [Screener("mine", mine)]
    """
    for name, extra in (("before", 0), ("after", 0.02)):
        spec = small_scenario([{"method": "mine", "extra": extra}], plugins=[write(tmp_path / "p.py", plugin)])
        screenbench.run(spec, tmp_path / name, jobs=1, replications=100)
    assert not compare(read_entry(tmp_path / "before"), read_entry(tmp_path / "after")).passed


@pytest.mark.parametrize(("factor", "passes"), [(1, True), (2, False)])
def test_time_is_still_gated_against_a_format_1_entry(factor, passes):
    old = read_board(ROOT / "reports/leaderboard")[0]
    fields = old.model_dump() | {"format": 2}
    for design in fields["designs"]:
        for outcomes in design["screeners"].values():
            outcomes["relative_times"] = (factor * np.repeat(outcomes["relative_times"], 20)).tolist()
    assert compare(old, type(old).model_validate(fields)).passed is passes


def test_a_run_that_reuses_fits_is_marked_as_resumed(runs, tmp_path):
    shutil.copytree(runs / "first", tmp_path / "out")
    assert not read_entry(tmp_path / "out").resumed
    spec = small_scenario(["omp"], replications=100)
    cli(tmp_path, "run", write(tmp_path / "s.yaml", yaml.safe_dump(spec)), "--out", "out")
    assert read_entry(tmp_path / "out").resumed


def test_a_board_of_several_entries_builds_and_opens(runs, tmp_path):
    for name in ("reseeded", "failing", "lossy", "first"):
        cli(runs, "leaderboard", "record", name, "--board", tmp_path)
    for _ in range(2):
        cli(runs, "leaderboard", "build", "--board", tmp_path)
    assert "1 of 4 entries" in (tmp_path / "LEADERBOARD.md").read_text()
    with opened(tmp_path / "index.html") as page:
        assert page.get_by_role("heading", name="Changes in entry 3").is_visible()
        assert set(page.locator("table").first.locator("tbody td:first-child").all_inner_texts()) == {"mine"}
    write(tmp_path / "index.html", "my own page")
    assert "not written by screenbench" in cli(runs, "leaderboard", "build", "--board", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: text.replace('"missed":"0 ', '"missed":"'), "does not have 100 replications"),
        (lambda text: json.dumps(json.loads(text) | {"format": 3}), "has format 3"),
        (lambda text: "[]", "is damaged"),
    ],
)
def test_a_damaged_entry_is_named(runs, tmp_path, damage, message):
    [entry] = (runs / "reports/leaderboard").glob("*.json")
    write(tmp_path / "broken.json", damage(entry.read_text()))
    stderr = cli(runs, "leaderboard", "build", "--board", tmp_path, status=2).stderr
    assert "broken.json" in stderr
    assert message in stderr


def test_the_projects_own_entries_open():
    first = read_board(ROOT / "reports/leaderboard")[0]
    assert (first.format, first.scenario, len(first.designs)) == (1, "leaderboard-suite", 6)


def test_each_design_meets_the_newest_entry_that_has_its_data(runs):
    good, other, bad = (read_entry(runs / name) for name in ("first", "reseeded", "lossy"))
    other = other.model_copy(update={"date": bad.date})  # newer than the good one
    both = bad.model_copy(update={"designs": [*bad.designs, *other.designs]})
    assert [compare(*pair, slowdown=None).passed for pair in baselines(both, [good, other])] == [True, False]


def with_outcomes(entry, missed):
    """The entry's first design, with one screener that misses so many true variables in each replication."""
    fields, count = entry.model_dump(), len(missed)
    counts = {"missed": " ".join(missed), "false_positives": " ".join(missed), "relative_times": [1.0] * count}
    fields["designs"][0]["screeners"] = {"mine": fields["designs"][0]["screeners"]["mine"] | counts}
    return type(entry).model_validate(fields | {"replications": count, "screeners": {"mine": {}}})


@pytest.mark.parametrize("replications", range(1, 12))
def test_a_check_passes_only_if_a_total_collapse_would_have_failed_it(runs, replications):
    good, bad = (with_outcomes(read_entry(runs / "first"), word * replications) for word in "01")
    assert not compare(good, bad).passed
    assert compare(good, good).passed == bool(compare(good, bad).regressions) == (replications >= 8)
    said = to_text(check_summary(compare(good, bad)))
    assert " ok" not in said
    assert ("fewer than" in said) == (replications < 8)


def test_fits_that_were_skipped_before_hide_no_loss_in_the_others(runs):
    before, after = (with_outcomes(read_entry(runs / "first"), words) for words in ("0" * 30 + "-", "1" * 31))
    assert not compare(before, after).passed
