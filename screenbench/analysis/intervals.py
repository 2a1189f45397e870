"""Summaries of one screener's replications, with their Monte Carlo uncertainty."""

import math

import numpy as np

from screenbench._base.arrays import Floats

Z = 1.959963984540054  # the normal quantile of a 95% interval


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """The 95% interval for a proportion. Unlike a standard error, it does not vanish at 0 or 1."""
    centre = (successes + Z * Z / 2) / (trials + Z * Z)
    half = Z * math.sqrt(successes * (trials - successes) / trials + Z * Z / 4) / (trials + Z * Z)
    return (0.0 if successes == 0 else centre - half), (1.0 if successes == trials else centre + half)


def mean_and_error(values: Floats) -> tuple[float, float]:
    if len(values) == 0:
        return math.nan, math.nan
    return float(values.mean()), float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else math.nan


def censored_quantile(ordered: Floats, probability: float) -> float:
    """A linearly interpolated quantile of sorted values; NaN where it depends on an infinite one."""
    if len(ordered) == 0:
        return math.nan
    position = round(probability * (len(ordered) - 1), 9)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return float(low + (high - low) * (position % 1)) if np.isfinite(high) else math.nan


def quantile_interval(ordered: Floats, probability: float) -> tuple[float, float]:
    """A distribution-free 95% interval: the order statistics at the ends of the probability's own interval."""
    count = len(ordered)
    low, high = wilson(probability * count, count)
    return float(ordered[max(math.floor(low * count) - 1, 0)]), float(ordered[min(math.ceil(high * count), count - 1)])
