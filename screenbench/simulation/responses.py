"""The built-in responses that are not a signal plus noise."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from screenbench._base.arrays import Array, Floats
from screenbench.families.reading import MOST_CLASSES, MOST_COUNT
from screenbench.simulation.generators import Expect
from screenbench.simulation.predictors import Rng, Share

Positive = Annotated[float, Gt(0)]
Proportion = Annotated[float, Gt(0), Lt(1)]


def binomial(
    signal: Floats, expect: Expect, rng: Rng, *, prevalence: Proportion | None = None, intercept: float = 0.0
) -> Array:
    """1 with probability logistic(intercept + signal). `prevalence` sets the intercept."""
    return rng.random(len(signal)) < _logistic(
        (intercept if prevalence is None else _shift(expect, prevalence)) + signal
    )


def poisson(signal: Floats, expect: Expect, rng: Rng, *, mean: Positive | None = None, intercept: float = 0.0) -> Array:
    """Counts with mean exp(intercept + signal). `mean` sets the intercept."""
    return rng.poisson(_means(signal, expect, mean, intercept))


def negative_binomial(
    signal: Floats,
    expect: Expect,
    rng: Rng,
    *,
    mean: Positive | None = None,
    intercept: float = 0.0,
    dispersion: Positive = 0.5,
) -> Array:
    """Counts with mean μ = exp(intercept + signal) and variance μ + dispersion · μ². `mean` sets the intercept."""
    return rng.poisson(_means(signal, expect, mean, intercept) * rng.gamma(1 / dispersion, dispersion, len(signal)))


def cox(
    signal: Floats,
    expect: Expect,
    rng: Rng,
    *,
    censoring: Share = 0.0,
    censoring_mean: Positive | None = None,
    interval: Positive | None = None,
) -> Floats:
    """Exponential times of rate exp(signal), with a share `censoring` cut short by exponential ones.

    `censoring_mean` gives the mean of those instead. Times are rounded up to multiples of `interval`, and so tie.
    """
    if censoring:  # an event is seen with probability logistic(log censoring_mean + signal)
        censoring_mean = math.exp(_shift(expect, 1 - censoring))
    deaths = rng.standard_exponential(len(signal)) * np.exp(-signal)
    losses = rng.exponential(censoring_mean, len(signal)) if censoring_mean else np.inf
    times = np.minimum(deaths, losses)
    return np.column_stack([interval * np.ceil(times / interval) if interval else times, deaths <= losses])


def multinomial(
    X: Array,
    beta: Floats,
    intercepts: Callable[[], Floats],
    rng: Rng,
    *,
    classes: Annotated[int, Ge(2), Le(MOST_CLASSES)] = 3,
    contrasts: list[list[float]] | None = None,
    prevalence: list[Proportion] | None = None,
) -> Array:
    """The true columns raise the classes' log odds by β · x, one class each in turn.

    `contrasts` gives instead each true column's multiplier for every class; shorter lists repeat.
    """
    pattern, logits = np.array(contrasts or np.eye(classes)), np.column_stack([intercepts() for _ in range(classes)])
    for k, j in enumerate(np.flatnonzero(beta)):
        logits += np.outer(beta[j] * X[:, j], pattern[k % len(pattern)])
    for _ in range(500 if prevalence else 0):  # iterative scaling
        chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        shifts = np.log(np.divide(prevalence or 1, chances.mean(axis=0)))
        logits += shifts
        if np.abs(shifts).max() < 1e-4:
            break
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def check_one_level(intercept: float = 0.0, prevalence: float | None = None, mean: float | None = None) -> None:
    if intercept and (prevalence or mean):
        raise ValueError(f"give only one of intercept and {'prevalence' if prevalence else 'mean'}")


def check_cox(censoring: float, censoring_mean: float | None) -> None:
    if censoring and censoring_mean:
        raise ValueError("give only one of censoring and censoring_mean")


def check_multinomial(
    n: int, classes: int, contrasts: list[list[float]] | None, prevalence: list[float] | None
) -> None:
    if classes > max(n // 2, 3):
        raise ValueError(f"{classes} classes need at least {2 * classes} samples")
    if any(len(row) != classes for row in [*(contrasts or []), *([prevalence] if prevalence else [])]):
        raise ValueError(f"prevalence, and each row of contrasts, needs a number for each of the {classes} classes")
    if any(len(set(row)) == 1 for row in contrasts or []):
        raise ValueError("a row of contrasts that is the same for every class gives its column no effect")
    if prevalence and abs(sum(prevalence) - 1) > 1e-6:
        raise ValueError(f"the prevalences add up to {sum(prevalence):g}, not 1")


def _logistic(values: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -values))


def _shift(expect: Expect, share: float) -> float:
    """The a for which logistic(a + signal) has this mean, by bisection."""
    low, high = -700.0, 700.0
    while high - low > 1e-7:
        middle = (low + high) / 2
        low, high = (middle, high) if expect(lambda signal, a=middle: _logistic(a + signal)) < share else (low, middle)  # type: ignore[misc]
    return high


def _means(signal: Floats, expect: Expect, mean: float | None, intercept: float) -> Floats:
    logs = signal + (intercept if mean is None else math.log(mean) - math.log(expect(np.exp)))
    if not logs.max() < math.log(MOST_COUNT / 1000):
        raise ValueError(f"a count's mean would be exp({logs.max():.0f}); lower the coefficients or the intercept")
    return np.exp(logs)
