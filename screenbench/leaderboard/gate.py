"""Comparing two entries: what changed by more than chance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from screenbench.analysis.paired import ALPHA, compare_means, compare_rates, holm, one_sided_t, replications_to_win
from screenbench.leaderboard.entry import Entry, Outcomes
from screenbench.leaderboard.times import quick_fit_ratios, total_ratios

ALL_DESIGNS = "all designs"
DEFAULT_SLOWDOWN = 0.25
_RATES, _COUNTS = ("coverage", "correctly_fitted"), ("missed", "false_positives")
_LEAST_BLOCKS = 5

Verdict = Literal["regression", "improvement", "not gated"]


@dataclass(frozen=True)
class Change:
    screener: str
    design: str
    metric: str
    before: float
    after: float
    verdict: Verdict
    p: float = math.nan


@dataclass(frozen=True)
class Comparison:
    before: Entry
    after: Entry
    changes: list[Change]
    compared: dict[str, list[tuple[str, Outcomes, Outcomes]]]  # by screener: each design, before and after
    not_comparable: list[str]
    ungated_because: str  # why time is not gated, if it is not
    replications_needed: int  # for a screener that went from always right to always wrong on a design to show

    def can_fail(self, label: str) -> bool:
        pairs = (np.count_nonzero(old.tried & new.tried) for _, old, new in self.compared[label])
        return int(max(pairs)) >= self.replications_needed

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes if change.verdict == "regression"]

    @property
    def passed(self) -> bool:
        return any(map(self.can_fail, self.compared)) and not self.regressions


def compare(before: Entry, after: Entry, *, slowdown: float | None = DEFAULT_SLOWDOWN) -> Comparison:
    """With `slowdown` None, time is not gated."""
    old, new = before.distinct_designs, after.distinct_designs
    shared = [checksum for checksum in new if checksum in old]
    labels = [label for label in after.screeners if label in before.screeners] if shared else []
    compared = {
        label: [(new[k].name, old[k].screeners[label], new[k].screeners[label]) for k in shared] for label in labels
    }
    not_comparable = list(dict.fromkeys(design.name for k, design in (new | old).items() if k not in shared))
    reason = _why_time_is_not_gated(before, after, slowdown)

    changes = [
        Change(label, ALL_DESIGNS, "vanished", math.nan, math.nan, "regression")
        for label in before.screeners
        if label not in after.screeners
    ]
    changes += _new_failures(after, compared)
    tests = list(_accuracy_changes(compared))
    changes += _significant(tests)
    allowed = math.log1p(DEFAULT_SLOWDOWN if slowdown is None else slowdown)
    # Beside other work, a screener that is limited by memory really is slower.
    slower = _time_changes(compared, allowed * (2 if before.busy or after.busy else 1))
    changes += [replace(change, verdict="not gated") for change in slower] if reason else slower
    # Such a collapse would add a test of each metric, on its design and over all designs.
    needed = replications_to_win(len(tests) + len(_RATES + _COUNTS) * min(len(shared), 2))
    return Comparison(before, after, changes, compared, not_comparable, reason, needed)


def _why_time_is_not_gated(before: Entry, after: Entry, slowdown: float | None) -> str:
    if slowdown is None:
        return "it was switched off"
    if before.resumed or after.resumed:
        return "a run was resumed from older fits"
    if before.hardware != after.hardware or len(after.hardware) != 1:
        return "the hardware differs"
    return f"it needs at least {_LEAST_BLOCKS} replications" if after.replications < _LEAST_BLOCKS else ""


def _new_failures(after: Entry, compared: dict[str, list[tuple[str, Outcomes, Outcomes]]]) -> Iterator[Change]:
    """Fits that fail now and did not before, which includes any failure of a new screener or on a new design."""
    earlier = {(label, name): old for label, cells in compared.items() for name, old, _ in cells}
    for design in after.distinct_designs.values():
        for label, outcomes in design.screeners.items():
            now, old = np.isnan(outcomes.values["missed"]), earlier.get((label, design.name))
            then = np.isnan(old.values["missed"]) if old else np.zeros_like(now)
            if (now & ~then).any():
                yield Change(label, design.name, "failed_fits", then.sum(), now.sum(), "regression")


def _accuracy_changes(compared: dict[str, list[tuple[str, Outcomes, Outcomes]]]) -> Iterator[Change]:
    """A test for each metric that differs in any replication. Unchanged code differs in none."""
    for label, cells in compared.items():
        groups = {name: [(old, new)] for name, old, new in cells}
        if len(groups) > 1:
            groups[ALL_DESIGNS] = [pair for pairs in groups.values() for pair in pairs]
        for name, pairs in groups.items():
            for metric in (*_RATES, *_COUNTS):
                then, now = (np.concatenate([pair[side].values[metric] for pair in pairs]) for side in (0, 1))
                known = ~np.isnan(then + now) & np.concatenate([old.tried & new.tried for old, new in pairs])
                if (then != now)[known].any():
                    test = (compare_rates if metric in _RATES else compare_means)(now[known], then[known])
                    worse = test.difference < 0 if metric in _RATES else test.difference > 0
                    verdict: Verdict = "regression" if worse else "improvement"
                    yield Change(label, name, metric, then[known].mean(), now[known].mean(), verdict, float(test.p))


def _significant(changes: list[Change]) -> list[Change]:
    adjusted = holm(np.array([change.p for change in changes]))
    return [replace(change, p=p) for change, p in zip(changes, adjusted, strict=True) if p < ALPHA]


def _time_changes(compared: dict[str, list[tuple[str, Outcomes, Outcomes]]], log_allowed: float) -> list[Change]:
    """Changes that are significantly larger than the allowed factor, over all designs or on one.

    Other work on the machine moves totals more than the quick fits, so they are allowed the factor twice over. So is
    one design among several, which a burst of other work can cover from end to end.
    """
    found = []
    for (label, cells), (measure, allowance) in product(
        compared.items(), {quick_fit_ratios: 1, total_ratios: 2}.items()
    ):
        ratios = {name: measure(old, new) for name, old, new in cells}
        if len(ratios) > 1:
            ratios[ALL_DESIGNS] = np.concatenate(list(ratios.values()))
        for name, values in ratios.items():
            if len(values) >= _LEAST_BLOCKS:
                allowed = log_allowed * allowance * (1 if name == ALL_DESIGNS or len(ratios) == 1 else 2)
                verdict: Verdict = "regression" if values.mean() > 0 else "improvement"
                p = one_sided_t(np.sign(values.mean()) * values - allowed)
                found.append(Change(label, name, "time", 1.0, math.exp(values.mean()), verdict, p))
    # Where both measures show a change, the total's says more.
    return list({(change.screener, change.design, change.verdict): change for change in _significant(found)}.values())
