"""Tables, figures and methods in a two-column article."""

import re
import shutil
import subprocess

import pytest

import screenbench
from helpers import write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex is not installed"
    ),
]
GRID = {
    "name": "sweep",
    "d": 60,
    "predictors": {"kind": "autoregressive"},
    "coefficients": {"kind": "fixed", "values": [3, 0, -2]},
    "grid": {"n": [30, 45, 60], "predictors.rho": [0, 0.5, 0.8], "noise.snr": [2, 6]},
}


def compiled(folder, place, options="twocolumn"):
    """The log and the text of an article that inputs all that a run has written, and refers to each of its labels."""
    inputs = [
        file.relative_to(folder) for part in ("tables", "figures") for file in sorted(folder.glob(f"{part}/*.tex"))
    ]
    lines = [rf"\input{{{file}}} See \ref{{{file.parent.name[:3]}:{file.stem}}}." for file in inputs]
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
    body = "\n".join([preamble, r"\begin{document}\input{methods}", *lines, r"\end{document}"])
    article = write(place / "article.tex", body)
    for _ in range(2):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", f"-output-directory={place}", article]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search("Overfull|too large|Warning: Reference|multiply", done.stdout), done.stdout[-3000:]
    return " ".join(poppler("pdftotext", "-layout", place / "article.pdf", "-").split())


def poppler(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def smallest_font(place):
    """In points, among the tables' figures."""
    words = re.findall(
        r'yMin="([\d.]+)".*?yMax="([\d.]+)">\d+\.\d+</word>', poppler("pdftotext", "-bbox", place / "article.pdf", "-")
    )
    return min(float(bottom) - float(top) for top, bottom in words)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    scenario = {"replications": 10, "seed": 7, "designs": [GRID], "screeners": ["omp", "lasso", "scad", "sis", "isis"]}
    return screenbench.run(scenario, tmp_path_factory.mktemp("grid"), jobs=1)


def test_the_paper_scenario_fits(tmp_path):
    results = screenbench.run("paper", tmp_path / "run", jobs=1, replications=10)
    text = compiled(results.folder, tmp_path)
    assert all(f"Results for design {name}, over 10 replications." in text for name in ("IP", "AC", "GV"))
    assert smallest_font(tmp_path) > 5.5  # of the 6.5 pt in a heat map, so no table was shrunk by much
    compiled(results.folder, tmp_path, "12pt")  # on a narrow page, they shrink to fit


def test_a_grid_is_one_table_on_one_page_with_figures_of_a_journals_size(grid, tmp_path):
    text = compiled(grid.folder, tmp_path)
    assert {file.stem for file in grid.folder.glob("tables/*")} == {"sweep", "standings"}
    assert "Continued" not in text
    assert "n = 30 n = 45 n = 60" in text
    assert "predictors.rho" not in text
    assert "Type 3" not in poppler("pdffonts", tmp_path / "article.pdf")
    assert len(poppler("pdfimages", "-list", tmp_path / "article.pdf").splitlines()) == 2  # only its heading
    for file in grid.folder.glob("figures/*.pdf"):
        width, height = map(float, re.search(r"Page size: +([\d.]+) x ([\d.]+)", poppler("pdfinfo", file)).groups())
        assert (width, height < 7 * 72) == (pytest.approx(6.45 * 72), True)
        assert "Design sweep" in poppler("pdftotext", file, "-")


def test_the_methods_state_the_designs_replications_seed_versions_and_tests(grid):
    text = (grid.folder / "methods.tex").read_text().replace("~", " ")
    for fact in (
        "10 replications of each from seed 7",
        "$n$ = 30, 45 or 60",
        r"autoregressive correlation ($\rho$ = 0, 0.5 or 0.8)",
        "normal noise (SNR = 2 or 6)",
        f"screenbench {screenbench.__version__}",
        "exact McNemar test",
        "Holm's method over all pairs",
    ):
        assert fact in text


def test_wide_and_long_tables_with_long_labels_and_failures_are_split_and_lose_nothing(tmp_path):
    def fails(data):
        assert data.n % 2
        return [0]

    design = {
        "name": "w" * 70,
        "d": 20,
        "coefficients": {"kind": "fixed", "values": [3]},
        "grid": {"n": [*range(20, 42)]},
    }
    screeners = [{"method": "sis", "size": k, "label": f"s{k} " + "long words " * (k % 8)} for k in range(1, 17)]
    screeners += [{"method": fails, "label": r"$\input{x}$"}, {"method": "omp", "label": "l1"}]
    report = {
        "math": {"l1": r"$\ell_1^{\alpha}$-best"},
        "tables": [{"name": "all", "metrics": ["seconds", "model_size"], "digits": 6, "uncertainty": False}],
        "figures": [{"name": "some", "metric": "model_size", "x": "screener", "where": {"n": 21}, "width": "column"}],
    }
    scenario = {"replications": 2, "designs": [design], "screeners": screeners, "report": report}
    results = screenbench.run(scenario, tmp_path / "run", jobs=1)
    text = compiled(results.folder, tmp_path)
    assert "Continued" in text
    assert len(re.findall(r"\d\.\d{6}\b", text)) == 2 * results.summary["model_size"].count()
    assert "Fits failed for $\\input{x}$ (22 fits)" in text
    assert r"$\ell_1^{\alpha}$-best &" in (results.folder / "tables/all.tex").read_text()
    assert "| l1 " in (results.folder / "report.md").read_text()
