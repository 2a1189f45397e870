"""The response of a user's table: its column, or a time's and an event's, and its family."""

import re
from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.families.interface import Family
from screenbench.families.labels import MISSING_WORDS
from screenbench.families.reading import AmbiguousResponse, bind, check_informative, evident_family
from screenbench.tables.coding import coded_column, coding_note
from screenbench.tables.names import find, require, some
from screenbench.tables.options import Missing, Outcome
from screenbench.tables.sheet import Sheet

_TIME = re.compile(
    r"time|surv|follow|duration|\b(t|stop|fu|os|[dpre]fs|dss|dmfs|ttp|tte|days?|weeks?|months?|years?)\b"
)
_EVENT = re.compile(
    r"status|event|\bcens|\b(dead|death|died|deceased|vital|relapsed?|recurrence|delta|fustat|os|[dpre]fs)\b"
)
_SURELY_EVENT = re.compile(r"events?|cens\w*")
_CENSORING = re.compile(r"\b(cens|cnsr|alive)")
_NO_EVENT = re.compile(r"(0\b.*|no|n|false|alive|living|censored|no event|\w+.free)")
_AN_EVENT = re.compile(r"(1\b.*|yes|y|true|dead|died|death|deceased|event|relapsed?|recurred|progressed)")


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
    name, advice = sheet.names[column], "; if they are all labels, use --family multinomial"
    values, labels = coded_column(sheet, sheet.rows, column, levels=outcome.family == "multinomial", advice=advice)
    _check_present(sheet, column, values, missing)
    if outcome.event is None:
        if len(np.unique(values[~np.isnan(values)])) < 2:
            raise InputError(f"the response {name!r} does not vary, so there is nothing to explain")
        return Response(name, [column], values, labels)
    if labels:
        raise InputError(f"with --event, the response is a time, but {name!r} holds text ({some(labels)})")
    event_column, events = _events(sheet, outcome.event, notes)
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


def check_survival(response: Response, sheets: list[Sheet], outcome: Outcome) -> None:
    """A time's censoring flag would be screened, and selected, and the censored times taken for deaths."""
    if outcome.event or outcome.family not in (None, "cox"):
        return
    flags = [sheet.names[k] for sheet in sheets for k in _event_like(sheet, _words(response.name))]
    if outcome.family == "cox":
        raise InputError(f"--family cox needs --event COLUMN{f', such as {flags[0]!r}' if flags else ''}")
    if flags and not response.labels and np.nanmin(response.values) >= 0 and len(np.unique(response.values)) > 2:
        raise InputError(
            f"{response.name!r} looks like a survival time, and {flags[0]!r} like its event. For a Cox model, add "
            f"--event {flags[0]}; otherwise leave that out with --drop {flags[0]}, or say --family gaussian"
        )


def _event_like(sheet: Sheet, response: str) -> list[int]:
    matches = _EVENT.search if _TIME.search(response) else _SURELY_EVENT.fullmatch
    named = [k for k in sheet.columns.tolist() if matches(_words(sheet.names[k]))]
    return [k for k in named if len(set(map(folded, sheet.spelt(sheet.rows, k))) - set(MISSING_WORDS)) <= 2]


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).casefold().strip()


def _events(sheet: Sheet, event: str, notes: list[str]) -> tuple[int, Floats]:
    """From COLUMN, or COLUMN=VALUE where that value marks an event."""
    name, _, marker = (event, "", "") if find(event, sheet.names) is not None else event.partition("=")
    column = require(name, sheet.names)
    codes, labels = coded_column(sheet, sheet.rows, column)
    meanings = dict(enumerate(labels)) or {value: f"{value:g}" for value in np.unique(codes[~np.isnan(codes)]).tolist()}
    if marker:
        happened = [code for code, label in meanings.items() if folded(label) == folded(marker)]
        if not happened:
            raise InputError(f"the column {name!r} has no value {marker!r}; it has {some(list(meanings.values()))}")
    else:
        happened = [code for code, label in meanings.items() if _AN_EVENT.fullmatch(folded(label))]
        censored = [code for code, label in meanings.items() if _NO_EVENT.fullmatch(folded(label))]
        # In a column named "censored", a 1 or a yes may mean either.
        if len(happened) + len(censored) < len(meanings) or _CENSORING.search(_words(name)):
            raise InputError(
                f"the event column {name!r} has the values {some(list(meanings.values()))}; "
                f"say which marks an event, as in --event {name}={list(meanings.values())[-1]}"
            )
    if happened:
        notes.append(f"An event is where {name!r} is {' or '.join(meanings[code] for code in happened)}.")
    return column, np.where(np.isnan(codes), np.nan, np.isin(codes, happened))


def _column(sheet: Sheet, response: str) -> int:
    in_rows = sheet.ids is not None and sheet.grid.format != "npy" and find(response, sheet.ids) is not None
    hint = (
        f". It names a {'column' if sheet.transposed else 'row'}, so try with{'out' * sheet.transposed} --transpose"
        if in_rows
        else ""
    )
    if sheet.grid.format in ("GEO", "GCT"):
        hint = ". For a GEO or GCT file, give the response in a second file, with --response-file"
    column = require(response, sheet.names, hint)
    if sheet.names.count(sheet.names[column]) > 1:
        raise InputError(f"the name {response!r} is repeated")
    return column


def _check_present(sheet: Sheet, column: int, values: Floats, missing: Missing) -> None:
    bad = ~np.isfinite(values) if missing in ("error", "drop-columns") else np.isinf(values)
    if bad.any():
        what = "infinite" if np.isinf(values[bad.argmax()]) else "missing; --missing drop leaves such samples out"
        raise InputError(f"{sheet.place(sheet.rows[bad.argmax()], column)}: the response is {what}")
