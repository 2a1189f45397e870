"""The swap search, on the greedy engine."""

import math
from typing import NamedTuple

import numpy as np

from screenbench import Data, Path
from screenbench.kernels import Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench.kernels.qr import regress
from screenbench.kernels.vectors import dot
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.coding import drive
from screenbench_methods.kernels.greedy import Greedy, add, bound_scores, empty_model, find_best, fits_exactly
from screenbench_methods.kernels.panel import Panel, panel_for, scan, scan_with_threads, set_probe

_ANY_GAIN = 1 - 1e-9
# Places in `Search.counters`: the columns of R⁻¹ that hold, and the moves whose gain proved to be rounding error.
_INVERTED, _FUTILE = range(2)
_MOST_FUTILE = 10  # after this many, the search only adds, so that it cannot go round in circles


class Search(NamedTuple):
    y: Floats
    penalty: float  # EBIC's, for one column
    clear_gain: float  # the fall in RSS that BIC asks of one column
    rss: Floats  # by size, of the best model so far; infinite until there is one
    columns: Indices  # row k: that model of k + 1 columns
    coefs: Floats
    counters: Indices
    candidates: Indices
    scores: Floats
    inverse: Floats  # of the QR factor R
    lengths: Floats  # of its rows
    gains: Floats  # y along the direction that each column alone spans
    coordinates: Floats


def swap_path(data: Data, candidates: int) -> Path:
    panel, size = panel_for(data, probes=2), data.max_size
    state = empty_model(data, panel, size)
    candidates = min(candidates, data.d)
    search = Search(
        y=state.residual.copy(),
        penalty=data.ebic_penalty(),
        clear_gain=math.exp(-data.ebic_penalty(0)),
        rss=np.array([state.rss[0]] + [np.inf] * size),
        columns=np.empty((size, size), np.intp),
        coefs=np.empty((size, size)),
        counters=np.zeros(2, np.intp),
        candidates=np.empty(candidates, np.intp),
        scores=np.empty(candidates),
        inverse=np.empty((size, size)),
        lengths=np.empty(size),
        gains=np.empty(size),
        coordinates=np.empty(size),
    )
    drive(_advance, (search, state), panel, scan_with_threads)

    count = int(np.isfinite(search.rss).sum()) - 1
    rows, places = np.tri(count, dtype=bool).nonzero()
    entries = search.columns[rows, places]
    ranking = np.fromiter(dict.fromkeys(entries.tolist()), np.intp)
    rank_of = np.empty(data.d, np.intp)
    rank_of[ranking] = np.arange(len(ranking))
    members, coefs = np.zeros((count, len(ranking)), dtype=bool), np.zeros((count, len(ranking)))
    members[rows, rank_of[entries]] = True
    coefs[rows, rank_of[entries]] = search.coefs[rows, places] / math.sqrt(data.n)
    return Path(ranking, members, coefs, search.rss[1 : count + 1], capped=count == size, least_squares=True)


@kernel
def _find_directions(search: Search, state: Greedy) -> None:
    """Bring R⁻¹ up to date. Row a of it, scaled to unit length, is the direction that column a alone spans."""
    size, triangle, inverse = state.size[0], state.triangle, search.inverse
    for b in range(search.counters[_INVERTED], size):
        inverse[b, b] = 1.0 / triangle[b, b]
        for a in range(b):
            inverse[a, b] = -dot(inverse[a, a:b], triangle[b, a:b]) * inverse[b, b]
    search.counters[_INVERTED] = size
    for a in range(size):
        search.lengths[a] = np.sqrt(dot(inverse[a, a:size], inverse[a, a:size]))
        search.gains[a] = state.coefs[size - 1, a] / search.lengths[a]


@kernel
def _to_beat(search: Search, size: int) -> float:
    """The RSS that a new model of this size must fall below."""
    if search.counters[_FUTILE] > _MOST_FUTILE:
        return -np.inf
    best = 0
    for k in range(1, search.rss.size):
        if search.rss[k] < search.rss[best] * np.exp((best - k) * search.penalty):
            best = k
    return search.rss[size] * (_ANY_GAIN if size <= best + 1 else search.clear_gain)


@kernel
def _best_drop(search: Search, state: Greedy) -> int:
    size, leaving = state.size[0], -1
    least = _to_beat(search, size - 1) if size else 0.0
    for a in range(size):
        if state.rss[size] + search.gains[a] ** 2 < least:
            leaving, least = a, (state.rss[size] + search.gains[a] ** 2) * _ANY_GAIN
    return leaving


@kernel
def _best_swap(search: Search, state: Greedy, panel: Panel, count: int) -> tuple[int, int]:
    """The position to leave (else −1) and the column to enter."""
    size, coordinates = state.size[0], search.coordinates
    rss, least, leaving, entering = state.rss[size], _to_beat(search, size), -1, search.candidates[0]
    for c in range(count):
        if rss * (1 - search.scores[c]) >= least:  # no swap does better than adding the column outright
            break
        load_column(panel.source, search.candidates[c], state.work)
        for k in range(size):
            coordinates[k] = dot(state.basis[k], state.work)
        pull, left = dot(state.work, state.residual), state.left[search.candidates[c]]
        for a in range(size):
            overlap, gain = dot(search.inverse[a, a:size], coordinates[a:size]) / search.lengths[a], search.gains[a]
            swapped = rss + gain**2 - (pull + overlap * gain) ** 2 / (left + overlap**2)
            if swapped < least:
                leaving, entering, least = a, search.candidates[c], max(swapped, 0.0) * _ANY_GAIN
    return leaving, entering


@kernel
def _rotate(first: Floats, second: Floats, cosine: float, sine: float) -> None:
    for i in range(first.size):
        first[i], second[i] = cosine * first[i] + sine * second[i], cosine * second[i] - sine * first[i]


@kernel
def _remove(state: Greedy, panel: Panel, y: Floats, position: int) -> None:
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
    for i in range(y.size):
        state.residual[i] = y[i]
    regress(state.basis, triangle, state.residual, state.coefs[size - 1, :size])
    state.size[0], state.rss[size] = size, dot(state.residual, state.residual)
    set_probe(panel, 0, state.residual)

    for j in range(state.closed.size):
        stale = state.left_after[j] > position
        state.left[j], state.left_after[j] = (1.0, 0) if stale else (state.left[j], state.left_after[j])
        state.closed[j] = False
    for k in range(size):
        state.closed[state.order[k]] = True


@kernel
def _advance(both: tuple[Search, Greedy], panel: Panel, pause: bool) -> bool:
    search, state = both
    while True:
        if not pause:
            scan(panel, state.size[0] % 2 == 0)
        bound_scores(state, panel)
        _find_directions(search, state)
        leaving, entering = _best_drop(search, state), -1
        if leaving < 0:
            if fits_exactly(state):
                return False
            needed = 1 - _to_beat(search, state.size[0]) / state.rss[state.size[0]]  # for a swap to have a chance
            count = find_best(state, panel, search.candidates, search.scores, needed)
            if count == 0:
                return False
            leaving, entering = _best_swap(search, state, panel, count)
            if leaving < 0 and state.size[0] == state.order.size:
                return False
        if leaving >= 0:
            _remove(state, panel, search.y, leaving)
            search.counters[_INVERTED] = leaving
        if entering >= 0:
            add(state, panel, entering)
        size = state.size[0]
        if state.rss[size] < search.rss[size]:
            search.rss[size] = state.rss[size]
            for a in range(size):
                search.columns[size - 1, a], search.coefs[size - 1, a] = state.order[a], state.coefs[size - 1, a]
        elif leaving >= 0:
            search.counters[_FUTILE] += 1
        if pause:
            return True
