import csv
import html
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import screenbench
from browser import opened
from screenbench.report.wording import percent

HOSTILE = ["<b>x</b>", "a|b", "50%_best", "=1+1", r"$\bad{$", "_*x*_ [a](b) `c`", "[λ] & é #1 ^~", "</script>日本"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    design = {
        "name": "<i>$d$</i>_1",
        "d": 60,
        "coefficients": {"kind": "fixed", "values": [3, -2]},
        "grid": {"n": [25, 50]},
    }
    specs = [
        {"method": "omp"},
        {"method": "lasso"},
        {"method": "omp", "max_size": 1},
        *({"method": "sis", "size": k} for k in (1, 2, 9, 12)),
    ]
    specs.append({"method": lambda y: [0, 1] if y[0] > 0 else [][0]})
    screeners = [{**spec, "label": label} for spec, label in zip(specs, HOSTILE, strict=True)]
    scenario = {"name": "<u>t</u>", "replications": 30, "designs": [design], "screeners": screeners}
    return screenbench.run(scenario, out=tmp_path_factory.mktemp("report"), jobs=1)


def cells(markup):
    return {html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", markup)}


def test_labels_stay_text_in_markdown_and_notebooks(results):
    rendered = MarkdownIt("commonmark").enable("table").render((results.folder / "report.md").read_text())
    for markup in (rendered, results._repr_html_()):
        assert set(HOSTILE) <= cells(markup)
        assert not re.search("<(i|u|script|em|a)[ >]|<b>x", markup)
    assert all(label in repr(results) for label in HOSTILE)


@pytest.mark.parametrize("name", ["summary", "fits", "comparisons"])
def test_no_cell_is_a_spreadsheet_formula(results, name):
    with (results.folder / f"{name}.csv").open() as file:
        values = {cell for row in csv.reader(file) for cell in row}
    assert "'=1+1" in values
    assert not any(value.startswith(("=", "@", "+")) for value in values)


def test_every_figure_is_written_in_both_formats(results):
    names = {"rates", "budget", "frontier", "missed", "criterion"}
    names |= {f"grid_i_d_i_1_{metric}" for metric in ("coverage", "correctly_fitted", "prediction_error")}
    for suffix, magic in ((".png", b"\x89PNG"), (".pdf", b"%PDF")):
        files = list((results.folder / "figures").glob(f"*{suffix}"))
        assert {file.stem for file in files} == names
        assert all(file.read_bytes().startswith(magic) for file in files)


def test_what_would_mislead_is_flagged(results):
    text = " ".join(repr(results).split())
    assert re.search(r"Fits failed for </script>日本 \(\d+ fits\)", text)
    assert re.search(r"last that max_size allowed for 50%_best \(\d+ fits\)", text)
    assert f"twice the true size by {HOSTILE[5]} (2 designs) and {HOSTILE[6]} (2 designs)." in text
    assert re.search(r"Exact recovery among the selectors, over all designs: [^.]*<b>x</b>", text)


def test_a_percentage_shows_as_0_or_100_only_if_it_is():
    assert [percent(value) for value in (0, 0.004, 99.96, 100)] == ["0.0", "0.004", "99.96", "100.0"]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex is not installed")
def test_the_latex_compiles_and_labels_stay_text(results, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", results.folder / "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    for file in (tmp_path / "tables.pdf", results.folder / "figures/rates.pdf"):
        text = subprocess.run(["pdftotext", file, "-"], capture_output=True, text=True).stdout
        assert all(part in text for part in ("<b>x</b>", "a|b", "50%", "=1+1", r"$\bad{$"))


def test_labels_stay_text_on_the_page(results):
    with opened(results.folder / "report.html") as page:
        assert set(page.locator("table").first.locator("td:first-child").all_inner_texts()) == set(HOSTILE)
        assert set(page.locator("figure").first.get_by_role("button").all_text_contents()) == set(HOSTILE)
        assert page.locator(":is(u, i, main script)").count() == 0
