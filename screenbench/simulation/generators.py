"""Generators as a plugin declares them. Each function names the inputs that it wants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from screenbench._base.arrays import Array, Floats, Indices
from screenbench._base.component import Component


@dataclass(frozen=True, eq=False)
class Sample:
    """A drawn X, with what is known of the population that it came from."""

    X: Array
    covariance: Callable[[Indices], Floats] | None = None  # of some distinct columns
    means: Floats | None = None  # by default, zero
    same_as: Callable[[int], Indices] | None = None  # the columns that equal a given one up to sign


@dataclass(frozen=True, eq=False)
class Generator(Component):
    """The base of the four kinds of generator. A `check` may also name `n` and `d`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictors(Generator):
    """Returns an n × d array, or a `Sample`.

    `shape`, if given, returns the default n and d, and `notes` some sentences for the report. Like `check`,
    they name the parameters that they want.
    """

    shape: Callable[..., Any] | None = None
    notes: Callable[..., list[str]] | None = None

    role = "predictors"
    offered = ("n", "d", "rng")


class Coefficients(Generator):
    """Returns at most d numbers; the rest are zero. The non-zero ones are the true support."""

    role = "coefficients"
    offered = ("n", "d", "rng")


@dataclass(frozen=True, eq=False, kw_only=True)
class Noise(Generator):
    """Returns n numbers of variance 1, which the harness scales by `sigma`, `snr` or `r2`."""

    finite_variance: bool = True

    role = "noise"
    offered = ("n", "X", "signal", "rng")


class Mean(Generator):
    """Returns the n values of a non-linear mean, which depend only on the columns where `beta` is not zero."""

    role = "mean"
    offered = ("X", "beta", "rng")
