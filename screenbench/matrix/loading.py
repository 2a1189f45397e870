"""Reading prepared columns from Python."""

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.threads import split
from screenbench.matrix.source import Source


def load(source: Source, which: Indices) -> Floats:
    """Some prepared columns, one to a row."""
    from screenbench.matrix.columns import load_columns

    out = np.empty((len(which), len(source.rows)))
    split(load_columns, source, np.array(which, np.intp), out, count=len(which), cost=len(source.rows))
    return out
