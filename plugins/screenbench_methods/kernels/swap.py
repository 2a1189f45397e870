"""The swap search, on the greedy engine."""

import math
from typing import NamedTuple

import numpy as np

from screenbench import Data, Path
from screenbench.kernels import Floats, Indices
from screenbench.kernels.compiled import kernel, part
from screenbench.kernels.vectors import dot
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.coding import drive
from screenbench_methods.kernels.greedy import Greedy, add, bound_scores, empty_model, find_best, fits_exactly, remove
from screenbench_methods.kernels.panel import Panel, panel_for, scan, scan_with_threads

_ANY_GAIN = 1 - 1e-9
_MOST_FUTILE = 10  # after this many, the search only adds, so that it cannot go round in circles


class Search(NamedTuple):
    penalty: float  # EBIC's, for one column
    clear_gain: float  # the fall in RSS that BIC asks of one column
    rss: Floats  # by size, of the best model so far; infinite until there is one
    columns: Indices  # row k: that model of k + 1 columns
    coefs: Floats
    inverted: Indices  # one number: how many columns of `inverse` hold
    futile: Indices  # one number: the moves whose gain proved to be rounding error
    candidates: Indices
    scores: Floats
    inverse: Floats  # of the QR factor R
    lengths: Floats  # of its rows
    gains: Floats  # y along the direction that each column alone spans
    column: Floats  # scratch: a candidate, and its coordinates in the basis
    coordinates: Floats


def swap_path(data: Data, candidates: int) -> Path:
    panel, size = panel_for(data, probes=2), data.max_size
    state = empty_model(data, panel, size)
    candidates = min(candidates, data.d)
    search = Search(
        penalty=data.ebic_penalty(),
        clear_gain=math.exp(-data.ebic_penalty(0)),
        rss=np.array([state.rss[0]] + [np.inf] * size),
        columns=np.empty((size, size), np.intp),
        coefs=np.empty((size, size)),
        inverted=np.zeros(1, np.intp),
        futile=np.zeros(1, np.intp),
        candidates=np.empty(candidates, np.intp),
        scores=np.empty(candidates),
        inverse=np.empty((size, size)),
        lengths=np.empty(size),
        gains=np.empty(size),
        column=np.zeros_like(state.residual),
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
    for b in range(search.inverted[0], size):
        inverse[b, b] = 1.0 / triangle[b, b]
        for a in range(b):
            inverse[a, b] = -dot(inverse[a, a:b], triangle[b, a:b]) * inverse[b, b]
    search.inverted[0] = size
    for a in range(size):
        search.lengths[a] = np.sqrt(dot(inverse[a, a:size], inverse[a, a:size]))
        search.gains[a] = state.coefs[size - 1, a] / search.lengths[a]


@kernel
def _to_beat(search: Search, size: int) -> float:
    """The RSS that a new model of this size must fall below."""
    if search.futile[0] > _MOST_FUTILE:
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
        load_column(panel.source, search.candidates[c], search.column)
        for k in range(size):
            coordinates[k] = dot(state.basis[k], search.column)
        gradient, left = dot(search.column, state.residual), state.left[search.candidates[c]]
        for a in range(size):
            overlap, gain = dot(search.inverse[a, a:size], coordinates[a:size]) / search.lengths[a], search.gains[a]
            swapped = rss + gain**2 - (gradient + overlap * gain) ** 2 / (left + overlap**2)
            if swapped < least:
                leaving, entering, least = a, search.candidates[c], max(swapped, 0.0) * _ANY_GAIN
    return leaving, entering


@part
def _choose_move(search: Search, state: Greedy, panel: Panel) -> tuple[int, int]:
    """The position to leave and the column to enter: a drop, else a swap, else an addition. −1 is none."""
    size = state.size[0]
    _find_directions(search, state)
    leaving = _best_drop(search, state)
    if leaving >= 0 or fits_exactly(state):
        return leaving, -1
    needed = 1 - _to_beat(search, size) / state.rss[size]  # for a swap to have a chance
    count = find_best(state, panel, search.candidates, search.scores, needed)
    if count == 0:
        return -1, -1
    leaving, entering = _best_swap(search, state, panel, count)
    return (-1, -1) if leaving < 0 and size == state.order.size else (leaving, entering)


@part
def _keep_if_best(search: Search, state: Greedy) -> bool:
    size = state.size[0]
    if state.rss[size] >= search.rss[size]:
        return False
    search.rss[size] = state.rss[size]
    for a in range(size):
        search.columns[size - 1, a], search.coefs[size - 1, a] = state.order[a], state.coefs[size - 1, a]
    return True


@kernel
def _advance(both: tuple[Search, Greedy], panel: Panel, pause: bool) -> bool:
    """Alternate scans and moves, as `drive` asks."""
    search, state = both
    while True:
        if not pause:
            scan(panel, state.size[0] % 2 == 0)
        bound_scores(state, panel)
        leaving, entering = _choose_move(search, state, panel)
        if leaving < 0 and entering < 0:
            return False
        if leaving >= 0:
            remove(state, panel, leaving)
            search.inverted[0] = leaving
        if entering >= 0:
            add(state, panel, entering)
        if not _keep_if_best(search, state) and leaving >= 0:
            search.futile[0] += 1
        if pause:
            return True
