"""The table of ranks over all designs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.analysis.contest import Contest
from screenbench.analysis.intervals import censored_quantile, mean_and_error
from screenbench.analysis.results import Analysis
from screenbench.analysis.standings import Standing
from screenbench.report import entries
from screenbench.report.document import Entry, Table
from screenbench.report.entries import ABSENT
from screenbench.report.wording import heading, measure, title
from screenbench.store.manifest import MetricEntry

Pooled = Callable[[Contest, str], Entry]  # a screener's figure over all designs


def pooled(results: Analysis, label: str, metric: str) -> Floats:
    """A screener's values on every design, where they are defined."""
    return np.concatenate([cells[label].defined(metric) for cells in results.cells.values()])


def pooled_entry(results: Analysis, metric: MetricEntry, label: str) -> Entry:
    cells = [results.cells[design][label] for design in results.designs_pooled_for(metric.name)]
    cells = [cell for cell in cells if not cell.untried]
    if not any(cell.defined(metric.name).size for cell in cells):
        return ABSENT
    if metric.kind == "quantiles":
        ordered = np.sort(np.concatenate([cell.ordered(metric.name) for cell in cells]))
        return entries.quantile_entry(censored_quantile(ordered, 0.5))
    groups = [values for cell in cells if (values := cell.defined(metric.name)).size]
    count = sum(map(len, groups))
    mean = float(np.concatenate(groups).mean())
    if metric.kind == "rate":
        return entries.rate_entry(mean, count)
    # The designs are fixed, so only the spread within each one is Monte Carlo error.
    error = math.hypot(*(len(values) * mean_and_error(values)[1] for values in groups)) / count
    return entries.mean_entry(mean, error, entries.PLACES.get(metric.name))


def overall_table(results: Analysis, mark: str = "Bold") -> Table:
    costs = {}
    for label in (screener.label for screener in results.manifest.screeners):
        failed = sum(cells[label].failed for cells in results.cells.values())
        costs[label] = cost_entries(pooled(results, label, "model_size"), pooled(results, label, "seconds"), failed)
    table = standings_table(results.standings, costs, lambda own, label: pooled_entry(results, own.metric, label), mark)
    weights = "" if results.manifest.has_equal_replications else ", each weighted by its replications"
    pooling = f"All designs pooled{weights}" if len(results.cells) > 1 else "Standings"
    return replace(table, caption=f"{pooling}, {table.caption}", notes=" ".join([*_exceptions(results), table.notes]))


def _exceptions(results: Analysis) -> Iterator[str]:
    """To all designs being pooled."""
    distinct = len(results.distinct_designs)
    if distinct < len(results.cells):
        yield f"Designs that differ only in name count once, which leaves {distinct}."
    for name, contest in results.standings[0].contests.items():
        if (used := len(results.designs_pooled_for(name))) < distinct:
            yield f"{title(name)} is over the {used} of them where it has a meaning."
        if not contest.labels and results.standings[0].contests["coverage"].labels:
            yield f"{title(name)} is not defined on any design."


def cost_entries(sizes: Floats, times: Floats, failed: int) -> list[Entry]:
    """The last three columns of the standings."""
    return [
        Entry(f"{sizes.mean():.2f}", float(sizes.mean()), lower_is_better=True) if sizes.size else ABSENT,
        entries.time_entry(float(np.median(times))) if times.size else ABSENT,
        entries.failed_entry(failed),
    ]


def standings_table(
    standings: Sequence[Standing], costs: Mapping[str, list[Entry]], figure: Pooled, mark: str = "Bold"
) -> Table:
    """`costs` has each screener's size, time and failures. Those in no standing are references."""
    metrics = {name: contest.metric for name, contest in standings[0].contests.items()}
    rows: list[list[Entry]] = []
    bands = {}
    for standing in standings:
        bands[len(rows)] = f"{standing.kind.capitalize()}, ranked by {measure(standing.metric)}"
        for label, rank in _ranks(standing).items():
            figures = [_marked(standing.contests[name], label, figure) for name in metrics]
            rows.append([Entry(label), rank, *figures, *costs[label]])
    if references := [label for label in costs if not any(label in own.labels for own in standings)]:
        bands[len(rows)] = "Not ranked"
        for label in references:
            figures = [figure(contest, label) for contest in standings[0].contests.values()]
            rows.append([Entry(label), Entry("reference", math.nan), *figures, *costs[label]])
    apart = len(standings) > 1
    screens = (
        "A screen keeps a set number of variables, and a selector chooses how many; each is tested against its like. "
        * apart
    )
    spreads = " and parentheses Monte Carlo standard errors" * any(metric.kind == "mean" for metric in metrics.values())
    return Table(
        ["Screener", "Rank", *(heading(m.name, m.kind) for m in metrics.values()), "Model size", "Time (ms)", "Failed"],
        rows,
        "with selectors and screens ranked apart." if apart else f"ranked by {measure(standings[0].metric)}.",
        bands if apart else {},
        notes=f"{screens}A rank with = is a tie. Brackets hold 95% Wilson intervals{spreads}. "
        f"{entries.bold_key(mark)} Time is the median for one fit.",
    )


def _ranks(standing: Standing) -> dict[str, Entry]:
    ranks = standing.ranking.ranks
    shared = list(ranks.values())
    found = {k: Entry(f"{r}{'=' * (shared.count(r) > 1)}", r, lower_is_better=True) for k, r in ranks.items()}
    complete = standing.contests["coverage"].labels
    others = [label for label in standing.labels if label not in ranks]
    return found | {k: ABSENT if k in complete else Entry("incomplete", math.nan, alert=True) for k in others}


def _marked(contest: Contest, label: str, figure: Pooled) -> Entry:
    if label not in contest.labels:
        return ABSENT
    lower = contest.metric.better == "lower"
    return replace(figure(contest, label), lead=label in contest.lead.marked, lower_is_better=lower)
