"""A sequence of candidate models, before and after the selection rule has scored it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from screenbench._base.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Path:
    """Candidate models. The harness puts the empty one in front, and chooses among them."""

    columns: Indices  # every column that appears, in order of first entry; this is the ranking
    members: Mask  # candidates × columns
    coefs: Floats | None = None  # candidates × any classes × columns: the method's own estimates; by default, refits
    rss: Floats | None = None  # of each candidate's refit, or its deviance, if the method knows them already
    grid: Floats | None = None  # the tuning values, which cross-validation hands back as `data.grid`
    capped: bool = False  # the method stopped at `data.max_size`
    least_squares: bool = False  # `coefs` are the refits already

    @classmethod
    def nested(cls, order: ArrayLike) -> Path:
        """The models made of the first one, two, … of these columns."""
        columns = np.asarray(order)
        return cls(columns, np.tri(len(columns), dtype=bool))

    @classmethod
    def from_supports(cls, supports: Iterable[Iterable[int]]) -> Path:
        models = [list(support) for support in supports]
        order = list(dict.fromkeys(j for model in models for j in model))
        members = np.array([[j in model for j in order] for model in map(set, models)], dtype=bool)
        return cls(np.array(order), members.reshape(len(models), len(order)))

    @classmethod
    def from_coefs(cls, coefs: ArrayLike, grid: ArrayLike | None = None) -> Path:
        """From each candidate's d, or classes × d, coefficients. Of columns that enter together, the larger leads."""
        matrix = np.asarray(coefs, dtype=np.float64)
        sizes = np.abs(matrix) if matrix.ndim == 2 else np.linalg.norm(matrix, axis=1)
        used = np.flatnonzero(sizes.any(axis=0))
        entry = (sizes[:, used] != 0).argmax(axis=0)
        columns = used[np.lexsort((-sizes[entry, used], entry))]
        values = None if grid is None else np.asarray(grid, dtype=np.float64)
        return cls(columns, sizes[:, columns] != 0, matrix[..., columns], grid=values)


@dataclass(frozen=True, eq=False)
class ScoredPath:
    """The candidates, from the empty model on, with the criterion's value for each."""

    criterion: str
    scores: Floats
    chosen: int
    columns: Indices
    members: Mask
    grid: Floats | None  # each candidate's tuning value; for the first, which is empty, infinity

    @property
    def sizes(self) -> Indices:
        return np.count_nonzero(self.members, axis=1)

    @property
    def supports(self) -> list[Indices]:
        return [np.sort(self.columns[row]) for row in self.members]

    def renumbered(self, numbers: Indices) -> ScoredPath:
        return ScoredPath(self.criterion, self.scores, self.chosen, numbers[self.columns], self.members, self.grid)
