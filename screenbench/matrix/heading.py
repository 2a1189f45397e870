"""What a table's columns are, so that another table's can be matched with them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError

Alleles = Sequence[Sequence[Any]]  # each column's counted allele, and then each one's other
_UNKNOWN = ("", "nan", "0", ".")  # the last two are PLINK's and VCF's for an allele that no sample has


@dataclass(frozen=True, eq=False)
class Heading:
    width: int
    labels: Sequence[Any] | None = None
    alleles: Alleles | None = None

    def name(self, column: int) -> int | str:
        return column if self.labels is None else str(self.labels[column])

    def gathered(self, columns: Indices, other: Heading, load: Callable[[Indices], Floats]) -> Floats:
        """Some of our columns, one to a row, from a table that `load` reads. NaN if it lacks one, or its alleles."""
        places = self._places_in(other, columns)
        found = places >= 0
        own = load(places[found])
        if self.alleles is not None and other.alleles is not None:
            pairs = zip(_pairs(self.alleles, columns[found]), _pairs(other.alleles, places[found]), strict=True)
            signs = np.array([_direction(ours, theirs) for ours, theirs in pairs])[:, None]
            own = (1 - signs) + signs * own
        values = np.full((len(columns), own.shape[1]), np.nan)
        values[found] = own
        return values

    def _places_in(self, other: Heading, columns: Indices) -> Indices:
        """Where the other has these columns, or −1: by name if both have names, and otherwise by position."""
        if self.labels is None or other.labels is None:
            if other.width != self.width:
                raise InputError(
                    f"the new samples have {other.width:,} columns, and the fitted ones had {self.width:,}; "
                    "without names on both, columns are matched by position"
                )
            return columns
        ours, theirs = list(map(str, self.labels)), list(map(str, other.labels))
        if ours == theirs:
            return columns
        wanted, ours_count, theirs_count = [ours[j] for j in columns.tolist()], Counter(ours), Counter(theirs)
        for name in wanted:
            if ours_count[name] > 1 or theirs_count[name] > 1:
                raise InputError(f"several columns are named {name!r}, so the new samples' cannot be matched")
        places = {name: k for k, name in enumerate(theirs)}
        return np.array([places.get(name, -1) for name in wanted], np.intp)


def _pairs(alleles: Alleles, columns: Indices) -> list[list[str]]:
    return [[str(side[j]) for side in alleles] for j in columns.tolist()]


def _direction(ours: list[str], theirs: list[str]) -> float:
    """1 if both count the same allele, and −1 if each counts the other's."""

    def agreement(pair: list[str]) -> float:
        known = [a == b for a, b in zip(ours, pair, strict=True) if a not in _UNKNOWN and b not in _UNKNOWN]
        return len(known) if all(known) else -1

    straight, crossed = agreement(theirs), agreement(theirs[::-1])
    return np.nan if max(straight, crossed) < 0 else 1.0 if straight >= crossed else -1.0
