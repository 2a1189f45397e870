"""Distance correlation with y, in O(n log n) a column.

The samples are visited in the order of x, and each asks about the earlier ones whose y is smaller. A binary
tree over y's ranks answers in log n steps, always the same number, so that no branch is mispredicted.
"""

from functools import partial

import numpy as np

from screenbench import Data
from screenbench.kernels import Array, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench_methods.kernels.ranks import Scorer, score_in_order


def distance_correlations(data: Data, y: Floats) -> Floats:
    """The square of the sample distance correlation."""
    y = y - y.mean()
    y /= np.sqrt(y @ y)
    ranks, depth = np.argsort(np.argsort(y)), (data.n - 1).bit_length()
    leaves, distances = (ranks + (1 << depth)).astype(np.uint32), np.empty(data.n)
    _distance_sums(np.sort(y), distances)
    about_y = y, distances[ranks], _distance_variance(y, distances)

    def new_scorer() -> Scorer:
        tree, (x, y_sums_by_x) = np.empty(2 << depth, np.complex128), np.empty((2, data.n))
        return partial(_distance_correlation, leaves, depth, about_y, tree, x, y_sums_by_x)

    return score_in_order(data, data.take, new_scorer)


def joint_distance_correlations(data: Data) -> Floats:
    """With several responses at once, up to a common factor. This takes O(n²) a column."""
    from scipy.spatial.distance import cdist

    centred = cdist(data.y.T, data.y.T)
    for axis in (0, 1):
        centred -= centred.mean(axis=axis, keepdims=True)
    return score_in_order(data, data.take, lambda: partial(_joint_correlation, centred, *np.empty((2, data.n))))


@kernel
def _joint_correlation(centred: Floats, x: Floats, sums: Floats, block: Floats, orders: Indices, out: Floats) -> None:
    for j in range(block.shape[0]):
        products = 0.0
        for i in range(x.size):
            x[i] = block[j, orders[j, i]]
            for k in range(i):
                products += abs(block[j, i] - block[j, k]) * centred[i, k]
        _distance_sums(x, sums)
        out[j] = products / np.sqrt(_distance_variance(x, sums))


@kernel
def _distance_sums(ordered: Floats, out: Floats) -> None:
    """For sorted values of mean zero, each one's total distance from the others."""
    before = 0.0
    for i in range(ordered.size):
        out[i] = (2 * i - ordered.size) * ordered[i] - 2 * before
        before += ordered[i]


@kernel
def _double_centred(products: float, first: Floats, second: Floats) -> float:
    """n² times the distance covariance, from Σ a_ik b_ik and the row sums of a and b."""
    n, cross, first_total, second_total = first.size, 0.0, 0.0, 0.0
    for i in range(n):
        cross += first[i] * second[i]
        first_total += first[i]
        second_total += second[i]
    return products - 2 * cross / n + first_total * second_total / (n * n)


@kernel
def _distance_variance(values: Floats, sums: Floats) -> float:
    squares = 0.0
    for i in range(values.size):
        squares += values[i] * values[i]
    return _double_centred(2 * values.size * squares, sums, sums)


@kernel
def _distance_correlation(
    leaves: Array,
    depth: int,
    about_y: tuple[Floats, Floats, float],
    tree: Array,
    x: Floats,
    y_sums_by_x: Floats,
    block: Floats,
    orders: Indices,
    out: Floats,
) -> None:
    """`tree`, `x` and `y_sums_by_x` are scratch: the last two hold a column's samples in its own order."""
    y, y_sums, y_variance = about_y
    for j in range(block.shape[0]):
        for node in range(tree.size):
            tree[node] = 0.0
        products = earlier_total = 0.0
        for i in range(y.size):
            sample = np.uintp(orders[j, i])
            x[i], y_sums_by_x[i] = block[j, sample], y_sums[sample]
            # A complex number carries a count and a sum of y through the tree at once.
            own, count, total = complex(1.0, y[sample]), 0.0, 0.0
            for level in range(depth):
                node = leaves[sample] >> np.uint32(level)
                sibling, is_right = tree[node ^ np.uint32(1)], np.float64(node & 1)
                count += is_right * sibling.real
                total += is_right * sibling.imag
                tree[node] += own
            to_earlier = (2 * count - i) * y[sample] - 2 * total + earlier_total
            products += 2 * x[i] * (2 * to_earlier - y_sums[sample])
            earlier_total += y[sample]
        x_sums = block[j]
        _distance_sums(x, x_sums)
        out[j] = _double_centred(products, x_sums, y_sums_by_x) / np.sqrt(_distance_variance(x, x_sums) * y_variance)
