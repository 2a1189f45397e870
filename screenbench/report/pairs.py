"""The part of a page where a reader chooses two screeners and sees their test."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.analysis.contest import Contest
from screenbench.analysis.results import Analysis
from screenbench.analysis.standings import Standing
from screenbench.report.document import Pairs, PairTest, Paragraph, Section
from screenbench.report.wording import heading, listing
from screenbench.store.manifest import MetricEntry

TITLE = "Compare two"
_MOST_TESTS = 120_000  # of 32 bytes each in the page
_KEY = (
    "The difference is the first less the second, on the same data. Its interval and p are not adjusted; the "
    "adjusted p is Holm's, as in the tables, and at 5% names the better one. Two bold figures need not be a "
    "tie: each is only not separable from the best."
)


def pairs_sections(
    standings: Sequence[Standing],
    metrics: Sequence[MetricEntry],
    designs: Sequence[str],
    contests: Callable[[str | None, str], Sequence[Contest]],
    remark: str = "",
    first: Sequence[str] = (),
) -> Iterator[Section]:
    """One, if there is a pair. `contests` gives a metric's tests on a design, or over all for None.

    Where it gives several, a pair takes its test from the last that has it.
    """
    by_rank = [label for own in standings for label in dict.fromkeys([*own.ranking.ranks, *own.labels])]
    if (pairs := math.comb(len(by_rank), 2)) == 0:
        return
    scopes: dict[str | None, str] = {None: "All designs pooled"} if len(designs) > 1 else {}
    if len(designs) == 1 or 2 * pairs * len(designs) <= _MOST_TESTS:
        scopes |= {design: design for design in designs}
    shown = metrics[: max(2, _MOST_TESTS // (pairs * len(scopes)))]
    places = {label: place for place, label in enumerate(by_rank)}
    tests = np.array([[_tests(contests(scope, own.name), places) for scope in scopes] for own in shown])
    known = [not np.isnan(own[..., 0]).all() for own in tests]
    if not any(known):
        return
    titles = [_title(own) for own, is_known in zip(shown, known, strict=True) if is_known]
    is_cut = len(shown) < len(metrics) or len(scopes) < len(designs)
    cut = " The page has no room for every design and metric." if is_cut else ""
    one, other, *_ = dict.fromkeys([*first[:1], *by_rank])
    block = Pairs(by_rank, titles, list(scopes.values()), "Design", tests[known], (one, other))
    yield Section(TITLE, [block, Paragraph(f"{_KEY}{cut} {remark}".strip())])


def groups_of(standings: Sequence[Standing]) -> list[list[str]]:
    """Everyone, and then those that are ranked together, so that their tests are the ones behind the ranks."""
    everyone = [label for standing in standings for label in standing.labels]
    return [everyone, *(standing.labels for standing in standings if len(standings) > 1)]


def run_pairs(results: Analysis) -> Iterator[Section]:
    def contests(design: str | None, metric: str) -> list[Contest]:
        if design is None:
            return [results.pooled(metric, labels) for labels in groups_of(results.standings)]
        every = results.contest(design, metric)
        if not results.focus:
            return [every]
        return [replace(every, adjusted=every.adjusted * np.nan), results.contest(design, metric, results.focus)]

    first = [*dict.fromkeys(name for own in results.standings for name in [own.metric, *own.contests])]
    metrics = [results.metrics[name] for name in dict.fromkeys([*first, *results.metrics])]
    remark = "The tests on each design are in comparisons.csv."
    if results.focus:
        remark = f"On each design, the adjustment is only over the rivals of {listing(results.focus)}. {remark}"
    tested = [metric for metric in metrics if metric.is_tested]
    return pairs_sections(results.standings, tested, list(results.cells), contests, remark, results.focus)


def _title(metric: MetricEntry) -> str:
    title = heading(metric.name, metric.kind)
    return f"{title}: % of replications larger, less smaller" if metric.kind == "quantiles" else title


def _tests(contests: Sequence[Contest], places: Mapping[str, int]) -> Floats:
    square = np.full((len(places), len(places), len(PairTest._fields)), np.nan)
    for contest in contests:
        own = np.array([places[label] for label in contest.labels], dtype=np.intp)
        first, second, (_, difference, low, high, p) = contest.first, contest.second, contest.tests
        better = contest.beats[first, second].astype(float) - contest.beats[second, first]
        better[np.isnan(contest.adjusted)] = np.nan
        square[own[first], own[second]] = np.column_stack(PairTest(difference, low, high, p, contest.adjusted, better))
        square[own[second], own[first]] = np.column_stack(
            PairTest(-difference, -high, -low, p, contest.adjusted, -better)
        )
    return square[np.triu_indices(len(places), 1)]
