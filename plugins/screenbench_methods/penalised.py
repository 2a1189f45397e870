"""Penalised least squares or likelihood along a grid of λ."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Gt, Le

from screenbench import Data, InputError, Path
from screenbench.kernels import Floats
from screenbench_methods.penalties import GridRatio, GridSize, Penalty, power
from screenbench_methods.tall import on_few_rows

Initial = Literal["marginal", "ols"]
_RELAXATIONS = np.linspace(0, 1, 10)
_VERY_TALL = 8  # rows to a column


def one_step(
    data: Data,
    *,
    penalty: Literal["scad", "mcp", "lasso", "bridge"] = "scad",
    concavity: float | None = None,
    initial: Initial = "marginal",
    n_lambdas: GridSize = 100,
    lambda_ratio: GridRatio | None = None,
) -> Path:
    """One weighted lasso for each λ, weighted by the penalty's derivative at initial estimates."""
    return _path(data, Penalty.named(penalty, concavity, _initial_estimates(data, initial)), n_lambdas, lambda_ratio)


def lasso(
    data: Data, *, n_lambdas: GridSize = 100, lambda_ratio: GridRatio | None = None, relaxed: bool = False
) -> Path:
    """The lasso path. If `relaxed`, each λ gives ten models, which go from its estimate to the refit in equal steps."""
    if not relaxed:
        return _path(data, Penalty(), n_lambdas, lambda_ratio)
    steps = len(_RELAXATIONS)
    grid = None if data.grid is None else data.grid[::steps]
    path = _path(replace(data, grid=grid), Penalty(), n_lambdas, lambda_ratio)
    if path.coefs is None or not len(path.coefs):
        return path
    refits = np.zeros_like(path.coefs)
    for k, members in enumerate(path.members):
        is_new = not k or (members != path.members[k - 1]).any()
        refits[k][..., members] = data.refit(path.columns[members])[0] if is_new else refits[k - 1][..., members]
    coefs = np.stack([path.coefs + share * (refits - path.coefs) for share in _RELAXATIONS], axis=1)
    rss, grid = (None if own is None else own.repeat(steps) for own in (path.rss, path.grid))
    return Path(path.columns, path.members.repeat(steps, axis=0), np.concatenate(coefs), rss, grid, path.capped)


def scad(
    data: Data,
    *,
    concavity: Annotated[float, Gt(2)] = 3.7,
    n_lambdas: GridSize = 100,
    lambda_ratio: GridRatio | None = None,
) -> Path:
    """The SCAD path, iterated to a stationary point at each λ."""
    return _path(data, Penalty.named("scad", concavity), n_lambdas, lambda_ratio)


def mcp(
    data: Data,
    *,
    concavity: Annotated[float, Gt(1)] = 3.0,
    n_lambdas: GridSize = 100,
    lambda_ratio: GridRatio | None = None,
) -> Path:
    """The minimax concave penalty's path, iterated to a stationary point at each λ."""
    return _path(data, Penalty.named("mcp", concavity), n_lambdas, lambda_ratio)


def adaptive_lasso(
    data: Data,
    *,
    gamma: Annotated[float, Gt(0), Le(10)] = 1.0,
    initial: Initial = "marginal",
    n_lambdas: GridSize = 100,
    lambda_ratio: GridRatio | None = None,
) -> Path:
    """The lasso with each column's penalty divided by |initial estimate|^gamma."""
    factors = power(_initial_estimates(data, initial) / _spread(data), -gamma)
    return _path(data, Penalty(factors=factors), n_lambdas, lambda_ratio)


def elastic_net(
    data: Data,
    *,
    l1_ratio: Annotated[float, Gt(0), Le(1)] = 0.5,
    n_lambdas: GridSize = 100,
    lambda_ratio: GridRatio | None = None,
) -> Path:
    """The penalty λ (l1_ratio · |β| + (1 − l1_ratio) · β² / 2), for a Gaussian y scaled to mean square 1."""
    return _path(data, Penalty(ridge=(1 - l1_ratio) / l1_ratio / _spread(data)), n_lambdas, lambda_ratio)


def _spread(data: Data) -> float:
    """The unit of the coefficients. Those of other families have none."""
    return float(np.sqrt(data.y @ data.y / data.n)) if data.family == "gaussian" else 1.0


def _initial_estimates(data: Data, initial: Initial) -> Floats:
    """Their sizes, over all classes together if there are several."""
    if initial == "marginal":
        return np.abs(data.marginal)
    if data.d >= data.free_rows:
        rows = f"n = {data.n}" if data.grid is None else f"a fold has {data.n} training rows; more folds would help"
        raise InputError(f"initial: ols needs fewer columns than samples; here d = {data.d} and {rows}")
    return np.linalg.norm(np.atleast_2d(data.refit(np.arange(data.d))[0]), axis=0)


def _path(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Path:
    if data.family == "multinomial":
        from screenbench_methods.weighted.grouped import grouped_path as path
    else:
        from screenbench_methods.kernels.penalised import penalised_path as path

    if lambda_ratio and data.n < _VERY_TALL * data.d:  # a grid with a set end may stop before condensing has paid
        return path(data, penalty, n_lambdas, lambda_ratio)
    return on_few_rows(lambda own: path(own, penalty, n_lambdas, lambda_ratio), data)
