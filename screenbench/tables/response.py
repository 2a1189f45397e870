"""The response of a user's table: its column, or a time's and an event's, and its family."""

from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench.families.interface import Family
from screenbench.families.reading import AmbiguousResponse, bind, check_informative, evident_family
from screenbench.tables.coding import coded_column, coding_note
from screenbench.tables.events import read_events
from screenbench.tables.names import find, some
from screenbench.tables.options import Missing, Outcome
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Response:
    name: str
    columns: list[int]  # of its sheet
    values: Floats  # a row for each of the sheet's, with NaN where it is missing
    labels: list[str]

    @property
    def known(self) -> Indices:
        return np.flatnonzero(~np.isnan(self.values).reshape(len(self.values), -1).any(axis=1))


def find_response(sheet: Sheet, outcome: Outcome, missing: Missing, notes: list[str]) -> Response:
    column = _column(sheet, outcome.response)
    name, advice = sheet.names[column], "" if outcome.event else "; if they are all labels, use --family multinomial"
    values, labels = coded_column(sheet, sheet.rows, column, levels=outcome.family == "multinomial", advice=advice)
    _check_present(sheet, column, values, missing)
    if outcome.event is None:
        if len(np.unique(values[~np.isnan(values)])) < 2:
            raise InputError(f"the response {name!r} does not vary, so there is nothing to explain")
        return Response(name, [column], values, labels)
    if labels:
        raise InputError(f"with --event, the response is a time, but {name!r} holds text ({some(labels)})")
    event_column, events = read_events(sheet, outcome.event, notes)
    if event_column == column:
        raise InputError(f"{name!r} cannot be both the time, which --response names, and the event")
    _check_present(sheet, event_column, events, missing)
    return Response(name, [column, event_column], np.column_stack([values, events]), [])


def family_of(response: Response, rows: Indices, sheet: Sheet, outcome: Outcome, notes: list[str]) -> Family:
    """Bound to some of the response's rows, which are those of the sheet."""
    values, labels = response.values[rows], response.labels
    if len(labels) > 2:  # a class may have lost all its samples
        present, codes = np.unique(values, return_inverse=True)
        values, labels = codes.astype(np.float64), [labels[int(code)] for code in present]
    try:
        name = outcome.family or evident_family(values, labels)
    except AmbiguousResponse as error:
        raise AmbiguousResponse(error.distinct, f"the response {response.name!r}", "--family {}") from None
    family = bind(values, name, outcome.ties, labels, lambda row: sheet.place(sheet.rows[row], response.columns[0]))
    check_informative(family)
    if len(coded := labels or family.classes) == 2 and tuple(coded) != (0, 1):
        notes.append(coding_note(response.name, coded))
    if outcome.family is None and name == "gaussian" and values.min() >= 0 and not (values % 1).any():
        notes.append("The response is whole numbers. If they are counts, use --family negative_binomial or poisson.")
    return family


def _column(sheet: Sheet, response: str) -> int:
    in_rows = sheet.ids is not None and sheet.grid.format != "npy" and find(response, sheet.ids) is not None
    hint = (
        f". It names a {'column' if sheet.transposed else 'row'}, so try with{'out' * sheet.transposed} --transpose"
        if in_rows
        else ""
    )
    if sheet.grid.format in ("GEO", "GCT"):
        hint = ". For a GEO or GCT file, give the response in a second file, with --response-file"
    return sheet.only_one(response, hint)


def _check_present(sheet: Sheet, column: int, values: Floats, missing: Missing) -> None:
    bad = ~np.isfinite(values) if missing in ("error", "drop-columns") else np.isinf(values)
    if bad.any():
        what = "infinite" if np.isinf(values[bad.argmax()]) else "missing; --missing drop leaves such samples out"
        raise InputError(f"{sheet.place(sheet.rows[bad.argmax()], column)}: the response is {what}")
