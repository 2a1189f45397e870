"""A forward–backward search for the best subset of each size."""

from functools import partial

from screenbench import Data, Path
from screenbench_methods.screens import Size
from screenbench_methods.tall import on_few_rows


def swap(data: Data, *, candidates: Size = 20) -> Path:
    """Best subset by local search: drop a column, else swap one, else add one.

    A drop or a swap is made when it beats the best model of that size so far. More than one column past
    EBIC's current choice, where small gains only fit noise, it must win by BIC's penalty for a column.
    Swaps are tried between the model and the `candidates` best columns by forward regression's score.
    """
    from screenbench_methods.kernels.swap import swap_path
    from screenbench_methods.weighted.paths import score_swap_path

    return on_few_rows(
        partial(swap_path if data.family == "gaussian" else score_swap_path, candidates=candidates), data
    )
