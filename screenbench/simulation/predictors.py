"""The built-in predictors. Each is drawn one column to a row, and none forms a d × d matrix."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Lt, MinLen

from screenbench._base.arrays import Floats, Indices
from screenbench.simulation.generators import Sample

Rng = np.random.Generator
Correlation = Annotated[float, Gt(-1), Lt(1)]
Share = Annotated[float, Ge(0), Lt(1)]
Position = Annotated[int, Ge(0)]
Count = Annotated[int, Ge(1)]
Frequency = Annotated[float, Gt(0), Le(0.5)]


def independent(n: int, d: int, rng: Rng) -> Sample:
    """Independent standard normal columns."""
    return Sample(rng.standard_normal((d, n)).T, lambda columns: np.eye(len(columns)), normal=True)


def autoregressive(n: int, d: int, rng: Rng, *, rho: Correlation) -> Sample:
    """Normal columns with corr(x_i, x_j) = rho^|i − j|."""
    # The recursion runs in all blocks at once, and then carries each block's end into the next.
    length = math.isqrt(d) + 1
    columns = np.zeros((-(-d // length) * length, n))
    rng.standard_normal(out=columns[:d])
    columns[1:] *= math.sqrt(1 - rho * rho)
    blocks = columns.reshape(-1, length, n)
    for i in range(1, length):
        blocks[:, i] += rho * blocks[:, i - 1]
    decay = np.cumprod(np.full(length, rho))[:, None]
    for b in range(1, len(blocks)):
        blocks[b] += decay * blocks[b - 1, -1]
    return Sample(columns[:d].T, lambda which: _powers(rho, which), normal=True)


def equicorrelated(n: int, d: int, rng: Rng, *, rho: Share) -> Sample:
    """Normal columns, every pair with correlation rho."""
    return blocks(n, d, rng, sizes=[d], rho=rho)


def blocks(
    n: int,
    d: int,
    rng: Rng,
    *,
    sizes: Annotated[list[Count], MinLen(1)],
    rho: Share | list[Share],
    repeat: bool = False,
) -> Sample:
    """Independent blocks of equicorrelated columns; the rest are independent, unless the blocks repeat."""
    times = -(-d // sum(sizes)) if repeat else 1
    block = np.repeat(np.arange(times * len(sizes)), sizes * times)[:d]
    shares = np.tile(np.broadcast_to(rho, len(sizes)), times)[block]
    columns = rng.standard_normal((d, n))
    grouped = columns[: len(block)]
    grouped *= np.sqrt(1 - shares)[:, None]
    grouped += np.sqrt(shares)[:, None] * rng.standard_normal((block[-1] + 1, n))[block]

    def covariance(which: Indices) -> Floats:
        inside = np.minimum(which, len(block) - 1)
        share = np.where(which < len(block), shares[inside], 0.0)
        return _unit_diagonal(np.equal.outer(block[inside], block[inside]) * np.minimum.outer(share, share))

    return Sample(columns.T, covariance, normal=True)


def check_blocks(d: int, sizes: list[int], rho: float | list[float]) -> None:
    if sum(sizes) > d:
        raise ValueError(f"the sizes add up to {sum(sizes)}, but d is {d}")
    if isinstance(rho, list) and len(rho) != len(sizes):
        raise ValueError(f"there are {len(sizes)} sizes but {len(rho)} values of rho")


def hidden_variable(
    n: int, d: int, rng: Rng, *, rho: Share = 0.5, position: Position = 3, apart: Position | None = None
) -> Sample:
    """Equicorrelated columns, of which one is their common factor: it has correlation √rho with the rest.

    The column `apart`, if given, is independent of all the others.
    """
    loadings = np.full((d, 1), math.sqrt(rho))
    loadings[position] = 1.0
    if apart is not None:
        loadings[apart] = 0.0
    return _from_loadings(n, rng, loadings)


def check_position(d: int, position: int) -> None:
    if position >= d:
        raise ValueError(f"position is {position}, but the columns are numbered 0 to {d - 1}")


def check_hidden(d: int, position: int, apart: int | None) -> None:
    check_position(d, max(position, apart or 0))
    if apart == position:
        raise ValueError("the common factor cannot also be the column that is apart")


def masked_uniform(n: int, d: int, rng: Rng, *, size: Count = 4, loading: float = 0.0) -> Sample:
    """Standard normal columns, but for the first `size`, which are uniform with variance 1.

    The next column, times `loading`, is subtracted from the first of those, added to the second, and so on.
    """
    columns, loadings = rng.standard_normal((d, n)), np.zeros(d)
    loadings[:size], loadings[size] = loading * (-1.0) ** np.arange(1, size + 1), 1.0
    columns[:size] = rng.uniform(-math.sqrt(3), math.sqrt(3), (size, n)) + np.outer(loadings[:size], columns[size])
    return Sample(columns.T, lambda which: np.diag(which != size) + np.outer(loadings[which], loadings[which]))


def check_masked(d: int, size: int) -> None:
    if size >= d:
        raise ValueError(f"size is {size}, so d must be at least {size + 1}")


def factor(n: int, d: int, rng: Rng, *, factors: Annotated[int, Ge(1), Le(1000)] = 3, share: Share = 0.5) -> Sample:
    """A factor model: `share` of each column's variance comes from common factors, in a random direction."""
    loadings = rng.standard_normal((d, factors))
    loadings *= np.sqrt(share / np.square(loadings).sum(axis=1))[:, None]
    return _from_loadings(n, rng, loadings)


def heavy_tailed(n: int, d: int, rng: Rng, *, df: Annotated[float, Gt(2)] = 5.0, rho: Correlation = 0.0) -> Sample:
    """Multivariate t rows of unit variance, with autoregressive correlation."""
    normal = autoregressive(n, d, rng, rho=rho)
    return Sample(normal.X * np.sqrt((df - 2) / rng.chisquare(df, (n, 1))), normal.covariance)


def genotypes(
    n: int, d: int, rng: Rng, *, maf: tuple[Frequency, Frequency] = (0.05, 0.5), linkage: Share = 0.5
) -> Sample:
    """Allele counts 0, 1 or 2, with minor allele frequencies uniform on `maf`, and linked neighbours.

    An allele is minor where its uniform draw is below the frequency. Along each of the two haplotypes,
    a marker shares the previous marker's draw with probability `linkage`.
    """
    frequencies = rng.uniform(min(maf), max(maf), d)

    def draw(rng: Rng) -> Floats:
        counts = np.zeros((d, n))
        for _ in range(2):
            drawn_at = np.maximum.accumulate(np.arange(d)[:, None] * (rng.random((d, n)) >= linkage), axis=0)
            counts += np.take_along_axis(rng.random((d, n)), drawn_at, axis=0) < frequencies[:, None]
        return counts.T

    def covariance(which: Indices) -> Floats:
        p = frequencies[which]
        return 2 * _powers(linkage, which) * (np.minimum.outer(p, p) - np.outer(p, p))

    return Sample(draw(rng), covariance, 2 * frequencies, again=draw)


def _from_loadings(n: int, rng: Rng, loadings: Floats) -> Sample:
    columns = rng.standard_normal((len(loadings), n))
    columns *= np.sqrt(np.maximum(1 - np.square(loadings).sum(axis=1), 0.0))[:, None]
    for loading in loadings.T:  # not a matrix product, whose rounding differs between machines
        columns += np.outer(loading, rng.standard_normal(n))
    return Sample(
        columns.T,
        lambda which: _unit_diagonal(loadings[which] @ loadings[which].T),
        normal=True,
        again=lambda rng: _from_loadings(n, rng, loadings).X,
    )


def _powers(rho: float, columns: Indices) -> Floats:
    """rho^|i − j|"""
    return np.power(rho, np.abs(np.subtract.outer(columns, columns)), dtype=np.float64)


def _unit_diagonal(matrix: Floats) -> Floats:
    np.fill_diagonal(matrix, 1.0)
    return matrix
