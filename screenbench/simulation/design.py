"""A design, and the drawing of one replication from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench._base.component import Use
from screenbench._base.errors import InputError, InvalidOutput
from screenbench.families.interface import Family
from screenbench.families.reading import read_response
from screenbench.matrix.compact import Lazy
from screenbench.screening.selection import checked_indices
from screenbench.simulation.generators import Generator, Sample
from screenbench.simulation.replication import Replication


@dataclass(frozen=True, eq=False)
class Part:
    """A generator with checked parameters. Only those that differ from their defaults are held."""

    generator: Generator
    params: Mapping[str, Any]

    @property
    def title(self) -> str:
        return f"{self.generator.role} {self.generator.name}"

    def spec(self) -> dict[str, Any]:
        return {"kind": self.generator.name, **self.params}

    def numbers(self, lengths: range, **inputs: Any) -> Floats:
        values = np.asarray(self.generator.call(self.params, **inputs), dtype=np.float64)
        if values.ndim != 1 or len(values) not in lengths or not np.isfinite(values).all():
            count = f"{'at most ' if len(lengths) > 1 else ''}{lengths[-1]}"
            raise InvalidOutput(f"{self.title} must return {count} finite numbers")
        return values


@dataclass(frozen=True, eq=False)
class Design(ABC):
    n: int
    d: int

    can_validate: ClassVar[bool] = False

    def draw_more(self, drawn: Replication, rng: np.random.Generator) -> tuple[Array, Family]:
        """Another sample of n from a replication's population, with its coefficients and noise level."""
        raise NotImplementedError

    @abstractmethod
    def parts(self) -> list[Part]: ...

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Replication: ...

    @property
    def family(self) -> str:
        return str(getattr(self.parts()[-1].generator, "family", "gaussian"))

    @property
    def group_codes(self) -> Indices | None:
        return None

    @property
    def is_built_in(self) -> bool:
        return all(part.generator.function.__module__.startswith("screenbench.") for part in self.parts())

    @property
    def compact_bytes(self) -> int | None:
        """What a process holds of an X that stays compact; None if X is an array."""
        return None

    def uses(self) -> list[Use]:
        return [(part.generator, part.params) for part in self.parts()]

    def spec(self) -> dict[str, Any]:
        """The mapping that would give this design in a scenario. The seeds depend on nothing else."""
        return {"n": self.n, "d": self.d} | {part.generator.role: part.spec() for part in self.parts()}

    def notes(self) -> list[str]:
        helpers = ((part, getattr(part.generator, "notes", None)) for part in self.parts())
        return [note for part, helper in helpers if helper for note in part.generator.ask(helper, part.params)]

    def _checked_matrix(self, X: Any, part: Part, rows: int | None) -> Array:
        X, rows = X if isinstance(X, Lazy) else np.asarray(X), rows or len(X)
        if X.shape != (rows, self.d):
            raise InvalidOutput(f"{part.title} returned the shape {X.shape}, not {(rows, self.d)}")
        return X

    def _replication(
        self, sample: Sample, y: Any, beta: Floats, linear: bool, test: tuple[Array, Any] | None
    ) -> Replication:
        """Both responses are coded together, so that a class which one of them lacks shifts no code."""
        title, pairs = self.parts()[-1].title, [(sample.X, y), *([test] if test else [])]
        if any(np.shape(values)[:1] != (len(X),) for X, values in pairs):
            raise InvalidOutput(
                f"{title} must return a response with a row for each sample; join columns with np.column_stack"
            )
        try:
            both = read_response(np.concatenate([values for _, values in pairs]), self.family)
        except InputError as error:
            raise InvalidOutput(f"{title} returned no valid response of its `family`, {self.family}: {error}") from None
        rows = np.arange(len(both.values))
        fresh = (test[0], both.take(rows[self.n :])) if test and self.family != "gaussian" else None
        return Replication(sample, both.take(rows[: self.n]), beta, linear, fresh)


@dataclass(frozen=True, eq=False)
class Whole(Design):
    """One generator gives everything."""

    data: Part

    def parts(self) -> list[Part]:
        return [self.data]

    def draw(self, rng: np.random.Generator) -> Replication:
        drawn = self.data.generator.call(self.data.params, n=self.n, d=self.d, rng=rng)
        if not isinstance(drawn, tuple) or len(drawn) not in (3, 4):
            raise InvalidOutput(f"{self.data.title} must return X, y and the true columns, and may add a test pair")
        X, y, true, *more = drawn
        marks, columns = np.zeros(self.d), sorted(true) if isinstance(true, set | frozenset) else true
        columns = np.flatnonzero(columns) if np.asarray(columns).dtype == bool else columns
        marks[checked_indices(columns, self.d, f"{self.data.title} returned true columns that hold")] = 1.0
        test = (self._checked_matrix(more[0][0], self.data, None), more[0][1]) if more else None
        return self._replication(Sample(self._checked_matrix(X, self.data, self.n)), y, marks, False, test)
