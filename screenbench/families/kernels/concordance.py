"""Counting, for each sample, the later ones whose score is lower, in O(n log n)."""

from screenbench._base.arrays import Floats, Indices
from screenbench.kernels.compiled import kernel


@kernel
def _below(tree: Floats, rank: int) -> float:
    total = 0.0
    while rank > 0:
        total += tree[rank]
        rank &= rank - 1
    return total


@kernel
def count_earlier(keys: Indices, ranks: Indices, counts: Floats, tree: Floats, lower: Floats, every: Floats) -> None:
    """For samples in order of their keys: the total count of those with another key before, and of the lower-ranked
    among them, with equal ranks as a half. `tree` is Fenwick's, and starts as n + 1 zeros."""
    start, total = 0, 0.0
    for i in range(keys.size):
        while keys[start] != keys[i]:
            node = ranks[start] + 1
            while node < tree.size:
                tree[node] += counts[start]
                node += node & -node
            start, total = start + 1, total + counts[start]
        lower[i], every[i] = (_below(tree, ranks[i]) + _below(tree, ranks[i] + 1)) / 2, total
