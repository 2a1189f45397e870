"""Which of some labels, such as case and control, is coded 0. Files, `screen()` and the selector all ask here."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.errors import InputError
from screenbench._base.text import folded

_CLINICAL_GAPS = ("[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]", "'--")
MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "?", "–", "—", *_CLINICAL_GAPS)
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


def coded_labels(y: Any, *, numbers_too: bool) -> tuple[Floats, list[str]] | None:
    """Codes and labels, if y is text. Text with a number in it is left for `as_numbers` to read or refuse."""
    array = np.asarray(y) if hasattr(y, "dtype") or hasattr(y, "iloc") else np.asarray(y, dtype=object)
    if array.dtype.kind not in "OUS" or not any(isinstance(cell, str | bytes) for cell in array.flat):
        return None
    cells = ["" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell) for cell in array.flat]
    codes, labels = code_labels(cells)
    if any(map(_is_number, labels)) and not numbers_too:
        return None
    if len(labels) < 2 <= len(spellings := sorted(set(cells))):
        raise InputError(
            f"y has no two labels among {spellings!r:.80}, since letter case does not count and words such as "
            "NA and null are missing values; pass it as 0 and 1"
        )
    return codes.reshape(array.shape), labels


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
