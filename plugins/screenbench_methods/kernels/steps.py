"""Which λ a penalised path solves next: the grid's, with finer steps where one would jump.

A step jumps if it passes `max_size`, or lets in more than half that many columns at once. It is then halved,
on the log scale, and each half in turn is halved again until it lets in about one column. Like the grid's
extension, this is done only while the model is small: large ones are slow to solve, and seldom chosen.
"""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench_methods.penalties import Penalty, lambda_grid

_MOST_HALVINGS = 30  # columns that still enter together are tied
_MOST_CONCAVE_HALVINGS = 4  # SCAD and MCP paths have real jumps, which no grid splits


class Steps(NamedTuple):
    grid: Floats
    required: int  # later grid values are used only while the model is smaller than `small`
    small: int
    max_size: int
    leap: int  # the most columns that a step of the grid may let in
    crowded: float  # below this λ, the model is known to be too large
    refines: bool
    concave: bool
    tried: Indices  # one number: how many λs came before the current one
    position: Indices  # one number: the grid value that is being approached
    accepted: Floats  # one number: the last λ accepted
    depth: Indices  # one number: the top of the next two stacks
    pending: Floats  # that grid value, and then the λs put before it
    halvings: Indices  # of the step that ends at each of them


def steps_for(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Steps:
    """A fold takes the full data's values as they are, since its fits are matched to those."""
    if data.grid is None:
        grid, required = lambda_grid(penalty.largest_lambda(data), n_lambdas, lambda_ratio), n_lambdas
    else:
        grid, required = np.array(data.grid), len(data.grid)
    return Steps(
        grid=grid,
        required=required,
        small=data.default_max_size,
        max_size=data.max_size,
        leap=data.d if data.max_size == data.d else (data.max_size + 1) // 2,
        crowded=penalty.crowded_lambda(data),
        refines=data.grid is None,
        concave=penalty.slope > 0 and penalty.initial is None,
        tried=np.zeros(1, np.intp),
        position=np.zeros(1, np.intp),
        accepted=grid[:1].copy(),
        depth=np.zeros(1, np.intp),
        pending=np.full(_MOST_HALVINGS + 1, grid[0]),
        halvings=np.zeros(_MOST_HALVINGS + 1, np.intp),
    )


@kernel
def current_lambda(steps: Steps) -> float:
    return steps.pending[steps.depth[0]]


@kernel
def is_on_grid(steps: Steps) -> bool:
    return steps.depth[0] == 0


@kernel
def _fine_step(size: int) -> int:
    """One column or, for a large model, about a tenth of it."""
    return 1 + size // 10


@kernel
def is_near_cap(steps: Steps, size: int) -> bool:
    return size + _fine_step(size) > steps.max_size


@kernel
def jumps(steps: Steps, before: int, after: int) -> bool:
    allowed = _fine_step(before) if steps.halvings[steps.depth[0]] else steps.leap
    return after > min(before + allowed, steps.max_size)


@kernel
def halve(steps: Steps, before: int) -> bool:
    """Put a λ half way along the current step, from a model of this size. False if that is of no use."""
    top, most = steps.depth[0], _MOST_CONCAVE_HALVINGS if steps.concave and before else _MOST_HALVINGS
    if not steps.refines or steps.halvings[top] >= most or before >= steps.small or is_near_cap(steps, before):
        return False
    steps.halvings[top] += 1
    steps.halvings[top + 1] = steps.halvings[top]
    steps.pending[top + 1] = np.sqrt(steps.accepted[0]) * np.sqrt(steps.pending[top])
    steps.depth[0] = top + 1
    return True


@kernel
def accept(steps: Steps, size: int) -> bool:
    """Go on from the current λ, whose model has this size. False at the end of the grid."""
    steps.accepted[0] = current_lambda(steps)
    if not is_on_grid(steps):
        steps.depth[0] -= 1
        return True
    position = steps.position[0] = steps.position[0] + 1
    if position == steps.grid.size or (position >= steps.required and size >= steps.small):
        return False
    steps.pending[0], steps.halvings[0] = steps.grid[position], 0
    return True
