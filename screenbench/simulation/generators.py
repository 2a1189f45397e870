"""Generators as a plugin declares them. Each function names the inputs that it wants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench._base.component import Component

Expect = Callable[[Callable[[Floats], Floats]], float]


@dataclass(frozen=True, eq=False)
class Sample:
    """A drawn X, with what is known of the population that it came from."""

    X: Any  # an array; or, from a file, a compact matrix that is indexed alike
    covariance: Callable[[Indices], Floats] | None = None  # of some distinct columns
    means: Floats | None = None  # by default, zero
    same_as: Callable[[int], Indices] | None = None  # the columns that equal a given one up to sign
    normal: bool = False  # its rows are multivariate normal
    again: Callable[[np.random.Generator], Array] | None = None  # another X, where the population was itself drawn


@dataclass(frozen=True, eq=False)
class Generator(Component):
    """The base of every kind of generator. A `check` may also name `n` and `d`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictors(Generator):
    """Returns an n × d array, or a `Sample`.

    `shape`, if given, returns the default n and d, and `notes` some sentences for the report. Like `check`,
    they name the parameters that they want.
    """

    shape: Callable[..., Any] | None = None
    notes: Callable[..., list[str]] | None = None
    compact_bytes: Callable[..., int | None] | None = None  # that a process holds of X, if that is not an array

    role = "predictors"
    offered = ("n", "d", "rng")


class Coefficients(Generator):
    """Returns at most d numbers; the rest are zero. The non-zero ones are the true support."""

    role = "coefficients"
    offered = ("n", "d", "rng")


@dataclass(frozen=True, eq=False, kw_only=True)
class Noise(Generator):
    """Returns n numbers of variance 1, which the harness scales by `sigma`, `snr` or `r2`."""

    finite_variance: bool | Callable[..., bool] = True  # a function is asked as `check` is

    role = "noise"
    offered = ("n", "X", "signal", "rng")


class Mean(Generator):
    """Returns the n values of a non-linear mean, which depend only on the columns where `beta` is not zero."""

    role = "mean"
    offered = ("X", "beta", "rng")


@dataclass(frozen=True, eq=False, kw_only=True)
class Response(Generator):
    """Returns a response with n rows. `expect(f)` is the population's mean of f(signal), for setting an intercept.

    The signal includes the groups' intercepts. A response that builds its own draws them with `intercepts()`.
    """

    family: str = "gaussian"  # a name that screenbench has no model for suits only the screeners that declare it

    role = "response"
    offered = ("n", "X", "beta", "signal", "expect", "intercepts", "rng")


@dataclass(frozen=True, eq=False, kw_only=True)
class Simulator(Generator):
    """Returns X, y and the true columns together, and optionally a fresh pair (X, y) to test on."""

    family: str = "gaussian"

    role = "data"
    offered = ("n", "d", "rng")
