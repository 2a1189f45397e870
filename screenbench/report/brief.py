"""The short form of a run's report, for a terminal or a notebook."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from screenbench.analysis.cells import FAILURES
from screenbench.analysis.results import Analysis
from screenbench.report import tables
from screenbench.report.cautions import cautions
from screenbench.report.content import replay_command, scope
from screenbench.report.descriptions import shape_of
from screenbench.report.document import Block, Bullets, Code, Paragraph, Section
from screenbench.report.focus import focus_blocks
from screenbench.report.standings import overall_table
from screenbench.report.verdict import verdict

_DESIGNS_SHOWN = 12


def brief_report(results: Analysis, *, mark: str) -> Section:
    manifest = results.manifest
    shown = manifest.designs if len(manifest.designs) <= _DESIGNS_SHOWN else []
    blocks: list[Block] = [
        replace(
            tables.main_table(results, design),
            caption=f"{design.name}: {shape_of(design)}",
        )
        for design in shown
    ]
    if notes := {note: None for design in manifest.designs for note in design.notes}:
        blocks.append(Paragraph(f"About the data: {' '.join(notes)}"))
    blocks += [Paragraph(tables.key(results, mark))] if shown else []
    blocks += [overall_table(results, mark)] if len(manifest.designs) > 1 else []
    blocks.append(Bullets([*verdict(results), *cautions(results)]))
    blocks += focus_blocks(results, most_rows=_DESIGNS_SHOWN)
    return Section(f"{manifest.name}: {scope(results)}", blocks)


def failure_examples(results: Analysis) -> Iterator[Section]:
    """For each screener that failed, its first message and how to see it again."""
    for screener in results.manifest.screeners:
        cell = next((cells[screener.label] for cells in results.cells.values() if cells[screener.label].failed), None)
        if cell is not None:
            k = int(np.isin(cell.status, FAILURES).argmax())
            command = Code(replay_command(results, cell.design.name, screener.label, k))
            yield Section(f"{screener.label} failed: {cell.message[k]}", [command] if screener.replayable else [])
