"""A quadratic that stands in for a likelihood, so that the active set's solver can be used as it is.

As there, η and r are divided by √n. About an anchor η₀, the residual is taken to be r₀ − W(η − η₀), with the
intercept and the covariates always at their best. That is y − Σ β · curved, where y and each column's `curved` vector
are W's products with those projected out.
"""

import math
from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.families.kernels.likelihoods import curve
from screenbench.families.loss import Loss
from screenbench.kernels import Floats, Mask
from screenbench.kernels.compiled import subroutine
from screenbench.kernels.vectors import add_multiple, dot
from screenbench_methods.kernels.memory import padded_vectors
from screenbench_methods.kernels.prospect import Prospect, prospect_of


class Quadratic(NamedTuple):
    loss: Loss
    base: Floats  # the intercept and the covariates, one to a row
    unit_base: Floats  # the same, made orthonormal under W
    curved_base: Floats  # W times those
    weights: Floats  # W, as of some earlier anchor
    damping: Floats  # one number, which multiplies W
    anchor: Floats  # this and the next five: one row each
    anchor_offset: Floats  # the base's part in it
    anchor_residual: Floats
    eta: Floats
    offset: Floats
    scratch: Floats
    anchor_deviance: Floats  # one number
    least_deviance: float
    prospect: Prospect
    slope: float  # of a penalty whose weights follow the fit; else 0
    drifts: Floats  # per active column: how far its weight was last found to be out
    is_exact: Mask  # one flag: at the active set's solution, it agrees with the likelihood
    is_lost: Mask  # one flag: the active set has been put elsewhere, and the anchor must follow
    is_spent: Mask  # one flag: the fit is so nearly perfect that a failure is only the end of the path


def least_deviance(data: Data) -> float:
    """A path ends before it fits so well, since from there on coefficients only run away."""
    return 1e-3 * min(data.likelihood.start.deviance, data.n)


def quadratic_for(data: Data, slope: float, capacity: int) -> Quadratic:
    """About the model with no columns. It must be expanded before use."""
    start, rows = data.likelihood.start, len(data.likelihood.start.design)
    bases, vectors = padded_vectors(3 * rows, data.n), padded_vectors(6, data.n)
    bases[:rows, : data.n], vectors[:2, : data.n] = start.design, start.eta / math.sqrt(data.n)
    return Quadratic(
        loss=start.loss.afresh(start.dispersion),
        base=bases[:rows],
        unit_base=bases[rows : 2 * rows],
        curved_base=bases[2 * rows :],
        weights=start.loss.weights.copy(),
        damping=np.ones(1),
        anchor=vectors[:1],
        anchor_offset=vectors[1:2],
        anchor_residual=vectors[2:3],
        eta=vectors[3:4],
        offset=vectors[4:5],
        scratch=vectors[5:],
        anchor_deviance=np.array([start.deviance]),
        least_deviance=least_deviance(data),
        prospect=prospect_of(data),
        slope=slope,
        drifts=np.zeros(capacity),
        is_exact=np.zeros(1, bool),
        is_lost=np.zeros(1, bool),
        is_spent=np.zeros(1, bool),
    )


@subroutine
def curve_column(quadratic: Quadratic, x: Floats, out: Floats, rows: int) -> float:
    """Write Wx to the one row of `out`, with the first rows of the base projected out. Return xᵀWx, undamped."""
    curve(quadratic.loss, quadratic.weights, x, np.intp(0), out)  # type: ignore[arg-type]
    curved = out[0]
    plain = dot(x, curved)
    for i in range(curved.size):
        curved[i] *= quadratic.damping[0]
    for k in range(rows):
        add_multiple(curved, -dot(quadratic.unit_base[k], curved), quadratic.curved_base[k])
    return plain


@subroutine
def orthonormalise_base(quadratic: Quadratic) -> None:
    """A direction with no information, as where a covariate separates some samples, becomes zero and stays put."""
    for k in range(quadratic.base.shape[0]):
        unit, curved = quadratic.unit_base[k], quadratic.curved_base[k]
        plain = curve_column(quadratic, quadratic.base[k], quadratic.curved_base[k : k + 1], k)
        for i in range(unit.size):
            unit[i] = quadratic.base[k, i]
        for earlier in range(k):
            add_multiple(unit, -dot(quadratic.curved_base[earlier], unit), quadratic.unit_base[earlier])
        left = dot(unit, curved)
        scale = 1.0 / np.sqrt(left) if left > 1e-11 * quadratic.damping[0] * max(plain, quadratic.loss.total) else 0.0
        for i in range(unit.size):
            unit[i], curved[i] = scale * unit[i], scale * curved[i]
