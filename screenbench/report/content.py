"""A run's report, section by section."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from screenbench.analysis.cells import NOT_RUN
from screenbench.analysis.published import reproductions
from screenbench.analysis.results import Analysis
from screenbench.report import tables
from screenbench.report.cautions import cautions, unfinished_shards
from screenbench.report.descriptions import describe_design
from screenbench.report.document import Block, Bullets, Code, Entry, Paragraph, Picture, Section, Table
from screenbench.report.focus import focus_blocks
from screenbench.report.standings import overall_table
from screenbench.report.verdict import verdict
from screenbench.report.wording import count, replications_text
from screenbench.scenario.document import as_yaml

MANY_DESIGNS = 6
_FAILURES_SHOWN = 50


def run_report(results: Analysis, pictures: Sequence[Picture]) -> Section:
    manifest = results.manifest
    many = len(manifest.designs) > MANY_DESIGNS
    designs = [
        Section(
            design.name,
            [
                Paragraph(" ".join([f"{describe_design(design)}.", *design.notes])),
                tables.main_table(results, design),
                *tables.further_tables(results, design),
                *tables.inclusion_tables(results, design),
            ],
            folded=many,
        )
        for design in manifest.designs
    ]
    key = Paragraph(
        "Coverage is how often every true variable is selected, and correctly fitted how often exactly those are. "
        "Correct zeros are the null variables left out, and incorrect zeros the true ones. The minimum model size is "
        "the shortest prefix of a ranking that holds every true variable, and ∞ where a partial ranking never does."
    )
    sections = [
        Section("Verdict", opening(results)),
        Section("In focus", list(focus_blocks(results))),
        Section("Designs", [key, *designs], searchable=many),
        Section("Printed and reproduced figures", list(_published(results))),
        Section("Figures", pictures),
        Section("Failures", list(_failures(results))),
        Section("Warnings", list(_warnings(results))),
        Section("Provenance", list(_provenance(results))),
    ]
    intro = Paragraph(f"{manifest.description.strip()} {scope(results)}".strip())
    return Section(manifest.name, [intro, *(section for section in sections if section.blocks)])


def scope(results: Analysis) -> str:
    manifest = results.manifest
    sizes = count(len(manifest.screeners), "screener"), count(len(manifest.designs), "design")
    return f"{sizes[0]} on {sizes[1]}, with {replications_text(manifest)} of each."


def opening(results: Analysis) -> list[Block]:
    warnings = [f"Caution: {text[0].lower()}{text[1:]}" for text in cautions(results)]
    return [Bullets([*verdict(results), *warnings]), overall_table(results)]


def replay_command(results: Analysis, design: str, screener: str, replication: int) -> str:
    options = {"--design": design, "--screener": screener, "--replication": str(replication)}
    words = [
        f"{name}={shlex.quote(value)}" if value.startswith("-") else f"{name} {shlex.quote(value)}"
        for name, value in options.items()
    ]
    return " ".join(["screenbench replay", shlex.quote(str(results.folder)), *words])


def _published(results: Analysis) -> Iterator[Block]:
    found = list(reproductions(results))
    for source in dict.fromkeys(item.printed.source for item in found):
        items = [item for item in found if item.printed.source == source]
        notes = {item.printed.note: item.cell.design.base_name for item in items if item.printed.note}
        yield Paragraph(f"Source: {source}.")
        yield tables.published_table(items)
        if notes:
            yield Bullets([f"{base_name}: {note.strip()}" for note, base_name in notes.items()])
    if found:
        yield Paragraph(
            "A figure agrees if the gap is within the 95% Monte Carlo error of both studies, plus the printed rounding."
        )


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
        title = f"{cell.screener.label} on {cell.design.name}: {status} in {len(which)} of {len(cell.status)}"
        if status == NOT_RUN:
            yield Section(title, [Paragraph(mend)], folded=len(groups) > MANY_DESIGNS)
            continue
        example = cell.first_failures[status]
        blocks: list[Block] = [Paragraph(f"Replication {which[0]}: {example.message}")]
        if cell.screener.replayable:
            blocks.append(Code(replay_command(results, cell.design.name, cell.screener.label, which[0])))
        if example.traceback.strip():
            blocks.append(Section("Traceback", [Code(example.traceback.strip())], folded=True))
        yield Section(title, blocks, folded=len(groups) > MANY_DESIGNS)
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
