"""Our penalised paths in the peers' terms, and how low the concave ones get beside skglm's."""

import pathlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse, stats

from benchmarks import rivals
from benchmarks.cases import Case, equicorrelated, from_files, in_family
from screenbench import Data, Path, Screener, Selection, screen
from screenbench._base.arrays import Floats
from screenbench_methods import penalised

_PROBLEMS = 50  # of each kind


def our_path(case: Case, method: str, rule: dict[str, Any]) -> tuple[Callable[[], Selection], Floats, Any]:
    """The call to time, the λ values that it solves, and its coefficients, or for classes its support, at each."""
    seen = []

    def spy(data: Data) -> Path:
        seen.append(getattr(penalised, method)(data, lambda_ratio=0.01))
        return seen[-1]

    rule = rule | case.problem
    screen(case.X, case.y, Screener("spy", spy, families=case.family), **rule)
    coefs = sparse.csr_array(seen[0].members if case.family == "multinomial" else seen[0].coefs)
    coefs = sparse.csr_array(
        (coefs.data, seen[0].columns[coefs.indices], coefs.indptr), (coefs.shape[0], case.X.shape[1])
    )
    return partial(screen, case.X, case.y, method, lambda_ratio=0.01, **rule), seen[0].grid, coefs


def mean_objective(method: str, X: Floats, y: Floats, grid: Floats, coefs: Any) -> float:
    used = np.unique(coefs.indices)
    beta, lam = coefs[:, used].toarray(), grid[:, None]
    if method == "mcp":
        t = np.minimum(np.abs(beta), 3 * lam)
        penalty = lam * t - t**2 / 6
    else:
        t = np.minimum(np.abs(beta), 3.7 * lam)
        penalty = lam * t - np.maximum(t - lam, 0) ** 2 / (2 * 2.7)
    return float((np.square(y - beta @ X[:, used].T).mean(axis=1) / 2 + penalty.sum(axis=1)).mean())


def objectives(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    """On any one problem either solver may stop at the better stationary point, so this averages over many."""
    rng = np.random.default_rng(0)
    kinds = {
        f"(100, 5000), ρ = {rho:g}": [equicorrelated(100, 5000, rho, rng)[:2] for _ in range(_PROBLEMS)]
        for rho in (0.0, 0.8)
    }
    for case in filter(None, (in_family(own, "gaussian") for own in from_files(data))):
        subsamples = (rng.permutation(len(case.y))[: len(case.y) * 9 // 10] for _ in range(_PROBLEMS))
        kinds[f"{case.name}, 90% of its rows"] = [(case.X[rows], case.y[rows]) for rows in subsamples]
    for method in ("scad", "mcp"):
        excesses = {name: [_excess(method, X, y) for X, y in problems] for name, problems in kinds.items()}
        excesses["all"] = [excess for group in excesses.values() for excess in group]
        for name, group in excesses.items():
            mean, error = np.mean(group), stats.sem(group)
            yield f"{method}, {name}: mean objective {mean:+.3%} on skglm's (standard error {error:.3%})"


def _excess(method: str, X: Floats, y: Floats) -> float:
    _, grid, ours = our_path(Case("", "", X, y), method, {"max_size": len(y)})
    X, y = rivals.standardised(X, y)
    theirs = sparse.csr_array(rivals.skglm(method)(X, y, grid, 1e-4))
    return mean_objective(method, X, y, grid, ours) / mean_objective(method, X, y, grid, theirs) - 1
