"""Simulated PLINK files, for benchmarks, tests and the bundled example."""

import pathlib
from collections.abc import Iterable, Iterator

import numpy as np

from screenbench._base.arrays import Array

_CODES = np.array([3, 2, 0, 1], np.uint8)  # of the counts 0, 1 and 2, and of a missing call


def packed(counts: Array) -> Array:
    """From variants × samples, with 3 for a missing call."""
    codes = np.zeros((len(counts), -(-counts.shape[1] // 4) * 4), np.uint8)
    codes[:, : counts.shape[1]] = _CODES[counts]
    return codes[:, ::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6


def write_bed(path: pathlib.Path, n: int, blocks: Iterable[Array]) -> pathlib.Path:
    """From blocks of packed variants."""
    with path.open("wb") as file:
        file.write(b"\x6c\x1b\x01")
        d = sum(file.write(block.tobytes()) // block.shape[1] for block in blocks)
    path.with_suffix(".bim").write_text("".join(f"1 v{j} 0 {100 * j + 1} A G\n" for j in range(d)))
    path.with_suffix(".fam").write_text("".join(f"s{i} s{i} 0 0 0 -9\n" for i in range(n)))
    return path


def unlinked(n: int, d: int, missing: float = 0.0) -> Iterator[Array]:
    """Each block of variants is the first with its bytes in another order, since drawing them all takes minutes."""
    rng, size = np.random.default_rng(0), min(d, 5000)
    counts = rng.binomial(2, rng.uniform(0.05, 0.5, (size, 1)), (size, n)).astype(np.uint8)
    first = packed(np.where(rng.random(counts.shape) < missing, 3, counts))
    for start in range(0, d, size):
        yield first[: d - start].take(np.append(rng.permutation(n // 4), np.arange(n // 4, first.shape[1])), axis=1)


def linked(n: int, d: int, rng: np.random.Generator) -> Array:
    """Counts in blocks of 20 variants, in each of which a person has two of six haplotypes, with a few mutations."""
    blocks = []
    for _ in range(d // 20):
        haplotypes, shares = rng.random((20, 6)) < 0.35, rng.dirichlet(np.full(6, 3))
        blocks.append(sum(haplotypes[:, rng.choice(6, n, p=shares)] ^ (rng.random((20, n)) < 0.01) for _ in range(2)))
    return np.vstack(blocks).astype(np.uint8)
