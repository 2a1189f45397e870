"""The peers, each from raw arrays to its answer."""

import pathlib
import shutil
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from screenbench._base.arrays import Floats, Indices
from screenbench_peers.python import skglm_path
from screenbench_peers.r_process import RProcess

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


def abess(X: Floats, y: Floats, largest: int) -> Indices:
    from abess.linear import LinearRegression

    return np.flatnonzero(LinearRegression(support_size=range(largest + 1), ic_type="ebic", thread=1).fit(X, y).coef_)


def celer_lasso(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
    from celer import celer_path

    return celer_path(X, y, "lasso", alphas=grid, tol=tolerance, max_iter=200)[1].T


def sklearn_lasso(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
    from sklearn.linear_model import lasso_path

    options = {"max_iter": 100_000, "copy_X": False, "check_input": False, "precompute": False}
    return lasso_path(X, y, alphas=grid, tol=tolerance, **options)[1].T


def skglm(penalty: str) -> Solver:
    return lambda X, y, grid, tolerance: skglm_path(X, y, penalty, grid, X.shape[1], tolerance * y.std())


def skglm_in(family: str, response: Floats) -> Solver:
    """For the response as it is, and not centred."""
    return lambda X, _, grid, tolerance: skglm_path(X, response, "lasso", grid, X.shape[1], tolerance, family=family)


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


def cross_validated(solver: Solver, X: Floats, y: Floats, grid: Floats, tolerance: float, folds: Indices) -> Floats:
    """The path up to the λ with the least held-out error."""
    errors = np.zeros(len(grid))
    for fold in np.unique(folds):
        training = X[folds != fold]
        coefs = solver(*standardised(training, y[folds != fold]), grid, tolerance)
        used = np.flatnonzero(coefs.any(axis=0))
        held_out = (X[folds == fold][:, used] - training[:, used].mean(axis=0)) / training[:, used].std(axis=0)
        errors += np.square(coefs[:, used] @ held_out.T + y[folds != fold].mean() - y[folds == fold]).sum(axis=1)
    return solver(*standardised(X, y), grid, tolerance)[: errors.argmin() + 1]


def has_r() -> bool:
    return shutil.which("Rscript") is not None


@cache
def r_process() -> RProcess:
    return RProcess(pathlib.Path(__file__).with_name("glmnet.R").resolve(), "path")


def glmnet_coefs(answer: Floats, d: int) -> Any:
    rows, columns, values = answer[1:].reshape(-1, 3).T
    return sparse.csr_array((values, (rows.astype(int), columns.astype(int))), shape=(int(answer[0]), d))
