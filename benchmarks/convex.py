"""Our convex paths beside the fastest peer that gives the same supports on the same λ values."""

import math
import os
import pathlib
import pickle
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import rivals
from benchmarks.cases import Case
from benchmarks.paths import our_path
from benchmarks.race import SLOW, Race
from benchmarks.timing import OutOfTime, time_limit, timed
from screenbench._base.arrays import Floats, Indices
from screenbench.families.reading import bind
from screenbench_peers.r_process import RError, RProcess

_HERE = pathlib.Path(__file__).resolve().parent
_ON_THE_GAP, _ON_THE_CHANGE = (1e-4, 1e-6, 1e-8, 1e-10, 1e-12), (1e-7, 1e-9, 1e-11, 1e-13)  # from their defaults


@dataclass(frozen=True)
class _Job:
    case: Case
    grid: Floats
    folds: Indices | None


@dataclass(frozen=True)
class _Peer:
    run: Callable[[float], tuple[float, Any]]  # from a tolerance to its own time, and a row of supports for each λ
    tolerances: tuple[float, ...]
    stop: Callable[[], None] | None = None  # for one in another process, whose time leaves out the transfer


@dataclass(frozen=True)
class _Entrant:
    name: str
    tolerance: float
    overlap: float
    seconds: float


def convex_path(method: str, rule: dict[str, Any], case: Case, *, exact: bool = False) -> Race:
    """Each peer gets the loosest tolerance at which its supports overlap ours by 98%, or, if `exact`, entirely."""
    ours, grid, coefs = our_path(case, method, rule)
    folds = None
    if rule.get("criterion") == "cv":
        folds = np.empty(len(case.y), np.intp)
        for number, rows in enumerate(bind(case.y, case.family, None).parts(5, np.random.default_rng(0))):
            folds[rows] = number
        coefs = coefs[: max(ours().path.chosen, 1)]  # type: ignore[union-attr]
    peers = _peers(method, _Job(case, grid, folds), exact)
    best = _fastest(peers, coefs, 1.0 if exact else 0.98, transfer=3 + case.X.nbytes / 1e8)
    times = [
        (timed(ours)[0], best.seconds if best.seconds > SLOW else peers[best.name].run(best.tolerance)[0])
        for _ in range(3 if best.seconds > 0.1 else 11)
    ]
    medians = [statistics.median(side) for side in zip(*times, strict=True)]
    agreement = f"{len(grid)} λ; supports overlap {best.overlap:.1%} at tolerance {best.tolerance:g}"
    return Race(best.name, medians[0], medians[1], agreement)


def _peers(method: str, job: _Job, exact: bool) -> dict[str, _Peer]:
    """The likeliest to win first, so that the others can be cut short."""
    glmnet = {"glmnet": _Peer(partial(_glmnet, job, method == "one_step"), _ON_THE_CHANGE, _stop_r)}
    glmnet = glmnet if shutil.which("Rscript") else {}
    if method == "one_step":  # glmnet has no warm start when the weights change
        return {"skglm": _in_python(rivals.skglm_one_step, job)} | (glmnet if job.folds is None else {})
    if exact:
        return {"celer": _in_python(rivals.celer_lasso, job)}
    adelie = {"adelie": _Peer(partial(_adelie, job), _ON_THE_CHANGE, _stop_adelie)}
    solvers = rivals.lasso_solvers(job.case.family)
    in_python = {name: _in_python(solver, job) for name, solver in solvers.items()}
    return (adelie if "ADELIE_PYTHON" in os.environ else {}) | glmnet | in_python


def _fastest(peers: dict[str, _Peer], coefs: Any, needed: float, transfer: float) -> _Entrant:
    """A peer is dropped once it is slower than one that has qualified, or has been tried for two minutes."""
    entrants: list[_Entrant] = []
    for name, peer in peers.items():
        for tolerance in peer.tolerances:
            to_beat = min((e.seconds for e in entrants if e.overlap >= needed), default=math.inf)
            try:
                with time_limit(min(1.3 * to_beat + (transfer if peer.stop else 0.05), 120) if entrants else 0):
                    seconds, theirs = peer.run(tolerance)
            except OutOfTime:
                if peer.stop:
                    peer.stop()
                break
            except RError as error:
                if "has 1 or 0 observations" not in str(error):  # glmnet refuses a class of one sample
                    raise
                break
            entrants.append(_Entrant(name, tolerance, _overlap(coefs, theirs), seconds))
            if entrants[-1].overlap >= needed or seconds > 1.3 * to_beat:
                break
    # If none qualifies, the fastest stands in, which can only flatter the peers.
    return min([e for e in entrants if e.overlap >= needed] or entrants, key=lambda entrant: entrant.seconds)


def _overlap(ours: Any, theirs: Any) -> float:
    """The share of (λ, column) pairs selected by either that both select. The first λ is a tie, and is left out."""
    a, b = (sparse.csr_array(path != 0) for path in (ours, theirs))
    b.resize(a.shape)
    return a[1:].multiply(b[1:]).sum() / max((a[1:] + b[1:]).sum(), 1) if a.shape[0] > 1 else 1.0


def _in_python(solver: rivals.Solver, job: _Job) -> _Peer:
    """Under cross-validation it fits the folds, and is spared scoring them."""
    X, y = job.case.X, job.case.y

    def fit(X: Floats, y: Floats, grid: Floats, tolerance: float) -> Floats:
        Z, centred = rivals.standardised(X, y)
        return solver(Z, centred if job.case.family == "gaussian" else y, grid, tolerance)

    def run(tolerance: float) -> Floats:
        for fold in () if job.folds is None else np.unique(job.folds):
            fit(X[job.folds != fold], y[job.folds != fold], job.grid, tolerance)
        return fit(X, y, job.grid, tolerance)

    fit(X[:, :200], y, job.grid[:1] * np.geomspace(1, 0.2, 5), 1e-3)  # to compile it
    return _Peer(lambda tolerance: timed(partial(run, tolerance)), _ON_THE_GAP)


def _glmnet(job: _Job, one_step: bool, tolerance: float) -> tuple[float, Any]:
    case, foldid = job.case, None if job.folds is None else (job.folds + 1).tolist()
    args = {"lambda": job.grid.tolist(), "thresh": tolerance, "foldid": foldid, "initial": one_step or None}
    classes = [f"{k:g}" for k in np.unique(case.y)] if case.family == "multinomial" else []
    answer = _r_process().call(case.X, case.y, 0, args, case.family, classes)
    return answer.seconds, _supports(job, *answer.parts["answer"].reshape(-1, 2).T.astype(int))


def _adelie(job: _Job, tolerance: float) -> tuple[float, Any]:
    process: Any = _adelie_process()
    request = job.case.X, job.case.y, job.folds, job.case.family, job.grid, tolerance
    pickle.dump(request, process.stdin, protocol=4)  # the latest in which its NumPy 1 reads NumPy 2's arrays
    process.stdin.flush()
    seconds, positions, columns = pickle.load(process.stdout)
    return seconds, _supports(job, positions, columns)


def _supports(job: _Job, positions: Indices, columns: Indices) -> Any:
    return sparse.csr_array((np.ones(len(columns)), (positions, columns)), (len(job.grid), job.case.X.shape[1]))


@cache
def _r_process() -> RProcess:
    return RProcess(_HERE / "glmnet.R", "path")


@cache
def _adelie_process() -> subprocess.Popen[bytes]:
    line = [os.environ["ADELIE_PYTHON"], str(_HERE / "adelie_server.py")]
    return subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _stop_r() -> None:
    _r_process().close()
    _r_process.cache_clear()


def _stop_adelie() -> None:
    _adelie_process().kill()
    _adelie_process.cache_clear()
