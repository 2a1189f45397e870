"""Tests of each column in a model that was chosen without these samples."""

import math

import numpy as np

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench._base.threads import split
from screenbench.families.gaussian import Gaussian
from screenbench.families.groups import Groups
from screenbench.families.interface import Regression
from screenbench.families.least_squares import whitening
from screenbench.families.likelihood import Likelihood
from screenbench.kernels.tolerances import EXACT_FIT
from screenbench.matrix.frame import Frame

_MOST_BLOCKS = 30  # that the jackknife leaves out in turn
_SORT = 30  # about how many passes over a vector it is worth


def p_values(regression: Regression, frame: Frame, groups: Indices | None) -> Floats:
    """For dropping each of the frame's columns from the model that has them all.

    One extreme response in the one carrier of a rare allele would give a tiny p. So a response without bounds
    must also pass the test on the normal scores of what the other columns leave of it.
    """
    count, n = len(frame.columns), len(frame.rows) - len(frame.basis)
    if (left := n - count - regression.family.terms) < 1 or not count or not regression.null_residual.any():
        return np.ones(count)
    if regression.family.link not in ("identity", "log"):
        return _likelihood_ratio_tests(regression, frame, groups, left)
    span, alone = _directions(frame)
    if isinstance(regression, Likelihood):
        p, every = _likelihood_ratio_tests(regression, frame, groups, left), np.arange(count)
        residuals = np.array([regression.refit(frame, np.delete(every, k)).residual for k in range(count)])
    else:  # with any groups, the response has been whitened
        y = regression.null_residual
        gains, rest = alone @ y, y - span @ y @ span
        p = _t_tests(gains, rest @ rest, y @ y, left)
        residuals = gains[:, None] * alone
        residuals += rest
    scores = _normal_scores(residuals, frame)
    totals = np.einsum("ki,ki->k", scores, scores)
    unexplained = totals - np.square(scores @ span.T).sum(axis=1)
    return np.maximum(p, _t_tests(np.einsum("ki,ki->k", scores, alone), unexplained, totals, left))


def _directions(frame: Frame) -> tuple[Floats, Floats]:
    """An orthonormal basis of the columns; and for each, the unit vector that it alone spans, or zeros."""
    columns = frame.load(np.arange(len(frame.columns)))
    to_basis = whitening(columns) / math.sqrt(len(frame.rows))
    span, lengths = to_basis @ columns, np.linalg.norm(to_basis, axis=0)
    # The basis is of principal components, so this is how much of each column's own axis lies among them.
    is_needed = np.square(to_basis / np.linalg.norm(to_basis, axis=1, keepdims=True)).sum(axis=0) > 1 - 1e-6
    return span, (to_basis * is_needed / lengths).T @ span


def _t_tests(gains: Floats, unexplained: Floats, totals: Floats, left: int) -> Floats:
    from scipy.special import fdtrc

    floors = np.maximum(EXACT_FIT * totals, 1e-300)  # of an exact fit, whose rounding error means nothing
    ratios = np.maximum(unexplained + gains**2, floors) / np.maximum(unexplained, floors)
    return np.asarray(fdtrc(1, left, left * (ratios - 1)))


def _normal_scores(rows: Floats, frame: Frame) -> Floats:
    """In place, with the covariates projected out. Values that tie, but for rounding, share their mean rank."""
    from scipy.special import ndtri

    n = len(frame.rows)
    quantiles = ndtri(np.arange(2 * n) / (2 * n))

    def score(start: int, stop: int) -> None:
        for values in rows[start:stop]:
            order = values.argsort()
            ordered = values[order]
            ordered = np.round(ordered / (max(-ordered[0], ordered[-1]) or 1), 9)
            edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
            values[order] = quantiles[edges[:-1] + edges[1:]].repeat(np.diff(edges))
            values[:] = Gaussian(values).given(frame.basis).null_residual

    split(score, count=len(rows), cost=_SORT * n)
    return rows


def _likelihood_ratio_tests(regression: Regression, frame: Frame, groups: Indices | None, left: int) -> Floats:
    """Each is referred to the distribution that it has in a linear model.

    There that is the t-test, and elsewhere it is stricter in small samples than χ², which it approaches.
    """
    from scipy.special import fdtrc

    which, n, terms = np.arange(len(frame.columns)), len(frame.rows) - len(frame.basis), regression.family.terms
    models = [*(np.delete(which, k) for k in which), which]
    floor = EXACT_FIT * regression.deviance(frame, NO_INDICES)  # of an exact fit, whose rounding error means nothing
    deviances = np.maximum([regression.deviance(frame, model) for model in models], floor)
    misfits = regression.misfit(deviances, n)
    ratios = left / terms * np.expm1(np.clip(misfits[:-1] - misfits[-1], 0, 700))
    if groups is None or not isinstance(regression, Likelihood):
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
