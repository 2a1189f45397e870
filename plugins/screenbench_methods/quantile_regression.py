"""Many small quantile regressions at once, by a primal–dual interior-point method."""

import numpy as np

from screenbench.kernels import Floats

_GAP = 1e-9  # per sample, for a response whose typical size is 1
_MAX_ITERATIONS = 100


def fitted_quantiles(bases: Floats, y: Floats, tau: float) -> Floats:
    """Fit y's tau quantile on each basis (problems × functions × n; orthonormal rows, or zero ones).

    The dual is: maximise yᵀa over 0 ≤ a ≤ 1 with Ba = (1 − tau)B1. Its multipliers `under` and `over`
    are the two signs of the residual. Where the fit is not unique, the method ends inside the set of
    solutions, which keeps the answer symmetric in the signs of x and y.
    """
    residual = y - ((bases @ y)[:, None, :] @ bases)[:, 0]
    a = np.full_like(residual, 1 - tau)
    over, under = np.maximum(residual, 0) + 0.3, np.maximum(-residual, 0) + 0.3
    fitted, pending = np.empty_like(a), np.arange(len(a))
    for _ in range(_MAX_ITERATIONS):
        gap = (a * under + (1 - a) * over).mean(axis=1)
        done = gap < _GAP
        if done.any():
            fitted[pending[done]] = y - over[done] + under[done]
            if done.all():
                return fitted
            pending = pending[~done]
            bases, a, over, under, gap = (part[~done] for part in (bases, a, over, under, gap))
        _mehrotra_step(bases, a, over, under, gap[:, None] / 2)
    raise ArithmeticError("a quantile regression did not converge")


def _mehrotra_step(bases: Floats, a: Floats, over: Floats, under: Floats, mean_product: Floats) -> None:
    """Predict with no barrier, then correct with one set by how well the prediction did. In place."""
    inverse_a, inverse_rest = 1 / a, 1 / (1 - a)
    over_ratio, under_ratio = over * inverse_rest, under * inverse_a
    weights = 1 / (over_ratio + under_ratio)
    weighted = bases * weights[:, None, :]
    normal = weighted @ bases.transpose(0, 2, 1)
    normal += np.eye(normal.shape[1]) * 1e-14 * np.trace(normal, axis1=1, axis2=2)[:, None, None]

    def direction(over_target: Floats, under_target: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        pull = under_target - over_target
        change = np.linalg.solve(normal, weighted @ pull[:, :, None])
        da = weights * (pull - (change.transpose(0, 2, 1) @ bases)[:, 0])
        d_over, d_under = over_target + over_ratio * da, under_target - under_ratio * da
        steepest = np.maximum(
            np.maximum(da * inverse_rest, -da * inverse_a), -np.minimum(d_over / over, d_under / under)
        )
        return da, d_over, d_under, 0.9995 / np.maximum(steepest.max(axis=1, keepdims=True), 0.9995)

    da, d_over, d_under, step = direction(-over, -under)
    barrier = mean_product * (1 - step) ** 2
    da, d_over, d_under, step = direction(
        (barrier + da * d_over) * inverse_rest - over, (barrier - da * d_under) * inverse_a - under
    )
    a += step * da
    over += step * d_over
    under += step * d_under
