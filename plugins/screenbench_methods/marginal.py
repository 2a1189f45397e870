"""Screeners that score each column on its own."""

import numpy as np

from screenbench import Data, Selection, rank
from screenbench.kernels import Indices
from screenbench_methods.screens import Size, rank_then_by_correlation, screen_size


def sis(data: Data, *, size: Size | None = None) -> Selection:
    """Sure independence screening: keep the columns that alone fit the response best."""
    ranking = _marginal_ranking(data)
    return Selection(ranking[: screen_size(data, size)], ranking)


def conditional_sis(data: Data, *, on: list[int | str] | None = None, size: Size | None = None) -> Selection:
    """SIS given some columns, by default the first of SIS. They count towards `size`."""
    given = _marginal_ranking(data)[:1] if on is None else data.locate(on)
    ranking = np.concatenate([given, data.run("sis", keep=given).ranking])
    return Selection(ranking[: max(screen_size(data, size), len(given))], ranking)


def _marginal_ranking(data: Data) -> Indices:
    if data.family == "gaussian":
        return rank(np.abs(data.marginal))
    # Columns that separate the classes all lower the deviance to zero, but for the solver's error.
    return rank_then_by_correlation(data, np.round(data.likelihood.drops(data.source()), 5))
