"""For compiled code, in screenbench and in plugins. The modules below load numba; these names do not."""

from screenbench._base.arrays import Array, Floats, Indices, Mask
from screenbench._base.threads import side_by_side, split
from screenbench.kernels.tolerances import EXACT_FIT, IN_SPAN, TIE

__all__ = ["EXACT_FIT", "IN_SPAN", "TIE", "Array", "Floats", "Indices", "Mask", "side_by_side", "split"]
