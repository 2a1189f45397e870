"""SCAD and MCP under a likelihood: a weighted lasso whose weights move towards p′(v|β|) at each turn of IRLS.

The solver's own concave steps would hold v fixed, and overshoot: near a perfect fit, v falls as fast as |β| grows.
"""

import numpy as np

from screenbench.families.kernels.likelihoods import curvature
from screenbench.kernels.compiled import kernel, part, subroutine
from screenbench.kernels.vectors import dot
from screenbench_methods.kernels.active_set import ActiveSet, derivative
from screenbench_methods.kernels.quadratic import Quadratic

_SLOWEST, _FASTEST = 0.1, 5.0


@part
def set_weights(quadratic: Quadratic, active: ActiveSet) -> None:
    _find_drifts(quadratic, active)
    _move_weights(quadratic, active, 1.0)


@part
def follow_weights(
    quadratic: Quadratic, active: ActiveSet, last_pace: float, same_columns: bool
) -> tuple[float, float]:
    """Return the most that a weight was out by, and the multiple of that by which it moved.

    The pace is Aitken's, which would cancel a drift that only shrinks by a fixed factor.
    """
    drift, contraction = _find_drifts(quadratic, active)
    pace = min(max(last_pace / (1 - contraction), _SLOWEST), _FASTEST) if same_columns and contraction < 1 else 1.0
    pace = min(pace, _safe_pace(quadratic, active))
    _move_weights(quadratic, active, pace)
    return drift, pace


@subroutine
def _find_drifts(quadratic: Quadratic, active: ActiveSet) -> tuple[float, float]:
    """How far each weight is from p′(v|β|), with v = xᵀWx / n where the loss was last evaluated.

    Return the largest, and how much of the last drifts remains in these.
    """
    largest, overlap, before, lam = 0.0, 0.0, 1e-300, active.lam[0]
    for a in range(active.size[0]):
        value = curvature(quadratic.loss, active.vectors[active.slots[a]]) * abs(active.beta[a])
        drift = derivative(lam, value, lam, quadratic.slope, active.flat) - active.weights[active.columns[a]]
        largest, overlap, before = (
            max(largest, abs(drift)),
            overlap + drift * quadratic.drifts[a],
            before + quadratic.drifts[a] ** 2,
        )
        quadratic.drifts[a] = drift
    return largest, overlap / before


@part
def _safe_pace(quadratic: Quadratic, active: ActiveSet) -> float:
    """At which the drifts would shrink the whole fit by a quarter. Near a perfect fit, very little does that."""
    push, stiffness = 1e-300, dot(quadratic.eta[0], active.y) - dot(quadratic.eta[0], active.residual)
    for a in range(active.size[0]):
        push += abs(active.beta[a]) * quadratic.drifts[a]
    return 0.25 * stiffness / push if push > 0.0 and stiffness > 0.0 else np.inf


@kernel
def _move_weights(quadratic: Quadratic, active: ActiveSet, pace: float) -> None:
    for a in range(active.size[0]):
        j, weight = active.columns[a], active.weights[active.columns[a]]
        if weight == 0.0:  # it was free to change sign
            active.signs[a] = np.sign(active.beta[a])
        active.weights[j] = min(max(weight + pace * quadratic.drifts[a], 0.0), active.lam[0])
