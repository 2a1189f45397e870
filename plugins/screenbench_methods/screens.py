"""How many columns a screen keeps, and which where they tie."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge

from screenbench import Data, rank
from screenbench.kernels import Floats, Indices

Size = Annotated[int, Ge(1)]


def screen_size(data: Data, size: int | None) -> int:
    """The size asked for, by default ⌊n / log n⌋, and at most d."""
    return min(size or int(data.n / math.log(max(data.n, 3))), data.d)


def rank_then_by_correlation(data: Data, scores: Floats) -> Indices:
    """For scores that tie in bulk, where the order of the columns would otherwise decide."""
    by_correlation = rank(np.abs(data.marginal))
    return by_correlation[rank(scores[by_correlation])]
