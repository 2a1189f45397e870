"""The standings of a board's latest entry: over all designs, on each, and between any two screeners."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from screenbench.analysis.contest import Contest, pooled_contest
from screenbench.analysis.standings import RATES, Standing, standings
from screenbench.leaderboard.entry import Entry, RecordedDesign
from screenbench.report.design_list import filtered, leaders_text
from screenbench.report.document import Paragraph, Section, Table
from screenbench.report.entries import rate_entry
from screenbench.report.names import Names
from screenbench.report.pairs import groups_of, pairs_sections
from screenbench.report.standings import cost_entries, standings_table
from screenbench.report.wording import count, percent
from screenbench.store.manifest import MetricEntry

_METRICS = {name: MetricEntry(name, "rate", "higher", "") for name in RATES}


def latest_sections(entry: Entry) -> Iterator[Section]:
    designs = list(entry.distinct_designs.values())
    scope = (
        f"{entry.scenario}, {entry.title}: {count(len(designs), 'design')} pooled, with "
        f"{count(entry.replications, 'replication')} of each. Time is the median of the designs' medians."
    )
    overall = _standings(entry, designs)
    yield Section("Overall", [Paragraph(scope), _table(overall, designs)])
    named = {design.name: design for design in entry.designs}

    def contests(name: str | None, metric: str) -> list[Contest]:
        return [_pooled(designs if name is None else [named[name]], metric, own) for own in groups_of(overall)]

    yield from pairs_sections(overall, list(_METRICS.values()), list(named), contests)
    sections = [_design_section(entry, design) for design in entry.designs]
    yield filtered("By design", [], sections, {key: None for own in sections for key in own.settings}, Names())


def _design_section(entry: Entry, design: RecordedDesign) -> Section:
    own = _standings(entry, [design])
    leaders = [
        leaders_text(
            standing.metric,
            lead,
            f"{percent(standing.ranking.mean(lead.leaders[0]))}%",
            standing.kind if len(own) > 1 else "",
        )
        for standing in own
        if (lead := standing.ranking.lead).leaders
    ]
    table = _table(own, [design])
    described = (
        f"{design.description}." if design.description else "This entry does not record how its data were drawn."
    )
    return Section(
        design.name,
        [Paragraph(described), replace(table, caption="", notes="", key=table.notes)],
        folded=True,
        aside=" ".join(leaders),
        settings=_settings(design.name),
    )


def _settings(name: str) -> dict[str, str]:
    """Of a cell that is named like "sweep (n=100, noise=t df=3)"."""
    _, *pieces = re.split(r"(?: \(|, )([\w.]+)=", name.removesuffix(")"))
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def _standings(entry: Entry, designs: Sequence[RecordedDesign]) -> list[Standing]:
    return standings(list(entry.screeners), entry.screens, partial(_pooled, designs))


def _pooled(designs: Sequence[RecordedDesign], metric: str, labels: Sequence[str]) -> Contest:
    used = [design for design in designs if design.has_signal or metric != "coverage"] or designs
    values = [{label: o.values[metric] for label, o in design.screeners.items() if o.complete} for design in used]
    return pooled_contest(_METRICS[metric], values, labels)


def _table(ranked: Sequence[Standing], designs: Sequence[RecordedDesign]) -> Table:
    costs = {}
    for label in designs[0].screeners:
        cells = [design.screeners[label] for design in designs]
        sizes = np.array([cell.model_size for cell in cells if cell.model_size is not None])
        times = np.array([cell.seconds for cell in cells if cell.seconds])
        costs[label] = cost_entries(sizes, times, sum(cell.failed for cell in cells))
    table = standings_table(ranked, costs, lambda contest, label: rate_entry(contest.mean(label), contest.replications))
    return replace(table, caption=f"Standings, {table.caption}")
