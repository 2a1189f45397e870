"""Metrics that come in series: coverage at each of several sizes, and each true column's inclusion."""

from screenbench._base.formula import Formula
from screenbench.metrics.metric import Metric
from screenbench.store.record import Outcome

MOST_INCLUSIONS = 30  # true columns


def inclusion_name(place: int) -> str:
    """For a true column's place among the true ones, from 0."""
    return f"inclusion_{place + 1}"


def coverage_name(size: str) -> str:
    return f"coverage_at_{size}"


def is_coverage(metric: str) -> bool:
    return metric in ("coverage", "near_coverage") or metric.startswith(coverage_name(""))


class CoverageAt(Metric):
    """It is named by its formula, which no plugin's metric can be."""

    def __post_init__(self) -> None:
        pass


def coverage_at(size: str) -> Metric:
    formula, at = Formula(size), dict[tuple[int, int], int]()

    def covered(outcome: Outcome) -> bool | None:
        """Every true column is among this many from the head of the ranking."""
        if (outcome.n, outcome.d) not in at:
            at[outcome.n, outcome.d] = min(formula.at(n=outcome.n, d=outcome.d), outcome.d)
        ranks, count = outcome.fit.true_ranks, at[outcome.n, outcome.d]
        if ranks.max(initial=0) > count or (not ranks.all() and outcome.fit.ranking.size >= count):
            return False
        return True if ranks.all() else None

    return CoverageAt(coverage_name(size), covered, kind="rate", better="higher")
