"""Metrics for a file's columns, where a near-duplicate of a true one may stand in for it, as a linked marker does."""

from screenbench.metrics.metric import Metric
from screenbench.store.record import Outcome

NEAR_METRICS = ("near_coverage", "near_false_positives", "near_fdp")
_ROUNDING = 1e-9


def near_metrics(correlation: float) -> list[Metric]:
    """Each is None for a fit that was stored without its correlations."""
    least, like = correlation - _ROUNDING, f"an absolute correlation of at least {correlation:g} with"

    def is_known(outcome: Outcome) -> bool:
        return (len(outcome.fit.true_links), len(outcome.fit.selected_links)) == (
            len(outcome.true),
            len(outcome.selected),
        )

    def coverage(outcome: Outcome) -> bool | None:
        return bool((outcome.fit.true_links >= least).all()) if is_known(outcome) else None

    def false_positives(outcome: Outcome) -> int | None:
        return int((outcome.fit.selected_links < least).sum()) if is_known(outcome) else None

    def fdp(outcome: Outcome) -> float | None:
        return None if (count := false_positives(outcome)) is None else count / max(len(outcome.selected), 1)

    coverage.__doc__ = f"Every true column has {like} a selected one, or is selected."
    false_positives.__doc__ = f"The number of selected columns that do not have {like} any true one."
    fdp.__doc__ = "Those, as a share of the selected columns."
    return [
        Metric(NEAR_METRICS[0], coverage, kind="rate", better="higher"),
        Metric(NEAR_METRICS[1], false_positives, better="lower"),
        Metric(NEAR_METRICS[2], fdp, better="lower"),
    ]
