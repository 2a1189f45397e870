"""Screeners that score each column on its own."""

import numpy as np

from screenbench import Data, Selection, rank
from screenbench_methods.screens import Size, screen_size


def sis(data: Data, *, size: Size | None = None) -> Selection:
    """Sure independence screening: keep the columns most correlated with the response."""
    return Selection.top(np.abs(data.marginal), screen_size(data, size))


def conditional_sis(data: Data, *, on: list[int | str] | None = None, size: Size | None = None) -> Selection:
    """SIS given some columns, by default the one most correlated with the response. They count towards `size`."""
    given = rank(np.abs(data.marginal))[:1] if on is None else data.locate(on)
    ranking = np.concatenate([given, data.run("sis", keep=given).ranking])
    return Selection(ranking[: max(screen_size(data, size), len(given))], ranking)
