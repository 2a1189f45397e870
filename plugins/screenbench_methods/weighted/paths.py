"""The paths of OMP, forward regression and the swap search under a likelihood."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from screenbench import Data, Path
from screenbench.kernels import Floats
from screenbench_methods.kernels.inverses import inverse
from screenbench_methods.weighted.projection import Scored, WeightedProjection, can_grow

_MOVES_TRIED = 3  # of the drops, and of the swaps, that look best on the quadratic
_ANY_GAIN = 1e-6  # in the deviance


def score_path(data: Data, *, rescale: bool) -> Path:
    search = WeightedProjection(data, rescale=rescale, capacity=data.max_size)
    deviances = [search.model.deviance]
    while can_grow(data, len(search.columns), deviances) and not search.fits_exactly and search.add_best():
        deviances.append(search.model.deviance)
    path = Path.nested(np.array(search.columns, np.intp))
    return replace(path, rss=np.array(deviances[1:]), capped=len(search.columns) == data.max_size)


def score_swap_path(data: Data, candidates: int) -> Path:
    """A move is proposed by the likelihood's quadratic expansion, and made only if its refit bears that out."""
    search = WeightedProjection(data, rescale=True, capacity=data.max_size)
    deviances: list[float] = [search.model.deviance]  # this and the next: of the best model of each size
    models: list[list[int]] = [[]]

    def beats(size: int, deviance: Floats | float) -> bool:
        return bool(deviance < deviances[size] and data.misfit(max(deviance, 0.0) + _ANY_GAIN) < to_beat[size])

    while True:
        scored, misfits, sizes = search.scored(max(candidates, 50)), data.misfit(deviances), np.arange(len(deviances))
        chosen = (misfits + data.ebic_penalty() * sizes).argmin()
        to_beat = misfits - data.ebic_penalty(0) * (sizes > chosen + 1)
        for columns, expected in _moves(search, scored, candidates, data.likelihood.family.terms):
            if beats(len(columns), expected):
                model = data.likelihood.fit(data.take(columns).T)
                if beats(len(columns), model.deviance):
                    search.clear()
                    search.add(np.array(columns, np.intp), model)
                    break
        else:
            if not can_grow(data, len(search.columns), deviances) or search.fits_exactly or not search.add_best(scored):
                break
        size = len(search.columns)
        if size == len(deviances) or search.model.deviance < deviances[size]:
            deviances[size : size + 1], models[size : size + 1] = [search.model.deviance], [list(search.columns)]
    return replace(Path.from_supports(models[1:]), rss=np.array(deviances[1:]), capped=len(models) > data.max_size)


def _moves(
    search: WeightedProjection, scored: Scored, candidates: int, terms: int
) -> Iterator[tuple[list[int], float]]:
    """The most promising drops and then swaps: each one's columns, and its deviance on the quadratic."""
    columns, model, size = search.columns, search.model, len(search.columns)
    if not size:
        return
    own = slice(-size * terms, None)
    coef = model.coef[:terms, -size:].T
    covariances = np.einsum("aqar->aqr", scored.model_covariance[own, own].reshape(size, terms, size, terms))
    dropped = model.deviance + _wald(coef, covariances)
    for a in np.argsort(dropped, kind="stable")[:_MOVES_TRIED].tolist():
        yield columns[:a] + columns[a + 1 :], dropped[a]

    # With a candidate in, the other coefficients shift, and their covariance grows.
    pulls = scored.pulls[:candidates, :, own].reshape(-1, terms, size, terms).transpose(0, 2, 3, 1)
    shifted = coef - np.einsum("marq,mq->mar", pulls, scored.steps[:candidates])
    widened = covariances + pulls @ scored.covariances[:candidates, None] @ pulls.swapaxes(2, 3)
    swapped = model.deviance - scored.scores[:candidates, None] + _wald(shifted, widened)
    for place in np.argsort(swapped, axis=None, kind="stable")[:_MOVES_TRIED].tolist():
        m, a = divmod(place, size)
        yield [*columns[:a], *columns[a + 1 :], int(scored.columns[m])], swapped[m, a]


def _wald(coef: Floats, covariances: Floats) -> Floats:
    """What setting each column's coefficients to zero would cost."""
    return np.einsum("...q,...qr,...r->...", coef, inverse(covariances, 0.0), coef)
