"""Tests of each column in a model that was chosen without these samples."""

import numpy as np

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench.families.gaussian import Gaussian
from screenbench.families.groups import Groups
from screenbench.families.interface import Regression
from screenbench.families.likelihood import Likelihood
from screenbench.kernels.tolerances import EXACT_FIT
from screenbench.matrix.frame import Frame

_MOST_BLOCKS = 30  # that the jackknife leaves out in turn


def p_values(regression: Regression, frame: Frame, groups: Indices | None) -> Floats:
    """For dropping each of the frame's columns from the model that has them all.

    One extreme response in the one carrier of a rare allele would give a tiny p. So a response without bounds
    must also pass the test on the normal scores of what the other columns leave of it.
    """
    p = _likelihood_ratio_tests(regression, frame, groups)
    if regression.family.link in ("identity", "log"):
        for k in np.flatnonzero(p < 1).tolist():
            others = np.delete(np.arange(len(p)), k)
            scores = Gaussian(_normal_scores(regression.refit(frame, others).residual)).given(frame.basis)
            p[k] = max(p[k], _likelihood_ratio_tests(scores, frame, None, [k])[0])
    return p


def _normal_scores(values: Floats) -> Floats:
    """Values that tie, but for rounding, share their mean rank."""
    from scipy.special import ndtri

    _, places, counts = np.unique(
        np.round(values / (np.abs(values).max() or 1), 9), return_inverse=True, return_counts=True
    )
    return np.asarray(ndtri((np.cumsum(counts) - counts / 2) / len(values))[places])


def _likelihood_ratio_tests(
    regression: Regression, frame: Frame, groups: Indices | None, only: list[int] | None = None
) -> Floats:
    """Each is referred to the distribution that it has in a linear model.

    There that is the t-test, and elsewhere it is stricter in small samples than χ², which it approaches.
    """
    from scipy.special import fdtrc

    which, n, terms = np.arange(len(frame.columns)), len(frame.rows) - len(frame.basis), regression.family.terms
    if (left := n - len(which) - terms) < 1 or not which.size or not regression.null_residual.any():
        return np.ones(len(which))
    models = [*(np.delete(which, k) for k in only or which), which]
    floor = EXACT_FIT * regression.deviance(frame, NO_INDICES)  # of an exact fit, whose rounding error means nothing
    deviances = np.maximum([regression.deviance(frame, model) for model in models], floor)
    misfits = regression.misfit(deviances, n)
    ratios = left / terms * np.expm1(np.clip(misfits[:-1] - misfits[-1], 0, 700))
    if groups is None or not isinstance(regression, Likelihood):  # a Gaussian response has been whitened
        return np.asarray(fdtrc(terms, left, ratios))
    blocks = Groups(groups).codes % _MOST_BLOCKS
    if not blocks.any():
        return np.ones(len(which))
    # The misfit of overdispersed counts has made up for part of the effect already.
    allowed = (deviances[:-1] - deviances[-1]) / np.maximum(n * (misfits[:-1] - misfits[-1]), EXACT_FIT)
    excess = np.fmax(_design_effects(regression, frame, blocks) / np.maximum(allowed, 1), 1)
    return np.asarray(fdtrc(terms, min(left, blocks.max()), ratios / excess))


def _design_effects(likelihood: Likelihood, frame: Frame, blocks: Indices) -> Floats:
    """How many times each column's variance, by the jackknife, exceeds what independent rows would give."""
    vectors, family = frame.load(np.arange(len(frame.columns))), likelihood.family
    count, terms = blocks.max() + 1, family.terms

    def without(block: int) -> Floats:
        rows = np.flatnonzero(blocks != block)
        return Likelihood(family.take(rows), frame.basis[:, rows]).fit(vectors[:, rows]).coef[:terms, -len(vectors) :]

    jackknife = (count - 1) * np.var([without(block) for block in range(count)], axis=0).sum(axis=0)
    variances = np.diag(np.linalg.pinv(likelihood.information(likelihood.fit(vectors)), hermitian=True))
    independent = variances.reshape(-1, terms)[-len(vectors) :].sum(axis=1)
    return np.asarray(jackknife / np.maximum(independent, EXACT_FIT))
