"""A design that is put together from predictors, coefficients, and noise or a response."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt, Lt

from screenbench._base.arrays import Array, Floats, Indices, read_only
from screenbench.families.interface import Family
from screenbench.families.names import FAMILIES
from screenbench.families.reading import bind, read_response
from screenbench.matrix.views import taken
from screenbench.simulation.clustering import Clustering
from screenbench.simulation.design import Design, Part
from screenbench.simulation.generators import Expect, Response, Sample
from screenbench.simulation.replication import Replication, variance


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
class Composed(Design):
    """Predictors and coefficients give a signal, to which noise is added or from which a response is drawn."""

    predictors: Part
    coefficients: Part
    outcome: Part  # the noise, or the response
    level: Mapping[str, float] = field(default_factory=dict)  # the fields of NoiseLevel that were given
    mean: Part | None = None
    groups: Mapping[str, Any] | None = None  # the fields of Clustering that were given
    signal_sd: float | None = None  # to which the coefficients are scaled

    can_validate = True

    @property
    def clustering(self) -> Clustering | None:
        return None if self.groups is None else Clustering(**self.groups)

    @property
    def group_codes(self) -> Indices | None:
        return self.clustering.codes(self.n) if self.clustering else None

    @cached_property
    def compact_bytes(self) -> int | None:
        """A plugin's generator is promised an array, and groups change its values."""
        helper = getattr(self.predictors.generator, "compact_bytes", None)
        if helper is None or not self.is_built_in or (self.clustering and self.clustering.share):
            return None
        held: int | None = self.predictors.generator.ask(helper, self.predictors.params, n=self.n, d=self.d)
        return held

    def parts(self) -> list[Part]:
        return [part for part in (self.predictors, self.coefficients, self.mean, self.outcome) if part]

    def spec(self) -> dict[str, Any]:
        spec = super().spec() | {self.outcome.generator.role: self.outcome.spec() | dict(self.level)}
        optional = {"groups": None if self.groups is None else dict(self.groups), "signal_sd": self.signal_sd}
        return spec | {key: value for key, value in optional.items() if value is not None}

    @property
    def noise_has_variance(self) -> bool:
        finite = getattr(self.outcome.generator, "finite_variance", True)
        return bool(self.outcome.generator.ask(finite, self.outcome.params) if callable(finite) else finite)

    def draw_coefficients(self, rng: np.random.Generator) -> Floats:
        values = self.coefficients.numbers(range(self.d + 1), n=self.n, d=self.d, rng=rng)
        return read_only(np.concatenate([values, np.zeros(self.d - len(values))]))

    def draw(self, rng: np.random.Generator) -> Replication:
        sample, beta = self._sample(rng), self.draw_coefficients(rng)
        sample = replace(sample, X=self._mixed(sample.X, sample))
        X = sample.X
        if self.signal_sd is not None:
            beta = read_only(
                beta * self.signal_sd / math.sqrt(self._variance(sample, beta, self._signal(X, beta, rng)))
            )
        signal = self._signal(X, beta, rng)
        linear = self.mean is None and self.family in FAMILIES and self.family != "multinomial"
        if not isinstance(self.outcome.generator, Response):
            sigma = self._sigma(sample, beta, signal)
            drawn = self._replication(sample, self._with_noise(X, signal, sigma, rng), beta, linear, None)
            return replace(drawn, sigma=sigma, has_variance=self.noise_has_variance)

        signal = read_only(signal + self._intercepts(rng))
        expect = self._expectation(sample, beta, signal)
        y, has_test = (
            self._response(X, beta, signal, expect, rng),
            self.family in FAMILIES and self.family != "gaussian",
        )
        test = self._fresh(sample, beta, None, expect, rng) if has_test else None
        return replace(self._replication(sample, y, beta, linear, test), expect=expect)

    def draw_more(self, drawn: Replication, rng: np.random.Generator) -> tuple[Array, Family]:
        X, y = self._fresh(drawn.sample, drawn.beta, drawn.sigma, drawn.expect, rng)
        fresh = read_response(y, self.family)
        if not fresh.classes:
            return X, fresh
        # In the first sample's codes, without any class that it lacks.
        places = {label: code for code, label in enumerate(drawn.response.classes)}
        codes = np.array([places.get(label, -1.0) for label in fresh.classes], np.float64)[fresh.values.astype(np.intp)]
        return taken(X, np.flatnonzero(codes >= 0), np.arange(self.d)), bind(
            codes[codes >= 0], self.family, labels=drawn.response.classes
        )

    def _fresh(
        self, sample: Sample, beta: Floats, sigma: float | None, expect: Expect | None, rng: np.random.Generator
    ) -> tuple[Array, Any]:
        """Another X and y from the same population."""
        X = self._mixed(self._sample(rng).X if sample.again is None else sample.again(rng), sample)
        signal = self._signal(X, beta, rng)
        if sigma is not None:
            return X, self._with_noise(X, signal, sigma, rng)
        return X, self._response(X, beta, read_only(signal + self._intercepts(rng)), expect, rng)

    def _with_noise(self, X: Array, signal: Floats, sigma: float, rng: np.random.Generator) -> Floats:
        noise = self.outcome.numbers(range(self.n, self.n + 1), n=self.n, X=X, signal=signal, rng=rng)
        return signal + self._intercepts(rng) + sigma * noise

    def _response(self, X: Array, beta: Floats, signal: Floats, expect: Expect | None, rng: np.random.Generator) -> Any:
        inputs = {"n": self.n, "X": X, "beta": beta, "signal": signal, "expect": expect, "rng": rng}
        return self.outcome.generator.call(self.outcome.params, intercepts=partial(self._intercepts, rng), **inputs)

    def _intercepts(self, rng: np.random.Generator) -> Floats:
        """With no groups, −0, since adding that changes no bit."""
        return self.clustering.intercepts(self.n, rng) if self.clustering else np.full(self.n, -0.0)

    def _sample(self, rng: np.random.Generator) -> Sample:
        drawn = self.predictors.generator.call(self.predictors.params, n=self.n, d=self.d, rng=rng)
        sample = drawn if isinstance(drawn, Sample) else Sample(np.asarray(drawn))
        self._checked_matrix(sample.X, self.predictors, self.n)
        return sample

    def _mixed(self, X: Array, sample: Sample) -> Array:
        if self.compact_bytes is not None:
            return X
        X = np.asarray(X)
        return read_only(self.clustering.mixed(X, sample) if self.clustering and self.clustering.share else X)

    def _signal(self, X: Array, beta: Floats, rng: np.random.Generator) -> Floats:
        if self.mean is not None:
            return read_only(self.mean.numbers(range(self.n, self.n + 1), X=X, beta=beta, rng=rng))
        support = np.flatnonzero(beta)
        return read_only((X[:, support] * beta[support]).sum(axis=1))

    def _signal_variance(self, sample: Sample, beta: Floats) -> float | None:
        """In the population, if that is known."""
        support = np.flatnonzero(beta)
        return variance(sample, support, beta[support]) if self.mean is None and sample.covariance else None

    def _sigma(self, sample: Sample, beta: Floats, signal: Floats) -> float:
        level = NoiseLevel(**self.level)
        return level.sigma if level.ratio is None else math.sqrt(self._variance(sample, beta, signal) / level.ratio)

    def _variance(self, sample: Sample, beta: Floats, signal: Floats) -> float:
        known = self._signal_variance(sample, beta)
        return float(signal.var()) if known is None else known

    def _expectation(self, sample: Sample, beta: Floats, signal: Floats) -> Expect:
        """Over the signal's distribution if that is known to be normal, and otherwise over the sample's values."""
        known = self._signal_variance(sample, beta) if sample.normal else None
        if known is None:
            return lambda function: float(np.mean(function(signal)))
        known += self.clustering.sd**2 if self.clustering else 0.0
        centre, z = 0.0 if sample.means is None else sample.means @ beta, np.linspace(-15, 15, 1501)
        values, weights = centre + math.sqrt(known) * z, np.exp(-z * z / 2)
        return lambda function: float(weights @ function(values) / weights.sum())
