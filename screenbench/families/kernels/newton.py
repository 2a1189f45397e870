"""Maximum likelihood by Newton's method with step halving: the one unpenalised fit, for every family.

A design has a row for each of its vectors, of mean square 1. Parameters are numbered vector by vector, with
`loss.terms` for each.
"""

from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.families.kernels.dispersion import improve_dispersion
from screenbench.families.kernels.likelihoods import curve, evaluate
from screenbench.families.loss import Loss
from screenbench.kernels.compiled import kernel, part, subroutine
from screenbench.kernels.fours import add_combination, cross_dots
from screenbench.kernels.system import System, newton_step, system_for
from screenbench.kernels.tolerances import ROUNDING
from screenbench.kernels.vectors import add_multiple, dot, highest
from screenbench.matrix.columns import load_column
from screenbench.matrix.source import Source

_MOST_STEPS, _MOST_HALVINGS = 100, 40
_CONVERGED = 1e-10  # a step that promises a smaller fall in D is the last
ENOUGH_TO_RANK = 1e-6  # as an error in D
_BATCH = 18  # vectors that share a pass over the design
_FREE_STEP = 10.0  # η may always move this far, and otherwise as far as it has spread


class Work(NamedTuple):
    system: System
    change: Floats  # in η
    curved: Floats  # `terms` rows for each of a batch of parameters
    products: Floats  # of those with the design
    numbers: Indices  # 0, 1, …


def work_for(loss: Loss, vectors: int) -> Work:
    size, rows = vectors * loss.terms, loss.terms * max(min(_BATCH // loss.terms, vectors * loss.terms), 1)
    batch = np.empty((rows, loss.y.shape[1])), np.empty((rows, vectors)), np.arange(max(rows, vectors))
    return Work(system_for(size), np.empty((loss.terms, loss.y.shape[1])), *batch)


@subroutine
def expand(loss: Loss, design: Floats, work: Work) -> None:
    """After `evaluate`: the gradient, and the information's lower triangle."""
    terms, numbers, products = loss.terms, work.numbers, work.products
    size, batch = design.shape[0] * terms, work.curved.shape[0] // terms
    for start in range(0, size, batch):
        count = min(batch, size - start)
        for k in range(count):
            a, row = (start + k) // terms, (start + k) % terms
            work.system.gradient[start + k] = dot(design[a], loss.residual[row])
            curve(loss, loss.weights, design[a], row, work.curved[k * terms :])
        reached = (start + count - 1) // terms + 1
        cross_dots(design, numbers[:reached], work.curved, numbers[: count * terms], products)
        for k in range(count):
            for other in range(terms):
                for b in range(reached):
                    work.system.information[start + k, b * terms + other] = products[k * terms + other, b]


@subroutine
def maximise(
    loss: Loss, design: Floats, coef: Floats, eta: Floats, work: Work, disperse: bool, allowed: float
) -> tuple[float, bool]:
    """Improve `coef`, and with it η, which may hold an offset; with `disperse`, the dispersion too.

    Return D, and whether the maximum is finite. If not, the fit is one whose D is as good as the limit's.
    Where only D is wanted, an error that is `allowed` in it saves a step.
    """
    deviance, finite = evaluate(loss, eta), True
    for _ in range(_MOST_STEPS):
        unsettled = disperse and improve_dispersion(loss, eta) > max(_CONVERGED, ROUNDING * loss.total)
        if disperse:
            deviance = evaluate(loss, eta)
        expand(loss, design, work)
        promised = newton_step(work.system, design.shape[0] * loss.terms, ROUNDING * loss.total)
        reach, spread = _change_in_eta(loss, design, work), _spread(eta)
        finite = finite and not (promised < 1e-6 and reach > 0.5)  # far, for nothing
        room = min(max(_FREE_STEP, spread), loss.widest - spread)
        if room < 1e-3 or not promised + reach < np.inf:
            return deviance, False
        length = min(1.0, room / reach)
        _move(loss, coef, eta, work, length)
        if (promised <= _CONVERGED or is_near_enough(promised, reach, allowed)) and not unsettled:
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


@kernel
def is_near_enough(promised: float, reach: float, allowed: float) -> bool:
    """Whether D less the promised fall has no more than the allowed error, if the step spreads η by `reach`.

    Along the step the information changes by a factor of at most exp(reach), which bounds the error.
    """
    return reach < 0.5 and promised * reach / 2 <= allowed


@part
def _change_in_eta(loss: Loss, design: Floats, work: Work) -> float:
    for row in range(loss.terms):
        work.change[row].fill(0.0)
        for a in range(design.shape[0]):
            work.products[0, a] = work.system.step[a * loss.terms + row]
        add_combination(work.change[row], 1.0, work.products[0], design, work.numbers[: design.shape[0]])
    return _spread(work.change)


@kernel
def _spread(values: Floats) -> float:
    """From the lowest to the highest, zero included."""
    above = below = 0.0
    for row in range(values.shape[0]):
        above, below = max(above, highest(values[row], 1.0)), max(below, highest(values[row], -1.0))
    return above + below


@kernel
def _move(loss: Loss, coef: Floats, eta: Floats, work: Work, length: float) -> None:
    for row in range(loss.terms):
        add_multiple(eta[row], length, work.change[row])
        for a in range(coef.shape[1]):
            coef[row, a] += length * work.system.step[a * loss.terms + row]


@kernel
def fit_each(loss: Loss, design: Floats, coef: Floats, etas: Floats, work: Work, disperse: bool) -> tuple[float, bool]:
    """`maximise` from each η in turn. What is returned and left in `loss` is for the last."""
    finite = True
    for k in range(etas.shape[0]):
        finite = maximise(loss, design, coef, etas[k], work, disperse, 0.0)[1]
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
    columns: Indices,
    out: Floats,
) -> None:
    """D with each column in turn as the design's last vector, starting from the η of the others' fit."""
    for j in columns:
        load_column(source, j, design[design.shape[0] - 1])
        for row in range(eta.shape[0]):
            for i in range(eta.shape[1]):
                eta[row, i] = null[row, i]
        out[j] = maximise(loss, design, coef, eta, work, np.bool_(False), ENOUGH_TO_RANK)[0]  # type: ignore[arg-type]
