"""The multinomial's penalised path, on which a column's coefficients for all classes enter and leave together.

The penalty on a column is its weight times the length of those coefficients, which sum to zero.
The grid, its finer steps and the scans are those of the other paths.
"""

import math
from dataclasses import replace

import numpy as np

from screenbench import Data, Path, rank
from screenbench.kernels import Floats, Indices
from screenbench.matrix.columns import load_columns
from screenbench_methods.kernels.grouped_model import Grouped
from screenbench_methods.kernels.grouped_solver import settle
from screenbench_methods.kernels.grouped_step import newton_for
from screenbench_methods.kernels.memory import padded_vectors
from screenbench_methods.kernels.panel import bound_lengths, panel_for, scan_with_threads, set_probe
from screenbench_methods.kernels.prospect import is_hopeless, prospect_of
from screenbench_methods.kernels.quadratic import least_deviance
from screenbench_methods.kernels.steps import accept, current_lambda, halve, is_near_cap, is_on_grid, jumps, steps_for
from screenbench_methods.penalties import Penalty

_NEAR = 0.93  # of its weight: a column below this is not shortlisted
_LEAST_ROOM = 64  # on the shortlist, which may otherwise double
_TOLERANCE = 1e-9  # of the null residual's root mean square


def grouped_path(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Path:
    steps, solver = steps_for(data, penalty, n_lambdas, lambda_ratio), _Solver(data, penalty.ridge)
    kept: list[tuple[float, Indices, Floats]] = []
    last, capped, prospect = (solver.columns, solver.coef), False, prospect_of(data)
    # Its models are costly, so on any table it ends where a model's price alone would lose.
    prospect = prospect._replace(floor=max(prospect.floor, 0.0))
    while not capped:
        lam, before = current_lambda(steps), len(kept[-1][1]) if kept else 0
        solved = lam >= steps.crowded and solver.solve(lam, penalty.weights(lam, data.d))
        size = len(solver.columns) if solved else data.max_size + 1
        if jumps(steps, before, size) and halve(steps, before):
            solver.columns, solver.coef = last
        elif size > data.max_size:
            kept += [solver.solution(lam)] * (before == 0 < len(solver.columns))  # the rule needs only its order
            capped = True
        else:
            last = solver.columns, solver.coef
            kept += [solver.solution(lam)] * (is_on_grid(steps) or size > before)
            capped = not is_on_grid(steps) and size > before and is_near_cap(steps, size)
            is_over = solver.deviance <= least_deviance(data) or is_hopeless(prospect, solver.deviance, size)
            if is_over or not accept(steps, size):
                break
    if not kept:
        return replace(Path.nested(np.empty(0, np.intp)), capped=True)
    entered = np.unique(np.concatenate([columns for _, columns, _ in kept]))
    coefs = np.zeros((len(kept), len(data.y), len(entered)))
    for row, (_, columns, coef) in zip(coefs, kept, strict=True):
        row[:, np.searchsorted(entered, columns)] = coef
    path = Path.from_coefs(coefs, [lam for lam, _, _ in kept])
    return replace(path, columns=entered[path.columns], capped=capped)


class _Solver:
    """`coef` is a table of contrasts: for the intercept and each covariate, and then for each active column."""

    def __init__(self, data: Data, ridge: float) -> None:
        start, classes = data.likelihood.start, len(data.y)
        self._data, self._ridge, self._base, self._source = data, ridge, start.design, data.source()
        self._loss, self._panel = start.loss.afresh(start.dispersion), panel_for(data, probes=classes - 1)
        self._contrasts = np.linalg.svd(np.ones((1, classes)))[2][1:].copy()
        self._to_classes = self._contrasts.T.copy()
        self._tolerance = _TOLERANCE * math.sqrt(np.vdot(data.y, data.y) / data.n)
        self._is_copy = np.zeros(data.d, bool)
        self._ceilings = self._scanned(start.residual)
        self.columns, self.coef, self.deviance = np.empty(0, np.intp), self._contrasts @ start.coef, start.deviance

    def solution(self, lam: float) -> tuple[float, Indices, Floats]:
        return lam, self.columns, self._to_classes @ self.coef[:, len(self._base) :]

    def solve(self, lam: float, weights: Floats) -> bool:
        """On a shortlist, which grows until a scan finds no violator outside it.

        False if the model outgrows any use, or the conditions cannot be met.
        """
        listed, outside = self.columns, ~self._is_copy
        outside[listed] = False
        while True:
            near = np.flatnonzero((self._ceilings > _NEAR * weights) & outside)
            if len(near) > (room := _LEAST_ROOM + len(listed)):
                near = near[rank(np.round((self._ceilings[near] - weights[near]) / lam, 9))[:room]]
            listed, outside[near] = np.sort(np.append(listed, near)), False
            if not self._settle(listed, weights[listed], lam):
                return False
            self._ceilings = self._scanned(self._loss.residual)
            if not ((self._ceilings > weights) & outside).any():
                return True

    def _scanned(self, residual: Floats) -> Floats:
        """A bound on the length of each column's gradient."""
        panel = self._panel
        for k, row in enumerate(self._contrasts @ residual):
            set_probe(panel, k, row)
        scan_with_threads(panel)
        return bound_lengths(panel, self._data.d, 1 / math.sqrt(self._data.n))

    def _settle(self, listed: Indices, weights: Floats, lam: float) -> bool:
        free, terms, n = len(self._base), len(self._contrasts), self._data.n
        size, places = self.coef.shape[1], free + len(listed)
        design, coef, is_waiting = padded_vectors(places + terms, n), np.zeros((terms, places)), np.ones(places, bool)
        design[:free, :n], coef[:, :size] = self._base, self.coef
        load_columns(self._source, listed, design[free:], 0, len(listed))
        active = np.append(np.arange(free), free + np.searchsorted(listed, self.columns))
        is_waiting[active] = False
        order = np.append(active, np.flatnonzero(is_waiting))
        model = Grouped(
            loss=self._loss,
            contrasts=self._contrasts,
            to_classes=self._to_classes,
            design=design[:places],
            weights=np.append(np.zeros(free), weights),
            ridge=lam * self._ridge,
            free=free,
            size=np.array([size]),
            order=order,
            places=order.argsort(),
            coef=coef,
            by_contrast=design[places:],
            by_class=np.empty((terms + 1, n)),
            numbers=np.arange(terms + 1),
        )
        most = free + 2 * self._data.max_size + 30
        self.deviance = settle(model, newton_for(terms, places, n), lam, self._tolerance, most)
        self._is_copy[listed[np.isinf(model.weights[free:])]] = True
        self.columns, self.coef = listed[model.order[free : model.size[0]] - free], coef[:, : model.size[0]]
        return not math.isnan(self.deviance)
