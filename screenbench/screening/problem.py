"""From the caller's table to an answer in the caller's terms: prepare, fit, convert."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from screenbench._base.arrays import NO_INDICES, Indices
from screenbench._base.errors import InputError
from screenbench.families.interface import Family
from screenbench.families.reading import check_informative
from screenbench.matrix.table import Table
from screenbench.screening.context import Context
from screenbench.screening.data import Data, prepare
from screenbench.screening.fit import fit
from screenbench.screening.grouping import allow_for_groups
from screenbench.screening.inputs import checked_inputs
from screenbench.screening.linear_model import in_callers_terms
from screenbench.screening.method import Method
from screenbench.screening.resolve import Lookup, resolve_method
from screenbench.screening.selection import Selection


def select(X: Any, y: Any, method: Method, lookup: Lookup, seed: int = 0, groups: Any = None) -> Selection:
    table, family = checked_inputs(X, y, method.family, method.ties, None if method.ignore_groups else groups)
    check_informative(family)
    method.check_takes(family.name)
    method.check_room(*table.matrix.shape)
    return solve(method.sized(*table.matrix.shape), pose(table, family, lookup, table.locate(method.keep), seed=seed))


def pose(
    table: Table,
    family: Family,
    lookup: Lookup,
    keep: Indices = NO_INDICES,
    *,
    seed: int = 0,
    rows: Indices | None = None,
    columns: Indices | None = None,
) -> Data:
    """The problem on the table, or on some of its rows and columns. `family` is bound to those rows."""
    rows = np.arange(table.matrix.shape[0]) if rows is None else rows
    columns = np.arange(table.matrix.shape[1]) if columns is None else columns
    data = prepared(table, family, Context(partial(_run_nested, lookup), seed), keep, rows, columns)
    if data.free_rows < 3:
        raise InputError(f"keep names {len(keep)} columns, which leaves too few of the {data.n} samples to screen")
    return data


def prepared(table: Table, family: Family, context: Context, keep: Indices, rows: Indices, columns: Indices) -> Data:
    """With any groups allowed for."""
    own = allow_for_groups(table, family, keep, rows, columns)
    data = prepare(own.table, own.family, context, keep, own.rows, columns)
    return data if own.correlation is None else replace(data, group_correlation=own.correlation)


def solve(method: Method, data: Data, fitting: Callable[[Method, Data], Selection] = fit) -> Selection:
    """A caller that times the fit, or changes it, passes its own `fitting`."""
    selection = fitting(method, data)
    return in_callers_terms(replace(selection, as_linear=True) if method.is_linear_on(data.family) else selection, data)


def _run_nested(lookup: Lookup, spec: Any, data: Data) -> Selection:
    method = resolve_method(spec, lookup, nested=True).sized(data.n, data.d)
    if data.keep.size and (refuser := method.refusing_keep()):
        raise InputError(f"{refuser} cannot be used with keep")
    method.check_takes(data.family)
    return fit(method, data)
