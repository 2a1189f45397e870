"""What is kept of each replication and each fit. Every metric is computed from this."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench._base.clock import Span

Status = Literal["ok", "error", "timeout", "crashed", "skipped"]
Kind = Literal["rate", "mean", "median", "quantiles"]  # how a metric's values are summarised
Direction = Literal["higher", "lower"]
RANKS_KEPT = 1000
SCRATCH = "scratch"  # the version of a file that the run's own code keeps changing, such as a log


def _no_indices() -> Indices:
    return NO_INDICES


def _no_floats() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Truth:
    """One replication's data, in brief."""

    checksum: str
    support: Indices
    coef: Floats  # for `support`
    linear: bool
    sigma: float | None = None  # the noise's standard deviation, where it has one
    signal_variance: float | None = None  # βᵀΣβ, where that is known


@dataclass(frozen=True, eq=False)
class Fit:
    """One screener's answer on one replication."""

    status: Status
    message: str = ""
    traceback: str = ""
    warnings: str = ""
    seconds: float | None = None
    queued: float = 0.0  # of those seconds, how many were spent waiting for a core
    calibration: float | None = None  # seconds that a fixed workload took at about the same time
    support: Indices = field(default_factory=_no_indices)
    coef: Floats = field(default_factory=_no_floats)  # for `support`; with several classes, each one's length
    intercept: float = 0.0  # with several classes, none is kept
    ranking: Indices = field(default_factory=_no_indices)  # its first RANKS_KEPT columns
    true_ranks: Indices = field(default_factory=_no_indices)  # of each true column, from 1; 0 if it is not ranked
    path_sizes: Indices = field(default_factory=_no_indices)
    path_scores: Floats = field(default_factory=_no_floats)
    criterion: str = ""
    at_cap: bool = False
    prediction_error: float | None = None  # needs the generator's covariance, so it is computed with the fit
    test_deviance: float | None = None  # these four are from a fresh sample, for a response that is not Gaussian
    test_auc: float | None = None
    test_error_rate: float | None = None
    test_concordance: float | None = None
    # On a file's columns: each true one's largest absolute correlation with a selected one, and the reverse.
    true_links: Floats = field(default_factory=_no_floats)
    selected_links: Floats = field(default_factory=_no_floats)

    @property
    def working_seconds(self) -> float | None:
        return None if self.seconds is None else Span(self.seconds, self.queued).working


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a metric sees: a finished fit beside the truth."""

    n: int
    d: int
    truth: Truth
    fit: Fit

    @cached_property
    def selected(self) -> frozenset[int]:
        return frozenset(self.fit.support.tolist())

    @cached_property
    def true(self) -> frozenset[int]:
        return frozenset(self.truth.support.tolist())


class Input(NamedTuple):
    """Something that was read, and that no key holds."""

    kind: str  # file, package, or the name of the screener that can look it up
    name: str
    version: str  # for a file, the hash of its content, or SCRATCH
    made: bool = False  # a file that the run's own code may have written, and so can write again
    written: bool = False  # and that it was seen to write
