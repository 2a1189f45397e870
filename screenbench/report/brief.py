"""The short form of a run's report, for a terminal or a notebook."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from screenbench.analysis.cells import FAILURES
from screenbench.analysis.results import Analysis
from screenbench.metrics.builtin import applies
from screenbench.metrics.ranking import coverage_name
from screenbench.report import tables
from screenbench.report.cautions import cautions
from screenbench.report.content import replay_command, scope
from screenbench.report.descriptions import shape_of
from screenbench.report.document import Block, Bullets, Code, Paragraph, Section
from screenbench.report.focus import focus_blocks
from screenbench.report.verdict import verdict
from screenbench.store.manifest import DesignEntry

_DESIGNS_SHOWN = 12


def brief_report(results: Analysis, *, mark: str) -> Section:
    manifest = results.manifest
    added = [*map(coverage_name, manifest.report.coverage_at), *(metric.name for metric in manifest.plugin_metrics)]
    shown = manifest.designs if len(manifest.designs) <= _DESIGNS_SHOWN else []
    blocks: list[Block] = [
        replace(
            tables.main_table(results, design, [*_headline_test(design), *added]),
            caption=f"{design.name}: {shape_of(design)}",
        )
        for design in shown
    ]
    if notes := {note: None for design in manifest.designs for note in design.notes}:
        blocks.append(Paragraph(f"About the data: {' '.join(notes)}"))
    if len(manifest.designs) > 1:
        blocks.append(replace(tables.overall_table(results), caption="All designs pooled (= is a tie)"))
    blocks += [Paragraph(tables.KEY.format(mark=mark)), Bullets([*verdict(results), *cautions(results)])]
    blocks += focus_blocks(results, most_rows=_DESIGNS_SHOWN)
    return Section(f"{manifest.name}: {scope(results)}", blocks)


def _headline_test(design: DesignEntry) -> list[str]:
    names = ("test_auc", "test_concordance", "test_error_rate", "test_deviance")
    return [name for name in names if applies(name, design.response_family)][:1]


def failure_examples(results: Analysis) -> Iterator[Section]:
    """For each screener that failed, its first message and how to see it again."""
    for screener in results.manifest.screeners:
        cell = next((cells[screener.label] for cells in results.cells.values() if cells[screener.label].failed), None)
        if cell is not None:
            k = int(np.isin(cell.status, FAILURES).argmax())
            command = Code(replay_command(results, cell.design.name, screener.label, k))
            yield Section(f"{screener.label} failed: {cell.message[k]}", [command] if screener.replayable else [])
