"""A dataset's folds, subsamples and permutations, each prepared once and given to every method."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Indices
from screenbench._base.errors import describe
from screenbench._base.threads import side_by_side
from screenbench.families.groups import Groups
from screenbench.families.interface import Family
from screenbench.families.splitting import Folds, folds_of
from screenbench.screening.data import Data
from screenbench.screening.problem import pose, prepared
from screenbench.screening.resolve import Lookup
from screenbench.simulation.seeds import seed_for, seed_globals
from screenbench.tables.dataset import Dataset

SUBSAMPLE_SHARE = 0.8


class Resamples:
    """Rows count the dataset's samples from 0. Groups stay whole; without any, each sample is one."""

    def __init__(self, dataset: Dataset, lookup: Lookup, seed: int, *, thread_safe: bool) -> None:
        self.dataset, self._seed, self._rng = dataset, seed, np.random.default_rng(seed)
        table, rows, columns = dataset.features.table, dataset.features.rows, dataset.features.columns
        self.groups = Groups(rows if table.groups is None else table.groups[rows])
        self.whole = pose(table, dataset.response, lookup, dataset.keep, seed=seed, rows=rows, columns=columns)
        self.averaged = self.whole.n < len(rows)
        self._cells = self.whole.n * self.whole.d if thread_safe else 0

    def folds(self, count: int) -> Folds:
        return folds_of(self.groups.parts(self.dataset.response, count, self._rng)) if count else []

    def subsamples(self, count: int) -> list[Indices]:
        units = len(self.groups)
        size = min(units - 1, round(SUBSAMPLE_SHARE * units))
        return [self.groups.rows_of(self._rng.choice(units, size, replace=False)) for _ in range(count)]

    def permuted(self) -> Family:
        response = self.dataset.response
        return response.take(self.groups.permutation(response.values, self._rng))

    def each[T, R](self, work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
        return side_by_side(work, parts, self._cells)

    def part(self, rows: Indices, response: Family | None = None) -> Data:
        """Everything, down to the means, the scales and the groups' variance, is worked out from these rows alone."""
        features, family = self.dataset.features, (response or self.dataset.response).take(rows)
        context = replace(self.whole.context, seed=seed_for(self._seed, rows.tolist()))
        data = prepared(features.table, family, context, self.dataset.keep, features.rows[rows], features.columns)
        return replace(data, original_d=self.whole.original_d)


def fit_each[T](fits: Mapping[str, Callable[[Data], T]], data: Data, failures: dict[str, str]) -> dict[str, T]:
    """Each from the same seed. One that fails is added to `failures`, and is not tried again."""
    answers = {}
    for label in surviving(fits, failures):
        seed_globals(data.context.seed)
        try:
            answers[label] = fits[label](data.reseeded(data.context.seed))
        except (Exception, SystemExit) as error:
            failures[label] = describe(error)
    return answers


def surviving(labels: Iterable[str], failures: Mapping[str, str]) -> list[str]:
    return [label for label in labels if label not in failures]
