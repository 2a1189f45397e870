"""Each screener beside its fastest peer: one thread, raw arrays in, and a check that the answers agree."""

import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import rivals
from benchmarks.cases import Case, in_family
from benchmarks.paths import mean_objective, our_path
from benchmarks.timing import OutOfTime, interleaved, time_limit, timed
from screenbench import Selection, screen
from screenbench._base.arrays import Floats

_SLOW = 2.0  # seconds; a slower peer is timed once, after a warm-up on small data
_TOY = np.random.default_rng(0).standard_normal((20, 50)), np.arange(20.0)


@dataclass(frozen=True)
class Race:
    work: str
    case: Case
    peer: str
    ours: float
    theirs: float
    agreement: str

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def _medians(ours: Callable[[], Any], theirs: Callable[[], Any], first_time: float) -> tuple[float, float]:
    times = [*interleaved(ours), first_time] if first_time > _SLOW else interleaved(ours, theirs)
    return times[0], times[1]


def _same_set(work: str, peer: str, case: Case, ours: Callable[[], Selection], rival: Any, size: int) -> Race:
    rival(*_TOY, 3)
    seconds, theirs = timed(partial(rival, case.X, case.y, size))
    agreement = "same set" if np.array_equal(ours().support, theirs) else "DIFFERENT SETS"
    return Race(work, case, peer, *_medians(ours, partial(rival, case.X, case.y, size), seconds), agreement)


def greedy(method: str, peer: str, rival: Any, case: Case) -> Race:
    ours = partial(screen, case.X, case.y, method, max_size=len(case.y) // 2, criterion="none")
    # We stop at an exact fit, which can come before n/2 steps; the peer is then spared the same steps.
    return _same_set(method, peer, case, ours, rival, len(ours().ranking))


def marginal(method: str, peer: str, rival: Any, case: Case) -> Race:
    ours = partial(screen, case.X, case.y, method)
    return _same_set(method, peer, case, ours, rival, len(ours().support))


def best_subset(case: Case) -> Race:
    ours = partial(screen, case.X, case.y, "swap")
    selection = ours()
    theirs = partial(rivals.abess, case.X, case.y, int(selection.path.sizes.max()))  # type: ignore[union-attr]
    seconds, support = timed(theirs)
    n, d = case.X.shape

    def ebic(columns: Any) -> float:
        rss = np.linalg.lstsq(np.column_stack([np.ones(n), case.X[:, columns]]), case.y, rcond=None)[1][0]
        return float(math.log(rss / n) + len(columns) * (math.log(n) + 2 * math.log(d)) / n)

    if case.true:
        errors = [len(case.true ^ set(found.tolist())) for found in (selection.support, support)]
        agreement = f"wrong columns: {errors[0]} against {errors[1]}"
    else:
        agreement = f"EBIC {ebic(selection.support):.3f} against {ebic(support):.3f}"
    return Race("swap", case, "abess", *_medians(ours, theirs, seconds), agreement)


def _overlap(ours: Any, theirs: Any) -> float:
    """The share of (λ, column) pairs selected by either that both select. The first λ is a tie, and is left out."""
    rows = max(ours.shape[0], theirs.shape[0])
    a, b = (sparse.csr_array(path != 0) for path in (ours, theirs))
    a.resize(rows, a.shape[1])
    b.resize(rows, b.shape[1])
    return a[1:].multiply(b[1:]).sum() / max((a[1:] + b[1:]).sum(), 1) if rows > 1 else 1.0


@dataclass(frozen=True)
class _Entrant:
    peer: str
    tolerance: float
    overlap: float
    seconds: float
    run: Callable[[], float]  # returns its own time, so that R's can leave out the transfer


def _python_peer(solver: rivals.Solver, case: Case, grid: Floats, folds: Any, tolerance: float) -> tuple[float, Any]:
    if folds is None:
        return timed(lambda: solver(*rivals.standardised(case.X, case.y), grid, tolerance))
    return timed(lambda: rivals.cross_validated(solver, case.X, case.y, grid, tolerance, folds))


def _glmnet(case: Case, grid: Floats, folds: Any, one_step: bool, tolerance: float) -> tuple[float, Any]:
    process = rivals.r_process()
    foldid = None if folds is None else (folds + 1).tolist()
    args = {"lambda": grid.tolist(), "thresh": tolerance, "foldid": foldid, "initial": one_step or None}
    answer = process.call(case.X, case.y, 0, args, case.family)
    return answer.seconds, rivals.glmnet_coefs(answer.parts["answer"], case.X.shape[1])


def convex_path(work: str, method: str, rule: dict[str, Any], case: Case, *, exact: bool = False) -> Race:
    """Each peer gets the loosest tolerance at which its supports overlap ours by 98%, or, if `exact`, entirely."""
    ours, grid, coefs = our_path(case, method, rule)
    folds = None
    if rule.get("criterion") == "cv":
        folds = np.argsort(np.random.default_rng(0).permutation(len(case.y)))
        folds = np.searchsorted(np.cumsum([len(part) for part in np.array_split(folds, 5)]), folds, side="right")
        coefs = coefs[: max(ours().path.chosen, 1)]  # type: ignore[union-attr]
    solvers = {"celer": rivals.celer_lasso, "scikit-learn": rivals.sklearn_lasso, "skglm": rivals.skglm("lasso")}
    solvers = (
        {"skglm": rivals.skglm_one_step} if method == "one_step" else {"celer": solvers["celer"]} if exact else solvers
    )
    peers: dict[str, Any] = {}
    warm_up = _TOY
    if case.family != "gaussian":
        solvers, warm_up = {"skglm": rivals.skglm_in(case.family, case.y)}, (case.X, case.y)
    if rivals.has_r() and not exact and (method == "lasso" or folds is None):
        peers["glmnet"] = partial(_glmnet, case, grid, folds, method == "one_step"), (1e-7, 1e-9, 1e-11, 1e-13)
    for name, solver in solvers.items():
        solver(*rivals.standardised(*warm_up), grid[:5], 1e-3)
        peers[name] = partial(_python_peer, solver, case, grid, folds), (1e-4, 1e-6, 1e-8, 1e-10, 1e-12)
    if method == "one_step":  # glmnet has no warm start when the weights change, so it is rarely the one to beat
        peers = dict(reversed(peers.items()))

    best = _fastest(peers, coefs, 1.0 if exact else 0.98)
    times = [
        (timed(ours)[0], best.seconds if best.seconds > _SLOW else best.run())
        for _ in range(3 if best.seconds > 0.1 else 11)
    ]
    medians = [statistics.median(side) for side in zip(*times, strict=True)]
    agreement = f"{len(grid)} λ; supports overlap {best.overlap:.1%} at tolerance {best.tolerance:g}"
    return Race(work, case, best.peer, medians[0], medians[1], agreement)


def likelihood_lasso(family: str, case: Case) -> Race:
    return convex_path(f"lasso-{family}", "lasso", {"max_size": 50}, in_family(case, family))


def _fastest(peers: dict[str, Any], coefs: Any, needed: float) -> _Entrant:
    """A peer is dropped once it is slower than one that has qualified, or has been tried for two minutes."""
    entrants: list[_Entrant] = []
    for name, (run, tolerances) in peers.items():
        for tolerance in tolerances:
            to_beat = min((e.seconds for e in entrants if e.overlap >= needed), default=math.inf)
            try:
                with time_limit(min(1.3 * to_beat + 0.05, 120) if entrants else 0):
                    seconds, theirs = run(tolerance)
            except OutOfTime:
                if name == "glmnet":
                    rivals.r_process().close()
                    rivals.r_process.cache_clear()
                break
            again = partial(lambda run, tolerance: run(tolerance)[0], run, tolerance)
            entrants.append(_Entrant(name, tolerance, _overlap(coefs, theirs), seconds, again))
            if entrants[-1].overlap >= needed:
                break
    # If none qualifies, the fastest stands in, which can only flatter the peers.
    return min([e for e in entrants if e.overlap >= needed] or entrants, key=lambda entrant: entrant.seconds)


def concave_path(method: str, case: Case) -> Race:
    ours, grid, coefs = our_path(case, method, {"max_size": len(case.y)})
    solver = rivals.skglm(method)
    solver(*rivals.standardised(*_TOY), grid[:5], 1e-3)
    theirs = partial(_python_peer, solver, case, grid, None, 1e-4)  # skglm's default tolerance
    if case.group != "large":  # toy data do not reach all that skglm compiles
        theirs()
    seconds, their_coefs = theirs()
    X, y = rivals.standardised(case.X, case.y, "K")
    objectives = [mean_objective(method, X, y, grid, sparse.csr_array(path)) for path in (coefs, their_coefs)]
    del X
    agreement = f"{len(grid)} λ; mean objective {objectives[0] / objectives[1]:.4f} of theirs"
    return Race(method, case, "skglm", *_medians(ours, theirs, seconds), agreement)


_FULL = {"max_size": 10**6}
WORK: dict[str, Callable[[Case], Race]] = {
    "omp": partial(greedy, "omp", "scikit-learn", rivals.sklearn_omp),
    "forward": partial(greedy, "forward", "NumPy", rivals.numpy_forward),
    "sis": partial(marginal, "sis", "scikit-learn", rivals.sklearn_sis),
    "lasso-capped": partial(convex_path, "lasso-capped", "lasso", {}),
    "lasso-full": partial(convex_path, "lasso-full", "lasso", _FULL),
    "lasso-cv": partial(convex_path, "lasso-cv", "lasso", {"criterion": "cv"}),
    "lasso-exact": partial(convex_path, "lasso-exact", "lasso", _FULL, exact=True),
    **{f"lasso-{family}": partial(likelihood_lasso, family) for family in ("binomial", "poisson", "cox")},
    "one_step-capped": partial(convex_path, "one_step-capped", "one_step", {}),
    "one_step-full": partial(convex_path, "one_step-full", "one_step", _FULL),
    "one_step-cv": partial(convex_path, "one_step-cv", "one_step", {"criterion": "cv"}),
    "scad": partial(concave_path, "scad"),
    "mcp": partial(concave_path, "mcp"),
    "swap": best_subset,
    "dc_sis": partial(marginal, "dc_sis", "dcor", rivals.dcor_sis),
    "kendall": partial(marginal, "kendall", "SciPy", rivals.scipy_kendall),
}


def races(cases: Iterator[Case], work: list[str]) -> Iterator[Race]:
    for case in cases:
        for name in work:
            if name != "lasso-exact" or case.group in ("small", "medium"):
                yield WORK[name](case)
