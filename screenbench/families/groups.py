"""Samples that belong together, such as one subject's measurements or one cage's mice."""

import numpy as np
from numpy.typing import ArrayLike

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.interface import Family


class Groups:
    """Numbered from 0 in order of first appearance, so that their names play no part."""

    def __init__(self, labels: ArrayLike) -> None:
        _, firsts, codes = np.unique(np.asarray(labels), return_index=True, return_inverse=True)
        self.codes, self.firsts = np.argsort(np.argsort(firsts))[codes], np.sort(firsts)
        self.sizes = np.bincount(self.codes)
        self._order, self._starts = np.argsort(self.codes, kind="stable"), np.cumsum(self.sizes) - self.sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def sums(self, vectors: Floats) -> Floats:
        """Along the last axis."""
        return np.add.reduceat(vectors[..., self._order], self._starts, axis=-1)

    def means(self, vectors: Floats) -> Floats:
        return self.sums(vectors) / self.sizes

    def share(self, response: Array) -> bool:
        """Whether all the rows of each group have one value."""
        return bool((response == response[self.firsts][self.codes]).all())

    def rows_of(self, chosen: Indices) -> Indices:
        return np.flatnonzero(np.isin(self.codes, chosen))

    def parts(self, family: Family, count: int, rng: np.random.Generator) -> list[Indices]:
        """The rows in random parts of whole groups, shared out as the family would their first rows."""
        return [self.rows_of(part) for part in family.take(self.firsts).parts(count, rng)]

    def permutation(self, response: Array, rng: np.random.Generator) -> Indices:
        """For each row, the one whose response it takes. Groups of one size swap, or any if each has a single value."""
        if self.share(response):
            return rng.permutation(self.firsts)[self.codes]
        sizes, places = self.sizes[self.codes], rng.permutation(len(self))[self.codes]
        taken = np.empty_like(self.codes)
        taken[np.lexsort((self.codes, sizes))] = np.lexsort((rng.random(len(sizes)), places, sizes))
        return taken
