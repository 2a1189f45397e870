"""The tables and figures that a `report` block asks for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Ge, Le

from screenbench._base.errors import InputError, within
from screenbench._base.parameters import Parameter, check_values, declared_by, spelling, with_known_keys
from screenbench.scenario.grids import shown
from screenbench.scenario.vocabulary import Member, Vocabulary, members_named
from screenbench.store.options import DESIGN, INCHES, METRIC, OF_SCREENER, SCREENER, FigureOptions, TableOptions

_DIGITS = Parameter("digits", Annotated[int, Ge(0), Le(10)], None)
_WIDTHS = (2, 20)  # in inches


@dataclass(frozen=True)
class _Keys:
    name: str = ""
    metrics: Any = None
    designs: Any = None
    screeners: Any = None
    where: Any = None
    caption: str = ""
    width: Any = None


@dataclass(frozen=True)
class _TableKeys(_Keys):
    rows: Any = None
    columns: Any = None
    digits: Any = None
    uncertainty: bool | None = None


@dataclass(frozen=True)
class _FigureKeys(_Keys):
    x: Any = None
    lines: Any = SCREENER
    panels: Any = None


def each[T](value: Any, key: str, read: Callable[[Any], T]) -> list[T]:
    """Of one item or a list of them, with any fault placed at its item."""
    found = []
    for place, item in enumerate(value if isinstance(value, list | tuple | range) else [value] * (value is not None)):
        with within(key, place):
            found.append(read(item))
    return found


def table_options(given: Any, known: Vocabulary) -> TableOptions:
    keys = _TableKeys(**_checked(given, _TableKeys))
    rows, columns = each(keys.rows, "rows", known.factor), each(keys.columns, "columns", known.factor)
    common = _common(keys, known, [*rows, *columns])
    with within("digits"):
        by_metric = keys.digits if isinstance(keys.digits, Mapping) else {"": keys.digits}
        digits = {
            metric and known.column(metric, common["designs"]): _DIGITS.check(places)
            for metric, places in by_metric.items()
            if places is not None
        }
    return TableOptions(**common, rows=rows, columns=columns, digits=digits, uncertainty=keys.uncertainty)


def figure_options(given: Any, known: Vocabulary) -> FigureOptions:
    keys = _FigureKeys(**_checked(given, _FigureKeys))
    if keys.x is None:
        raise InputError("a figure needs `x`: a setting such as n, or design")
    along = [each(getattr(keys, key), key, known.factor) for key in ("x", "lines")]
    for key, factors in zip(("x", "lines"), along, strict=True):
        if len(factors) != 1 or factors == [METRIC]:
            raise InputError(f"{key} takes one setting, or design or screener; each metric has its own panels", key)
    [x], [lines] = along
    lines = DESIGN if x == lines == SCREENER else lines
    panels = each(keys.panels, "panels", known.factor)
    return FigureOptions(**_common(keys, known, [x, lines, *panels]), x=x, lines=lines, panels=panels)


def _checked(given: Any, keys: type[_Keys]) -> dict[str, Any]:
    values = with_known_keys(given, ("metric", *declared_by(keys)))
    if "metric" in values and "metrics" not in values:
        values["metrics"] = values.pop("metric")
    return check_values(declared_by(keys), values)


def _common(keys: _Keys, known: Vocabulary, placed: list[str]) -> dict[str, Any]:
    if keys.name and not re.fullmatch(r"(?!.*--)[A-Za-z0-9][A-Za-z0-9_-]{0,59}", keys.name):
        raise InputError(
            "name is that of a file and a LaTeX label, so use up to 60 of a-z, 0-9, _ and single -", "name"
        )
    for factor in (factor for factor in placed if placed.count(factor) > 1):
        raise InputError(f"{factor} is used twice; a setting can go in only one place")
    with within("where"):
        where = {known.factor(key): each(own, key, shown) for key, own in with_known_keys(keys.where or {}, ()).items()}
        for factor in where.keys() & {DESIGN, SCREENER, METRIC}:
            raise InputError(f"`where` takes settings; choose by name with `{factor}s`", factor)
    needed = {factor: where.get(factor) for factor in [*placed, *where] if factor not in (DESIGN, SCREENER, METRIC)}
    of_screeners = {factor: values for factor, values in needed.items() if factor.startswith(OF_SCREENER)}
    of_designs = {factor: values for factor, values in needed.items() if factor not in of_screeners}
    designs = _chosen(keys.designs, "designs", known.designs, of_designs)
    with within("width"):
        inches = _inches(keys.width)
    return {
        "name": keys.name,
        "metrics": [*dict.fromkeys(each(keys.metrics, "metrics", lambda word: known.column(word, designs)))],
        "designs": designs,
        "screeners": _chosen(keys.screeners, "screeners", known.screeners, of_screeners),
        "caption": " ".join(keys.caption.split()),
        "inches": inches,
    }


def _chosen(given: Any, key: str, members: Mapping[str, Member], needed: Mapping[str, list[Any] | None]) -> list[str]:
    """Those named, or all, that have each needed setting: with one of its values, if any are given."""
    lists = each(given, key, lambda word: members_named(word, members, key.removesuffix("s")))
    names = [*dict.fromkeys(name for own in lists for name in own)] or [*members]
    for factor, values in needed.items():
        settings = {name: members[name].settings[factor] for name in names if factor in members[name].settings}
        if not settings:
            raise InputError(f"none of these {key} has the setting {factor}", key)
        for value in (value for value in values or () if value not in settings.values()):
            have = ", ".join(map(str, dict.fromkeys(settings.values())))
            raise InputError(f"none of these {key} has {factor} = {value}; they have {have:.200}", "where")
        # A screener without the setting is a rival to show beside each of its values, unless it is on an axis.
        exempt = [name for name in names if name not in settings] if values and key == "screeners" else []
        names = [
            name for name in names if name in exempt or (name in settings and (not values or settings[name] in values))
        ]
    return names


def _inches(width: Any) -> float | None:
    if width is None:
        return None
    if (name := spelling(str(width), INCHES)) in INCHES:
        return INCHES[name]
    length = re.fullmatch(r"(\d+\.?\d*) *(mm|cm|in|pt)?", str(width))
    inches = float(length[1]) / {"mm": 25.4, "cm": 2.54, "pt": 72.27}.get(length[2], 1) if length else 0
    if not _WIDTHS[0] <= inches <= _WIDTHS[1]:
        raise InputError(
            f"width is column, page, or a length from {_WIDTHS[0]} to {_WIDTHS[1]} inches, such as 3.3in or 84mm, "
            f"not {width!r}"
        )
    return inches
