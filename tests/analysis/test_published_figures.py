"""Rates from separate plain NumPy simulations, which ours must match within Monte Carlo error."""

import pytest
from scipy import stats

import screenbench
from helpers import small_scenario
from screenbench.analysis.published import reproductions

pytestmark = pytest.mark.slow


def assert_same_rate(percent, replications, successes, trials):
    ours = round(percent * replications / 100)
    assert stats.fisher_exact([[ours, replications - ours], [successes, trials - successes]]).pvalue > 0.001


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return screenbench.run("paper", out=tmp_path_factory.mktemp("paper"))


@pytest.mark.parametrize(
    ("design", "screener", "covered", "fitted", "trials"),
    [
        ("IP", "OMP", 990, 902, 1000),
        ("AC", "OMP", 1000, 966, 1000),
        ("GV", "OMP", 1000, 964, 1000),
        ("IP", "FR", 993, 899, 1000),
        ("IP", "SIS", 4, 0, 200),
        ("IP", "one-step SCAD", 170, 26, 200),
        ("IP", "ISIS-SCAD", 59, 57, 60),
    ],
)
def test_the_papers_designs(paper, design, screener, covered, fitted, trials):
    row = paper.summary.set_index(["design", "screener"]).loc[design, screener]
    assert_same_rate(row["coverage"], 100, covered, trials)
    assert_same_rate(row["correctly_fitted"], 100, fitted, trials)


def test_the_report_shows_where_the_printed_table_is_wrong(paper):
    verdicts = {(item.cell.design.name, item.printed.column): item.agrees for item in reproductions(paper)}
    assert verdicts["AC", "coverage"]
    assert not verdicts["GV", "correctly_fitted"]
    assert (paper.folder / "report.md").read_text().count("contradicts itself") == 2


def test_rerunning_the_paper_refits_nothing(paper):
    totals = set()
    screenbench.run("paper", out=paper.folder, watch=lambda progress: totals.add((progress.total, progress.reused)))
    assert totals == {(0, 2700)}


def test_ridge_holp_under_equicorrelation(tmp_path):
    design = {
        "n": 125,
        "d": 1250,
        "predictors": {"kind": "equicorrelated", "rho": 0.6},
        "coefficients": {"kind": "fan_lv", "size": 3},
        "noise": {"r2": 0.9},
    }
    spec = {"replications": 600, "designs": [design], "screeners": [{"method": "ridge_holp", "size": 26}]}
    coverage = screenbench.run(spec, out=tmp_path).summary["coverage"][0]
    assert_same_rate(coverage, 600, 586, 600)


def test_a_whole_number_is_not_taken_as_rounded_to_the_unit(tmp_path):
    spec = small_scenario([{"method": "sis", "size": 3}])
    spec["designs"][0]["published"] = {"source": "x", "sis": {"fdp": 0.00, "model_size": 3.00}}
    assert [item.agrees for item in reproductions(screenbench.run(spec, out=tmp_path, jobs=1))] == [False, True]
