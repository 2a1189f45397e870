"""Maximum likelihood by Newton's method with step halving: the one unpenalised fit, for every family.

A design has a row for each of its vectors, of mean square 1. Parameters are numbered vector by vector, with
`loss.terms` for each.
"""

from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.families.kernels.dispersion import improve_dispersion
from screenbench.families.kernels.likelihoods import curve, evaluate
from screenbench.families.loss import Loss
from screenbench.kernels.compiled import kernel, part, subroutine
from screenbench.kernels.vectors import add_multiple, dot
from screenbench.matrix.columns import load_column
from screenbench.matrix.source import Source

ROUNDING = 1e-13  # of `loss.total`: less than this, in D or in the information, is rounding error
_MOST_STEPS, _MOST_HALVINGS = 100, 40
_CONVERGED = 1e-10  # a step that promises a smaller fall in D is the last
_ENOUGH_TO_RANK = 1e-6  # the same, where only D is wanted: its error is then far smaller still
_FREE_STEP = 10.0  # η may always move this far, and otherwise as far as it has spread


class Work(NamedTuple):
    information: Floats
    gradient: Floats
    step: Floats
    curved: Floats  # this and the next are shaped as η
    change: Floats


def work_for(loss: Loss, vectors: int) -> Work:
    size = vectors * loss.terms
    return Work(np.empty((size, size)), *np.empty((2, size)), *np.zeros((2, *loss.y.shape)))


@subroutine
def expand(loss: Loss, design: Floats, first: int, work: Work) -> None:
    """After `evaluate`: the gradient, and the information's lower triangle, for the vectors from `first` on."""
    terms = loss.terms
    for a in range(first, design.shape[0]):
        for row in range(terms):
            work.gradient[a * terms + row] = dot(design[a], loss.residual[row])
            curve(loss, loss.weights, design[a], row, work.curved)
            for b in range(a + 1):
                for other in range(terms):
                    work.information[a * terms + row, b * terms + other] = dot(design[b], work.curved[other])


@subroutine
def maximise(
    loss: Loss, design: Floats, coef: Floats, eta: Floats, work: Work, disperse: bool, tolerance: float
) -> tuple[float, bool]:
    """Improve `coef`, and with it η, which may hold an offset; with `disperse`, the dispersion too.

    Return D, and whether the maximum is finite. If not, the fit is one whose D is as good as the limit's.
    """
    deviance, finite = evaluate(loss, eta), True
    for _ in range(_MOST_STEPS):
        unsettled = disperse and improve_dispersion(loss, eta) > max(tolerance, ROUNDING * loss.total)
        if disperse:
            deviance = evaluate(loss, eta)
        expand(loss, design, np.intp(0), work)  # type: ignore[arg-type]
        promised = _newton_step(work, design.shape[0] * loss.terms, ROUNDING * loss.total)
        reach, spread = _change_in_eta(loss, design, work), _spread(eta)
        finite = finite and not (promised < 1e-6 and reach > 0.5)  # far, for nothing
        room = min(max(_FREE_STEP, spread), loss.widest - spread)
        if room < 1e-3 or not promised + reach < np.inf:
            return deviance, False
        length = min(1.0, room / reach)
        _move(loss, coef, eta, work, length)
        if promised <= tolerance and not unsettled:
            return max(deviance - promised, 0.0), finite
        for halvings in range(_MOST_HALVINGS + 1):
            reached = evaluate(loss, eta)
            if reached <= deviance + ROUNDING * (deviance + loss.total):
                break
            length /= 2
            _move(loss, coef, eta, work, -length)
            if halvings == _MOST_HALVINGS:
                return deviance, finite
        deviance = reached
    return deviance, False


@part
def _newton_step(work: Work, size: int, negligible: float) -> float:
    """Solve by Cholesky's method, in place, and return the fall in D that the step promises.

    Where there is no information left, the step is nil if the gradient is too, and otherwise long.
    """
    factor, step = work.information, work.step
    for a in range(size):
        for b in range(a):
            factor[a, b] = (factor[a, b] - dot(factor[a, :b], factor[b])) / factor[b, b]
        least = max(negligible, ROUNDING * factor[a, a], 1e-300)
        pivot, pull = factor[a, a] - dot(factor[a, :a], factor[a]), work.gradient[a] - dot(factor[a, :a], step)
        factor[a, a] = np.inf if pivot < least and abs(pull) < 10 * least else np.sqrt(max(pivot, least))
        step[a] = pull / factor[a, a]
    promised = dot(step[:size], step)
    for a in range(size - 1, -1, -1):
        step[a] /= factor[a, a]
        add_multiple(step[:a], -step[a], factor[a])
    return promised


@part
def _change_in_eta(loss: Loss, design: Floats, work: Work) -> float:
    for row in range(loss.terms):
        work.change[row].fill(0.0)
        for a in range(design.shape[0]):
            add_multiple(work.change[row], work.step[a * loss.terms + row], design[a])
    return _spread(work.change)


@kernel
def _spread(values: Floats) -> float:
    """From the lowest to the highest, zero included."""
    lowest = highest = 0.0
    for row in range(values.shape[0]):
        for i in range(values.shape[1]):
            lowest, highest = min(lowest, values[row, i]), max(highest, values[row, i])
    return highest - lowest


@kernel
def _move(loss: Loss, coef: Floats, eta: Floats, work: Work, length: float) -> None:
    for row in range(loss.terms):
        add_multiple(eta[row], length, work.change[row])
        for a in range(coef.shape[1]):
            coef[row, a] += length * work.step[a * loss.terms + row]


@kernel
def fit_each(loss: Loss, design: Floats, coef: Floats, etas: Floats, work: Work, disperse: bool) -> tuple[float, bool]:
    """`maximise` from each η in turn. What is returned and left in `loss` is for the last."""
    finite = True
    for k in range(etas.shape[0]):
        finite = maximise(loss, design, coef, etas[k], work, disperse, _CONVERGED)[1]
    return evaluate(loss, etas[etas.shape[0] - 1]), finite


@kernel
def fit_with_each_column(
    loss: Loss,
    source: Source,
    design: Floats,
    null: Floats,
    eta: Floats,
    coef: Floats,
    work: Work,
    out: Floats,
    start: int,
    stop: int,
) -> None:
    """D with each column in turn as the design's last vector, starting from the η of the others' fit."""
    for j in range(start, stop):
        load_column(source, j, design[design.shape[0] - 1])
        for row in range(eta.shape[0]):
            for i in range(eta.shape[1]):
                eta[row, i] = null[row, i]
        out[j] = maximise(loss, design, coef, eta, work, np.bool_(False), _ENOUGH_TO_RANK)[0]  # type: ignore[arg-type]


@kernel
def expand_with_each(loss: Loss, design: Floats, vectors: Floats, work: Work, gradients: Floats, rows: Floats) -> None:
    """With each vector in turn as the design's last: its gradient, and its rows of the information."""
    last, terms = design.shape[0] - 1, loss.terms
    for k in range(vectors.shape[0]):
        for i in range(design.shape[1]):
            design[last, i] = vectors[k, i]
        expand(loss, design, last, work)
        for row in range(terms):
            gradients[k, row] = work.gradient[last * terms + row]
            for b in range(rows.shape[2]):
                rows[k, row, b] = work.information[last * terms + row, b]
