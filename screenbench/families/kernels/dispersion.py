"""The negative binomial's dispersion α, by maximum likelihood at given means."""

import math

from screenbench._base.arrays import Floats
from screenbench.families.kernels.elementary import exp, log1p
from screenbench.families.loss import Loss
from screenbench.kernels.compiled import kernel, subroutine

_SPACING = 1e-3  # in log α, of the differences that stand for derivatives
_STIRLING = 30.0  # from this 1/α on, the series is exact, and log Γ would cancel


@kernel
def _stirling_error(x: float) -> float:
    return (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * x * x)) / (x * x)) / (x * x)) / x


@subroutine
def _own_term(y: Floats, alpha: float) -> float:
    """The term of D in which the means play no part: −2 Σ log(Γ(y + θ) / (Γ(θ) θʸ)), with θ = 1/α."""
    theta, total = 1.0 / alpha, 0.0
    if theta < _STIRLING:
        at_zero, log_theta = math.lgamma(theta), math.log(theta)
        for i in range(y.size):
            total += math.lgamma(y[i] + theta) - at_zero - y[i] * log_theta
    else:
        for i in range(y.size):
            total += (y[i] + theta - 0.5) * log1p(y[i] * alpha) - y[i]
            total += _stirling_error(y[i] + theta) - _stirling_error(theta)
    return -2.0 * total


@subroutine
def _profile(y: Floats, means: Floats, alpha: float) -> float:
    """D, but for terms that are free of α."""
    total = 0.0
    for i in range(y.size):
        total += (y[i] + 1.0 / alpha) * log1p(alpha * means[i])
    return 2.0 * total + _own_term(y, alpha)


@subroutine
def improve_dispersion(loss: Loss, eta: Floats) -> float:
    """Take a Newton step in log α, of at most 1, and return the fall in D that it promises.

    Counts that vary no more than Poisson's get α = 0.
    """
    y, means, excess, squares = loss.y[0], loss.scratch, 0.0, 0.0
    for i in range(y.size):
        means[i] = exp(eta[0, i])
        excess += (y[i] - means[i]) ** 2 - y[i]
        squares += means[i] ** 2
    alpha = loss.dispersion[0] if loss.dispersion[0] > 0.0 else excess / squares
    if not 0.0 < alpha < math.inf or (excess <= 0.0 and alpha * alpha * squares < 1.0):
        promised = math.inf if loss.dispersion[0] > 0.0 else 0.0
        loss.dispersion[0] = loss.dispersion[1] = 0.0
        return promised
    here, below = _profile(y, means, alpha), _profile(y, means, alpha * math.exp(-_SPACING))
    above = _profile(y, means, alpha * math.exp(_SPACING))
    slope, curvature = (above - below) / (2 * _SPACING), (above - 2 * here + below) / _SPACING**2
    step = -slope / max(curvature, abs(slope), 1e-300)
    if not abs(step) < math.inf:
        return 0.0
    loss.dispersion[0] = alpha * math.exp(step)
    loss.dispersion[1] = _own_term(y, loss.dispersion[0])
    return -slope * step / 2
