"""A design, and the drawing of one replication from it."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt, Lt

from screenbench._base.arrays import Floats, Indices, read_only
from screenbench._base.component import Use
from screenbench._base.errors import InvalidOutput
from screenbench.simulation.generators import Generator, Sample
from screenbench.store.record import Truth

_COVARIANCE_BLOCK = 1000


@dataclass(frozen=True, eq=False)
class Part:
    """A generator with checked parameters. Only those that differ from their defaults are held."""

    generator: Generator
    params: Mapping[str, Any]

    def spec(self) -> dict[str, Any]:
        return {"kind": self.generator.name, **self.params}

    def numbers(self, lengths: range, **inputs: Any) -> Floats:
        values = np.asarray(self.generator.call(self.params, **inputs), dtype=np.float64)
        if values.ndim != 1 or len(values) not in lengths or not np.isfinite(values).all():
            count = f"{'at most ' if len(lengths) > 1 else ''}{lengths[-1]}"
            raise InvalidOutput(f"{self.generator.role} {self.generator.name} must return {count} finite numbers")
        return values


@dataclass(frozen=True)
class NoiseLevel:
    """The noise's standard deviation, or a ratio that sets it from the signal's variance."""

    sigma: Annotated[float, Ge(0)] = 1.0
    snr: Annotated[float, Gt(0)] | None = None
    r2: Annotated[float, Gt(0), Lt(1)] | None = None

    @property
    def ratio(self) -> float | None:
        return self.snr if self.r2 is None else self.r2 / (1 - self.r2)


@dataclass(frozen=True, eq=False)
class Replication:
    sample: Sample
    y: Floats
    beta: Floats
    linear: bool

    def truth(self) -> Truth:
        # In single precision, so that the last bit of a machine's arithmetic does not count as other data.
        checksum = hashlib.sha256(self.y.astype(np.float32).data)
        checksum.update(np.asfortranarray(self.sample.X, dtype=np.float32).T.data)
        support = np.flatnonzero(self.beta)
        return Truth(checksum.hexdigest()[:16], support, self.beta[support], self.linear)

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

    def prediction_error(self, coef: Floats, intercept: float) -> float | None:
        if not self.linear or self.sample.covariance is None:
            return None
        columns = np.flatnonzero(coef != self.beta)
        errors = coef[columns] - self.beta[columns]
        bias = intercept if self.sample.means is None else intercept + self.sample.means[columns] @ errors
        return float(_variance(self.sample, columns, errors) + bias**2)


@dataclass(frozen=True, eq=False)
class Design:
    n: int
    d: int
    predictors: Part
    coefficients: Part
    noise: Part
    level: Mapping[str, float] = field(default_factory=dict)  # the fields of NoiseLevel that were given
    mean: Part | None = None

    def parts(self) -> list[Part]:
        return [part for part in (self.predictors, self.coefficients, self.noise, self.mean) if part]

    def uses(self) -> list[Use]:
        return [(part.generator, part.params) for part in self.parts()]

    def spec(self) -> dict[str, Any]:
        """The mapping that would give this design in a scenario. The seeds depend on nothing else."""
        spec = {"n": self.n, "d": self.d} | {part.generator.role: part.spec() for part in self.parts()}
        return spec | {"noise": self.noise.spec() | dict(self.level)}

    def notes(self) -> list[str]:
        generator = self.predictors.generator
        helper = getattr(generator, "notes", None)
        return list(generator.ask(helper, self.predictors.params)) if helper else []

    def draw_coefficients(self, rng: np.random.Generator) -> Floats:
        values = self.coefficients.numbers(range(self.d + 1), n=self.n, d=self.d, rng=rng)
        return read_only(np.concatenate([values, np.zeros(self.d - len(values))]))

    def draw(self, rng: np.random.Generator) -> Replication:
        n, one_per_row = self.n, range(self.n, self.n + 1)
        drawn = self.predictors.generator.call(self.predictors.params, n=n, d=self.d, rng=rng)
        sample = drawn if isinstance(drawn, Sample) else Sample(np.asarray(drawn))
        if sample.X.shape != (n, self.d):
            name = self.predictors.generator.name
            raise InvalidOutput(f"predictors {name} returned the shape {sample.X.shape}, not {(n, self.d)}")
        X, beta = read_only(sample.X), self.draw_coefficients(rng)
        support = np.flatnonzero(beta)
        if self.mean is None:
            signal = (X[:, support] * beta[support]).sum(axis=1)
        else:
            signal = self.mean.numbers(one_per_row, X=X, beta=beta, rng=rng)
        noise = self.noise.numbers(one_per_row, n=n, X=X, signal=read_only(signal), rng=rng)
        level = NoiseLevel(**self.level)
        sigma = level.sigma
        if level.ratio is not None:
            known = self.mean is None and sample.covariance is not None
            sigma = math.sqrt((_variance(sample, support, beta[support]) if known else signal.var()) / level.ratio)
        return Replication(sample, signal + sigma * noise, beta, self.mean is None)


def _variance(sample: Sample, columns: Indices, weights: Floats) -> float:
    """wᵀΣw, by pairs of blocks where Σ would be too large."""
    assert sample.covariance is not None
    if len(columns) <= 2 * _COVARIANCE_BLOCK:
        return float(weights @ sample.covariance(columns) @ weights)
    parts = np.array_split(np.arange(len(columns)), -(-len(columns) // _COVARIANCE_BLOCK))
    pairs = (np.concatenate([a, b]) for k, a in enumerate(parts) for b in parts[:k])
    both = sum(_variance(sample, columns[pair], weights[pair]) for pair in pairs)
    return both - (len(parts) - 2) * sum(_variance(sample, columns[part], weights[part]) for part in parts)
