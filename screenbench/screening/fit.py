"""Running a method, with its selection rule and later stages, on prepared data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from screenbench._base.arrays import NO_INDICES, Indices, read_only
from screenbench._base.errors import InvalidOutput
from screenbench.families.names import Ties
from screenbench.screening.candidates import Candidates, candidates_of
from screenbench.screening.data import Data
from screenbench.screening.method import Method
from screenbench.screening.path import Path
from screenbench.screening.rule import choose
from screenbench.screening.selection import Selection, checked_selection


def fit(method: Method, data: Data) -> Selection:
    """The method's answer, numbered and scaled as `data` is."""
    if method.ties or method.family not in (None, data.family):
        unmarked = replace(method, family=None, ties=None)
        return _under(method.family or data.family, method.ties, data, partial(fit, unmarked))
    first = _first_stage(method, data)
    if method.then is None:
        return first
    screened = replace(data.subset(columns=first.support), redo=partial(_screen_again, method, data))
    return data.widen(fit(method.then, screened), screened)


def _under(family: str, ties: Ties | None, data: Data, fitting: Callable[[Data], Selection]) -> Selection:
    """Fit under another family. Coefficients on another scale are dropped, so that the selection is refitted."""
    other = data.read_as(family, ties)
    answer, same_scale = fitting(other), other.regression.family.link == data.regression.family.link
    return answer if same_scale else replace(answer, coef=None, separated=False)


def _screen_again(method: Method, data: Data, rows: Indices) -> Data:
    fold = data.redo(rows) if data.redo else data.subset(rows=rows)
    return fold.subset(columns=_first_stage(method, fold).support)


def _first_stage(method: Method, data: Data) -> Selection:
    if _nothing_to_find(data):
        return Selection(NO_INDICES)
    if not method.models(data.family):
        return _under("gaussian", None, data, partial(_first_stage, method))
    data = replace(data, max_size=method.rule.size_cap(data), price=method.rule.price(data))
    output = _call(method, data)
    if isinstance(output, Path):
        return choose(method.rule, candidates_of(output, data, refit=method.rule.refits), partial(_trace, method))
    if method.screener.is_path:
        raise InvalidOutput(f"is annotated `-> Path` but returned a {type(output).__name__}")
    return checked_selection(output, (*data.y.shape[:-1], data.d))


def _trace(method: Method, data: Data) -> Candidates:
    path = Path.nested(NO_INDICES) if _nothing_to_find(data) else _call(method, data)
    return candidates_of(path, data, refit=method.rule.refits)


def _nothing_to_find(data: Data) -> bool:
    return data.d == 0 or not np.count_nonzero(data.y)


def _call(method: Method, data: Data) -> Any:
    wanted = method.screener.inputs
    y = data.response if method.families and data.family != "gaussian" else data.y
    inputs: dict[str, Any] = {"data": data, "y": read_only(y.copy())}
    if "rng" in wanted:
        inputs["rng"] = data.rng
    if "X" in wanted:
        with data.untimed():  # built for each fit, since compiled code can write through a read-only flag
            inputs["X"] = read_only(data.take(np.arange(data.d)))
    return method.screener.call(method.params, **inputs)
