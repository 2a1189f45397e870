"""Paths on tables with far more rows than columns."""

from collections.abc import Callable
from dataclasses import replace

from screenbench import Data, Path


def on_few_rows(trace: Callable[[Data], Path], data: Data) -> Path:
    few = data.condensed()
    path = trace(few)
    return path if few is data or path.rss is None else replace(path, rss=path.rss * (data.n / few.n))
