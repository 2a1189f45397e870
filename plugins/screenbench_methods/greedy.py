"""Screeners that add one column at a time."""

import math
from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge

from screenbench import Data, Path, Selection
from screenbench_methods.tall import on_few_rows


def omp(data: Data) -> Path:
    """Orthogonal matching pursuit: add the column most correlated with the residual, then refit."""
    return _greedy_path(data, rescale=False)


def forward(data: Data) -> Path:
    """Forward regression: add the column that lowers the residual sum of squares, or the deviance, most."""
    return _greedy_path(data, rescale=True)


def _greedy_path(data: Data, *, rescale: bool) -> Path:
    from screenbench_methods.kernels.stepwise import stepwise_path
    from screenbench_methods.weighted.paths import score_path

    return on_few_rows(partial(stepwise_path if data.family == "gaussian" else score_path, rescale=rescale), data)


def sequential_lasso(data: Data, *, ebic_gamma: Annotated[float, Ge(0)] | None = None) -> Selection:
    """A lasso at each step that leaves the earlier picks unpenalised, stopped when Luo and Chen's EBIC first rises.

    The column that such a lasso lets in first is the one most correlated with the residual, so the order is OMP's.
    Their penalty is |M| log n + 2γ log C(d, |M|), by default with γ = 1 − log n / (2.1 log d).
    """
    n, d = data.free_rows, data.original_d
    gamma = max(1 - math.log(n) / (2.1 * math.log(max(d, 2))), 0) if ebic_gamma is None else ebic_gamma
    greedy = data.run({"method": "omp", "criterion": "bic"})
    assert greedy.path is not None
    log_models = np.array([math.log(math.comb(d, size)) for size in greedy.path.sizes.tolist()])
    scores = np.append(greedy.path.scores + 2 * gamma * log_models / n, np.inf)
    stop = 1 + int(np.argmax(np.append(scores[2:] > scores[1:-1], True)))
    stop = stop if scores[stop] < scores[0] else 0
    return Selection(greedy.path.supports[stop], greedy.ranking, at_cap=greedy.at_cap and stop == greedy.path.chosen)
