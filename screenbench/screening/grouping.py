"""Allowing for groups of samples, by changing the table and the response into ones with independent rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.families.gaussian import Gaussian
from screenbench.families.groups import Groups
from screenbench.families.interface import Family
from screenbench.kernels.tolerances import EXACT_FIT, IN_SPAN
from screenbench.matrix.dense import Dense
from screenbench.matrix.frame import Frame, covariate_basis, frame_of
from screenbench.matrix.loading import check_room
from screenbench.matrix.table import Table

_RATIOS = np.append(0, np.geomspace(1e-3, 1e6, 181))  # of the variance between groups to that within them


@dataclass(frozen=True, eq=False)
class Allowance:
    table: Table
    family: Family
    rows: Indices
    correlation: float | None = None  # within groups, which whitening has removed


def allow_for_groups(table: Table, family: Family, keep: Indices, rows: Indices, columns: Indices) -> Allowance:
    """Average where each group has one response; else whiten, if that is Gaussian; and else leave the rows be."""
    if table.groups is None or len(groups := Groups(table.groups[rows])) == len(rows):
        return Allowance(replace(table, groups=None) if table.groups is not None else table, family, rows)
    averaged = groups.share(family.values)
    if not averaged and family.name != "gaussian":
        return Allowance(table, family, rows)
    frame = frame_of(table, rows, np.union1d(columns, keep))
    if averaged:
        means = _changed(frame, groups.means, len(groups))
        return Allowance(means, family.take(groups.firsts), np.arange(len(groups)))

    ratio = variance_ratio(frame, covariate_basis(table, rows, keep), family.values, groups)
    whitened = replace(_changed(frame, lambda block: whiten(block, groups, ratio), len(rows)), groups=groups.codes)
    response = Gaussian(whiten(family.values, groups, ratio))
    return Allowance(whitened, response, np.arange(len(rows)), correlation=ratio / (1 + ratio))


def _changed(frame: Frame, change: Callable[[Floats], Floats], n: int) -> Table:
    """A table of n rows, with the same columns and units. Those outside the frame are constant."""
    check_room(n, frame.table.matrix.shape[1], "to allow for their groups")
    values = np.zeros((frame.table.matrix.shape[1], n))
    for which in frame.blocks():
        block = change(frame.load(which))
        block[block.var(axis=1) < EXACT_FIT] = 0.0  # rounding error, which must not be standardised
        values[frame.columns[which]] = frame.means[which, None] + frame.scales[which, None] * block
    return replace(frame.table, matrix=Dense(values.T), row_labels=None, groups=None)


def whiten(vectors: Floats, groups: Groups, ratio: float) -> Floats:
    """Pull each group's mean towards the overall one, until it is no noisier than for independent rows."""
    shares, means = 1 / (1 + groups.sizes * ratio), groups.means(vectors)
    centre = np.average(means, axis=-1, weights=groups.sizes * shares, keepdims=True)
    return np.asarray(vectors - ((1 - np.sqrt(shares)) * (means - centre))[..., groups.codes])


def variance_ratio(frame: Frame, covariates: Floats, y: Floats, groups: Groups) -> float:
    """The random intercept's variance over the noise's, given the columns that plainly matter.

    Strong effects left in the noise would hide the groups. So columns are added while EBIC lets them in, each
    judged at the estimate from before it, which keeps one that mimics the groups from explaining them away.
    """
    n, y = len(y), (y - y.mean()) / y.std()
    design, ratio = np.vstack([np.ones(n), covariates]), 0.0
    between = np.vstack([np.square(groups.means(frame.load(which))) for which in frame.blocks()] or [groups.sizes[:0]])
    while (residual := _residual(design, y, groups, ratio)) @ residual > EXACT_FIT * n:
        ratio = _reml(design, y, groups)
        if not frame.columns.size or 2 * len(design) >= n:
            break
        residual, lost = _residual(design, y, groups, ratio), 1 - 1 / (1 + groups.sizes * ratio)
        lengths = np.maximum(n - between @ (groups.sizes * lost), IN_SPAN)
        best = np.argmax(np.square(frame.marginal(whiten(residual, groups, ratio))) / lengths)
        design = np.vstack([design, frame.load(np.array([best]))])
        left = _residual(design, y, groups, ratio)
        if left @ left >= residual @ residual * math.exp(-(math.log(n) + 2 * math.log(len(between))) / n):
            break
    return ratio


def _residual(design: Floats, y: Floats, groups: Groups, ratio: float) -> Floats:
    X, target = whiten(design, groups, ratio).T, whiten(y, groups, ratio)
    return np.asarray(target - X @ np.linalg.lstsq(X, target)[0])


def _reml(design: Floats, y: Floats, groups: Groups) -> float:
    """The ratio with the highest restricted likelihood."""
    vectors = np.vstack([design, y])
    means, (sizes, counts) = groups.means(vectors), np.unique(groups.sizes, return_counts=True)
    within, inflations = vectors - means[:, groups.codes], 1 + _RATIOS[:, None] * sizes
    between = [own @ own.T for own in (means[:, groups.sizes == size] for size in sizes)]
    grams = within @ within.T + np.tensordot(sizes / inflations, between, 1)
    whole, fixed = np.linalg.slogdet(grams)[1], np.linalg.slogdet(grams[:, :-1, :-1])[1]
    misfits = (len(y) - len(design)) * (whole - fixed) + fixed + np.log(inflations) @ counts
    return float(_RATIOS[np.argmax(misfits <= misfits.min() + 1e-3)])  # the least, where kept columns leave it open
