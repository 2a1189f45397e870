"""The greedy engine driven from Python, for screeners that choose the columns themselves."""

import numpy as np

from screenbench import Data
from screenbench.kernels import Floats, Indices
from screenbench_methods.kernels.greedy import add, bound_scores, empty_model, find_best, fits_exactly
from screenbench_methods.kernels.panel import panel_for, scan_with_threads, set_probe


class Projection:
    """y and the columns, with some columns projected out."""

    def __init__(self, data: Data, *, rescale: bool, capacity: int) -> None:
        self._data, self._capacity = data, min(capacity, data.n, data.d)
        self._panel = panel_for(data, probes=1 + rescale)
        self._for_residual, self._newest = self._panel.with_probes(0, 1), self._panel.with_probes(1, 2)
        self.clear()

    def clear(self) -> None:
        self._state = empty_model(self._data, self._panel, self._capacity)
        self._scanned = False

    @property
    def residual(self) -> Floats:
        return self._state.residual[: self._data.n].copy()

    @property
    def fits_exactly(self) -> bool:
        return fits_exactly(self._state)

    def add(self, columns: Indices) -> None:
        state, panel, self._scanned = self._state, self._panel, False
        for j in columns.tolist():
            if state.size[0] < self._capacity and add(state, panel, j) and state.rescale:
                scan_with_threads(self._newest)
                bound_scores(state, panel)

    def best(self, count: int) -> Indices:
        """The `count` columns with the highest scores, best first, of those not in the span."""
        if not self._scanned:
            self._scan()
        columns = np.empty(count, np.intp)
        return columns[: find_best(self._state, self._panel, columns, np.empty(count), 0.0)]

    def best_against(self, vector: Floats, count: int) -> Indices:
        """The same, with this vector as the residual."""
        state = self._state
        state.residual[: len(vector)], state.rss[state.size[0]], self._scanned = vector, vector @ vector, False
        set_probe(self._panel, 0, state.residual)
        return self.best(count)

    def _scan(self) -> None:
        scan_with_threads(self._for_residual)
        bound_scores(self._state, self._panel)
        self._scanned = True
