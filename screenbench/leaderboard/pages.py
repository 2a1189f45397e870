"""LEADERBOARD.md and index.html: the standings, and their history."""

import pathlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from screenbench._base.errors import InputError
from screenbench._base.folder import write_atomically
from screenbench.leaderboard.board import entries_by_file
from screenbench.leaderboard.entry import Entry as BoardEntry
from screenbench.leaderboard.gate import Comparison, compare
from screenbench.leaderboard.history import history_pictures
from screenbench.leaderboard.latest import latest_sections
from screenbench.leaderboard.summary import changes_table
from screenbench.report.document import Block, Entry, Paragraph, Section, Table
from screenbench.report.glossary import SHAPE, label_terms, with_terms
from screenbench.report.html import to_html
from screenbench.report.markdown import to_markdown

_SIGNATURE = "Built by screenbench from the entries beside this page."
_RATES = (
    "Coverage: how often every true variable is selected.",
    "Correctly fitted, or exact recovery: how often exactly those are.",
)
_HISTORY = 100  # entries


def build(board: pathlib.Path) -> list[pathlib.Path]:
    entries = entries_by_file(board)
    if not entries:
        raise InputError(f"{board} has no entries; add one with `screenbench leaderboard record`")
    pages = [board / "LEADERBOARD.md", board / "index.html"]
    for page in pages:
        if page.exists() and _SIGNATURE.encode() not in page.read_bytes():
            raise InputError(f"{page} was not written by screenbench; move it, or choose another --board")
    scenarios = dict.fromkeys(entry.scenario for entry in entries.values())
    blocks: list[Block] = [Paragraph(_SIGNATURE)]
    for number, scenario in enumerate(scenarios, start=1):
        sections = list(_sections({name: own for name, own in entries.items() if own.scenario == scenario}, number))
        blocks += sections if len(scenarios) == 1 else [Section(scenario, sections)]
    specs = {label: spec for entry in entries.values() for label, spec in entry.screeners.items()}
    document = with_terms(Section("Leaderboard", blocks), [*label_terms(specs), SHAPE, *_RATES])
    for picture in document.pictures():
        write_atomically(board / "figures" / f"{picture.name}.png", picture.png)
    write_atomically(pages[0], to_markdown(document))
    write_atomically(pages[1], to_html(document))
    return pages


def _sections(entries: Mapping[str, BoardEntry], number: int) -> Iterator[Section]:
    """`entries` are by file, oldest first."""
    *_, latest = entries.values()
    yield from latest_sections(latest)
    same_data = [name for name, own in entries.items() if own.distinct_designs.keys() == latest.distinct_designs.keys()]
    files = same_data[-_HISTORY:]
    alike = [entries[name] for name in files]
    comparisons = [compare(before, after) for before, after in pairwise(alike)]
    blocks: list[Block] = [
        *history_pictures(alike, comparisons, f"history_{number}"),
        _entries_table(files, alike, comparisons),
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


def _entries_table(files: Sequence[str], entries: Sequence[BoardEntry], comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for place, (entry, changes) in enumerate(
        zip(entries, [[], *(c.changes for c in comparisons)], strict=True), start=1
    ):
        worse, better = (
            sum(change.verdict == verdict for change in changes) for verdict in ("regression", "improvement")
        )
        cells = [
            Entry(str(place), place),
            Entry(entry.title, link=files[place - 1]),
            Entry(" and ".join(entry.hardware)),
        ]
        rows.append(
            [*cells, Entry(str(worse), worse, alert=worse > 0, lower_is_better=True), Entry(str(better), better)]
        )
    return Table(["Entry", "Run started", "Hardware", "Regressions", "Improvements"], rows[::-1])
