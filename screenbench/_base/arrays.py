"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """A view that refuses writes, leaving the array's own flags alone."""
    view = array.view()
    view.setflags(write=False)
    return view


NO_INDICES: Indices = read_only(np.empty(0, np.intp))
