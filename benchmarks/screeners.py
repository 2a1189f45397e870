"""Each screener beside its fastest peer: one thread, raw arrays in, and a check that the answers agree."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import rivals
from benchmarks.cases import Case, in_family
from benchmarks.convex import convex_path
from benchmarks.marginal_newton import numpy_sis
from benchmarks.paths import mean_objective, our_path
from benchmarks.race import TOY, Race, medians
from benchmarks.timing import interleaved, timed
from screenbench import Data, Path, Screener, Selection, screen


def _same_set(peer: str, case: Case, ours: Callable[[], Selection], rival: Any, size: int) -> Race:
    rival(case.X[:, :50], case.y, 3)
    seconds, theirs = timed(partial(rival, case.X, case.y, size))
    agreement = "same set" if np.array_equal(ours().support, theirs) else "DIFFERENT SETS"
    return Race(peer, *medians(ours, partial(rival, case.X, case.y, size), seconds), agreement)


def greedy(method: str, peer: str, rival: Any, case: Case) -> Race:
    ours = partial(screen, case.X, case.y, method, max_size=len(case.y) // 2, criterion="none", **case.problem)
    # We stop at an exact fit, which can come before n/2 steps; the peer is then spared the same steps.
    return _same_set(peer, case, ours, rival, len(ours().ranking))


def marginal(method: str, peer: str, rival: Any, case: Case) -> Race:
    ours = partial(screen, case.X, case.y, method, **case.problem)
    return _same_set(peer, case, ours, rival, len(ours().support))


def best_subset(method: str, case: Case) -> Race:
    """abess searches the sizes that we did."""
    ours = partial(screen, case.X, case.y, method, **case.problem)
    selection = ours()
    theirs = partial(rivals.abess, case.X, case.y, case.family, int(selection.path.sizes.max()))  # type: ignore[union-attr]
    seconds, support = timed(theirs)
    if case.true:
        errors = [len(case.true ^ set(found.tolist())) for found in (selection.support, support)]
        agreement = f"wrong columns: {errors[0]} against {errors[1]}"
    else:
        agreement = f"EBIC {_ebic(case, selection.support):.3f} against {_ebic(case, support):.3f}"
    return Race("abess", *medians(ours, theirs, seconds), agreement)


def _ebic(case: Case, columns: Any) -> float:
    def given(data: Data) -> Path:
        return Path.from_supports([data.locate(columns.tolist()).tolist()])

    scored = screen(case.X, case.y, Screener("given", given, families=case.family), **case.problem).path
    return float(scored.scores[-1])  # type: ignore[union-attr]


def concave_path(method: str, case: Case) -> Race:
    ours, grid, coefs = our_path(case, method, {"max_size": len(case.y)})
    solver = rivals.skglm(method)
    solver(*rivals.standardised(*TOY), grid[:5], 1e-3)

    def theirs() -> Any:
        return solver(*rivals.standardised(case.X, case.y), grid, 1e-4)  # skglm's default tolerance

    if case.group != "large":  # toy data do not reach all that skglm compiles
        theirs()
    seconds, their_coefs = timed(theirs)
    X, y = rivals.standardised(case.X, case.y, "K")
    objectives = [mean_objective(method, X, y, grid, sparse.csr_array(path)) for path in (coefs, their_coefs)]
    del X
    agreement = f"{len(grid)} λ; mean objective {objectives[0] / objectives[1]:.4f} of theirs"
    return Race("skglm", *medians(ours, theirs, seconds), agreement)


def beside_our_lasso(method: str, case: Case) -> Race:
    """The lasso's path goes as far as the largest model on this one."""
    ours = partial(screen, case.X, case.y, method, **_CAPPED, **case.problem)
    size = int(ours().path.sizes.max())  # type: ignore[union-attr]
    lasso = partial(screen, case.X, case.y, "lasso", max_size=max(size, 1), **case.problem)
    lasso()
    times = interleaved(ours, lasso)
    return Race("our lasso", times[0], times[1], f"to {size} columns")


def _in(family: str) -> dict[str, Callable[[Case], Race]]:
    return {
        **{f"lasso-{name}": partial(convex_path, "lasso", rule) for name, rule in _RULES.items()},
        **{method: partial(beside_our_lasso, method) for method in ("scad", "mcp") if family != "multinomial"},
        **{method: partial(best_subset, method) for method in ("forward", "swap")},
        "sis": partial(marginal, "sis", "NumPy", partial(numpy_sis, family=family)),
    }


_CAPPED, _FULL = {"max_size": 50}, {"max_size": 10**6}
_RULES: dict[str, dict[str, Any]] = {"capped": _CAPPED, "full": _FULL, "cv": {"criterion": "cv"}}
_GAUSSIAN: dict[str, Callable[[Case], Race]] = {
    "omp": partial(greedy, "omp", "scikit-learn", rivals.sklearn_omp),
    "forward": partial(greedy, "forward", "NumPy", rivals.numpy_forward),
    "sis": partial(marginal, "sis", "scikit-learn", rivals.sklearn_sis),
    **{
        f"{method}-{name}": partial(convex_path, method, rule)
        for method in ("lasso", "one_step")
        for name, rule in (_RULES | {"capped": {"max_size": None}}).items()
    },
    "lasso-exact": partial(convex_path, "lasso", _FULL, exact=True),
    "scad": partial(concave_path, "scad"),
    "mcp": partial(concave_path, "mcp"),
    "swap": partial(best_subset, "swap"),
    "dc_sis": partial(marginal, "dc_sis", "dcor", rivals.dcor_sis),
    "kendall": partial(marginal, "kendall", "SciPy", rivals.scipy_kendall),
}
WORK = {"gaussian": _GAUSSIAN} | {family: _in(family) for family in ("binomial", "poisson", "cox", "multinomial")}


def races(cases: Iterator[Case], families: list[str], work: list[str]) -> Iterator[tuple[str, Case, Race]]:
    for case in (posed for own in cases for family in families if (posed := in_family(own, family))):
        for name, race in WORK[case.family].items():
            if name in work and (name != "lasso-exact" or case.group in ("small", "medium")):
                yield f"{case.family} {name}", case, race(case)
