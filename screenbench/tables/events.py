"""Survival data in a user's table: which values mark an event, and whether a time has been parted from its event."""

import re
from collections.abc import Callable

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.families.labels import MISSING_WORDS
from screenbench.tables.coding import coded_column
from screenbench.tables.column import Column, names_of
from screenbench.tables.options import Outcome
from screenbench.tables.sheet import Sheet

# These match the words of a column's name.
_ENDPOINTS = "os|[dpre]fs|dss|dmfs"
_TIME = re.compile(rf"time|surv|follow|duration|\b(t|stop|fu|{_ENDPOINTS}|tt[pe]|days?|weeks?|months?|years?)\b")
_SURELY_TIME = re.compile(rf"((fu|surv\w*|follow ?up|{_ENDPOINTS}) ?)?time|(surv\w*|{_ENDPOINTS}) (days|months|years)")
_EVENT = re.compile(
    rf"status|event|\b(cens\w*|cnsr|dead|death|died|vital|relapsed?|recurrence|delta|fustat|{_ENDPOINTS})\b"
)
_SURELY_EVENT = re.compile(r"^(events?|cens\w*|cnsr)$")
_FOR_NO_EVENT = re.compile(r"cens|cnsr|alive|living|free|surviv(?!al (status|event))")
# These match its values.
_YES, _NO = re.compile(r"1|y|yes|true"), re.compile(r"0|n|no|false")
_DEAD = re.compile(r"1:.*|dead|died|death|deceased|event|relapsed?|recurred|progressed")
_ALIVE = re.compile(r"0:.*|alive|living|censored|no event|\w+.free")


def read_events(sheet: Sheet, event: str, notes: list[str], *, may_be_none: bool = False) -> tuple[Column, Floats]:
    """From COLUMN, or COLUMN=VALUE where that value marks an event: the column, and 1, 0 or NaN for each row."""
    is_name = folded(event) in map(folded, [*sheet.names, *names_of(sheet.metadata)])
    name, _, marker = (event, "", "") if is_name else event.partition("=")
    column = sheet.variable(name)
    codes, labels = coded_column(sheet, column)
    values = dict(enumerate(labels)) or {code: f"{code:g}" for code in np.unique(codes[~np.isnan(codes)]).tolist()}
    listed = ", ".join(f"{value!r} ({np.count_nonzero(codes == code):,})" for code, value in list(values.items())[:6])
    meanings = {code: folded(v) == folded(marker) if marker else _is_event(v, name) for code, v in values.items()}
    happened = [code for code, is_event in meanings.items() if is_event]
    if marker and not happened and not (may_be_none and len(values) == 1):
        raise InputError(f"the column {name!r} has no value {marker!r}; it has {listed}")
    if None in meanings.values():
        raise InputError(
            f"the event column {name!r} has {listed}; say which marks an event, such as a death, and not a censored "
            f"time: --event {name}=VALUE"
        )
    if happened:
        notes.append(f"An event is where {name!r} is {' or '.join(values[code] for code in happened)}.")
    return column, np.where(np.isnan(codes), np.nan, np.isin(codes, happened))


def _is_event(value: str, column: str) -> bool | None:
    """In a column named "censored" or "survived", a 1 or a yes may mean either."""
    meanings = {_DEAD: True, _ALIVE: False} | ({} if _FOR_NO_EVENT.search(_words(column)) else {_YES: True, _NO: False})
    return next((meaning for pattern, meaning in meanings.items() if pattern.fullmatch(folded(value))), None)


def check_not_survival(name: str, values: Floats, sheet: Sheet, outcome: Outcome) -> None:
    """Left among the features, half of a survival outcome would be selected to explain the other half."""
    if outcome.event or outcome.family not in (None, "cox"):
        return
    is_time, distinct = bool(_TIME.search(_words(name))), len(np.unique(values))
    screened = _flags(sheet, _features_like(sheet, (_EVENT if is_time else _SURELY_EVENT).search))
    flags = screened or _flags(sheet, [c for c in sheet.metadata if is_time and _EVENT.search(_words(c.name))])
    if outcome.family == "cox":
        raise InputError(f"--family cox needs --event COLUMN{f', such as {flags[0]!r}' if flags else ''}")
    if flags and distinct > 2 and values.min() >= 0:
        dropping = f"leave that out with --drop {flags[0]}, or " if screened else ""
        raise InputError(
            f"{name!r} may be a survival time, with {flags[0]!r} as its event. For a Cox model, add "
            f"--event {flags[0]}; otherwise {dropping}say --family gaussian"
        )
    if distinct == 2 and _EVENT.search(_words(name)):
        for time in names_of(_features_like(sheet, _SURELY_TIME.fullmatch)):
            raise InputError(
                f"{name!r} may be a survival event, with {time!r} as its time. For a Cox model, give --response {time} "
                f"--event {name}; otherwise leave that out with --drop {time}, or say --family binomial"
            )


def _features_like(sheet: Sheet, matches: Callable[[str], object]) -> list[Column]:
    return [sheet.column(k) for k in sheet.columns.tolist() if matches(_words(sheet.names[k]))]


def _flags(sheet: Sheet, columns: list[Column]) -> list[str]:
    """Those with two values."""
    return [c.name for c in columns if len(set(map(folded, c.take(sheet.rows).labels)) - {*MISSING_WORDS}) <= 2]


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).casefold().strip()
