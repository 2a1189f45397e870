"""CSV in which text stays text when a spreadsheet opens it."""

from collections.abc import Iterable, Iterator

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(frame: pd.DataFrame, *, header: bool = True) -> str:
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        risky = {v: f"'{v}" for v in frame[name].unique() if isinstance(v, str) and v.startswith(_FORMULA_STARTS)}
        if risky:
            safe[name] = frame[name].replace(risky)
    return str(safe.to_csv(index=False, header=header, lineterminator="\n"))


def csv_pieces(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    """One table that is too long to hold, a frame at a time."""
    return (to_csv(frame, header=k == 0) for k, frame in enumerate(frames))
