"""Measures of prediction, with their standard errors over the samples."""

import math

import numpy as np

from screenbench._base.arrays import Array, Floats
from screenbench.families.interface import Estimate

_PLACES = 9  # of a linear predictor, past which it differs only by rounding


def mean_of(values: Array) -> Estimate:
    return Estimate(float(values.mean()), values - values.mean())


def without_error(value: float, n: int) -> Estimate:
    return Estimate(value, np.full(n, np.nan))


def ratio_of(top: Floats, bottom: Floats) -> Estimate:
    """Of two totals."""
    if not bottom.any():
        return without_error(math.nan, len(top))
    ratio = top.sum() / bottom.sum()
    return Estimate(float(ratio), (top - ratio * bottom) / bottom.mean())


def concordance(times: Floats, events: Floats, risks: Floats) -> Estimate:
    """Harrell's: of the pairs in which one is known to have died first, the share where it has the higher risk."""
    if np.isnan(risks).any():
        return without_error(math.nan, len(risks))._replace(leverage=np.zeros(len(risks)))
    order = np.lexsort((-events, times))
    times, events, risks = times[order], events[order], np.round(risks[order], _PLACES)
    keys = np.cumsum(np.append(0, (np.diff(times) != 0) | (np.diff(events) != 0)))
    as_later = _count_earlier(keys, -risks, events)
    as_first = events * _count_earlier(keys[::-1], risks[::-1], np.ones(len(keys)))[:, ::-1]
    value, influence, _ = ratio_of(*(as_later + as_first))
    leverage, places = (as_first[1] - as_later[1]) / (math.sqrt(12) * max(as_first[1].sum(), 1)), np.argsort(order)
    # Twice, since each pair is counted for both of its samples.
    return Estimate(value, 2 * influence[places], leverage[places])


def _count_earlier(keys: Array, scores: Floats, counts: Floats) -> Floats:
    from screenbench.families.kernels.concordance import count_earlier

    out = np.empty((2, len(keys)))
    ranks = np.unique(scores, return_inverse=True)[1]
    count_earlier(np.array(keys), ranks, counts, np.zeros(len(keys) + 1), out[0], out[1])
    return out
