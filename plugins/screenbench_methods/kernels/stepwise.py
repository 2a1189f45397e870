"""The path of OMP or forward regression, on the greedy engine."""

import math

import numpy as np

from screenbench import Data, Path
from screenbench.kernels import Array
from screenbench.kernels.compiled import kernel
from screenbench_methods.kernels.coding import LARGE
from screenbench_methods.kernels.greedy import (
    Greedy,
    add,
    add_best,
    bound_scores,
    empty_model,
    fits_exactly,
    looking_ahead,
    set_probes,
)
from screenbench_methods.kernels.panel import Panel, panel_for, scan, scan_with_threads

_BEYOND_CACHE = 25_000_000  # numbers in X; from here on, a scan for several steps costs little more than one
_MOST_STEPS = 12  # for one scan to check
_SHORTLIST = 256
_SCAN_PER_GUESS = 32  # a guess reads the whole basis, so it pays only while d is this many times the model's size


def stepwise_path(data: Data, *, rescale: bool) -> Path:
    probes = 1 + rescale
    if data.n * data.d < LARGE:
        panel = panel_for(data, probes)
        state = empty_model(data, panel, data.max_size)
        _walk(state, panel)
    elif data.is_compact and rescale:
        panel = panel_for(data, probes)
        state = empty_model(data, panel, data.max_size)
        _walk_by_directions(state, panel)
    else:
        # A scan of a compact X is limited by arithmetic, so it would gain nothing from guesses.
        guesses = data.n * data.d >= _BEYOND_CACHE and not data.is_compact
        panel = panel_for(data, probes * (_MOST_STEPS if guesses else 1))
        state = empty_model(data, panel.with_probes(0, probes), data.max_size)
        _walk_with_guesses(state, panel, probes)
    k = int(state.size[0])
    coefs = state.coefs[:k, :k] / math.sqrt(data.n)
    rss = state.rss[1 : k + 1]
    return Path(state.order[:k], np.tri(k, dtype=bool), coefs, rss, capped=k == data.max_size, least_squares=True)


@kernel
def _step(state: Greedy, panel: Panel) -> bool:
    """After a scan, add the best column, and say whether the path goes on."""
    bound_scores(state, panel)
    return add_best(state, panel) and state.size[0] < state.order.size and not fits_exactly(state)


@kernel
def _walk(state: Greedy, panel: Panel) -> None:
    while True:
        scan(panel, state.size[0] % 2 == 0)
        if not _step(state, panel):
            return


def _walk_by_directions(state: Greedy, panel: Panel) -> None:
    """Scan for the newest direction alone, since the residual has moved along it and its products follow.

    Their errors add up, so the residual is scanned again once they have doubled.
    """
    products, scales, error = panel.products[:, : len(state.closed)], panel.scales, math.inf
    while True:
        gain = state.basis[state.size[0] - 1] @ state.y if state.size[0] else 0.0
        error += abs(gain) * scales[1, 1]
        if error > 2 * scales[0, 1]:
            scan_with_threads(panel)
            estimates, error = products[0] * scales[0, 0], scales[0, 1]
        else:
            scan_with_threads(panel.with_probes(1, 2))
            estimates -= gain * scales[1, 0] * products[1]
            products[0], scales[0, 1] = np.rint(estimates / scales[0, 0]), error + scales[0, 0]
        if not _step(state, panel):
            return


def _walk_with_guesses(state: Greedy, panel: Panel, probes: int) -> None:
    """Guess the next few columns, and scan for all of those steps at once.

    The steps are then taken as usual. A scan holds for a step only if the guesses before it were right, so a
    wrong guess costs time and cannot change the path.
    """
    steps = [panel.with_probes(start, start + probes) for start in range(0, len(panel.probes), probes)]
    left, count = np.ones(panel.products.shape[1], np.float32), 0  # an estimate ranks better than `left_floor` does
    while True:
        set_probes(state, steps[0])
        guesses = _guess(state, steps[1 : count + 1], left) if count else []
        scan_with_threads(panel.with_probes(0, probes * (len(guesses) + 1)))
        for right, guess in enumerate([*guesses, None]):
            if state.rescale and len(steps) > 1:
                left -= np.square(np.multiply(steps[right].products[1], steps[right].scales[1, 0], dtype=np.float32))
            if not _step(state, steps[right]):
                return
            if state.order[state.size[0] - 1] != guess:
                break
        count = min(2 * right + 1 if right == len(guesses) else right, len(steps) - 1)
        if _SCAN_PER_GUESS * state.size[0] > len(state.closed):
            count = 0


def _guess(state: Greedy, steps: list[Panel], left: Array) -> list[int]:
    """Walk on among the columns that scored best last time, leave each step's probes in place, and turn back."""
    listed = min(_SHORTLIST, len(state.closed))
    shortlist = np.argpartition(np.where(state.closed, 0, state.ceiling), -listed)[-listed:]
    vectors, left = steps[0].approximate(shortlist), left[shortlist]
    n, guesses = vectors.shape[1], []
    with looking_ahead(state, shortlist):
        for step in steps[: len(state.order) - state.size[0] - 1]:
            if state.rescale:
                left -= np.square(vectors @ state.basis[state.size[0] - 1, :n].astype(np.float32))
            direction = state.residual[:n] / math.sqrt(state.rss[state.size[0]])  # so that float32 can hold it
            scores = np.square(vectors @ direction.astype(np.float32)) / np.maximum(left, 1e-6)
            guess = int(shortlist[np.where(state.closed[shortlist], -1, scores).argmax()])
            if not add(state, step, guess) or fits_exactly(state):
                break
            guesses.append(guess)
    return guesses
