"""Tests between screeners that saw the same data. Each function takes one row of replications for each pair."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from screenbench._base.arrays import Floats
from screenbench.analysis.intervals import Z

ALPHA = 0.05
_LOPSIDED = 0.3  # in the mean's skewness, which is 1 where a single difference makes all its variance
_ROUNDING = 1e-9  # two solvers' versions of one fit differ by less, and consistently enough to fool a test


class Paired(NamedTuple):
    pairs: Floats  # replications in which both have a value
    difference: Floats  # first − second
    low: Floats  # the 95% interval, not adjusted for the other comparisons
    high: Floats
    p: Floats  # two-sided


def compare_rates(first: Floats, second: Floats) -> Paired:
    """The exact McNemar test on values of 0 and 100, with Bonett and Price's interval."""
    pairs = (~np.isnan(first - second)).sum(axis=-1)
    wins, losses = (first > second).sum(axis=-1), (first < second).sum(axis=-1)
    p = np.minimum(1.0, 2 * special.bdtr(np.minimum(wins, losses), wins + losses, 0.5))
    up, down = (wins + 1) / (pairs + 2), (losses + 1) / (pairs + 2)
    half = Z * np.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    low, high = (100 * np.clip(up - down + sign * half, -1, 1) for sign in (-1, 1))
    with np.errstate(invalid="ignore"):
        return Paired(pairs, 100 * (wins - losses) / pairs, low, high, p)


def compare_orders(first: Floats, second: Floats) -> Paired:
    """The exact sign test. The difference is the % of pairs where the first is larger, less the reverse."""
    gaps = np.where(np.isnan(first) | np.isnan(second), np.nan, 100.0)
    return compare_rates(gaps * (first > second), gaps * (first < second))


def compare_means(first: Floats, second: Floats) -> Paired:
    """By `_t_tests`, and again with the worst fifth of the differences cut down, where a few dwarf the rest.

    A screener that runs away now and then has so large a standard error that it could never be shown to lose.
    Cutting down its excess only lowers the mean difference, so a difference that is still found is real.
    """
    whole, skewness = _t_tests(first, second)
    signs = np.sign(np.atleast_1d(whole.difference))
    if not (lopsided := np.flatnonzero(signs * skewness > _LOPSIDED)).size:
        return whole
    excess = signs[lopsided, None] * np.atleast_2d(first - second)[lopsided]
    excess = np.minimum(excess, np.maximum(np.nanquantile(excess, 0.8, axis=-1, keepdims=True), 0))
    cut, _ = _t_tests(excess, np.zeros_like(excess))
    low, high, p = (np.array(own, ndmin=1) for own in (whole.low, whole.high, whole.p))
    clearer = (cut.difference > 0) & (cut.p < p[lopsided])
    which, least = lopsided[clearer], cut.low[clearer]
    p[which] = cut.p[clearer]
    low[which] = np.where(signs[which] > 0, np.maximum(low[which], least), low[which])
    high[which] = np.where(signs[which] < 0, np.minimum(high[which], -least), high[which])
    return Paired(whole.pairs, whole.difference, *(own.reshape(np.shape(whole.p)) for own in (low, high, p)))


def _t_tests(first: Floats, second: Floats) -> tuple[Paired, Floats]:
    """The paired t test and interval, or Hall's (1992) skew-corrected ones where those are more cautious.

    With m non-zero differences, p is at least 2^(1 − m), the least that flipping their signs can give:
    otherwise a few equal differences in a count would look like certainty. The mean's skewness is returned too.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        differences = first - second
        known = np.isfinite(differences)
        real = known & (np.abs(differences) > _ROUNDING * np.maximum(np.abs(first), np.abs(second)))
        differences, pairs = np.where(real, differences, 0.0), known.sum(axis=-1)
        mean = differences.sum(axis=-1) / pairs
        spread = np.where(known, differences - mean[..., None], 0.0)
        error = np.sqrt(np.square(spread).sum(axis=-1) / (pairs - 1) / pairs)
        scaled = spread / (error * pairs)[..., None]
        skewness = np.nan_to_num((scaled * scaled * scaled).sum(axis=-1))  # of the mean
        t = mean / error
        p = np.nan_to_num(2 * special.stdtr(pairs - 1, -np.fmin(np.abs(t), np.abs(_hall(t, skewness)))), nan=1.0)
        counts, which = np.unique(pairs, return_inverse=True)
        limit = special.stdtrit(counts - 1, 1 - ALPHA / 2)[which].reshape(np.shape(pairs))
        low = mean - error * np.maximum(limit, _hall_inverse(limit, skewness))
        high = mean - error * np.minimum(-limit, _hall_inverse(-limit, skewness))
    floor = np.minimum(1.0, 2.0 ** (1 - real.sum(axis=-1)))
    return Paired(pairs, mean, low, high, np.maximum(p, floor)), skewness


def _hall(t: Floats, skewness: Floats) -> Floats:
    """The increasing cubic that removes a t statistic's skewness and bias, given the skewness of the mean."""
    return t + skewness * t**2 / 3 + skewness**2 * t**3 / 27 + skewness / 6


def _hall_inverse(value: Floats, skewness: Floats) -> Floats:
    shifted = value - skewness / 6
    root = np.cbrt(1 + skewness * shifted)
    return 3 * shifted / (root**2 + root + 1)  # which is 3 (root − 1) / skewness


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment, which holds the chance of any false finding to the level."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1.0, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


def replications_to_win(tests: int) -> int:
    """The fewest in which winning every time is significant, as the best of so many tests."""
    return math.floor(math.log2(tests / ALPHA)) + 2 if tests else 0


def one_sided_t(values: Floats) -> float:
    """The p-value of the t test that the mean is above zero."""
    error = values.std(ddof=1) / np.sqrt(len(values))
    return float(special.stdtr(len(values) - 1, -values.mean() / max(error, 1e-12)))
