"""How compiled code sees a likelihood.

η is the linear predictor, D the deviance, r the log-likelihood's gradient in η, and W minus its Hessian.
η and r have a row for each class of a multinomial response, and otherwise one.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Array, Floats

_NO_NUMBERS = np.empty(0, np.uint32)
_COX_WEIGHTS, _COX_SPREAD = 5, 300.0  # rows; and a spread at which sums of squared risks still fit in float64


class Kind(IntEnum):
    BINOMIAL = 0
    COUNTS = 1
    MULTINOMIAL = 2
    COX = 3


class Loss(NamedTuple):
    """One type for every family, so that an engine is compiled once for all. It has work arrays: one to a thread."""

    kind: int
    y: Floats  # shaped as η: successes, counts, class indicators or events
    total: float  # Σy, which is the scale of W and of D's rounding error
    terms: int  # the rows of η that are free: all but a multinomial's last
    widest: float  # the most that η may spread
    saturated: Floats  # per sample: log y for counts, and otherwise what makes a perfect fit's deviance zero
    dispersion: Floats  # for counts: α in the variance μ + αμ², and the term of D that depends on α alone
    slots: Array  # for Cox, per sample: twice the last event time at risk, counted from the latest, plus its event
    deaths: Array  # for Cox, per event time
    efron: bool
    residual: Floats  # this and the next two are left by `evaluate`
    weights: Floats  # W, in the form that `curve` takes
    deviances: Floats  # per sample, except for Cox
    scratch: Floats

    @classmethod
    def of(
        cls,
        kind: Kind,
        y: Floats,
        saturated: Floats,
        slots: Array = _NO_NUMBERS,
        deaths: Array = _NO_NUMBERS,
        efron: bool = False,
    ) -> Loss:
        total, terms = max(float(y.sum()), 1.0), len(y) - (kind == Kind.MULTINOMIAL)
        widest = _COX_SPREAD if kind == Kind.COX else np.inf
        return cls(
            int(kind), y, total, terms, widest, saturated, np.zeros(2), slots, deaths, efron, *_work_arrays(kind, y)
        )

    def afresh(self, dispersion: Floats) -> Loss:
        """The same, with work arrays of its own."""
        residual, weights, deviances, scratch = _work_arrays(self.kind, self.y)
        return self._replace(
            dispersion=dispersion.copy(), residual=residual, weights=weights, deviances=deviances, scratch=scratch
        )


def _work_arrays(kind: int, y: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    rows, n = y.shape
    return (
        np.empty(y.shape),
        np.empty((_COX_WEIGHTS if kind == Kind.COX else rows, n)),
        np.empty(n),
        np.empty(2 * n + 1),
    )
