"""scikit-learn, abess and skglm as screeners."""

import importlib.util
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Lt

from screenbench import Data, InputError, Path, Selection
from screenbench.kernels import Floats

_ABESS_MODELS = {
    "gaussian": "LinearRegression",
    "binomial": "LogisticRegression",
    "poisson": "PoissonRegression",
    "cox": "CoxPHSurvivalAnalysis",
    "multinomial": "MultinomialRegression",
}


def needs(package: str) -> Callable[[], None]:
    def check() -> None:
        if importlib.util.find_spec(package) is None:
            raise ValueError(f"the package {package} is not installed; pip install {package}")

    return check


def refuse_covariates(data: Data) -> None:
    """Projecting them out adjusts only a linear model."""
    if data.covariates.size and data.family != "gaussian":
        raise InputError(f"this adapter cannot keep columns in a {data.family} model")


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
    refuse_covariates(data)
    spread, largest = _spread(data), min(max_size or data.default_max_size, data.d, data.n - 2)
    return Selection.from_coef(abess_coef(X, y / spread, data.family, largest) * spread)


def abess_coef(X: Floats, y: Floats, family: str, largest: int) -> Floats:
    from abess import linear

    estimator = getattr(linear, _ABESS_MODELS[family])(support_size=range(largest + 1), ic_type="ebic", thread=1)
    coef = estimator.fit(X, y).coef_
    return np.asarray(coef.T - coef.mean(axis=1) if family == "multinomial" else np.ravel(coef))


def _spread(data: Data) -> float:
    return float(data.y.std()) if data.family == "gaussian" else 1.0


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
    refuse_covariates(data)
    spread = _spread(data)
    grid = (
        np.abs(X.T @ data.y).max() / data.n * np.geomspace(1, lambda_ratio, n_lambdas)
        if data.grid is None
        else data.grid
    )
    coefs = skglm_path(
        X, y / spread, penalty, grid / spread, data.max_size, family=data.family, efron=data.ties == "efron"
    )
    return Path.from_coefs(coefs * spread, grid[: len(coefs)])


def skglm_path(
    X: Floats,
    y: Floats,
    penalty: str,
    grid: Floats,
    max_size: int,
    tolerance: float = 1e-6,
    *,
    family: str = "gaussian",
    efron: bool = False,
) -> Floats:
    """A row of coefficients for each λ, up to the first model larger than `max_size`."""
    from skglm import datafits, penalties
    from skglm.solvers import AndersonCD, ProxNewton

    shapes = {
        "lasso": penalties.L1(1.0),
        "scad": penalties.SCAD(1.0, 3.7),
        "mcp": penalties.MCPenalty(1.0, 3.0),
    }
    losses = {"gaussian": datafits.Quadratic, "binomial": datafits.Logistic, "poisson": datafits.Poisson}
    shape, datafit = shapes[penalty], datafits.Cox(efron) if family == "cox" else losses[family]()
    y, has_intercept = 2 * y - 1 if family == "binomial" else np.array(y), family in ("binomial", "poisson")
    X = np.asfortranarray(X) if X.flags.writeable else np.array(X, order="F")
    options = {"tol": tolerance, "fit_intercept": has_intercept}
    solver = AndersonCD(**options) if family == "gaussian" else ProxNewton(max_pn_iter=20, **options)
    coef, fitted = np.zeros(X.shape[1] + has_intercept), np.zeros(len(y))
    rows: list[Floats] = []
    for lam in grid:
        shape.alpha = lam
        coef, _, violation = solver.solve(X, y, datafit, shape, coef, fitted, run_checks=False)
        if family != "gaussian" and rows and violation > tolerance:  # as it runs off towards a perfect fit
            break
        rows.append(coef[: X.shape[1]].copy())
        if np.count_nonzero(rows[-1]) > max_size:
            break
    return np.array(rows)
