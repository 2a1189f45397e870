"""A scenario's `report` block."""

import itertools

import numpy as np
import pytest
import yaml
from scipy import stats

import screenbench
from helpers import NO_FIGURES, cli, write
from screenbench import InputError
from screenbench.analysis.paired import holm
from screenbench.api.results import Results
from screenbench.report.figures.canvas import Canvas
from screenbench.report.figures.curves import Curves
from screenbench.report.figures.style import Palette, house_style
from screenbench.report.names import Names
from screenbench.report.pivot import pivot
from screenbench.report.standings import overall_table
from screenbench.report.wording import fixed
from screenbench.scenario.load import load_scenario

STUDY = {
    "replications": 30,
    "designs": [
        {
            "name": "sweep",
            "d": 50,
            "predictors": {"kind": "autoregressive"},
            "coefficients": {"kind": "fixed", "values": [2, 0, -1.5]},
            "grid": {"n": [20, 40], "predictors.rho": [0, 0.5], "noise.sigma": [1, 2]},
        },
        {
            "name": "paired",
            "coefficients": {"kind": "fixed", "values": [2]},
            "cases": [{"n": 20, "d": 30}, {"n": 40, "d": 90}],
        },
    ],
    "screeners": ["omp", "lasso", {"method": "sis", "grid": {"size": [4, 9]}}, "isis"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return screenbench.run(STUDY | {"report": NO_FIGURES}, tmp_path_factory.mktemp("study"), jobs=1).folder


def with_report(folder, **report):
    return Results.read(folder, load_scenario(STUDY | {"report": report}).report)


def table(folder, **options):
    results = with_report(folder, tables=[options])
    return pivot(results, Names.of(results.manifest), results.manifest.report.tables[0])


def figures_of(own):
    """Each figure, by all the words that head it."""
    return {
        frozenset(
            word for text in (title, header, *(e.text for e in row[: own.stubs])) for word in text.split(", ") if word
        ): entry
        for title, rows in own.banded()
        for row in rows
        for header, entry in zip(own.full_headers[own.stubs :], row[own.stubs :], strict=True)
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_however_a_table_is_laid_out_every_figure_has_one_place_of_its_own(folder, seed):
    rng = np.random.default_rng(seed)
    factors = rng.permutation(["screener", "metric", "n", "rho", "sigma", "design"]).tolist()
    rows, columns = (factors[start : start + rng.integers(0, 3)] for start in (0, 3))
    own = table(folder, designs="sweep", rows=rows, columns=columns, metrics=["model_size", "estimation_error"])
    summary = screenbench.load(folder).summary.query("design.str.startswith('sweep')")
    values = [entry.value for row in own.rows for entry in row[own.stubs :]]
    assert sorted(values) == sorted([*summary["model_size"], *summary["estimation_error"]])


def test_a_figure_stands_under_its_own_settings_with_the_digits_asked_for(folder):
    own = table(folder, columns=["n", "predictors.rho"], metrics=["coverage", "model_size"], digits={"model_size": 3})
    found = figures_of(own)
    assert len(found) == 2 * 8 * 5
    for _, row in screenbench.load(folder).summary.query("design.str.startswith('sweep')").iterrows():
        place = {
            f"n = {row.n}",
            f"ρ = {row['predictors.rho']:g}",
            f"σ = {row['noise.sigma']:g}",
            row.screener.replace("=", " = "),
        }
        assert found[frozenset({"Model size", *place})].text == f"{row.model_size:.3f}"
        assert found[frozenset({"Coverage (%)", *place})].text == f"{row.coverage:.1f}"


def test_figures_can_be_left_out(folder):
    assert not (folder / "figures").exists()
    assert (folder / "tables/sweep.tex").exists()


def test_rounding_never_turns_a_rate_into_all_or_nothing():
    texts = [fixed(value, 0, is_percentage=True) for value in (0, 0.4, 50, 99.6, 100)]
    assert texts == ["0", "<1", "50", ">99", "100"]


def test_a_table_without_room_for_errors_gives_the_largest(folder):
    own = table(folder, designs="sweep", metrics=["coverage", "model_size"], uncertainty=False)
    largest = screenbench.load(folder).summary.query("design.str.startswith('sweep')")["model_size_se"].max()
    assert not any(entry.spread for row in own.rows for entry in row)
    assert "at most 9.2 for a rate" in own.notes  # 50 / √30 is 9.13
    assert largest <= float(own.notes.partition(" for model size")[0].rpartition(" ")[2]) < 1.1 * largest


def test_cases_stay_together_and_a_screeners_setting_can_run_across(folder):
    own = table(folder, designs="paired", metrics="coverage")
    assert own.full_headers[1:] == ["n = 20, d = 30", "n = 40, d = 90"]
    assert "(n, d) = (20, 30) and (40, 90)" in own.notes
    own = table(folder, designs="paired", rows="design", columns="size", metrics="model_size")
    assert [[entry.text for entry in row] for row in own.rows][1] == ["n = 40, d = 90", "4.00", "9.00"]
    assert own.caption.endswith("of sis.")


def test_a_figure_has_a_panel_for_each_other_setting_with_the_summarys_intervals(folder, monkeypatch):
    results = with_report(
        folder, figures=[{"metric": "coverage", "x": "n", "panels": "rho", "screeners": ["omp", "isis"]}]
    )
    drawn = []
    monkeypatch.setattr(Canvas, "picture", lambda canvas, name, caption: drawn.append(canvas))
    with house_style():
        list(Curves(results, Names(), Palette(results.ranked), results.manifest.report.figures[0]).pictures())
    [canvas] = drawn
    settings = list(itertools.product([1, 2], [0, 0.5]))
    assert canvas.layout.titles == [f"σ = {sigma}, ρ = {rho}" for sigma, rho in settings]
    for panel, (sigma, rho) in zip(canvas.panels, settings, strict=True):
        rows = results.summary[(results.summary["noise.sigma"] == sigma) & (results.summary["predictors.rho"] == rho)]
        for label, bars, line in zip(["omp", "isis"], panel.lines[::2], panel.lines[1::2], strict=True):
            own = rows[rows["screener"] == label]
            assert line.get_xydata().tolist() == own[["n", "coverage"]].to_numpy().tolist()
            assert (
                bars.get_ydata().reshape(-1, 3)[:, :2].tolist()
                == own[["coverage_low", "coverage_high"]].to_numpy().tolist()
            )


def test_screens_are_ranked_by_coverage_and_selectors_by_exact_recovery(folder):
    results = screenbench.load(folder)
    means = results.fits.groupby("screener")[["coverage", "correctly_fitted"]].mean()
    selectors, screens = ([row[0].text for row in rows] for _, rows in overall_table(results).banded())
    assert selectors == list(means.loc[["omp", "lasso"], "correctly_fitted"].sort_values(ascending=False).index)
    assert screens == list(means.drop(selectors)["coverage"].sort_values(ascending=False).index)


def test_another_metric_can_rank_them_all_with_an_error_that_leaves_out_the_spread_between_designs(folder):
    results = with_report(folder, rank_by="False_Positives")
    groups = results.fits.groupby(["screener", "design"])["false_positives"]
    means, errors = (
        groups.mean().groupby("screener").mean(),
        np.sqrt((groups.sem() ** 2).groupby("screener").sum()) / 10,
    )
    rows = overall_table(results).rows
    assert [row[0].text for row in rows] == list(means.sort_values().index)
    assert [row[2].detail for row in rows] == [f"({errors[row[0].text]:.2f})" for row in rows]


def test_a_focus_is_tested_against_each_rival_and_no_other_pair_is(folder):
    results = with_report(
        folder, focus="isis", tables=[{"metrics": "coverage", "designs": "sweep", "columns": ["n", "rho", "sigma"]}]
    )
    assert set(results.comparisons["first"]) == {"isis"}
    marks = []
    for design, fits in results.fits.query("design.str.startswith('sweep')").groupby("design", sort=False):
        covered = fits.pivot(index="replication", columns="screener", values="coverage")[results.ranked]
        gaps = covered.drop(columns="isis").sub(covered["isis"], axis=0)
        p = np.array([stats.binomtest((own > 0).sum(), max((own != 0).sum(), 1)).pvalue for _, own in gaps.items()])
        assert list(
            results.comparisons.query(f"design == {design!r} and metric == 'coverage'")["p_holm"]
        ) == pytest.approx(holm(p))
        marks.append([*np.where(holm(p) < 0.05, np.where(gaps.mean() > 0, "+", "−"), ""), ""])
    own = pivot(results, Names(), results.manifest.report.tables[0])
    assert [[entry.mark for entry in row[1:]] for row in own.rows] == np.transpose(marks).tolist()
    assert "−" in np.ravel(marks)
    assert not any(entry.lead for row in own.rows for entry in row)


def test_a_new_block_needs_no_fit_nor_even_the_rest_of_the_scenario(tmp_path):
    design = STUDY["designs"][1]
    study = {"replications": 3, "designs": [design], "screeners": ["sis"]}
    screenbench.run(study, tmp_path / "out", jobs=1)
    block = {
        "tables": [{"name": "main", "metrics": ["coverage"]}],
        "figures": [{"name": "rates", "metric": "f1", "x": "n"}],
    }
    seen = []
    screenbench.run(study | {"report": block}, tmp_path / "out", jobs=1, watch=seen.append)
    assert seen[-1].total == 0
    assert {file.name for file in tmp_path.glob("out/tables/*")} == {"main.tex", "standings.tex"}
    assert "F1 against" in (tmp_path / "out/figures/rates.tex").read_text()  # ours gives way
    assert "Wilson" in (tmp_path / "out/figures/rates_2.tex").read_text()
    write(
        tmp_path / "other.yaml",
        "plugins: [gone.py]\nreport:\n  coverage_at: 3\n  tables: {name: b, metric: coverage_at_3}",
    )
    cli(tmp_path, "report", "out", "--scenario", "other.yaml")
    assert "Coverage at 3" in (tmp_path / "out/tables/b.tex").read_text()


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("rank_by: coverge", "did you mean 'coverage'"),
        ("rank_by: model_size", "not tested on model_size"),
        ("rank_by: test_auc", "not defined for a gaussian response"),
        ("tables: [{colums: n}]", "did you mean 'columns'"),
        ("tables: [{columns: predictors.rh}]", "did you mean 'predictors.rho'"),
        ("tables: [{columns: n, rows: n}]", "n is used twice"),
        ("tables: [{designs: paired, columns: rho}]", "none of these designs has the setting predictors.rho"),
        ("tables: [{where: {n: 25}}]", "has n = 25; they have 20, 40"),
        ("tables: [{name: ../main}]", "name is that of a file"),
        ("tables: [{name: a}, {name: A}]", "'A' is used twice"),
        ("tables: [{digits: -1}]", "digits should be greater"),
        ("figures: [{metric: coverage}]", "needs `x`"),
        ("figures: [{x: [n, d]}]", "x takes one setting"),
        ("figures: [{x: n, screeners: [opm]}]", "did you mean 'omp'"),
        ("figures: [{x: n, width: 84}]", "such as 3.3in or 84mm"),
        (r"math: {omp: '$\input{secret}$'}", "cannot be typeset"),
        (r"math: {omp: '$a % b$'}", "cannot be typeset"),
        (r"math: {omp: '$x'}", "between two"),
        (r"math: {pmo: '$x$'}", "unknown label"),
    ],
)
def test_a_mistake_is_found_before_any_fit_with_its_line(tmp_path, block, message):
    text = yaml.safe_dump(STUDY, default_flow_style=False) + f"report:\n  {block}\n"
    with pytest.raises(InputError, match=rf"line {text.count(chr(10))}: .*{message}"):
        load_scenario(write(tmp_path / "s.yaml", text))


def run_with(folder, designs, screeners=("omp", "sis"), **report):
    own = [{"d": 30, "coefficients": {"kind": "fixed", "values": [2, -2]}} | design for design in designs]
    scenario = {"replications": 4, "designs": own, "screeners": list(screeners), "report": NO_FIGURES | report}
    return screenbench.run(scenario, folder, jobs=1)


def test_entries_of_one_name_are_kept_apart(tmp_path):
    designs = [{"name": "A", "grid": {"n": [30, 60]}}, {"name": "A", "n": 30, "noise": {"sigma": 6}}]
    screeners = [{"method": "sis", "grid": {"size": [2, 5]}}, {"method": "sis", "then": "lasso", "grid": {"size": [9]}}]
    tables = [{"columns": ["n", "size"], "metrics": "estimation_error"}]
    results = run_with(tmp_path, designs, screeners, tables=tables)
    own = pivot(results, Names(), results.manifest.report.tables[0])
    assert list(own.bands.values()) == ["Estimation error, A #2", "Estimation error, A"]
    assert sorted(e.value for row in own.rows for e in row[1:] if e.text) == sorted(results.summary["estimation_error"])
    assert "sis with size = 2 or 5 and sis #2 (sis with size = 9, then lasso)" in (tmp_path / "report.html").read_text()


def test_what_changes_with_a_setting_is_said(tmp_path):
    designs = [
        {"name": "A", "cases": [{"n": 30, "noise.sigma": 1}, {"n": 60, "noise.sigma": 4}]},
        {"name": "B", "d": "2n", "grid": {"n": [30, 60]}},
        {"name": "C", "n": 30, "grid": {"noise": [{"sigma": 2}, {"snr": 3}]}},
    ]
    tables = [{"designs": ["A", "B"], "columns": "n", "metrics": "coverage"}, {"where": {"sigma": 1, "n": 60}}]
    figures = [{"x": "n", "designs": ["A", "B"], "metric": "coverage"}]
    results = run_with(tmp_path, designs, tables=tables, figures=figures)
    own = pivot(results, Names(), results.manifest.report.tables[0])
    assert {"n = 60, σ = 4, d = 30", "n = 60, σ = 1, d = 120"} < set(own.full_headers)
    assert results.manifest.report.tables[1].designs == ["B (n=60)"]  # whose σ is the default
    page = (tmp_path / "report.html").read_text()
    assert ">n, and with it σ and d<" in page
    assert "(n, d) = (30, 60) and (60, 120)" in page
    assert "normal noise (σ = 2) or normal noise (SNR = 3)" in page


def test_a_ranking_metric_that_only_some_designs_have_says_so(tmp_path):
    designs = [{"name": "G", "grid": {"n": [30, 40]}}, {"name": "B", "n": 50, "response": "binomial"}]
    text = " ".join(repr(run_with(tmp_path, designs, rank_by="test_auc", figures=None)).split())
    assert "Test AUC over 1 of the 3 designs" in text
    assert "Test AUC is over the 1 of them where it has a meaning" in text
