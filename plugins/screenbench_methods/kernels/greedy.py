"""The greedy engine: a QR factor of the chosen columns, and the columns that score best against its residual.

Columns have unit norm here. A column's score is (xᵀr)², divided, if `rescale`, by what is left of its
square norm once the chosen columns are projected out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import EXACT_FIT, IN_SPAN, TIE, Array, Floats, Indices
from screenbench.kernels.compiled import kernel, part
from screenbench.kernels.qr import back_substitute, orthonormalise, regress
from screenbench.kernels.vectors import add_multiple, dot
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.leaders import clear, filled, insert
from screenbench_methods.kernels.memory import padded_vectors
from screenbench_methods.kernels.panel import Panel, set_probe

_MOST_BISECTIONS = 24


class Greedy(NamedTuple):
    rescale: bool
    size: Indices  # one number: how many columns are in
    order: Indices
    basis: Floats  # row k: the k-th column, orthonormalised
    triangle: Floats  # row k: its coordinates in the basis
    coefs: Floats  # row k: the least-squares fit on the first k + 1 columns
    rss: Floats  # from the empty model on
    residual: Floats
    y: Floats
    column: Floats  # scratch, for an exact score
    ceiling: Array  # per column, a bound on its score, as a share of the RSS
    closed: Array  # per column: chosen, or in the span of those chosen
    left_floor: Array  # per column, a lower bound on the square norm left
    left: Floats  # per column, the exact square norm left after the first `left_after` columns
    left_after: Array


def empty_model(data: Data, panel: Panel, capacity: int) -> Greedy:
    """With two probes, the panel follows each new direction too, and scores are rescaled."""
    n, d, rescale = data.n, data.d, len(panel.probes) == 2
    tracked, vectors = d if rescale else 0, padded_vectors(capacity + 3, n)
    vectors[:2, :n] = np.atleast_2d(data.y)[0]
    state = Greedy(
        rescale=rescale,
        size=np.zeros(1, np.intp),
        order=np.empty(capacity, np.intp),
        basis=vectors[3:],
        triangle=np.empty((capacity, capacity)),
        coefs=np.zeros((capacity, capacity)),
        rss=np.empty(capacity + 1),
        residual=vectors[0],
        y=vectors[1],
        column=vectors[2],
        ceiling=np.empty(d, np.float32),
        closed=np.zeros(d, bool),
        left_floor=np.empty(tracked, np.float32),
        left=np.empty(tracked),
        left_after=np.zeros(tracked, np.int32),
    )
    _begin(state, panel)
    return state


@kernel
def set_probes(state: Greedy, panel: Panel) -> None:
    """The residual and, if `rescale`, the newest direction."""
    set_probe(panel, 0, state.residual)
    if state.rescale and state.size[0] > 0:
        set_probe(panel, 1, state.basis[state.size[0] - 1])


@kernel
def _begin(state: Greedy, panel: Panel) -> None:
    state.rss[0] = dot(state.residual, state.residual)
    for j in range(state.left.size):
        state.left[j] = state.left_floor[j] = 1.0
    set_probes(state, panel)


@kernel
def fits_exactly(state: Greedy) -> bool:
    return state.rss[state.size[0]] <= EXACT_FIT * state.rss[0]


@kernel
def add(state: Greedy, panel: Panel, j: int) -> bool:
    """Extend the factor and the fit by a column, unless it is in their span, and set the probes.

    If `rescale`, a scan and `bound_scores` must come before the next.
    """
    k = state.size[0]
    state.closed[j] = True
    direction = state.basis[k]
    load_column(panel.source, j, direction)
    if not orthonormalise(state.basis, k, state.triangle[k]):
        return False
    gain = dot(direction, state.residual)
    add_multiple(state.residual, -gain, direction)
    state.order[k], state.rss[k + 1], state.size[0] = j, dot(state.residual, state.residual), k + 1

    coef = state.coefs[k]
    for a in range(k):
        coef[a] = 0.0
    coef[k] = gain
    back_substitute(state.triangle, coef[: k + 1])
    if k > 0:
        add_multiple(coef[:k], 1.0, state.coefs[k - 1])
    set_probes(state, panel)
    return True


@kernel
def _rotate(first: Floats, second: Floats, cosine: float, sine: float) -> None:
    for i in range(first.size):
        first[i], second[i] = cosine * first[i] + sine * second[i], cosine * second[i] - sine * first[i]


@kernel
def remove(state: Greedy, panel: Panel, position: int) -> None:
    """Take a column out of the factor by Givens rotations, and fit y again. The floors stay valid."""
    size, triangle = state.size[0] - 1, state.triangle
    for k in range(position, size):
        state.order[k] = state.order[k + 1]
        for a in range(k + 2):
            triangle[k, a] = triangle[k + 1, a]
    for k in range(position, size):
        length = np.sqrt(triangle[k, k] ** 2 + triangle[k, k + 1] ** 2)
        cosine, sine = triangle[k, k] / length, triangle[k, k + 1] / length
        _rotate(triangle[k:size, k], triangle[k:size, k + 1], cosine, sine)
        _rotate(state.basis[k], state.basis[k + 1], cosine, sine)
    for i in range(state.y.size):
        state.residual[i] = state.y[i]
    regress(state.basis, triangle, state.residual, state.coefs[size - 1, :size])
    state.size[0], state.rss[size] = size, dot(state.residual, state.residual)
    set_probe(panel, 0, state.residual)

    for j in range(state.closed.size):
        stale = state.left_after[j] > position
        state.left[j], state.left_after[j] = (1.0, 0) if stale else (state.left[j], state.left_after[j])
        state.closed[j] = False
    for k in range(size):
        state.closed[state.order[k]] = True


@contextmanager
def looking_ahead(state: Greedy, among: Indices) -> Iterator[None]:
    """Undo, on leaving, the addition of any of these columns."""
    size, residual, closed = int(state.size[0]), state.residual.copy(), state.closed[among]
    yield
    state.size[0], state.residual[:], state.closed[among] = size, residual, closed


@kernel
def bound_scores(state: Greedy, panel: Panel) -> None:
    """Turn a scan into ceilings. The newest direction is counted once, and then its scales are zeroed."""
    scales, norm = panel.scales, np.sqrt(state.rss[state.size[0]])
    unit, error = np.float32(scales[0, 0] / norm), np.float32(scales[0, 1] / norm)
    ceiling, products, floor = state.ceiling, panel.products[0], state.left_floor
    for j in range(ceiling.size):
        bound = abs(np.float32(products[j])) * unit + error
        ceiling[j] = np.float32(0.0) if state.closed[j] else bound * bound
    if state.rescale:
        unit, error, products = np.float32(scales[1, 0]), np.float32(scales[1, 1]), panel.products[1]
        for j in range(ceiling.size):
            overlap = abs(np.float32(products[j])) * unit + error
            floor[j] -= overlap * overlap + np.float32(1e-7)  # the last term covers float32's own rounding
            ceiling[j] /= max(floor[j], np.float32(IN_SPAN))
        scales[1, 0] = scales[1, 1] = 0.0


@kernel
def _score(state: Greedy, panel: Panel, j: int) -> float:
    """The exact score, as a share of the RSS; −1 for a closed column."""
    if state.closed[j]:
        return -1.0
    load_column(panel.source, j, state.column)
    score = dot(state.column, state.residual) ** 2 / state.rss[state.size[0]]
    if not state.rescale:
        return score
    left = state.left[j]
    for k in range(state.left_after[j], state.size[0]):
        left -= dot(state.basis[k], state.column) ** 2
    state.left[j], state.left_floor[j], state.left_after[j] = left, left, state.size[0]
    state.closed[j] = left <= IN_SPAN
    return -1.0 if left <= IN_SPAN else score / left


@kernel
def _highest(ceiling: Array) -> float:
    """Floats that are not negative sort as their bits do, and a maximum of integers vectorises."""
    bits, highest = ceiling.view(np.int32), np.int32(0)
    for j in range(bits.size):
        highest = max(highest, bits[j])
    return np.float64(np.int32(highest).view(np.float32))


@kernel
def _next_reaching(ceiling: Array, start: int, floor: float) -> int:
    """The first column from `start` on whose ceiling reaches the floor; else d."""
    level = np.float32(floor)
    while start < ceiling.size:
        run = ceiling[start : start + 64]
        if run[0] >= level or _highest(run) >= level:
            for k in range(run.size):
                if run[k] >= level:
                    return start + k
        start += 64
    return ceiling.size


@kernel
def _level_reached_by(ceiling: Array, count: int) -> float:
    """A positive level that this many ceilings reach, and as a rule few more; else infinity."""
    low, high = np.float32(0.0), np.float32(_highest(ceiling))
    level = high
    for _ in range(_MOST_BISECTIONS if count > 1 else 0):
        reaching = np.int32(0)
        for j in range(ceiling.size):
            reaching += np.int32(ceiling[j] >= level)
        low, high = (level, high) if reaching >= count else (low, level)
        if count <= reaching <= count + 2 + count // 8:
            break
        level = (low + high) * np.float32(0.5) if low else high * np.float32(0.25)
    level = low if count > 1 else high
    return np.float64(level) if level else np.inf


@kernel
def find_best(state: Greedy, panel: Panel, columns: Indices, scores: Floats, needed: float) -> int:
    """Fill the lists with the best open columns, best first, and return how many there are.

    The columns with the highest ceilings are scored, in order, so that ties go to the first. If another's ceiling
    might reach the least of the best scores, that is done again with all that do.
    Past the very best, a column that scores less than `needed` may be left out.
    """
    ceiling, last = state.ceiling, scores.size - 1
    floor = _level_reached_by(ceiling, scores.size)
    while True:
        clear(scores)
        j = _next_reaching(ceiling, np.intp(0), floor)  # type: ignore[arg-type]
        while j < ceiling.size:
            score = _score(state, panel, j)
            insert(columns, scores, j, score, 2 * TIE * abs(score))
            j = _next_reaching(ceiling, j + 1, max(floor, scores[last]))
        least = max(scores[last], min(scores[0], needed), 0.0)
        if least * (1 + 4 * TIE) >= floor:
            return filled(scores)
        floor = least


@part
def add_best(state: Greedy, panel: Panel) -> bool:
    """After `bound_scores`, add the best column that is not in the span. False if there is none."""
    k = state.size[0]
    best, score = state.order[k : k + 1], state.rss[k + 1 : k + 2]  # places that `add` is about to fill
    while find_best(state, panel, best, score, 0.0):
        if add(state, panel, best[0]):
            return True
    return False
