"""Who leads on a metric, and who cannot be told apart from the leader."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from screenbench._base.arrays import Floats, Indices, Mask
from screenbench.analysis.paired import (
    ALPHA,
    Paired,
    compare_means,
    compare_orders,
    compare_rates,
    holm,
    replications_to_win,
)
from screenbench.store.manifest import MetricEntry

_VALUES_AT_ONCE = 100_000  # so that memory does not grow with pairs × replications


def replications_to_separate(screeners: int, in_focus: int = 0) -> int:
    """The fewest with which one screener, by winning every time, can beat another after the adjustment."""
    return replications_to_win(screeners - in_focus if in_focus else math.comb(screeners, 2))


@dataclass(frozen=True)
class Lead:
    """How a contest came out."""

    leaders: list[str]  # the best, then those not separable from it
    runner_up: str | None  # the best of the rest

    @property
    def marked(self) -> list[str]:
        """Those that a table shows in bold: the leaders, unless that is everyone."""
        return [] if self.runner_up is None else self.leaders


@dataclass(frozen=True, eq=False)
class Contest:
    """Pairs of screeners compared on one metric. Leads and ranks need every pair."""

    metric: MetricEntry
    labels: list[str]
    replications: int
    means: Floats
    share_defined: Floats
    first: Indices
    second: Indices
    tests: Paired
    adjusted: Floats

    @cached_property
    def beats(self) -> Mask:
        """Row beats column."""
        gain = self.tests.difference * (1 if self.metric.better == "higher" else -1)
        beats = np.zeros((len(self.labels), len(self.labels)), dtype=bool)
        beats[self.first, self.second] = (self.adjusted < ALPHA) & (gain > 0)
        beats[self.second, self.first] = (self.adjusted < ALPHA) & (gain < 0)
        return beats

    @property
    def merits(self) -> Floats:
        return self.means if self.metric.better == "higher" else -self.means

    def groups(self) -> Iterator[list[str]]:
        """In order of merit. Each is the best that remains, then those that remain and are not separable from it.

        A mean over only the fits that finished can flatter. So the best is, of those that nobody beats on
        shared replications, the best that finished most; and one that finished few joins only its like.
        """
        left = np.argsort(-self.merits, kind="stable")
        while left.size:
            eligible = left[self.share_defined[left] >= self.share_defined[left].max() / 2]
            beaten = self.beats[np.ix_(eligible, eligible)].any(axis=0)
            unbeaten = eligible if beaten.all() else eligible[~beaten]
            best = unbeaten[self.share_defined[unbeaten].argmax()]
            group = list(dict.fromkeys([best, *eligible[~self.beats[best, eligible]]]))
            yield [self.labels[k] for k in group]
            left = left[~np.isin(left, group)]

    @cached_property
    def lead(self) -> Lead:
        groups = self.groups()
        return Lead(next(groups, []), next(groups, [None])[0])

    @cached_property
    def ranks(self) -> dict[str, int]:
        ranks: dict[str, int] = {}
        for group in self.groups():
            ranks |= dict.fromkeys(group, len(ranks) + 1)
        return ranks

    @property
    def rivals_apart(self) -> dict[str, int]:
        """With a focus: 1 for a rival that beats every screener in it, and −1 for one that they all beat."""
        focus = np.unique(self.first)
        signs = self.beats[:, focus].all(axis=1).astype(int) - self.beats[focus].all(axis=0)
        return {label: int(sign) for label, sign in zip(self.labels, signs, strict=True) if sign}

    def mean(self, label: str) -> float:
        return float(self.means[self.labels.index(label)])


def contest(metric: MetricEntry, values: Mapping[str, Floats], focus: Sequence[str] = ()) -> Contest:
    """`values` has each screener's replications, in the same order.

    Every pair is tested, and Holm-adjusted over the pairs; or each of the `focus` against its rivals, and over those.
    """
    labels = [label for label, row in values.items() if np.isfinite(row).any()]
    table = np.array([values[label] for label in labels]).reshape(len(labels), -1 if labels else 1)
    chosen = np.array([label in focus for label in labels], dtype=bool)
    first, second = np.nonzero(np.outer(chosen, ~chosen)) if focus else np.triu_indices(len(labels), 1)
    compare = {"rate": compare_rates, "mean": compare_means, "quantiles": compare_orders}[metric.kind]
    runs = np.array_split(np.arange(len(first)), 1 + len(first) * table.shape[1] // _VALUES_AT_ONCE)
    parts = [compare(table[first[run]], table[second[run]]) for run in runs]
    tests = Paired(*map(np.concatenate, zip(*parts, strict=True)))
    defined = ~np.isnan(table)
    if metric.kind == "quantiles":  # which may be infinite, so each counts the screeners that are below it
        table = np.array([(table < row).sum(axis=0) - (table > row).sum(axis=0) for row in table]).reshape(table.shape)
    means = np.where(defined, table, 0.0).sum(axis=1) / defined.sum(axis=1)
    adjusted = np.concatenate([holm(p) for p in np.split(tests.p, max(chosen.sum(), 1))])
    return Contest(metric, labels, table.shape[1], means, defined.mean(axis=1), first, second, tests, adjusted)


def pooled_contest(metric: MetricEntry, designs: Sequence[Mapping[str, Floats]], among: Sequence[str]) -> Contest:
    """Over all designs, among those that are complete in each. A design that none completed is left out."""
    used = [design for design in designs if design]
    labels = [label for label in among if used and all(label in design for design in used)]
    return contest(metric, {label: np.concatenate([design[label] for design in used]) for label in labels})
