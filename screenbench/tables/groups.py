"""The column of a user's table that says which samples belong together."""

from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Indices
from screenbench._base.errors import InputError
from screenbench.families.labels import code_labels
from screenbench.tables.column import Column
from screenbench.tables.sheet import Sheet


def set_groups_aside(sheet: Sheet, name: str, *, as_ids: bool) -> Sheet:
    """From the features to the metadata. It names the samples too if asked, or if nothing else does."""
    place = sheet.feature_named(name)
    if place is None:
        return sheet
    column = sheet.variable(name)
    if column not in sheet.metadata:
        sheet = replace(sheet.without([place]), metadata=[*sheet.metadata, column])
    return sheet.identified_by([column]) if as_ids or sheet.ids is None else sheet


def coded_groups(sheet: Sheet, column: Column) -> Indices:
    """A code for every row of the sheet's matrix. Each of its samples must have a group."""
    codes = code_labels(column.labels)[0]
    if (absent := np.isnan(codes[sheet.rows])).any():
        raise InputError(f"{sheet.place(sheet.rows[absent.argmax()], column)}: the group is missing")
    return np.nan_to_num(codes).astype(np.intp)
