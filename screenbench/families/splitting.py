"""Random parts of the rows."""

import numpy as np

from screenbench._base.arrays import Array, Indices

Folds = list[tuple[Indices, Indices]]  # the training rows and the held-out rows of each


def plain_parts(n: int, count: int, rng: np.random.Generator) -> list[Indices]:
    return np.array_split(rng.permutation(n), min(count, n))


def stratified_parts(strata: Array, count: int, rng: np.random.Generator) -> list[Indices]:
    """Dealt like cards, one stratum after another. They go in order of first appearance, so names play no part."""
    _, first, stratum = np.unique(strata, return_index=True, return_inverse=True)
    shuffled = rng.permutation(len(strata))
    pack = shuffled[np.argsort(first[stratum[shuffled]], kind="stable")]
    return [pack[hand::count] for hand in range(min(count, len(pack)))]


def folds_of(parts: list[Indices]) -> Folds:
    rows = np.arange(sum(map(len, parts)))
    return [(np.delete(rows, held_out), held_out) for held_out in parts]
