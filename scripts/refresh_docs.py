"""Rerun the bundled scenarios, and rewrite reports/example and the generated parts of the docs."""

import pathlib
import re
import shutil
import tempfile
import textwrap
from dataclasses import replace

import screenbench
from screenbench.analysis.published import reproductions
from screenbench.report import tables
from screenbench.report.document import Entry, Table
from screenbench.report.markdown import to_markdown
from screenbench.report.names import Names
from screenbench.report.pivot import pivot
from screenbench.report.standings import overall_table
from screenbench.report.wording import fixed

ROOT = pathlib.Path(__file__).parent.parent


def fill(page: str, name: str, content: Table | str) -> None:
    """Replace what stands between a page's markers."""
    text = to_markdown(content) if isinstance(content, Table) else content
    markers = re.compile(rf"(<!-- generated: {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    filled, count = markers.subn(lambda match: f"{match[1]}{text}{match[2]}", (ROOT / page).read_text())
    if count != 1:
        raise SystemExit(f"{page} has no markers for {name}")
    (ROOT / page).write_text(filled)


def by_design(results: screenbench.Results, metric: str, labels: list[str]) -> Table:
    rows = []
    for label in labels:
        row = [Entry(label)]
        for design, cells in results.cells.items():
            value = results.rows[cells[label]][metric]
            row.append(
                Entry(fixed(value, 0, is_percentage=True), value, lead=label in results.leads[design][metric].marked)
            )
        rows.append(row)
    return Table(["Screener", *results.cells], rows)


def error_rates(results: screenbench.Results) -> Table:
    null, signal = (results.summary[results.summary["design"].str.startswith(name)] for name in ("no signal", "signal"))
    figures = zip(null["familywise_error"], signal["familywise_error"], 100 - signal["incorrect_zeros"], strict=True)
    rows = [
        [Entry(family), Entry("no" if groups == "None" else "yes"), *(Entry(f"{value:.1f}", value) for value in values)]
        for family, groups, values in zip(null["family"], null["groups"], figures, strict=True)
    ]
    return Table(
        ["Family", "Groups", "Any false column, no signal", "Any false column, signal", "True columns found"], rows
    )


def test_errors(results: screenbench.Results) -> Table:
    summary = results.summary[results.summary["noise.snr"].isin([0.05, 0.247, 1.22, 6])]
    means = summary.pivot_table("relative_test_error", ["n", "d", "noise.snr"], "screener", sort=False)
    rows = [
        [*(Entry(f"{key:g}", key) for key in keys), *(Entry(f"{value:.3f}", value) for value in values)]
        for keys, *values in means.itertuples()
    ]
    return Table(["n", "d", "Ratio", *means.columns], rows)


def main(scratch: pathlib.Path) -> None:
    for name in ("paper", "fan_lv", "zou_li", "dc_sis", "fan_samworth_wu", "fan_feng_wu"):
        results = screenbench.run(name, out=scratch / name)
        printed = tables.published_table(list(reproductions(results)))
        fill("docs/published.md", name, Table(printed.headers[:-1], [row[:-1] for row in printed.rows]))

    fill("docs/published.md", "snr_sweep", test_errors(screenbench.run("snr_sweep", scratch / "snr_sweep")))
    fill("README.md", "headline", replace(overall_table(screenbench.load(scratch / "paper")), caption="", notes=""))
    example = ROOT / "reports/example"
    shutil.rmtree(example, ignore_errors=True)
    shutil.copytree(scratch / "paper/figures", example / "figures", ignore=shutil.ignore_patterns("*.pdf", "*.tex"))
    shutil.copy(scratch / "paper/report.md", example)
    sweep = screenbench.run("sweep", out=scratch / "sweep")
    fill("README.md", "sweep", f"```yaml\n{(ROOT / 'scenarios/sweep.yaml').read_text()}```\n")
    fill("README.md", "sweep table", pivot(sweep, Names.of(sweep.manifest), sweep.manifest.report.tables[0]))
    shutil.copy(scratch / "sweep/figures/power.png", example)

    tutorial = (ROOT / "docs/tutorial.md").read_text()
    for name, text in re.findall(r"Save this as `(.*?)`.*?```\w+\n(.*?)```", tutorial, re.DOTALL):
        (scratch / name).write_text(text)
    study = screenbench.run(scratch / "study.yaml", out=scratch / "study")
    fill(
        "docs/tutorial.md",
        "tutorial",
        by_design(study, "coverage", [entry.label for entry in study.manifest.screeners]),
    )

    for name in ("field", "field_families"):
        field = screenbench.run(name, out=scratch / name)
        labels = [screener.label for screener in field.manifest.screeners]
        screens = labels[labels.index("sis") :]
        fill("docs/choosing.md", f"{name} selectors", by_design(field, "correctly_fitted", labels[: -len(screens)]))
        fill("docs/choosing.md", f"{name} screens", by_design(field, "coverage", screens))
    spectra = screenbench.read(ROOT / "scenarios/example_spectra.csv", metadata="protein")
    verdict = screenbench.explore(spectra, spectra.metadata["protein"]).verdict
    fill("docs/data.md", "verdict", textwrap.fill(verdict, 120, initial_indent="> ", subsequent_indent="> ") + "\n")
    fill("docs/screeners.md", "error_control", error_rates(screenbench.run("error_control", scratch / "error_control")))
    fill(
        "docs/plugins.md", "example", f"```python\n{(ROOT / 'plugins/example/screenbench_example.py').read_text()}```\n"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(pathlib.Path(folder))
