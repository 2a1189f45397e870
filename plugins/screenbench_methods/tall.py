"""Paths on tables with far more rows than columns."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from screenbench import Data, Path

HOPELESS = 5  # columns' prices behind the best model
_MOST_PARAMETERS = 256  # within which a fit of all columns costs little


class Prospect(NamedTuple):
    """In units of the deviance: a path may end once `floor` + `price` · size passes its least D + `price` · size."""

    floor: float
    price: float


def prospect_of(data: Data) -> Prospect:
    """No model fits better than all the columns do. With a dispersion one might, since a path holds that fixed."""
    is_cheap = data.is_tall and data.parameters <= _MOST_PARAMETERS
    is_of_use = data.price > 0 and not data.likelihood.family.has_dispersion
    floor = data.likelihood.floor(data.frame) if is_cheap and is_of_use else -np.inf
    # The misfit is concave in D, so the price is least at the floor.
    price = data.price / float(np.diff(data.misfit(max(floor, 0) + np.arange(2)))[0])
    return Prospect(floor - HOPELESS * price, price)


def on_few_rows(trace: Callable[[Data], Path], data: Data) -> Path:
    few = data.condensed()
    path = trace(few)
    return path if few is data or path.rss is None else replace(path, rss=path.rss * (data.n / few.n))
