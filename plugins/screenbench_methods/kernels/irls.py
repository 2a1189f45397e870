"""Iteratively reweighted least squares around the active set's solver: the one loop, for every family.

Each turn solves on the quadratic, compares it with the likelihood there, and expands the likelihood again. W, and
so the Cholesky factor, is renewed only when the old one slows the convergence. A step that overshoots is taken again
with twice the curvature, which halves it.
"""

import numpy as np

from screenbench.families.kernels.likelihoods import evaluate
from screenbench.kernels import Floats
from screenbench.kernels.compiled import part, subroutine
from screenbench.kernels.fours import add_combination
from screenbench.kernels.vectors import add_multiple, dot, spread
from screenbench_methods.kernels.active_set import ActiveSet, factorise, update_gradient, update_residual, weigh
from screenbench_methods.kernels.moving_weights import follow_weights, set_weights
from screenbench_methods.kernels.newton import settle
from screenbench_methods.kernels.quadratic import Quadratic, curve_column, orthonormalise_base

_MOST_TURNS = 500
_MOST_DAMPING = 1e6
_AGREEMENT = 1e3  # of the active set's tolerance: how near the quadratic's gradients must come to the true ones
_NEARLY = 100  # times the least deviance
_ROUGHLY = 0.01  # of λ


@subroutine
def follow(quadratic: Quadratic, active: ActiveSet, to_the_end: bool) -> bool:
    """Solve on the quadratic and, if `to_the_end`, go on until it agrees with the likelihood. False if it cannot.

    Otherwise a concave path goes only far enough to tell which column should enter next. A step that overshoots may
    have dropped columns, so the caller must then look for violators before it asks again.
    """
    is_concave, exact = quadratic.slope > 0.0, _AGREEMENT * active.tolerance
    enough = exact if to_the_end else max(exact, _ROUGHLY * active.lam[0])
    last_gap, pace, overshot, size = np.inf, 1.0, False, -1
    quadratic.is_exact[0] = False
    if is_concave:
        set_weights(quadratic, active)
    for _ in range(_MOST_TURNS):
        is_lost, quadratic.is_lost[0] = quadratic.is_lost[0], False
        if not is_lost and not settle(active):
            return False
        if overshot or not (is_lost or to_the_end or is_concave):
            break
        width = _find_eta(quadratic, active)
        deviance = _evaluate_at(quadratic, quadratic.eta)
        overshot = not is_lost and (width > quadratic.loss.widest or _overshoots(quadratic, active, deviance))
        quadratic.is_spent[0] = (
            width > quadratic.loss.widest or quadratic.anchor_deviance[0] < _NEARLY * quadratic.least_deviance
        )
        if overshot:
            quadratic.damping[0] *= 2.0
            deviance, reweigh = _evaluate_at(quadratic, quadratic.anchor), True
        elif deviance < quadratic.least_deviance:
            quadratic.is_spent[0] = True
            return False
        else:
            gap, drift = _gap(quadratic, active), 0.0
            if is_concave:
                drift, pace = follow_weights(quadratic, active, pace, size == active.size[0])
            if not is_lost and max(gap, drift) <= enough:
                quadratic.is_exact[0] = max(gap, drift) <= exact
                break
            # A larger factor costs more to renew, and so may grow staler.
            size, slow = active.size[0], max(last_gap * min(0.02 + active.size[0] / 400, 0.3), drift)
            reweigh = is_lost or quadratic.damping[0] > 1.0 or gap > slow
            last_gap, quadratic.damping[0] = gap, max(quadratic.damping[0] / 2, 1.0)
            for i in range(quadratic.eta.shape[1]):
                quadratic.anchor[0, i], quadratic.anchor_offset[0, i] = quadratic.eta[0, i], quadratic.offset[0, i]
        quadratic.anchor_deviance[0] = deviance
        if quadratic.damping[0] > _MOST_DAMPING or not _expand(quadratic, active, reweigh):
            return False
    else:
        return False
    if is_concave:
        active.weights.fill(active.lam[0])
    return True


@subroutine
def begin(quadratic: Quadratic, active: ActiveSet) -> None:
    _evaluate_at(quadratic, quadratic.anchor)
    _expand(quadratic, active, np.bool_(True))  # type: ignore[arg-type]


@subroutine
def _evaluate_at(quadratic: Quadratic, eta: Floats) -> float:
    """Leaving the loss's residual divided by √n too."""
    residual = quadratic.loss.residual[0]
    root = np.sqrt(residual.size)
    for i in range(residual.size):
        quadratic.scratch[0, i] = eta[0, i] * root
    deviance = evaluate(quadratic.loss, quadratic.scratch)
    for i in range(residual.size):
        residual[i] *= 1.0 / root
    return deviance


@subroutine
def _expand(quadratic: Quadratic, active: ActiveSet, reweigh: bool) -> bool:
    """About the anchor, where the loss has just been evaluated. False if the factor has no precision left."""
    loss, size = quadratic.loss, active.size[0]
    if reweigh:
        for row in range(loss.weights.shape[0]):
            for i in range(loss.weights.shape[1]):
                quadratic.weights[row, i] = loss.weights[row, i]
        orthonormalise_base(quadratic)
        for a in range(size):
            weigh(quadratic, active, active.slots[a])
        if not factorise(active):
            return False

    curve_column(quadratic, quadratic.anchor[0], quadratic.scratch, quadratic.base.shape[0])
    for i in range(loss.residual.shape[1]):
        active.y[i] = quadratic.scratch[0, i] + loss.residual[0, i]
        quadratic.anchor_residual[0, i] = loss.residual[0, i]
    for k in range(quadratic.base.shape[0]):
        add_multiple(active.y, -dot(loss.residual[0], quadratic.unit_base[k]), quadratic.curved_base[k])
    update_residual(active)
    update_gradient(active)
    return True


@part
def _find_eta(quadratic: Quadratic, active: ActiveSet) -> float:
    """At the active set's coefficients, with the base at the quadratic's best. Return how far it spreads."""
    eta, offset, anchor = quadratic.eta[0], quadratic.offset[0], quadratic.anchor[0]
    for i in range(eta.size):
        eta[i] = offset[i] = quadratic.anchor_offset[0, i]
    add_combination(eta, 1.0, active.beta, active.vectors, active.slots[: active.size[0]])
    for k in range(quadratic.base.shape[0]):
        unit, curved = quadratic.unit_base[k], quadratic.curved_base[k]
        step = dot(unit, quadratic.anchor_residual[0]) + dot(curved, anchor) - dot(curved, eta)
        add_multiple(eta, step, unit)
        add_multiple(offset, step, unit)
    return spread(eta) * np.sqrt(quadratic.loss.y.shape[1])


@part
def _overshoots(quadratic: Quadratic, active: ActiveSet, deviance: float) -> bool:
    """Whether D bent so much more than the quadratic that the penalised objective may not have fallen."""
    slope = bend = 0.0
    for i in range(active.residual.size):
        step = quadratic.eta[0, i] - quadratic.anchor[0, i]
        slope += step * quadratic.anchor_residual[0, i]
        bend += step * (quadratic.anchor_residual[0, i] - active.residual[i])
    before = quadratic.anchor_deviance[0]
    rounding = 1e-12 * (before + quadratic.loss.total)
    return not deviance - before <= 2 * quadratic.loss.y.shape[1] * (0.9 * bend - slope) + rounding


@part
def _gap(quadratic: Quadratic, active: ActiveSet) -> float:
    """Between the true residual and the quadratic's, which bounds the error of every column's gradient."""
    total = 0.0
    for i in range(quadratic.loss.residual.shape[1]):
        total += (quadratic.loss.residual[0, i] - active.residual[i]) ** 2
    return np.sqrt(total)
