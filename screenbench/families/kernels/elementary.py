"""exp and log as plain arithmetic, to about 10⁻¹⁵. Unlike the C library's, a loop over these vectorises."""

import math

import numpy as np

from screenbench.kernels.compiled import kernel

_LOG_2 = math.log(2)
_EXP_TERMS = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_TERMS = tuple(2 / k for k in range(21, 0, -2))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@kernel
def exp(x: float) -> float:
    """With x held within ±700."""
    x = min(max(x, -700.0), 700.0)
    power = np.rint(x * (1 / _LOG_2))
    rest, total = x - power * _LOG_2, 0.0
    for k in range(len(_EXP_TERMS)):
        total = total * rest + _EXP_TERMS[k]
    return total * np.int64((np.int32(power) + 1023) << 52).view(np.float64)


@kernel
def _log_of_ratio(s: float) -> float:
    """log((1 + s) / (1 − s)), for |s| up to 0.172."""
    total = 0.0
    for k in range(len(_ATANH_TERMS)):
        total = total * (s * s) + _ATANH_TERMS[k]
    return total * s


@kernel
def log(x: float) -> float:
    """For a positive x."""
    bits = np.float64(x).view(np.int64)
    power = (bits - _ROOT_HALF_BITS) >> 52
    rest = np.int64(bits - (power << 52)).view(np.float64)
    return np.int32(power) * _LOG_2 + _log_of_ratio((rest - 1.0) / (rest + 1.0))


@kernel
def log1p(x: float) -> float:
    """For an x that is not negative."""
    near_zero, elsewhere = _log_of_ratio(x / (2.0 + x)), log(1.0 + x)
    return near_zero if x < 0.4 else elsewhere
