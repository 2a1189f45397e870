"""Logistic regression on one column of a few values, from how many samples and cases have each."""

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.kernels.compiled import kernel

_MOST_STEPS, _CONVERGED, _LONGEST_STEP = 200, 1e-9, 5.0


@kernel
def _evaluate(x: Floats, counts: Floats, cases: Floats, level: float, slope: float) -> tuple[float, float, float]:
    """D, and Newton's step in the level and the slope."""
    deviance = weight = mean = square = residual = cross = 0.0
    for k in range(x.size):
        if counts[k] > 0:
            eta = level + slope * x[k]
            tail = np.exp(-abs(eta))
            r = cases[k] - counts[k] * (1.0 if eta > 0 else tail) / (1 + tail)
            w = counts[k] * tail / (1 + tail) ** 2
            deviance += 2 * (counts[k] * (max(eta, 0.0) + np.log1p(tail)) - cases[k] * eta)
            weight, mean, square = weight + w, mean + w * x[k], square + w * x[k] ** 2
            residual, cross = residual + r, cross + r * x[k]
    mean /= weight
    change = (cross - mean * residual) / max(square - weight * mean**2, 1e-14 * square, 1e-300)
    return deviance, residual / weight - mean * change, change


@kernel
def fit_tallies(x: Floats, counts: Floats, cases: Floats, null: float, out: Floats, start: int, stop: int) -> None:
    """out[j] is the least D for row j of the tables, or as good as the limit's where a value separates the classes."""
    for j in range(start, stop):
        level, slope = null, 0.0
        deviance, up, tilt = _evaluate(x[j], counts[j], cases[j], level, slope)
        length = min(1.0, _LONGEST_STEP / (abs(up) + abs(tilt)))
        for _ in range(_MOST_STEPS):
            reached, next_up, next_tilt = _evaluate(
                x[j], counts[j], cases[j], level + length * up, slope + length * tilt
            )
            if abs(deviance - reached) < _CONVERGED:
                break
            if reached < deviance:
                level, slope, deviance, up, tilt = (
                    level + length * up,
                    slope + length * tilt,
                    reached,
                    next_up,
                    next_tilt,
                )
                length = min(1.0, _LONGEST_STEP / (abs(up) + abs(tilt)))
            else:
                length /= 2
        out[j] = deviance
