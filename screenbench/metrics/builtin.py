"""The built-in metrics. S is the selected set and T the true one."""

import math

from screenbench._base.hooks import hookimpl
from screenbench.metrics.metric import Metric
from screenbench.store.record import Outcome

PERCENTAGES = ("correct_zeros", "incorrect_zeros")  # the means that lie between 0 and 100
_COUNTS = ("poisson", "negative_binomial")
_ONLY_FOR = {
    "estimation_error": ("gaussian", "binomial", *_COUNTS, "cox"),
    "prediction_error": ("gaussian",),
    "relative_risk": ("gaussian",),
    "relative_test_error": ("gaussian",),
    "test_deviance": ("binomial", *_COUNTS, "cox", "multinomial"),
    "test_auc": ("binomial", "multinomial"),
    "test_error_rate": ("binomial", "multinomial"),
    "test_concordance": ("cox",),
}


def coverage(outcome: Outcome) -> bool:
    """Every true column is selected."""
    return outcome.true <= outcome.selected


def correct_zeros(outcome: Outcome) -> float | None:
    """The percentage of null columns left out."""
    nulls = outcome.d - len(outcome.true)
    return 100 * (nulls - false_positives(outcome)) / nulls if nulls else None


def incorrect_zeros(outcome: Outcome) -> float | None:
    """The percentage of true columns left out."""
    return 100 * len(outcome.true - outcome.selected) / len(outcome.true) if outcome.true else None


def correctly_fitted(outcome: Outcome) -> bool:
    """Exactly the true columns are selected."""
    return outcome.true == outcome.selected


def model_size(outcome: Outcome) -> int:
    """The number of columns selected."""
    return len(outcome.selected)


def seconds(outcome: Outcome) -> float | None:
    """Wall time of the screener alone, warmed up, on one thread, less any wait for a core."""
    return outcome.fit.working_seconds


def false_positives(outcome: Outcome) -> int:
    """The number of null columns selected."""
    return len(outcome.selected - outcome.true)


def true_positives(outcome: Outcome) -> int:
    """The number of true columns selected."""
    return len(outcome.selected & outcome.true)


def familywise_error(outcome: Outcome) -> bool:
    """Some null column is selected."""
    return false_positives(outcome) > 0


def fdp(outcome: Outcome) -> float:
    """The share of selected columns that are null."""
    return false_positives(outcome) / max(len(outcome.selected), 1)


def f1(outcome: Outcome) -> float | None:
    """The harmonic mean of precision and recall."""
    if not outcome.true:
        return None
    return 2 * len(outcome.true & outcome.selected) / (len(outcome.true) + len(outcome.selected))


def min_model_size(outcome: Outcome) -> float:
    """The shortest prefix of the ranking that holds every true column."""
    ranks = outcome.fit.true_ranks.tolist()
    return math.inf if 0 in ranks else max(ranks, default=0)


def estimation_error(outcome: Outcome) -> float | None:
    """The Euclidean distance between the estimated and the true coefficients."""
    if not outcome.truth.linear:
        return None
    errors = dict(zip(outcome.fit.support.tolist(), outcome.fit.coef.tolist(), strict=True))
    for j, value in zip(outcome.truth.support.tolist(), outcome.truth.coef.tolist(), strict=True):
        errors[j] = errors.get(j, 0.0) - value
    return math.hypot(*errors.values())


def prediction_error(outcome: Outcome) -> float | None:
    """The expected squared error of the fitted mean at a new sample."""
    return outcome.fit.prediction_error


def relative_risk(outcome: Outcome) -> float | None:
    """The prediction error over the signal's variance: 0 for the truth, and about 1 for the mean."""
    error, signal = outcome.fit.prediction_error, outcome.truth.signal_variance
    return error / signal if error is not None and signal else None


def relative_test_error(outcome: Outcome) -> float | None:
    """The expected squared error for a new response, over the noise's variance: 1 for the truth."""
    error, sigma = outcome.fit.prediction_error, outcome.truth.sigma
    return 1 + error / sigma**2 if error is not None and sigma else None


def test_deviance(outcome: Outcome) -> float | None:
    """The deviance of a fresh sample, over its size."""
    return outcome.fit.test_deviance


def test_auc(outcome: Outcome) -> float | None:
    """The area under the ROC curve, in a fresh sample."""
    return outcome.fit.test_auc


def test_error_rate(outcome: Outcome) -> float | None:
    """The share of a fresh sample that is not of its likeliest class."""
    return outcome.fit.test_error_rate


def test_concordance(outcome: Outcome) -> float | None:
    """Harrell's concordance, in a fresh sample."""
    return outcome.fit.test_concordance


@hookimpl
def screenbench_metrics() -> list[Metric]:
    return [
        Metric("coverage", coverage, kind="rate", better="higher"),
        Metric("correct_zeros", correct_zeros, better="higher"),
        Metric("incorrect_zeros", incorrect_zeros, better="lower"),
        Metric("correctly_fitted", correctly_fitted, kind="rate", better="higher"),
        Metric("model_size", model_size),
        Metric("seconds", seconds, kind="median", better="lower"),
        Metric("false_positives", false_positives, better="lower"),
        Metric("fdp", fdp, better="lower"),
        Metric("f1", f1, better="higher"),
        Metric("min_model_size", min_model_size, kind="quantiles", better="lower"),
        Metric("estimation_error", estimation_error, better="lower"),
        Metric("prediction_error", prediction_error, better="lower"),
        Metric("familywise_error", familywise_error, kind="rate", better="lower"),
        Metric("true_positives", true_positives, better="higher"),
        Metric("relative_risk", relative_risk, better="lower"),
        Metric("relative_test_error", relative_test_error, better="lower"),
        Metric("test_deviance", test_deviance, better="lower"),
        Metric("test_auc", test_auc, better="higher"),
        Metric("test_error_rate", test_error_rate, better="lower"),
        Metric("test_concordance", test_concordance, better="higher"),
    ]


def applies(metric: str, family: str) -> bool:
    """Whether the metric can be defined for a design with such a response."""
    return family in _ONLY_FOR.get(metric, (family,))
