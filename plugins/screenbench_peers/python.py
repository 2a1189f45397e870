"""scikit-learn, abess and skglm as screeners."""

import importlib.util
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Lt

from screenbench import Data, Path, Selection
from screenbench.kernels import Floats


def needs(package: str) -> Callable[[], None]:
    def check() -> None:
        if importlib.util.find_spec(package) is None:
            raise ValueError(f"the package {package} is not installed; pip install {package}")

    return check


def sklearn_omp(X: Floats, y: Floats, data: Data) -> Path:
    """scikit-learn's orthogonal matching pursuit, under screenbench's selection rule."""
    from sklearn.linear_model import orthogonal_mp

    spread = np.sqrt(y @ y)
    X, y = X / np.sqrt(data.n), y / spread
    # `return_path` allocates d × d numbers, so it is asked for only among the columns that enter.
    entered = np.flatnonzero(orthogonal_mp(X, y, n_nonzero_coefs=data.max_size))
    steps = orthogonal_mp(X[:, entered], y, n_nonzero_coefs=len(entered), return_path=True)
    path = Path.from_coefs(steps.reshape(len(entered), -1).T * spread / np.sqrt(data.n))
    return replace(path, columns=entered[path.columns], capped=len(entered) == data.max_size)


def sklearn_lasso_cv(X: Floats, y: Floats, rng: np.random.Generator, *, folds: Annotated[int, Ge(2)] = 5) -> Selection:
    """scikit-learn's LassoCV, with shuffled folds."""
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import KFold

    splitter = KFold(min(folds, len(y)), shuffle=True, random_state=int(rng.integers(2**31)))
    return Selection.from_coef(LassoCV(cv=splitter).fit(X, y / y.std()).coef_ * y.std())


def abess(X: Floats, y: Floats, data: Data, *, max_size: Annotated[int, Ge(1)] | None = None) -> Selection:
    """abess's best subset under its own EBIC. Sizes go up to screenbench's default cap, above abess's own."""
    from abess.linear import LinearRegression

    largest = min(max_size or data.default_max_size, data.d, data.n - 2)
    model = LinearRegression(support_size=range(largest + 1), ic_type="ebic", thread=1).fit(X, y / y.std())
    return Selection.from_coef(np.ravel(model.coef_) * y.std())


def skglm(
    X: Floats,
    y: Floats,
    data: Data,
    *,
    penalty: Literal["mcp", "scad", "lasso"] = "mcp",
    n_lambdas: Annotated[int, Ge(2)] = 100,
    lambda_ratio: Annotated[float, Gt(0), Lt(1)] = 0.01,
) -> Path:
    """skglm's penalised path, stopped at `max_size`, under screenbench's selection rule."""
    spread = y.std()
    grid = np.abs(X.T @ y).max() / data.n * np.geomspace(1, lambda_ratio, n_lambdas) if data.grid is None else data.grid
    coefs = skglm_path(X, y / spread, penalty, grid / spread, data.max_size)
    return Path.from_coefs(coefs * spread, grid[: len(coefs)])


def skglm_path(X: Floats, y: Floats, penalty: str, grid: Floats, max_size: int, tolerance: float = 1e-6) -> Floats:
    """A row of coefficients for each λ, up to the first model larger than `max_size`."""
    from skglm import penalties
    from skglm.datafits import Quadratic
    from skglm.solvers import AndersonCD

    shapes = {
        "lasso": penalties.L1(1.0),
        "scad": penalties.SCAD(1.0, 3.7),
        "mcp": penalties.MCPenalty(1.0, 3.0),
    }
    shape, datafit = shapes[penalty], Quadratic()
    X = np.asfortranarray(X) if X.flags.writeable else np.array(X, order="F")
    solver = AndersonCD(tol=tolerance, fit_intercept=False)
    coef, fitted, rows = np.zeros(X.shape[1]), np.zeros(len(y)), []
    for lam in grid:
        shape.alpha = lam
        coef = solver.solve(X, y, datafit, shape, coef, fitted, run_checks=False)[0]
        rows.append(coef.copy())
        if np.count_nonzero(coef) > max_size:
            break
    return np.array(rows)
