"""One step of Newton's method, from a gradient and the lower triangle of the information."""

from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.tolerances import ROUNDING
from screenbench.kernels.vectors import add_multiple, dot


class System(NamedTuple):
    information: Floats
    gradient: Floats
    step: Floats


def system_for(size: int) -> System:
    return System(np.empty((size, size)), np.empty(size), np.empty(size))


@kernel
def newton_step(system: System, size: int, negligible: float) -> float:
    """Solve by Cholesky's method, in place, and return the fall in D that the step promises.

    Where there is no information left, the step is nil if the gradient is too, and otherwise long.
    """
    factor, step = system.information, system.step
    for a in range(size):
        for b in range(a):
            factor[a, b] = (factor[a, b] - dot(factor[a, :b], factor[b])) / factor[b, b]
        least = max(negligible, ROUNDING * factor[a, a], 1e-300)
        pivot, pull = factor[a, a] - dot(factor[a, :a], factor[a]), system.gradient[a] - dot(factor[a, :a], step)
        factor[a, a] = np.inf if pivot < least and abs(pull) < 10 * least else np.sqrt(max(pivot, least))
        step[a] = pull / factor[a, a]
    promised = dot(step[:size], step)
    for a in range(size - 1, -1, -1):
        step[a] /= factor[a, a]
        add_multiple(step[:a], -step[a], factor[a])
    return promised
