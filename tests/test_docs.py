"""The docs' examples are run, so that they cannot go stale."""

import ast
import html
import re
import runpy
import shutil

import numpy as np
import pytest
import yaml

import screenbench
from helpers import ROOT, cli, standard_problem, write
from screenbench.report.wording import fixed
from screenbench.scenario.load import load_scenario

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_plugin_page_shows_the_example_plugins_live_source():
    assert (ROOT / "plugins/example/screenbench_example.py").read_text() in blocks("docs/plugins.md", "python")


@pytest.mark.parametrize("page", ["README.md", "docs/data.md", "docs/families.md", "docs/files.md"])
def test_an_example_prints_what_it_says(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = blocks(page, "python")[0]
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)


def test_the_api_pages_likelihood_ratio_test_keeps_a_true_column():
    exec(blocks("docs/api.md", "python")[1], names := {"screenbench": screenbench})
    (X, y), screener = standard_problem(), names["screener"]
    assert [len(screenbench.screen(X[:, [10, j]], y > 0, screener).support) for j in (20, 21)] == [2, 1]


def test_the_plugin_pages_screeners_find_the_signal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "tutorial"}
    for code in blocks("docs/plugins.md", "python"):
        exec(code, names)
    for name in ("top_k", "majority"):
        assert {10, 20} <= set(screenbench.screen(*standard_problem(), names[name]).support)
    assert screenbench.load("reports/scenario").unfinished == 0


def test_the_tutorial_runs_and_gives_its_table(tmp_path, monkeypatch):
    page = (ROOT / "docs/tutorial.md").read_text()
    for name, text in re.findall(r"Save this as `(.*?)`.*?```\w+\n(.*?)```", page, re.DOTALL):
        write(tmp_path / name, text)
    for command in blocks("docs/tutorial.md", "sh"):
        cli(tmp_path, *command.split()[1:])
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/tutorial.md", "python")[-1], names := {})
    printed = re.findall(r"^\| (\w+) +\| +\**(>?\d+)\** \| +\**(>?\d+)\** \|$", html.unescape(page), re.MULTILINE)
    coverage = names["summary"].groupby("screener", sort=False)["coverage"]
    assert printed == [(label, *(fixed(v, 0, is_percentage=True) for v in values)) for label, values in coverage]


def test_the_api_pages_compiled_screener_is_sis(tmp_path):
    mine = runpy.run_path(write(tmp_path / "mine.py", blocks("docs/api.md", "python")[2]))["compiled_sis"]
    X, y = standard_problem()
    assert screenbench.screen(X, y, mine).ranking.tolist() == screenbench.screen(X, y, "sis").ranking.tolist()


def test_the_api_page_has_every_public_name_and_all_that_the_built_ins_import():
    words = set(re.findall(r"[\w.]+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/api.md").read_text()))))
    used = set(screenbench.__all__)
    for file in (ROOT / "plugins").glob("screenbench_*/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("screenbench."):
                used |= {node.module, *(alias.name for alias in node.names)}
    assert used - words == set()


def test_the_contributing_page_maps_every_folder():
    page = (ROOT / "docs/contributing.md").read_text()
    folders = [*(ROOT / "screenbench").glob("**/"), *(ROOT / "plugins").glob("screenbench_*/**/")]
    names = {f"{folder.relative_to(ROOT)}/" for folder in folders if folder.name != "__pycache__"} - {"screenbench/"}
    assert {name for name in names if f"`{name.removeprefix('screenbench/')}`" not in page} == set()


def test_the_example_scenarios_load(monkeypatch):
    monkeypatch.chdir(ROOT / "scenarios")
    assert len(load_scenario(yaml.safe_load(blocks("docs/scenarios.md", "yaml")[0])).designs) == 5
    assert blocks("docs/scenarios.md", "yaml")[1] == (ROOT / "scenarios/sensitivity.yaml").read_text()
    assert load_scenario(yaml.safe_load(blocks("docs/scenarios.md", "yaml")[2])).families == ["binomial"]
    assert load_scenario(yaml.safe_load(blocks("docs/scenarios.md", "yaml")[3])).designs[0].design.groups == {}
    assert load_scenario(yaml.safe_load(blocks("docs/data.md", "yaml")[0])).designs[0].design.d == 150


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_shows_the_table_that_its_scenario_gives(tmp_path):
    [scenario] = blocks("README.md", "yaml")
    assert scenario == (ROOT / "scenarios/sweep.yaml").read_text()
    assert blocks("docs/paper.md", "yaml")[0] in scenario
    assert load_scenario(yaml.safe_load(scenario) | yaml.safe_load(blocks("docs/paper.md", "yaml")[1])).report.tables
    screenbench.run("sweep", tmp_path, jobs=1)
    table = (ROOT / "README.md").read_text().partition("sweep table -->\n")[2].partition("<!-- end")[0]
    assert len(table) > 500
    assert table in (tmp_path / "report.md").read_text()
    assert (tmp_path / "figures/power.pdf").exists()


def test_the_genome_pages_examples_run_on_a_bed_file(tmp_path, monkeypatch, capsys):
    for suffix in (".bed", ".bim", ".fam"):
        shutil.copy(ROOT / f"scenarios/example_genotypes{suffix}", tmp_path / f"cohort{suffix}")
    monkeypatch.chdir(tmp_path)
    calls = screenbench.read("cohort.bed").to_frame()
    height = calls["v70"] + np.random.default_rng(0).normal(0, 0.1, len(calls))
    height.rename("height").rename_axis("IID").to_csv("height.csv")
    exec(blocks("docs/genomes.md", "python")[0], {})
    assert "v70" in capsys.readouterr().out
    summary = screenbench.run(yaml.safe_load(blocks("docs/genomes.md", "yaml")[0]), jobs=1, replications=10).summary
    assert (summary["near_coverage"] >= summary["coverage"]).all()
    assert load_scenario("genotypes").designs[0].design.d == 2000
