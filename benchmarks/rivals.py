"""The peers, each from raw arrays to its answer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench_peers.python import abess_coef, skglm_path

Solver = Callable[[Floats, Floats, Floats, float], Floats]  # X, y, grid and tolerance to a row for each λ


def standardised(X: Floats, y: Floats, order: Any = "F") -> tuple[Floats, Floats]:
    """In one copy, which is made in the order that the solver wants."""
    Z = np.subtract(X, X.mean(axis=0), order=order)
    Z /= np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(y))
    return Z, y - y.mean()


def sklearn_omp(X: Floats, y: Floats, steps: int) -> Indices:
    from sklearn.linear_model import orthogonal_mp

    Z = np.subtract(X, X.mean(axis=0), order="F")
    Z /= np.sqrt(np.einsum("ij,ij->j", Z, Z))
    return np.flatnonzero(orthogonal_mp(Z, (y - y.mean()) / y.std(), n_nonzero_coefs=steps, copy_X=False))


def numpy_forward(X: Floats, y: Floats, steps: int) -> Indices:
    """Forward regression with one pass over X a step."""
    Z, residual = standardised(X, y, "K")
    n, d = Z.shape
    pulls, left, basis, order = Z.T @ residual, np.full(d, float(n)), np.empty((steps, n)), []
    for k in range(steps):
        order.append(int(np.argmax(pulls**2 / np.where(left > 1e-9 * n, left, np.inf))))
        direction = Z[:, order[-1]] - basis[:k] @ Z[:, order[-1]] @ basis[:k]
        basis[k] = direction / np.linalg.norm(direction)
        overlaps = basis[k] @ Z
        pulls -= overlaps * (basis[k] @ residual)
        left -= overlaps**2
    return np.sort(order)


def sklearn_sis(X: Floats, y: Floats, size: int) -> Indices:
    from sklearn.feature_selection import r_regression

    return np.sort(np.argsort(-np.abs(r_regression(X, y)))[:size])


def dcor_sis(X: Floats, y: Floats, size: int) -> Indices:
    import dcor

    columns = np.ascontiguousarray(X.T)
    # Its compiled route. y's own distance variance is the same for every column, so it is left out.
    options: dict[str, Any] = {"rowwise_mode": dcor.RowwiseMode.OPTIMIZED, "compile_mode": dcor.CompileMode.COMPILE_CPU}
    covariances = dcor.rowwise(dcor.distance_covariance_sqr, columns, np.broadcast_to(y, columns.shape), **options)
    variances = dcor.rowwise(dcor.distance_covariance_sqr, columns, columns, **options)
    return np.sort(np.argsort(-covariances / np.sqrt(variances))[:size])


def scipy_kendall(X: Floats, y: Floats, size: int) -> Indices:
    from scipy.stats import kendalltau

    taus = [kendalltau(column, y, method="asymptotic").statistic for column in X.T]
    return np.sort(np.argsort(-np.round(np.abs(taus), 12), kind="stable")[:size])


def abess(X: Floats, y: Floats, family: str, largest: int) -> Indices:
    return np.flatnonzero(np.atleast_2d(abess_coef(X, y, family, largest)).any(axis=0))


def celer_lasso(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
    from celer import celer_path

    return celer_path(X, y, "lasso", alphas=grid, tol=tolerance, max_iter=200)[1].T


def sklearn_lasso(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
    from sklearn.linear_model import lasso_path

    options = {
        "max_iter": 100_000,
        "copy_X": False,
        "check_input": False,
        "precompute": X.T @ X if len(X) > X.shape[1] else False,
    }
    return lasso_path(X, y, alphas=grid, Xy=X.T @ y if len(X) > X.shape[1] else None, tol=tolerance, **options)[1].T


def skglm(penalty: str) -> Solver:
    return lambda X, y, grid, tolerance: skglm_path(X, y, penalty, grid, X.shape[1], tolerance * y.std())


def skglm_in(family: str) -> Solver:
    return lambda X, y, grid, tolerance: skglm_path(X, y, "lasso", grid, X.shape[1], tolerance, family=family)


def skglm_one_step(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
    from skglm.datafits import Quadratic
    from skglm.penalties import WeightedL1
    from skglm.solvers import AndersonCD
    from skglm.utils.jit_compilation import compiled_clone

    estimates = np.abs(X.T @ y) / len(y)
    penalty, datafit = compiled_clone(WeightedL1(1.0, np.ones(X.shape[1]))), compiled_clone(Quadratic())
    datafit.initialize(X, y)
    solver = AndersonCD(tol=tolerance * y.std(), fit_intercept=False)
    coef, fitted, rows = np.zeros(X.shape[1]), np.zeros(len(y)), []
    for level in grid:
        penalty.weights = np.clip((3.7 * level - estimates) / 2.7, 0, level)
        coef = solver._solve(X, y, datafit, penalty, coef, fitted)[0]
        rows.append(coef.copy())
    return np.array(rows)


def celer_logistic(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
    """It has no intercept, so it seldom gives our supports."""
    from celer import celer_path

    return celer_path(X, 2 * y - 1, "logreg", alphas=grid * len(y), tol=tolerance, max_iter=200)[1].T


def lasso_solvers(family: str) -> dict[str, Solver]:
    if family == "gaussian":
        return {"celer": celer_lasso, "scikit-learn": sklearn_lasso, "skglm": skglm("lasso")}
    solvers = {} if family == "multinomial" else {"skglm": skglm_in(family)}
    return solvers | ({"celer": celer_logistic} if family == "binomial" else {})
