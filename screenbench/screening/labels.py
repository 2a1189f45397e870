"""Which of some labels, such as case and control, is coded 0. Files, `screen()` and the selector all ask here."""

from collections.abc import Sequence

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.text import folded

MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "?", "–", "—")
_MINUS_SIGNS = ("-", "–", "−")
_REFERENCE_LABELS = (
    *_MINUS_SIGNS,
    "control",
    "ctrl",
    "normal",
    "healthy",
    "no",
    "false",
    "negative",
    "untreated",
    "wt",
)


def code_labels(cells: Sequence[str]) -> tuple[Floats, list[str]]:
    """Each cell's code, NaN if it is missing, and the labels as first written.

    A word such as "control" comes first, and the rest by alphabet. Letter case and spacing do not matter.
    """
    keys = [folded(cell) for cell in cells]
    missing = set(MISSING_WORDS) - set(_MINUS_SIGNS if "+" in keys else ())  # beside a plus, a minus is a label
    written = {key: cell for key, cell in zip(reversed(keys), reversed(cells), strict=True) if key not in missing}
    order = sorted(written, key=lambda key: (key not in _REFERENCE_LABELS, key))
    codes = {key: float(code) for code, key in enumerate(order)}
    return np.array([codes.get(key, np.nan) for key in keys]), [written[key] for key in order]
