"""Cox's partial likelihood, by cumulative sums over the event times from the latest to the first.

Samples are summed into slots, two for each event time: those last at risk then, and those who die then.
The last slot holds those who were never at risk. Of m tied deaths, the l-th sees the m weighted by 1 − l/m
under Efron's rule, and whole under Breslow's.
"""

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.families.kernels.elementary import exp, log
from screenbench.families.loss import Loss
from screenbench.kernels.compiled import kernel

_EXPECTED, _RISK, _SQUARES = 0, 1, 2  # rows of `weights`; from the last on, Σ fᵏ / sum² for k = 0, 1, 2 by event time


@kernel
def _sum_into_slots(loss: Loss, values: Floats, sums: Floats) -> None:
    for slot in range(sums.size):
        sums[slot] = 0.0
    for i in range(loss.slots.size):
        sums[loss.slots[i]] += values[i]


@kernel
def _accumulate_from_first(sums: Floats) -> None:
    """From each time's term, and what its own deaths are spared of it, to each slot's total of those so far."""
    total = sums[sums.size - 1] = 0.0
    for time in range(sums.size // 2 - 1, -1, -1):
        total += sums[np.uintp(2 * time)]
        sums[np.uintp(2 * time)], sums[np.uintp(2 * time + 1)] = total, total - sums[np.uintp(2 * time + 1)]


@kernel
def evaluate_cox(loss: Loss, eta: Floats) -> float:
    events, risk, squares, highest = loss.y[0], loss.weights[_RISK], loss.weights[_SQUARES:], eta[0]
    for i in range(events.size):
        highest = max(highest, eta[i])
    log_likelihood = 0.0
    for i in range(events.size):
        relative = max(eta[i] - highest, -loss.widest)
        risk[i] = exp(relative)
        log_likelihood += events[i] * relative

    sums, denominators, at_risk, count = loss.scratch[: 2 * loss.deaths.size + 1], loss.deviances, 0.0, 0
    _sum_into_slots(loss, risk, sums)
    for time in range(loss.deaths.size):
        tied, deaths = sums[2 * time + 1], loss.deaths[time]
        at_risk += sums[2 * time] + tied
        hazard = spared = plain = once = twice = 0.0
        for death in range(deaths):
            share = death / deaths if loss.efron else 0.0
            denominators[count] = at_risk - share * tied
            inverse, count = 1.0 / denominators[count], count + 1
            hazard, spared = hazard + inverse, spared + share * inverse
            plain, once, twice = plain + inverse**2, once + share * inverse**2, twice + (share * inverse) ** 2
        sums[2 * time], sums[2 * time + 1] = hazard, spared
        squares[0, time], squares[1, time], squares[2, time] = plain, once, twice
    for death in range(count):
        log_likelihood -= log(denominators[death])

    _accumulate_from_first(sums)
    for i in range(events.size):
        loss.weights[_EXPECTED, i] = risk[i] * sums[loss.slots[i]]
        loss.residual[0, i] = events[i] - loss.weights[_EXPECTED, i]
    return -2.0 * log_likelihood


@kernel
def curve_cox(loss: Loss, weights: Floats, x: Floats, out: Floats) -> None:
    expected, risk, squares = weights[_EXPECTED], weights[_RISK], weights[_SQUARES:]
    for i in range(risk.size):
        out[i] = risk[i] * x[i]
    sums, at_risk = loss.scratch[: 2 * loss.deaths.size + 1], 0.0
    _sum_into_slots(loss, out, sums)
    for time in range(loss.deaths.size):
        tied = sums[2 * time + 1]
        at_risk += sums[2 * time] + tied
        sums[2 * time] = squares[0, time] * at_risk - squares[1, time] * tied
        sums[2 * time + 1] = squares[1, time] * at_risk - squares[2, time] * tied
    _accumulate_from_first(sums)
    for i in range(risk.size):
        out[i] = expected[i] * x[i] - risk[i] * sums[loss.slots[i]]


@kernel
def curvature_cox(loss: Loss, x: Floats) -> float:
    """xᵀWx, which needs only the first of `curve_cox`'s two running sums."""
    expected, risk, squares = loss.weights[_EXPECTED], loss.weights[_RISK], loss.weights[_SQUARES:]
    total, at_risk, weighted = 0.0, 0.0, loss.deviances
    for i in range(risk.size):
        weighted[i], total = risk[i] * x[i], total + expected[i] * x[i] * x[i]
    sums = loss.scratch[: 2 * loss.deaths.size + 1]
    _sum_into_slots(loss, weighted, sums)
    for time in range(loss.deaths.size):
        tied = sums[2 * time + 1]
        at_risk += sums[2 * time] + tied
        total -= (squares[0, time] * at_risk - 2 * squares[1, time] * tied) * at_risk + squares[2, time] * tied * tied
    return total
