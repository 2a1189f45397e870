"""Where a likelihood's path may end, because no larger model could be chosen."""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import Floats
from screenbench.kernels.compiled import kernel

HOPELESS = 5  # columns' prices behind the best model
_FEW_PARAMETERS, _MOST_PARAMETERS = 256, 4000  # a fit of all columns costs little; or less than a long path


class Prospect(NamedTuple):
    """In units of the deviance."""

    floor: float  # which no model's D goes below, less a margin that leaves a few more columns in the ranking
    price: float  # of a column
    best: Floats  # one number: the least D + price · size so far


def prospect_of(data: Data) -> Prospect:
    """No model fits better than all the columns do. With a dispersion one might, since a path holds that fixed."""
    may_be_long = 4 * data.max_size >= data.d
    is_cheap = data.is_tall and data.parameters <= (_MOST_PARAMETERS if may_be_long else _FEW_PARAMETERS)
    is_of_use = data.price > 0 and not data.likelihood.family.has_dispersion
    floor = data.likelihood.floor(data.frame) if is_cheap and is_of_use else -np.inf
    # The misfit is concave in D, so the price is least at the floor.
    price = data.price / float(np.diff(data.misfit(max(floor, 0) + np.arange(2)))[0])
    return Prospect(floor - HOPELESS * price, price, np.array([data.likelihood.start.deviance]))


@kernel
def is_hopeless(prospect: Prospect, deviance: float, size: int) -> bool:
    """Given the path's next solution: whether no model so large could be chosen."""
    prospect.best[0] = min(prospect.best[0], deviance + size * prospect.price)
    return bool(prospect.floor + size * prospect.price > prospect.best[0])
