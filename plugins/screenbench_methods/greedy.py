"""Screeners that add one column at a time."""

from typing import Annotated

import numpy as np
from annotated_types import Ge

from screenbench import Data, Path, Selection


def omp(data: Data) -> Path:
    """Orthogonal matching pursuit: add the column most correlated with the residual, then refit."""
    from screenbench_methods.kernels.stepwise import stepwise_path

    return stepwise_path(data, rescale=False)


def forward(data: Data) -> Path:
    """Forward regression: add the column that lowers the residual sum of squares most."""
    from screenbench_methods.kernels.stepwise import stepwise_path

    return stepwise_path(data, rescale=True)


def sequential_lasso(data: Data, *, ebic_gamma: Annotated[float, Ge(0)] = 1.0) -> Selection:
    """A lasso at each step that leaves the earlier picks unpenalised, stopped when EBIC first rises.

    The column that such a lasso lets in first is the one most correlated with the residual, so the order is OMP's.
    """
    greedy = data.run({"method": "omp", "ebic_gamma": ebic_gamma})
    assert greedy.path is not None
    scores = np.append(greedy.path.scores, np.inf)
    stop = 1 + int(np.argmax(scores[2:] > scores[1:-1]))
    support = greedy.path.supports[stop if scores[stop] < scores[0] else 0]
    return Selection(support, greedy.ranking, at_cap=greedy.at_cap and stop == greedy.path.chosen)
