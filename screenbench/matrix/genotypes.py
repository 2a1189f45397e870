"""PLINK's 2-bit genotypes, a variant to a row of bytes, as counts of an allele."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices, Mask
from screenbench._base.threads import split
from screenbench.matrix.compact import Compact, is_mapped, storage_of
from screenbench.matrix.interface import Moments
from screenbench.matrix.source import CHUNK, COMPLETE, Kind, Source, Storage, unsigned

_BLOCK_BYTES = 4_000_000


class Genotypes(Compact):
    def __init__(self, packed: Array, n: int, fills: Floats | None = None) -> None:
        """By default a missing call is NaN."""
        self._packed, (d, width) = packed, packed.shape
        self.shape, fills = (n, d), np.full(d, np.nan) if fills is None else fills
        tail = np.concatenate([packed.reshape(-1)[-width - CHUNK :], np.zeros(CHUNK, np.uint8)])
        self.storage = storage_of(Kind.GENOTYPES, packed, n, width, fills=fills, tail=tail)

    @property
    def held_bytes(self) -> int:
        return 0 if is_mapped(self._packed) else self._packed.nbytes

    def with_means(self, rows: Indices) -> tuple[Genotypes, Floats]:
        """With each variant's mean over these rows for its missing calls; and how many of those it has there."""
        from screenbench.matrix.kernels.calls import count_missing

        n, d = self.shape
        fills, missing = np.full(d, COMPLETE), np.empty(d)
        split(count_missing, self.storage, _weights(self.storage, np.ones(n)), missing, count=d, cost=n)
        gaps = np.flatnonzero(missing)
        _, ones, twos, missing[gaps] = tallies(self.storage, rows, gaps).T
        with np.errstate(invalid="ignore"):
            fills[gaps] = (ones + 2 * twos) / (len(rows) - missing[gaps])
        return Genotypes(self._packed, n, fills), missing

    def lacks_any(self, columns: Indices) -> Mask:
        """For each sample, whether one of these calls is missing."""
        found = np.zeros(self._packed.shape[1], np.uint8)
        for run in np.array_split(columns, 1 + len(columns) * len(found) // _BLOCK_BYTES):
            block = self._packed[run]
            found |= np.bitwise_or.reduce(block & ~(block >> 1), axis=0)
        return np.unpackbits(found, bitorder="little")[::2][: self.shape[0]].astype(bool)

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        from screenbench.matrix.sums import finish_moments

        counts = tallies(self.storage, rows, columns)
        values = levels(self.storage, columns, counts)
        shifts = np.take_along_axis(values, counts.argmax(axis=1)[:, None], axis=1)
        values -= shifts
        cross = self.products(rows, columns, y[None])[0] if y.any() else np.zeros(len(columns))
        totals, squares = np.einsum("jk,jk->j", counts, values), np.einsum("jk,jk,jk->j", counts, values, values)
        sums = np.array([shifts[:, 0], totals, squares, cross])
        irregular = finish_moments(sums, len(rows))
        return Moments(sums[0], sums[1], sums[2], irregular)


def calls_of(source: Source) -> Storage | None:
    """Its matrix, if that is of genotypes."""
    return source.reader.storage if source.reader and source.reader.storage.kind == Kind.GENOTYPES else None


def tallies(storage: Storage, rows: Indices, columns: Array) -> Floats:
    """For each column, how many of these rows count 0, 1 and 2, and how many have no call."""
    from screenbench.matrix.kernels.calls import tally

    left, out = np.bincount(rows, minlength=storage.height), np.zeros((len(columns), 4))
    while total := int((own := np.minimum(left, np.iinfo(np.int16).max)).sum()):
        left, arguments = left - own, (unsigned(columns), _weights(storage, own), total, out)
        split(tally, storage, *arguments, count=len(columns), cost=storage.height)
    return out


def _weights(storage: Storage, values: Array) -> Array:
    """One for each sample, in the order that the kernels take them."""
    from screenbench.matrix.kernels.calls import weight_place, weights_width

    weights = np.zeros(weights_width(storage), np.int16)
    weights[weight_place.py_func(np.arange(storage.height))] = values  # type: ignore[attr-defined]
    return weights


def levels(storage: Storage, columns: Array, counts: Floats) -> Floats:
    """The value that each of the tallies stands for."""
    values = np.tile([0.0, 1.0, 2.0, 0.0], (len(columns), 1))
    values[:, 3] = np.where(counts[:, 3] > 0, storage.fills[columns], 0.0)
    return values
