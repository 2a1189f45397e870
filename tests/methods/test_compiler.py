"""What the kernels assume of numba and llvmlite beyond their documented interfaces. A failure here names the change."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.errors import NumbaError

from helpers import write
from screenbench.kernels.compiled import kernel


def test_numbas_private_option_still_turns_off_reference_counting():
    @kernel
    def allocates(count):
        return np.ones(count).sum()

    assert numba.njit(allocates.py_func)(3) == 3
    with pytest.raises(NumbaError):
        allocates(3)


def test_a_kernels_cache_is_dropped_when_a_file_beside_it_changes(tmp_path):
    write(tmp_path / "constants.py", "K = 1")
    code = """
        from constants import K
        from screenbench.kernels.compiled import kernel
        @kernel
        def answer():
            return K
        print(answer(), sum(answer.stats.cache_hits.values()))
    """
    command = [sys.executable, "-B", write(tmp_path / "main.py", code)]
    said = [subprocess.check_output(command, text=True) for _ in range(2)]
    write(tmp_path / "constants.py", "K = 2")
    assert [*said, subprocess.check_output(command, text=True)] == ["1 0\n", "1 1\n", "2 0\n"]


def test_the_vector_products_build_without_typed_pointers():
    code = """
import numba, numpy as np
from screenbench_methods.kernels.products import block_by_one, group_products
codes, out = np.arange(8 * 64, dtype=np.int16).reshape(8, 64), np.zeros((1, 32), np.int32)
probe, columns = np.ones(64, np.int16), np.arange(8, dtype=np.uint32)
numba.njit(lambda a, b, c, d: group_products(a, b, c, d, 0))(codes, columns, probe, out[0])
assert out[0, :8].tolist() == codes.sum(axis=1).tolist()
numba.njit(lambda a, b, c: block_by_one(a, b, c, 0))(codes, np.ones((1, 2), np.int16), out)
assert out[0].tolist() == codes[0].reshape(32, 2).sum(axis=1).tolist()
"""
    environment = os.environ | {"LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS": "0"}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)


def test_a_comparison_with_infinity_survives_the_reordering_of_sums():
    """`isfinite` of a sum does not."""

    @kernel
    def is_finite(a, b):
        return abs(a + b) < np.inf

    assert [is_finite(a, 1.0) for a in (1.0, -np.inf, np.nan)] == [True, False, False]
