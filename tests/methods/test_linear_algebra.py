"""The engines' blocked arithmetic, at every remainder of its blocks."""

import numpy as np
import pytest

from screenbench.kernels import fours
from screenbench_methods.kernels import cholesky
from screenbench_methods.kernels.inverses import inverse


@pytest.mark.parametrize("count", range(10))
def test_products_and_combinations_by_fours_equal_numpys(count):
    rng = np.random.default_rng(count)
    vectors, x, factors, which = (
        rng.normal(size=(12, 37)),
        rng.normal(size=37),
        rng.normal(size=12),
        rng.permutation(12)[:count],
    )
    out, target = np.zeros(count + 1), x.copy()
    fours.dots(vectors, which, x, out)
    fours.add_combination(target, -2.0, factors, vectors, which)
    np.testing.assert_allclose(out, [*vectors[which] @ x, 0])
    np.testing.assert_allclose(target, x - 2 * factors[:count] @ vectors[which])
    for others in range(8):
        np.testing.assert_allclose(
            fours.products(vectors[which], vectors[:others]), vectors[which] @ vectors[:others].T
        )


@pytest.mark.parametrize("size", range(14))
def test_the_triangular_solves_touch_only_the_leading_upper_triangle(size):
    rng = np.random.default_rng(size)
    R, factor = np.triu(rng.random((size, size))) + np.eye(size), np.full((15, 15), np.nan)
    factor[np.triu_indices(size)] = R[np.triu_indices(size)]
    given = rng.normal(size=(2, 15))
    for solve, matrix in ((cholesky.solve, R), (cholesky.solve_transposed, R.T)):
        solved = given.copy()
        solve(factor, size, solved)
        np.testing.assert_allclose(np.hstack([solved[:, :size] @ matrix.T, solved[:, size:]]), given)


def test_a_variable_that_the_earlier_ones_span_is_left_out_of_an_inverse():
    vectors = np.random.default_rng(0).normal(size=(5, 4, 9))
    vectors[:, 2] = vectors[:, 0] - vectors[:, 1]
    grams, others = vectors @ vectors.swapaxes(1, 2), np.ix_(range(5), [0, 1, 3], [0, 1, 3])
    expected = np.zeros_like(grams)
    expected[others] = np.linalg.inv(grams[others])
    np.testing.assert_allclose(inverse(grams, 1e-9), expected)
