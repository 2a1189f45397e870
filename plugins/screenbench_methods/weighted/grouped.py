"""The multinomial's penalised path, on which a column's coefficients for all classes enter and leave together.

The penalty on a column is its weight times the length of those coefficients, which sum to zero. That is smooth away
from zero, so the active columns are solved by Newton's method, in an orthonormal basis of contrasts between classes.
The grid, its finer steps and the scans are those of the other paths.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpotrf, dpotrs

from screenbench import Data, Path
from screenbench.kernels import TIE, Floats, Indices
from screenbench_methods.kernels.panel import panel_for, scan_with_threads, set_probe
from screenbench_methods.kernels.quadratic import least_deviance
from screenbench_methods.kernels.steps import accept, current_lambda, halve, is_near_cap, is_on_grid, jumps, steps_for
from screenbench_methods.penalties import Penalty

_MOST_TURNS, _MOST_HALVINGS = 200, 60
_ROUGHLY = 0.01  # of λ: until it is known which columns enter
_TOLERANCE = 1e-9  # of the null residual's root mean square


def grouped_path(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Path:
    steps, solver = steps_for(data, penalty, n_lambdas, lambda_ratio), _Solver(data, penalty.ridge)
    kept: list[tuple[float, Indices, Floats]] = []
    last, capped, best = (solver.columns, solver.coef), False, np.inf
    while not capped:
        lam, before = current_lambda(steps), len(kept[-1][1]) if kept else 0
        solved = lam >= steps.crowded and solver.solve(lam, penalty.weights(lam, data.d))
        size = len(solver.columns) if solved else data.max_size + 1
        if jumps(steps, before, size) and halve(steps, before):
            solver.move_to(*last)
        elif size > data.max_size:
            kept += [solver.solution(lam)] * (before == 0 < len(solver.columns))  # the rule needs only its order
            capped = True
        else:
            last = solver.columns, solver.coef
            kept += [solver.solution(lam)] * (is_on_grid(steps) or size > before)
            capped = not is_on_grid(steps) and size > before and is_near_cap(steps, size)
            # Its models are costly, so it ends where a model's price alone would lose to one that it has.
            best = min(best, float(data.misfit(solver.model.deviance)) + size * data.price)
            if solver.model.deviance <= least_deviance(data) or size * data.price > best or not accept(steps, size):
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
    """`coef` has a row of contrasts for the intercept and each covariate, and then for each active column."""

    def __init__(self, data: Data, ridge: float) -> None:
        self._data, self._likelihood, self._ridge, classes = data, data.likelihood, ridge, len(data.y)
        self._base, self._panel = self._likelihood.start.design, panel_for(data, probes=classes)
        self._contrasts = np.linalg.svd(np.ones((1, classes)))[2][1:]
        # The likelihood's terms are each class against the last.
        self._to_terms = np.linalg.inv(self._contrasts[:, :-1] - self._contrasts[:, -1:])
        self._factored: bytes | None = None  # the columns for which the factor holds
        self._tolerance = _TOLERANCE * math.sqrt(np.vdot(data.y, data.y) / data.n)
        self._copies: list[int] = []
        self.move_to(np.empty(0, np.intp), self._likelihood.start.coef.T @ self._contrasts.T)

    def move_to(self, columns: Indices, coef: Floats, design: Floats | None = None) -> None:
        design = np.concatenate([self._base, self._data.take(columns).T]) if design is None else design
        self.columns, self.coef = columns, coef
        self.model = self._likelihood.at(design, (coef @ self._contrasts).T)

    def solution(self, lam: float) -> tuple[float, Indices, Floats]:
        return lam, self.columns, self.model.coef[:, len(self._base) :]

    def solve(self, lam: float, weights: Floats) -> bool:
        """False if the model outgrows any use, or the conditions cannot be met."""
        tolerance = max(_ROUGHLY * lam, self._tolerance)
        for _ in range(_MOST_TURNS):
            error = self._settle(weights, lam * self._ridge, tolerance)
            if error > tolerance or len(self.columns) > 2 * self._data.max_size + 30:
                break
            if self._let_in(weights, error):
                tolerance = max(tolerance / 10, self._tolerance)
            elif error <= self._tolerance:
                return True
            else:
                tolerance = self._tolerance
        return False

    def _let_in(self, weights: Floats, error: float) -> bool:
        """The worst violators enter, a hair's breadth along their gradients. False if none exceeds the `error`."""
        data, panel, residual = self._data, self._panel, self.model.residual
        for k, row in enumerate(residual):
            set_probe(panel, k, row)
        scan_with_threads(panel)
        scales = (panel.scales / math.sqrt(data.n)).astype(np.float32)
        estimates = np.multiply(panel.products[:, : data.d], scales[:, :1], dtype=np.float32)
        ceilings = np.sqrt(np.einsum("kj,kj->j", estimates, estimates)) + 1.01 * np.linalg.norm(scales[:, 1])
        ceilings[self.columns] = ceilings[self._copies] = -1
        near = np.flatnonzero(ceilings > weights)
        vectors = data.take(near).T
        gradients = vectors @ (self._contrasts @ residual).T / data.n
        lengths = np.linalg.norm(gradients, axis=1)
        excesses = np.round((lengths - weights[near] - error) / (10 * self._tolerance))
        worst = np.argsort(-excesses, kind="stable")[: min(np.count_nonzero(excesses > 0), 4 + len(self.columns) // 4)]
        design = np.concatenate([self.model.design, vectors[worst]])
        is_copy = np.tril(np.abs(vectors[worst] @ design.T) > (1 - TIE) * data.n, len(self.model.design) - 1).any(
            axis=1
        )
        self._copies += near[worst[is_copy]].tolist()
        new = worst[~is_copy]
        coef = gradients[new] * (1 - weights[near[new]] / lengths[new])[:, None] / max(len(new), 1)
        design = np.concatenate([self.model.design, vectors[new]])
        self.move_to(np.append(self.columns, near[new]), np.concatenate([self.coef, coef]), design)
        return bool(worst.size)

    def _settle(self, all_weights: Floats, ridge: float, tolerance: float) -> float:
        """Solve for the active columns, and return the largest error left in their gradients."""
        free, n, last = len(self._base), self._data.n, np.inf
        for _ in range(_MOST_TURNS):
            coef, model, weights = self.coef, self.model, np.append(np.zeros(free), all_weights[self.columns])
            ridges = np.repeat([0.0, ridge], [free, len(self.columns)])
            lengths = np.maximum(np.sqrt(np.einsum("aq,aq->a", coef, coef)), 1e-300)
            directions, stiffness = coef / lengths[:, None], weights / lengths
            excess = model.design @ (self._contrasts @ model.residual).T / n - (stiffness + ridges)[:, None] * coef
            if (error := float(np.abs(excess).max())) <= tolerance:
                return error
            # A larger factor costs more to renew, and so may grow staler.
            if self._factored != self.columns.tobytes() or error > last * min(excess.size / 1000, 0.4):
                blocks = (stiffness + ridges + 1e-12)[:, None, None] * np.eye(excess.shape[1])
                if not self._factorise(blocks - np.einsum("a,aq,ar->aqr", stiffness, directions, directions)):
                    break
            step = dpotrs(self._factor, (excess @ self._to_terms.T).ravel())[0].reshape(excess.shape) @ self._to_terms
            if not self._descend(step, directions, weights, ridges):
                break
            last = error
        return np.inf

    def _factorise(self, penalty_blocks: Floats) -> bool:
        """The objective's Hessian, in the likelihood's own terms. Of this size, matrix products form it fastest."""
        design, (size, terms, _) = self.model.design / math.sqrt(self._data.n), penalty_blocks.shape
        scaled = design[:, None] * self.model.loss.weights[:terms]
        hessian = dsyrk(-1.0, scaled.reshape(size * terms, -1).T, trans=1)
        entries = hessian.T.reshape(size, terms, size, terms)
        for term in range(terms):
            entries[:, term, :, term] += scaled[:, term] @ design.T
        np.einsum("aqar->aqr", entries)[:] += self._to_terms @ penalty_blocks @ self._to_terms.T
        self._factor, failure = dpotrf(hessian, overwrite_a=True, clean=False)
        self._factored = None if failure else self.columns.tobytes()
        return not failure

    def _descend(self, step: Floats, directions: Floats, weights: Floats, ridges: Floats) -> bool:
        """Halve the step until the objective falls. A column that it takes through zero leaves."""
        columns, coef, design, free = self.columns, self.coef, self.model.design, len(self._base)

        def objective(stay: Indices | slice) -> float:
            lengths = np.linalg.norm(self.coef, axis=1)
            return float(
                self.model.deviance / (2 * self._data.n) + weights[stay] @ lengths + ridges[stay] @ lengths**2 / 2
            )

        before, shrinkage = objective(slice(None)), -np.einsum("aq,aq->a", step, directions) * (weights > 0)
        reach = np.einsum("aq,aq->a", coef, directions) / np.maximum(shrinkage, 1e-100)
        reach[weights == 0], length = np.inf, 1.0
        for _ in range(_MOST_HALVINGS):
            stay = np.flatnonzero(reach > length)
            self.move_to(columns[stay[free:] - free], (coef + length * step)[stay], design[stay])
            if objective(stay) <= before * (1 + 1e-13):
                return True
            length = max(length / 2, reach.min()) if reach.min() < length else length / 2
        return False
