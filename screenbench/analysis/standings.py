"""Ranks over all designs. A screen is never correctly fitted, so screens and selectors are ranked apart."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.analysis.contest import Contest

RATES = ("correctly_fitted", "coverage")
Kind = Literal["selectors", "screens", "screeners"]
Pool = Callable[[str, Sequence[str]], Contest]  # a metric's contest among some screeners, over all designs


@dataclass(frozen=True)
class Standing:
    kind: Kind
    labels: list[str]  # with any that are incomplete, and so in no contest
    contests: dict[str, Contest]  # by metric
    metric: str  # that gives the ranks

    @property
    def ranking(self) -> Contest:
        return self.contests[self.metric]


def acts_as_screen(surpluses: Iterable[Floats]) -> bool:
    """For one that does not say so: whether it mostly keeps one number of variables, and more than are true.

    For each design, `surpluses` has each fit's size less the true one, or NaN.
    """
    known = [own for values in surpluses if (own := values[~np.isnan(values)]).size > 1]
    fits, full = sum(map(len, known)), np.concatenate([[], *(own[own == own.max()] for own in known)])
    return fits > 0 and len(full) >= 0.75 * fits and int((full > 0).sum()) > 0.5 * fits


def standings(labels: Sequence[str], screens: Collection[str], pool: Pool, rank_by: str = "") -> list[Standing]:
    selectors = [label for label in labels if label not in screens]
    if rank_by or not labels:
        return [_standing("screeners", list(labels), pool, rank_by or "coverage")]
    found = [_standing("selectors", selectors, pool, "")] if selectors else []
    return found + ([_standing("screens", [k for k in labels if k in screens], pool, "coverage")] if screens else [])


def _standing(kind: Kind, labels: list[str], pool: Pool, metric: str) -> Standing:
    contests = {name: pool(name, labels) for name in dict.fromkeys([*filter(None, [metric]), *RATES])}
    # Where nobody is ever correctly fitted, that rate would only tie them all.
    usual = "correctly_fitted" if contests["correctly_fitted"].means.any() else "coverage"
    return Standing(kind, labels, contests, metric or usual)
