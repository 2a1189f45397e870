"""From a linear predictor to a prediction."""

import numpy as np

from screenbench._base.arrays import Floats


def prediction(family: str, predictor: Floats) -> Floats:
    """For each sample: the mean, the probability of class 1, a row of all classes' probabilities, or a log hazard."""
    if family == "binomial":
        return np.exp(-np.logaddexp(0, -predictor))
    if family == "multinomial":
        return np.exp(predictor - np.logaddexp.reduce(predictor, axis=0)).T
    return np.exp(predictor) if family in ("poisson", "negative_binomial") else predictor
