"""Cross-validation, for the selection rule and for `screenbench screen`."""

from collections.abc import Callable

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.families.interface import Folds
from screenbench.screening.data import Data
from screenbench.screening.linear_model import LinearModel


def held_out_losses(data: Data, folds: Folds, train: Callable[[Indices], LinearModel], fits: int = 1) -> Floats:
    """Fits × samples. `train` makes those fits from a fold's training rows; if it makes fewer, its last repeats."""
    losses = np.empty((fits, data.n))
    for training, held_out in folds:
        predictions = train(training).predict(data.frame.table.matrix, data.rows[held_out])
        padded = predictions[np.minimum(np.arange(fits), len(predictions) - 1)]
        losses[:, held_out] = data.family.losses(padded, held_out)
    return losses
