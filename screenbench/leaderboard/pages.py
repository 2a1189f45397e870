"""LEADERBOARD.md and index.html: the standings, and their history."""

import pathlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from screenbench._base.errors import InputError
from screenbench._base.folder import write_atomically
from screenbench.analysis.contest import Contest, pooled_contest
from screenbench.analysis.standings import standings
from screenbench.leaderboard.board import read_board
from screenbench.leaderboard.entry import Entry as BoardEntry
from screenbench.leaderboard.entry import RecordedDesign
from screenbench.leaderboard.gate import Comparison, compare
from screenbench.leaderboard.history import history_picture
from screenbench.leaderboard.summary import changes_table
from screenbench.report.content import MANY_DESIGNS
from screenbench.report.document import Block, Entry, Paragraph, Section, Table
from screenbench.report.entries import rate_entry
from screenbench.report.html import to_html
from screenbench.report.markdown import to_markdown
from screenbench.report.standings import cost_entries, standings_table
from screenbench.report.wording import count
from screenbench.store.manifest import MetricEntry

_SIGNATURE = "Built by screenbench from the entries beside this page."
_HISTORY = 100  # entries


def build(board: pathlib.Path) -> list[pathlib.Path]:
    entries = read_board(board)
    if not entries:
        raise InputError(f"{board} has no entries; add one with `screenbench leaderboard record`")
    pages = [board / "LEADERBOARD.md", board / "index.html"]
    for page in pages:
        if page.exists() and _SIGNATURE.encode() not in page.read_bytes():
            raise InputError(f"{page} was not written by screenbench; move it, or choose another --board")
    scenarios = dict.fromkeys(entry.scenario for entry in entries)
    blocks: list[Block] = [Paragraph(_SIGNATURE)]
    for number, scenario in enumerate(scenarios, start=1):
        sections = list(_sections([entry for entry in entries if entry.scenario == scenario], number))
        blocks += sections if len(scenarios) == 1 else [Section(scenario, sections)]
    document = Section("Leaderboard", blocks)
    for picture in document.pictures():
        write_atomically(board / "figures" / f"{picture.name}.png", picture.png)
    write_atomically(pages[0], to_markdown(document))
    write_atomically(pages[1], to_html(document))
    return pages


def _sections(entries: list[BoardEntry], number: int) -> Iterator[Section]:
    latest = entries[-1]
    designs = list(latest.distinct_designs.values())
    scope = (
        f"{latest.scenario}, {latest.title}: {count(len(designs), 'design')} pooled, with "
        f"{count(latest.replications, 'replication')} of each. Time is the median of the designs' medians."
    )
    yield Section("Overall", [Paragraph(scope), _standings(designs, latest.screens)])
    many = len(latest.designs) > MANY_DESIGNS
    yield Section(
        "By design",
        [
            Section(d.name, [replace(_standings([d], latest.screens), caption="", notes="")], folded=many)
            for d in latest.designs
        ],
        searchable=many,
    )

    alike = [entry for entry in entries if entry.distinct_designs.keys() == latest.distinct_designs.keys()][-_HISTORY:]
    comparisons = [compare(before, after) for before, after in pairwise(alike)]
    blocks: list[Block] = [
        history_picture(alike, comparisons, f"history_{number}"),
        _entries_table(alike, comparisons),
    ]
    if len(alike) < len(entries):
        blocks.append(
            Paragraph(
                f"Not shown, being older or on other data: {len(entries) - len(alike)} of {len(entries)} entries."
            )
        )
    for place, comparison in reversed(list(enumerate(comparisons, start=2))):
        if comparison.changes:
            blocks.append(
                Section(
                    f"Changes in entry {place}",
                    [changes_table(comparison.changes)],
                    folded=place < len(alike),
                )
            )
    yield Section("History", blocks)


def _standings(designs: Sequence[RecordedDesign], screens: Collection[str]) -> Table:
    labels, costs = list(designs[0].screeners), {}
    for label in labels:
        cells = [design.screeners[label] for design in designs]
        sizes = np.array([cell.model_size for cell in cells if cell.model_size is not None])
        times = np.array([cell.seconds for cell in cells if cell.seconds])
        costs[label] = cost_entries(sizes, times, sum(cell.failed for cell in cells))
    ranked = standings(labels, screens, partial(pooled, designs))
    table = standings_table(ranked, costs, lambda contest, label: rate_entry(contest.mean(label), contest.replications))
    return replace(table, caption=f"Standings, {table.caption}")


def pooled(designs: Sequence[RecordedDesign], metric: str, labels: Sequence[str]) -> Contest:
    used = [design for design in designs if design.has_signal or metric != "coverage"] or designs
    values = [{label: o.values[metric] for label, o in design.screeners.items() if o.complete} for design in used]
    return pooled_contest(MetricEntry(metric, "rate", "higher", ""), values, labels)


def _entries_table(entries: Sequence[BoardEntry], comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for place, (entry, changes) in enumerate(
        zip(entries, [[], *(c.changes for c in comparisons)], strict=True), start=1
    ):
        worse, better = (
            sum(change.verdict == verdict for change in changes) for verdict in ("regression", "improvement")
        )
        cells = [Entry(str(place), place), Entry(entry.title), Entry(" and ".join(entry.hardware))]
        rows.append([*cells, Entry(str(worse), worse, alert=worse > 0), Entry(str(better), better)])
    return Table(["Entry", "Run started", "Hardware", "Regressions", "Improvements"], rows[::-1])
