"""A run's report, section by section."""

import shlex
from collections import Counter
from collections.abc import Iterator

import numpy as np

from screenbench.analysis.cells import NOT_RUN
from screenbench.analysis.results import Analysis
from screenbench.report.cautions import cautions, unfinished_shards
from screenbench.report.design_list import designs_section
from screenbench.report.document import Block, Bullets, Code, Entry, Paragraph, Section, Table
from screenbench.report.exhibits import Exhibits
from screenbench.report.focus import focus_blocks
from screenbench.report.glossary import SHAPE, label_terms, metric_terms, with_terms
from screenbench.report.pairs import run_pairs
from screenbench.report.verdict import verdict
from screenbench.report.wording import count, replications_text
from screenbench.scenario.document import as_yaml

_FAILURES_UNFOLDED, _FAILURES_SHOWN = 6, 50
_ROWS_UNFOLDED = 100


def run_report(results: Analysis, exhibits: Exhibits) -> Section:
    manifest = results.manifest
    sections = [
        Section("Verdict", [Bullets([*verdict(results), *map(_caution, cautions(results))]), exhibits.standings]),
        Section("In focus", list(focus_blocks(results))),
        Section("Tables", [_unless_long(table) for table in exhibits.tables]),
        *run_pairs(results),
        Section("Figures", [*exhibits.pictures, *_figures_left_out(exhibits)]),
        designs_section(results, exhibits.names),
        Section("Printed and reproduced figures", list(_published(results, exhibits.published))),
        Section("Failures", list(_failures(results))),
        Section("Warnings", list(_warnings(results))),
        Section("Methods", [Paragraph(exhibits.methods), *_provenance(results)]),
    ]
    intro = Paragraph(f"{manifest.description.strip()} {scope(results)}".strip())
    document = Section(manifest.name, [intro, *(section for section in sections if section.blocks)])
    labels = label_terms({own.label: own.spec for own in manifest.screeners})
    return with_terms(document, [*labels, SHAPE, *metric_terms(results.metrics.values())])


def _caution(text: str) -> str:
    return f"Caution: {text[0].lower()}{text[1:]}"


def _unless_long(table: Table) -> Block:
    return Section(table.caption, [table], folded=True) if len(table.rows) > _ROWS_UNFOLDED else table


def _figures_left_out(exhibits: Exhibits) -> Iterator[Block]:
    if exhibits.has_more_figures:
        yield Paragraph("The grids have more figures than are drawn. Ask for the others under `report: figures`.")


def scope(results: Analysis) -> str:
    manifest = results.manifest
    sizes = count(len(manifest.screeners), "screener"), count(len(manifest.designs), "design")
    return f"{sizes[0]} on {sizes[1]}, with {replications_text(manifest)} of each."


def replay_command(results: Analysis, design: str, screener: str, replication: int) -> str:
    options = {"--design": design, "--screener": screener, "--replication": str(replication)}
    words = [
        f"{name}={shlex.quote(value)}" if value.startswith("-") else f"{name} {shlex.quote(value)}"
        for name, value in options.items()
    ]
    return " ".join(["screenbench replay", shlex.quote(str(results.folder)), *words])


def _published(results: Analysis, table: Table | None) -> Iterator[Block]:
    if table:
        yield table
        designs = results.manifest.designs
        if notes := {own.note: design.base_name for design in designs for own in design.published if own.note}:
            yield Bullets([f"{base_name}: {note.strip()}" for note, base_name in notes.items()])


def _failures(results: Analysis) -> Iterator[Block]:
    groups = [(cell, status) for cell in results.all_cells for status in dict.fromkeys(cell.status[~cell.finished])]
    # Each screener's first trouble comes before any screener's second, so that the cut hides no screener.
    seen: Counter[str] = Counter()
    turns = {}
    mend = unfinished_shards(results) or "The run was interrupted. Run the same command again to finish it."
    for cell, status in groups:
        turns[cell, status] = seen[cell.screener.label]
        seen[cell.screener.label] += 1
    for cell, status in sorted(groups, key=turns.__getitem__)[:_FAILURES_SHOWN]:
        which = np.flatnonzero(cell.status == status)
        heading = f"{cell.screener.label} on {cell.design.name}: {status} in {len(which)} of {len(cell.status)}"
        if status == NOT_RUN:
            yield Section(heading, [Paragraph(mend)], folded=len(groups) > _FAILURES_UNFOLDED)
            continue
        example = cell.first_failures[status]
        blocks: list[Block] = [Paragraph(f"Replication {which[0]}: {example.message}")]
        if cell.screener.replayable:
            blocks.append(Code(replay_command(results, cell.design.name, cell.screener.label, which[0])))
        if example.traceback.strip():
            blocks.append(Section("Traceback", [Code(example.traceback.strip())], folded=True))
        yield Section(heading, blocks, folded=len(groups) > _FAILURES_UNFOLDED)
    if len(groups) > _FAILURES_SHOWN:
        yield Paragraph(f"{len(groups) - _FAILURES_SHOWN} more groups of failures are in fits.csv.")


def _warnings(results: Analysis) -> Iterator[Block]:
    rows = []
    for screener in results.manifest.screeners:
        texts = [text for cells in results.cells.values() for text in cells[screener.label].warnings if text]
        if texts:
            rows.append([Entry(screener.label), Entry(str(len(texts)), len(texts)), Entry(texts[0][:300])])
    if rows:
        yield Table(["Screener", "Fits", "First warning"], rows)


def _provenance(results: Analysis) -> Iterator[Block]:
    manifest = results.manifest
    file = "a Python dict" if manifest.file is None else manifest.file.rpartition("/")[2]
    starts: dict[str, str] = {}  # so that a hundred shards take one line
    for run in sorted(results.contributing_runs.values(), key=lambda run: run.started):
        software = ", ".join(f"{name} {version}" for name, version in run.versions.items())
        starts.setdefault(f"with {count(run.jobs, 'job')} on {' and '.join(run.hardware)}: {software}", run.started)
    runs = [f"Fits from {started[:16].replace('T', ' ')} UTC, {text}" for text, started in starts.items()]
    mixed = len({machine for run in results.contributing_runs.values() for machine in run.hardware}) > 1
    caution = ["The fits ran on different hardware, so their times are not comparable."] if mixed else []
    yield Bullets([f"Scenario: {file}, seed {manifest.seed}, time-out {manifest.timeout:g} s.", *runs, *caution])
    screeners = [{"label": screener.label, **screener.spec} for screener in manifest.screeners]
    yield Section(
        "Screeners, with the parameters that differ from their defaults",
        [Code(as_yaml(screeners).strip())],
        folded=True,
    )
