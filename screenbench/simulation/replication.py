"""One draw from a design, and how an answer compares with its truth."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.interface import Family
from screenbench.matrix.compact import Lazy
from screenbench.matrix.frame import runs
from screenbench.matrix.kinds import as_matrix
from screenbench.simulation.generators import Expect, Sample
from screenbench.store.record import Truth

_COVARIANCE_BLOCK = 1000


@dataclass(frozen=True, eq=False)
class Replication:
    sample: Sample
    response: Family
    beta: Floats
    linear: (
        bool  # `beta` holds the coefficients of the response's linear predictor, and not only marks the true columns
    )
    test: tuple[Array, Family] | None = None  # a fresh X and its response
    sigma: float | None = None  # the scale of a Gaussian response's noise
    has_variance: bool = True  # that noise does
    expect: Expect | None = None  # what set another response's intercept

    @property
    def y(self) -> Array:
        return self.response.values

    def truth(self) -> Truth:
        # In single precision, so that the last bit of a machine's arithmetic does not count as other data.
        checksum = hashlib.sha256(np.ascontiguousarray(self.y, dtype=np.float32).data)
        X = self.sample.X
        checksum.update(np.asfortranarray(fingerprints(X) if isinstance(X, Lazy) else X, dtype=np.float32).T.data)
        support = np.flatnonzero(self.beta)
        coef, sigma = self.beta[support], self.sigma if self.has_variance else None
        signal = variance(self.sample, support, coef) if self.linear and self.sample.covariance else None
        return Truth(checksum.hexdigest()[:16], support, coef, self.linear, sigma, signal)

    def credited(self, support: Indices, ranking: Indices, coef: Floats) -> tuple[Indices, Indices, Floats]:
        """An answer in which each true column has changed places with its best-placed exact copy, if that
        did better. No screener could tell them apart."""
        if self.sample.same_as is None:
            return support, ranking, coef
        X, d, coef = self.sample.X, len(coef), coef.copy()
        merit = np.zeros(d)
        merit[ranking] = np.arange(len(ranking), 0, -1)
        merit[support] += d + 1
        renamed = np.arange(d)
        for j in np.flatnonzero(self.beta).tolist():
            copies = [copy for copy in self.sample.same_as(j) if self.beta[copy] == 0 and merit[copy] > merit[j]]
            if copies:
                copy = max(copies, key=merit.__getitem__)
                sign = np.sign(X[:, j] @ X[:, copy])
                renamed[[j, copy]], coef[[j, copy]], merit[copy] = (copy, j), sign * coef[[copy, j]], 0
        return np.sort(renamed[support]), renamed[ranking], coef

    def links(self, support: Indices) -> dict[str, Floats]:
        """On real columns: each true one's largest absolute correlation with a selected one, and the reverse."""
        if self.sample.same_as is None:
            return {}
        true, n = np.flatnonzero(self.beta), len(self.y)
        planted = _unit(self.sample.X[:, true]).T
        blocks = (np.abs(planted @ _unit(self.sample.X[:, support[run]])) for run in runs(len(support), n))
        table = np.maximum(np.hstack([np.empty((len(true), 0)), *blocks]), true[:, None] == support)
        return {"true_links": table.max(axis=1, initial=0), "selected_links": table.max(axis=0, initial=0)}

    def test_measures(self, support: Indices, coef: Floats, intercept: Floats | float) -> dict[str, float]:
        """Those that the fresh sample allows, named as a `Fit` has them."""
        if self.test is None:
            return {}
        X, response = self.test
        measures = response.measures(np.asarray(intercept)[..., None] + coef[..., support] @ X[:, support].T)
        return {f"test_{name}": found.value for name, found in measures.items() if not np.isnan(found.value)}

    def prediction_error(self, coef: Floats, intercept: float) -> float | None:
        if not self.linear or self.response.name != "gaussian" or self.sample.covariance is None:
            return None
        columns = np.flatnonzero(coef != self.beta)
        errors = coef[columns] - self.beta[columns]
        bias = intercept if self.sample.means is None else intercept + self.sample.means[columns] @ errors
        return float(variance(self.sample, columns, errors) + bias**2)


def fingerprints(X: Any) -> Floats:
    """A number for each column, from one pass, that only a copy of it is likely to share."""
    (n, d), matrix = X.shape, as_matrix(X)
    return matrix.products(np.arange(n), np.arange(d), np.cos(np.arange(n) ** 1.5)[None])[0]


def _unit(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    return np.asarray(centred / np.where(np.ptp(columns, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf))


def variance(sample: Sample, columns: Indices, weights: Floats) -> float:
    """wᵀΣw, by pairs of blocks where Σ would be too large."""
    assert sample.covariance is not None
    if len(columns) <= 2 * _COVARIANCE_BLOCK:
        return float(weights @ sample.covariance(columns) @ weights)
    parts = np.array_split(np.arange(len(columns)), -(-len(columns) // _COVARIANCE_BLOCK))
    pairs = (np.concatenate([a, b]) for k, a in enumerate(parts) for b in parts[:k])
    both = sum(variance(sample, columns[pair], weights[pair]) for pair in pairs)
    return both - (len(parts) - 2) * sum(variance(sample, columns[part], weights[part]) for part in parts)
