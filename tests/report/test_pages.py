"""The three pages in a browser: at a desktop's width, at a phone's, and in print."""

import io
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import screenbench
from browser import DESKTOP, PHONE, chromium, opened_in
from helpers import standard_problem
from screenbench.api.run import rebuild_reports
from screenbench.leaderboard.board import record
from screenbench.leaderboard.pages import build

pytestmark = pytest.mark.slow

LONG = "Lasso tuned by the Bayesian information criterion, with its refit (the first of two versions)"
UNBROKEN = "a_label_with_no_spaces_at_all_that_goes_on_and_on_and_on_past_any_column"
CHINESE, HOSTILE = "正交匹配追踪", '</script><b a="&">'
WIDTHS = pytest.mark.parametrize("width", [DESKTOP, PHONE])
PAGES = pytest.mark.parametrize("name", ["report", "board", "screen"])


def flaky(data, rng):
    assert rng.random() > 0.3, "no convergence " + "x" * 200
    return [0, 3]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    design = {
        "name": "sweep",
        "d": 40,
        "predictors": {"kind": "autoregressive"},
        "coefficients": {"kind": "fixed", "values": [2, 0, 0, -1]},
        "grid": {"n": [20, 200], "predictors.rho": [0, 0.5]},
    }
    screeners = [
        {"method": "omp", "label": CHINESE},
        {"method": "lasso", "criterion": "bic", "label": LONG},
        {"method": "forward", "label": UNBROKEN},
        {"method": "sis", "label": "SIS"},
        {"method": flaky, "label": HOSTILE},
    ]
    scenario = {"replications": 40, "designs": [design], "screeners": screeners}
    return screenbench.run(scenario, tmp_path_factory.mktemp("run"), jobs=1)


@pytest.fixture(scope="module")
def explored():
    X, y = standard_problem(d=60)
    table = pd.DataFrame(X).add_prefix("g").rename(columns={"g10": CHINESE, "g20": UNBROKEN})
    return screenbench.explore(table, y, ["omp", "sis", "lasso"], subsamples=10, permutations=1, splits=0)


@pytest.fixture(scope="module")
def files(run, explored, tmp_path_factory):
    board, screen = tmp_path_factory.mktemp("board"), tmp_path_factory.mktemp("screen")
    entry = record(run.folder, board)
    shutil.copy(entry, board / "later.json")
    build(board)
    explored.save(screen)
    return {"report": run.folder / "report.html", "board": board / "index.html", "screen": screen / "report.html"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser, files, request):
    given = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    with opened_in(browser, files[given.get("name", "report")], given.get("width", DESKTOP)) as own:
        yield own


def compared(page, first, second, metric=None):
    """By design: the difference, its interval, p, the adjusted p and the better one."""
    for menu, label in zip(page.locator(".pairs select").all(), (first, second, metric), strict=True):
        if label:
            menu.select_option(label=label)
    rows = page.locator(".pairs tbody tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")
    return {name: texts for name, *texts in rows}


def numbers(text):
    return [float(own.replace("−", "-")) for own in re.findall(r"−?[\d.]+", text)]


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@WIDTHS
@pytest.mark.parametrize("name", ["report", "board"])
def test_any_two_screeners_get_mcnemars_test_in_either_order(page, run, name, width):
    exact = run.fits.pivot(index=["design", "replication"], columns="screener", values="correctly_fitted")
    for first, second in ((CHINESE, LONG), (LONG, CHINESE), (HOSTILE, "SIS")):
        shown = compared(page, first, second, "Correctly fitted (%)")
        for design, own in [("All designs pooled", exact), *exact.groupby("design")]:
            difference, interval, p, _, better = shown[design]
            wins, losses = (own[first] > own[second]).sum(), (own[first] < own[second]).sum()
            assert numbers(difference) == pytest.approx([(own[first] - own[second]).mean()], abs=0.051)
            assert numbers(interval)[0] < numbers(difference)[0] < numbers(interval)[1]
            expected = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
            assert numbers(p) == pytest.approx([max(expected, 1e-4)], rel=0.01)
            assert better in ("not separable", first if wins > losses else second)
    assert shown["All designs pooled"][-1] == HOSTILE
    assert page.locator(".pairs tbody td").nth(5).evaluate("cell => cell.getBoundingClientRect().right") <= width


def test_the_adjusted_p_and_the_winner_are_those_of_the_file(page, run):
    for row in run.comparisons.query("metric == 'estimation_error' and first == @CHINESE").itertuples():
        *_, adjusted, better = compared(page, row.first, row.second, "Estimation error")[row.design]
        assert numbers(adjusted) == pytest.approx([max(row.p_holm, 1e-4)], rel=0.01)
        assert better == (row.better or "not separable")


@WIDTHS
@pytest.mark.parametrize("name", ["screen"])
def test_any_two_methods_are_compared_by_their_predictions(page, explored, name, width):
    r2 = explored.performance.query("metric == 'r2'").set_index("method")["value"]
    [(difference, interval, p, _, better)] = compared(page, "sis", "omp").values()
    assert numbers(difference) == pytest.approx([r2["sis"] - r2["omp"]], abs=0.005)
    low, high = numbers(interval)
    t = numbers(difference)[0] / ((high - low) / 2 / stats.t.ppf(0.975, 59))
    assert numbers(p) == pytest.approx([max(2 * stats.t.sf(abs(t), 59), 1e-4)], rel=0.5)
    assert better == ("omp" if numbers(p)[0] < 0.01 else "not separable")


@WIDTHS
@PAGES
def test_tables_and_figures_can_be_downloaded(page, name, width):
    assert page.locator("a[download$='.tex']").count() == page.locator("a[download$='.csv']").count()
    assert page.locator("a[download$='.csv']").count() == page.locator(".table").count()
    assert page.locator("a[download$='.pdf']").count() == page.locator("figure").count() > 0
    table = page.locator(".table").first
    file, content = downloaded(page, table.get_by_role("link", name="CSV"))
    labels = table.locator("table").first.locator("td:first-child").all_text_contents()
    frame = pd.read_csv(io.BytesIO(content))
    assert list(frame["Method" if name == "screen" else "Screener"]) == labels
    latex = downloaded(page, table.get_by_role("link", name="LaTeX"))[1].decode()
    assert rf"\label{{tab:{file.removesuffix('.csv')}}}" in latex
    figure = downloaded(page, page.get_by_role("link", name="PDF").first)[1]
    assert figure.startswith(b"%PDF")
    assert b"/Subtype /Image" not in figure


def test_a_downloaded_table_has_the_summarys_figures(page, run):
    page.locator("summary").first.click()
    frame = pd.read_csv(io.BytesIO(downloaded(page, page.locator("details a[download$='.csv']").first)[1]))
    summary = run.summary.head(5)
    assert list(frame["Model size"]) == pytest.approx(list(summary["model_size"]))
    assert list(frame["Model size, standard error"]) == pytest.approx(list(summary["model_size_se"]), abs=0.005)
    assert list(frame["Coverage (%), low"]) == list(np.floor(summary["coverage_low"]))
    assert list(frame["Failed"]) == list(summary["failed"])


@WIDTHS
@pytest.mark.parametrize("name", ["report", "board"])
def test_designs_are_narrowed_by_exact_values_and_show_their_leaders_while_closed(page, run, name, width):
    def shown():
        return page.locator("details[data-settings]:visible > summary > span").all_text_contents()

    zero = ["sweep (n=20, predictors.rho=0)", "sweep (n=200, predictors.rho=0)"]
    for typed, expected in {
        "rho=0": zero,
        "ρ = 0.0": zero,
        "predictors.rho=0 N=20": zero[:1],
        "n=2": [],
        "sweep": list(run.cells),
    }.items():
        page.get_by_role("searchbox").fill(typed)
        assert shown() == expected
    page.locator("select[name='predictors.rho']").select_option("0")
    assert shown() == zero
    assert page.locator("output").text_content() == "2 of 4 designs"
    rates = run.summary.query("design == @zero[1]").set_index("screener")["correctly_fitted"]
    aside = page.locator("details:not([open]):visible > summary small").nth(1)
    assert f"{rates.idxmax()} {rates.max():.1f}%" in aside.text_content()


@WIDTHS
@PAGES
def test_picking_a_screener_fades_the_others(page, name, width):
    label = "omp" if name == "screen" else HOSTILE
    figure = page.locator("figure").first

    def strong():
        script = "parts => parts.filter(p => getComputedStyle(p).opacity == 1).map(p => p.dataset.pick)"
        return set(figure.locator("g[data-pick]").evaluate_all(script))

    everyone = strong()
    assert len(everyone) == (3 if name == "screen" else 5)
    figure.get_by_role("button", name=label, exact=True).click()
    assert strong() == {label}
    figure.get_by_role("button", name=label, exact=True).click()
    assert strong() == everyone


@WIDTHS
@PAGES
def test_nothing_is_off_screen_and_figures_are_legible(page, name, width):
    page.evaluate("document.querySelectorAll('details').forEach(item => item.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    boxes = page.locator(".panel text").evaluate_all(
        """texts => texts.map(text => {
            const box = text.getBoundingClientRect(), scale = text.ownerSVGElement.getScreenCTM().a;
            return [box.left, box.right, scale * parseFloat(getComputedStyle(text).fontSize)];
        })"""
    )
    left, right, size = np.array(boxes).T
    assert left.min() >= 0
    assert right.max() <= width
    assert np.median(size) >= 9
    if width == DESKTOP:
        assert page.locator(".scroll").evaluate_all("boxes => boxes.every(box => box.scrollWidth <= box.clientWidth)")
    assert CHINESE in page.locator("figure").first.text_content()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
@PAGES
def test_every_figure_of_every_table_is_printed_whole_on_a4(page, name, tmp_path):
    cells = page.locator("td[data-low], td[data-high]").all_text_contents()
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.run(["pdftotext", "-bbox", tmp_path / "page.pdf", "-"], capture_output=True, text=True).stdout
    words = re.findall(r'xMax="([\d.]+)" yMax="[\d.]+">([^<]*)</word>', text)
    assert max(float(right) for right, _ in words) < 595 - 28  # A4's points, less a margin of 10 mm

    def counted(texts):
        return pd.Series(re.findall(r"\d+\.\d+", " ".join(texts))).value_counts()

    wanted, printed = counted(cells), counted(word for _, word in words)
    assert len(wanted) > 10
    assert (printed.reindex(wanted.index, fill_value=0) >= wanted).all()
    assert page.locator("details[open]").count() == 0  # folded again
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # so that it was not shrunk to fit, either
    page.evaluate("document.querySelectorAll('details').forEach(item => item.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 703


@WIDTHS
@pytest.mark.parametrize(
    ("name", "heading", "is_low_best"),
    [("report", "Coverage", False), ("report", "Time", True), ("board", "Rank", True), ("screen", "RMSE", True)],
)
def test_a_heading_shows_that_it_sorts_and_puts_the_best_first(page, name, width, heading, is_low_best):
    table = page.locator("table").first
    header = table.get_by_role("columnheader", name=heading)
    column = header.evaluate("header => header.cellIndex") + 1
    assert header.evaluate("header => getComputedStyle(header, '::after').content") == '"↕"'
    for rising in (is_low_best, not is_low_best):
        header.click()
        values = [
            numbers(text)[0]
            for text in table.locator("tbody").first.locator(f"td:nth-child({column})").all_text_contents()
        ]
        assert len(set(values)) > 1
        assert values == sorted(values, reverse=not rising)
        assert header.get_attribute("aria-sort") == ("ascending" if rising else "descending")


@pytest.mark.parametrize(
    ("name", "terms"), [("report", "SIS FDP OMP BIC"), ("board", "SIS OMP BIC"), ("screen", "SIS OMP EBIC RMSE")]
)
def test_the_abbreviations_in_use_are_explained(page, name, terms):
    explained = {item.partition(":")[0] for item in page.locator("section").last.locator("li").all_text_contents()}
    assert explained >= set(terms.split())
    assert "HOLP" not in explained


@WIDTHS
@pytest.mark.parametrize("name", ["board"])
def test_the_board_describes_its_designs_links_its_entries_and_gives_each_history_a_row(page, files, name, width):
    page.locator("summary").nth(1).click()
    assert page.get_by_text("n = 20; d = 40; normal predictors with autoregressive correlation (ρ = 0.5)").is_visible()
    links = page.locator("td a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert sorted(links) == sorted(file.name for file in files["board"].parent.glob("*.json"))
    script = "dots => dots.map(dot => Math.round(dot.getBoundingClientRect().top))"
    heights = page.locator(".panel").nth(1).locator("g[data-pick] use").evaluate_all(script)
    assert len(heights) == 10
    assert np.diff(sorted(set(heights))).min() > 10
    assert len(set(heights)) == 5


def test_a_heavy_page_holds_back_what_is_folded_until_it_is_opened_or_printed(browser, run, tmp_path, monkeypatch):
    monkeypatch.setattr("screenbench.report.html.HEAVY_ROWS", 0)
    shutil.copy(run.folder / "results.sqlite", tmp_path)
    rebuild_reports(tmp_path)
    with opened_in(browser, run.folder / "report.html") as page:
        whole = page.locator("table, pre").count()
    with opened_in(browser, tmp_path / "report.html") as page:
        assert page.locator("details table").count() == 0
        page.locator("summary").first.click()
        page.locator("details").first.get_by_role("columnheader", name="Coverage").click()
        assert page.locator("details [aria-sort]").count() == 1
        page.pdf()
        assert page.locator("table, pre").count() == whole
