"""Ridge regression on every column: what can be predicted without selecting at all.

It is fitted to the principal components, of which there are at most n. The intercept and kept columns are unpenalised.
"""

import numpy as np

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench.families.likelihood import HasLikelihood
from screenbench.families.splitting import folds_of
from screenbench.screening.data import Data
from screenbench.screening.selection import Selection

_PENALTIES = 4.0 ** np.arange(3, -16, -1)  # as shares of the first component's information
_FINE_PENALTIES = np.geomspace(_PENALTIES[0], _PENALTIES[-1], 73)
_LEAST_VARIANCE = 1e-11  # of the first component's, under which one is rounding error
_FOLDS = 5
_ROWS = 512  # at a time, so that their errors at every penalty stay in cache
_MOST_WORK = 1e12  # multiplications, for each fit
_FAR_WORSE, _NEARLY_PERFECT = 0.2, 0.01  # as shares of the deviance at the largest penalty


def is_affordable(n: int, d: int) -> bool:
    """It is only a baseline, and its time grows far faster than a screener's."""
    return n * d * min(n, d) <= _MOST_WORK


def ridge(data: Data) -> Selection:
    if not data.d or not data.y.any():
        return Selection(NO_INDICES)
    directions, squares = _components(data)
    slopes = (_least_squares if data.family == "gaussian" else _likelihood)(data, directions, squares)
    return Selection(np.arange(data.d), coef=data.n * data.frame.marginal(slopes / squares @ directions))


def _components(data: Data) -> tuple[Floats, Floats]:
    """The eigenvectors of XXᵀ, one to a row, and their eigenvalues. Below, slopes are those of these unit vectors."""
    if data.d < data.n:
        vectors, lengths, _ = np.linalg.svd(data.take(np.arange(data.d)), full_matrices=False)
        squares = lengths**2
    else:
        squares, vectors = np.linalg.eigh(sum(block @ block.T for block in data.blocks()))
    used = squares > _LEAST_VARIANCE * squares.max()
    return vectors.T[used], squares[used]


def _least_squares(data: Data, directions: Floats, squares: Floats) -> Floats:
    """At the penalty with the least leave-one-out error."""
    shares = squares / (squares + squares.max() * _FINE_PENALTIES[:, None])
    slopes = shares * (directions @ data.y)
    free, totals = 1 - (1 + np.square(data.covariates).sum(axis=1)) / data.n, np.zeros(len(shares))
    for rows in (slice(start, start + _ROWS) for start in range(0, data.n, _ROWS)):
        left = np.maximum(free[rows] - shares @ np.square(directions[:, rows]), _LEAST_VARIANCE)
        totals += np.square((data.y[rows] - slopes @ directions[:, rows]) / left).sum(axis=1)
    return np.asarray(slopes[totals.argmin()])


def _likelihood(data: Data, directions: Floats, squares: Floats) -> Floats:
    """At the penalty with the least cross-validated deviance, which may rise for a while before it falls."""
    family, start = data.likelihood.family, data.likelihood.start
    free, weight = len(start.design), float(np.square(start.residual).mean())
    design = np.vstack([start.design / np.sqrt(data.n), directions])
    null = np.hstack([start.coef * np.sqrt(data.n), np.zeros((len(start.coef), len(directions)))])

    def fit(rows: Indices, share: float, coef: Floats) -> Floats:
        penalties = np.append(np.zeros(free), share * weight * squares.max() / squares)
        return _penalised(family.take(rows), start.dispersion, design[:, rows], penalties, weight, coef)

    def held_out_loss(coef: Floats, training: Indices, held_out: Indices) -> float:
        predictor = (coef @ design).reshape(1, *data.y.shape)
        return float(family.fold_loss(lambda rows: predictor[..., rows], training, held_out)[0])

    folds = folds_of(data.parts(_FOLDS))
    coefs, losses = [null] * len(folds), []
    for share in _PENALTIES:
        coefs = [fit(training, share, coef) for (training, _), coef in zip(folds, coefs, strict=True)]
        loss = sum(held_out_loss(coef, *fold) for coef, fold in zip(coefs, folds, strict=True))
        losses.append(np.nan_to_num(loss, nan=np.inf))
        if losses[-1] - min(losses) > _FAR_WORSE * losses[0] or losses[-1] < _NEARLY_PERFECT * losses[0]:
            break
    return fit(np.arange(data.n), _PENALTIES[np.argmin(losses)], null)[:, free:].reshape(*data.y.shape[:-1], -1)


def _penalised(
    family: HasLikelihood, dispersion: Floats, design: Floats, penalties: Floats, weight: float, start: Floats
) -> Floats:
    """Minimise D + Σ penalty · coefficient², in units that make every direction about equally curved."""
    from scipy.optimize import minimize

    from screenbench.families.kernels.likelihoods import evaluate

    loss, units = family.loss().afresh(dispersion), 1 / np.sqrt(2 * (weight + penalties))

    def objective(scaled: Floats) -> tuple[float, Floats]:
        coef = scaled.reshape(start.shape) * units
        value = evaluate(loss, coef @ design) + np.sum(penalties * coef**2)
        return value, (2 * units * (penalties * coef - loss.residual @ design.T)).ravel()

    with np.errstate(all="ignore"):  # a trial step may overflow
        found = minimize(objective, (start / units).ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return np.asarray(found.x.reshape(start.shape) * units)
