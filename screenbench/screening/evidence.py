"""p-values from many splits of the samples, and their pooling (Meinshausen, Meier and Bühlmann 2009)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from screenbench._base.arrays import NO_INDICES, Floats, Indices

_LEAST_SHARE = 0.05  # of the splits, that can make a finding


@dataclass(frozen=True, eq=False)
class Evidence:
    columns: Indices  # those that some split selected
    p: Floats  # splits × columns: the p-value times the number that the split selected; ∞ where it did not select

    @classmethod
    def of(cls, splits: Sequence[tuple[Indices, Floats]]) -> Evidence:
        """From each split's selected columns, and their p-values on its other samples."""
        columns = np.unique(np.concatenate([NO_INDICES, *(selected for selected, _ in splits)]))
        p = np.full((len(splits), len(columns)), np.inf)
        for row, (selected, own) in zip(p, splits, strict=True):
            row[np.searchsorted(columns, selected)] = own * len(selected)
        return cls(columns, p)

    @property
    def pooled(self) -> Floats:
        """For each of `columns`. It is adjusted for all the columns tested, and not cut off at 1."""
        return _adaptive_quantile(self.p)

    def for_any(self, columns: ArrayLike) -> float:
        """The adjusted p-value for the claim that at least one of these columns matters.

        The least p of a split's null columns is itself a p-value, so this holds at once for all sets, however chosen.
        """
        least = self.p[:, np.isin(self.columns, columns)].min(axis=1, initial=np.inf)
        return min(float(_adaptive_quantile(least[:, None])[0]), 1.0)

    def renumbered(self, numbers: Indices) -> Evidence:
        return Evidence(numbers[self.columns], self.p)


def _adaptive_quantile(p: Floats) -> Floats:
    """The least over γ of the γ quantile divided by γ, times the price of that search."""
    shares = np.arange(1, len(p) + 1) / len(p)
    scaled = np.sort(p, axis=0) / shares[:, None]
    return (1 - math.log(_LEAST_SHARE)) * scaled[shares >= _LEAST_SHARE].min(axis=0, initial=np.inf)
