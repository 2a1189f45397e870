"""The response of a user's table: its column, or a time's and an event's, and its family."""

from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.families.interface import Family
from screenbench.families.reading import AmbiguousResponse, bind, check_informative, evident_family
from screenbench.tables.coding import coded_column, coding_note
from screenbench.tables.column import Column, names_of
from screenbench.tables.events import read_events
from screenbench.tables.names import some
from screenbench.tables.options import Missing, Outcome
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Observed:
    columns: list[Column]  # the response's, and then any event's
    values: Floats  # a row for each of the sheet's samples, with NaN where it is missing
    labels: list[str]

    @property
    def name(self) -> str:
        return self.columns[0].name

    @property
    def known(self) -> Indices:
        return known_rows(self.values)


def known_rows(response: Floats) -> Indices:
    """Those that have all of it: for survival, both the time and the event."""
    return np.flatnonzero(~np.isnan(response).reshape(len(response), -1).any(axis=1))


def find_response(sheet: Sheet, outcome: Outcome, missing: Missing, notes: list[str]) -> Observed:
    column = sheet.variable(outcome.response, _hint(sheet, outcome.response))
    name, advice = column.name, "" if outcome.event else "; if they are all labels, use --family multinomial"
    values, labels = coded_column(sheet, column, levels=outcome.family == "multinomial", advice=advice)
    _check_present(sheet, column, values, missing)
    if outcome.event is None:
        if len(np.unique(values[~np.isnan(values)])) < 2:
            raise InputError(f"the response {name!r} does not vary, so there is nothing to explain")
        return Observed([column], values, labels)
    if labels:
        raise InputError(f"with --event, the response is a time, but {name!r} holds text ({some(labels)})")
    event_column, events = read_events(sheet, outcome.event, notes)
    if event_column.name == name:
        raise InputError(f"{name!r} cannot be both the time, which --response names, and the event")
    _check_present(sheet, event_column, events, missing)
    return Observed([column, event_column], np.column_stack([values, events]), [])


def family_of(response: Observed, rows: Indices, sheet: Sheet, outcome: Outcome, notes: list[str]) -> Family:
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


def _hint(sheet: Sheet, response: str) -> str:
    """In case the response is not found."""
    if sheet.metadata:
        return f"The samples' variables are: {some(names_of(sheet.metadata), 20)}"
    across = [*(() if sheet.ids is None or sheet.grid.numbered else sheet.ids), *names_of(sheet.annotations)]
    if folded(response) in map(folded, across):
        line, option = ("column", "without") if sheet.transposed else ("row", "with")
        return f"It names a {line}, so try {option} --transpose"
    return "A response in another file is given with --response-file"


def _check_present(sheet: Sheet, column: Column, values: Floats, missing: Missing) -> None:
    if np.isnan(values).all():
        raise InputError(f"{column.name!r} is missing in every sample; give the response with --response-file")
    bad = ~np.isfinite(values) if missing in ("error", "drop-columns") else np.isinf(values)
    if bad.any():
        what = f"missing; {sheet.dropping_option} leaves such samples out"
        what = "infinite" if np.isinf(values[bad.argmax()]) else what
        raise InputError(f"{sheet.place(sheet.rows[bad.argmax()], column)}: the response is {what}")
