"""One entry of a scenario that stands for many: `cases`, which go together, crossed with every value of a `grid`."""

import itertools
import math
import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from screenbench._base import limits
from screenbench._base.errors import InputError, within
from screenbench._base.parameters import with_known_keys

Spell = Callable[[str], str]  # a key as it should be written, or an InputError


@dataclass(frozen=True)
class Setting:
    values: dict[str, Any]  # by keys such as n or predictors.rho
    case: int
    from_case: frozenset[str]

    def applied(self, base: Mapping[str, Any], naming: str) -> dict[str, Any]:
        """`naming` is the key that a bare name stands for, such as `kind`."""
        spec = dict(base)
        for key in sorted(self.values, key=lambda key: key.count(".")):  # whole parts first, then their parameters
            spec = _with_value(spec, key.split("."), self.values[key], naming)
        return spec

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Place an error in one of its values where that value is written."""
        try:
            yield
        except InputError as error:
            keys = (
                ".".join(map(str, error.location[:depth])).casefold() for depth in range(len(error.location), 0, -1)
            )
            if key := next((own for key in keys for own in self.values if own.casefold() == key), None):
                error.location = ("cases", self.case, key) if key in self.from_case else ("grid", key)
            raise


@dataclass(frozen=True)
class Variation:
    cases: list[dict[str, Any]]
    grid: dict[str, list[Any]]

    @classmethod
    def of(cls, cases: Any, grid: Any, spell: Spell) -> Variation:
        with within("cases"):
            own_cases = _cases(cases, spell)
        with within("grid"):
            own_grid = {spell(key): _values(key, values) for key, values in with_known_keys(grid or {}, ()).items()}
            for key in (key for key in own_grid if any(key in case for case in own_cases)):
                raise InputError(f"{key} is set by `cases` too; keep it in one of them", key)
        return cls(own_cases, own_grid)

    @property
    def count(self) -> int:
        return len(self.cases) * math.prod(map(len, self.grid.values()))

    @cached_property
    def folder(self) -> str:
        """The one that holds all its absolute paths, which is nobody's business in a report."""
        texts = [str(text) for text in _leaves([self.cases, self.grid]) if isinstance(text, str | os.PathLike)]
        paths = [os.path.dirname(text) for text in texts if os.path.isabs(text)]
        return os.path.join(os.path.commonpath(paths), "") if paths else ""

    def __iter__(self) -> Iterator[Setting]:
        for (number, case), *combination in itertools.product(enumerate(self.cases), *self.grid.values()):
            yield Setting(case | dict(zip(self.grid, combination, strict=True)), number, frozenset(case))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    else:
        yield value


def _cases(cases: Any, spell: Spell) -> list[dict[str, Any]]:
    if not isinstance(cases or [], list | tuple):
        raise InputError(
            "cases needs a list, such as [{n: 100, d: 1000}, {n: 200, d: 5000}]; lists of values go in `grid`"
        )
    found = []
    for number, case in enumerate(cases or [{}]):
        with within(number):
            found.append({spell(key): value for key, value in with_known_keys(case, ()).items()})
    return found


def _values(key: str, values: Any) -> list[Any]:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    if not isinstance(values, list | tuple | range) or not values:
        raise InputError(f"{key} needs a list of values, such as [100, 200]", key)
    limits.enforce(len(values), limits.DESIGNS, "values", key)
    return list(values)


def _with_value(spec: Any, path: list[str], value: Any, naming: str) -> dict[str, Any]:
    head, *rest = path
    own = with_known_keys({naming: spec} if isinstance(spec, str) else spec or {}, [head])
    with within(head):
        return own | {head: _with_value(own.get(head), rest, value, naming) if rest else value}


def shown(value: Any, above: str = "") -> Any:
    """A value as it appears in names and tables, where a path leaves out the folder `above`."""
    if isinstance(value, Mapping):
        params = (f"{key}={shown(item, above)}" for key, item in value.items() if key not in ("kind", "method"))
        return " ".join([str(value.get("kind", value.get("method", ""))), *params]).strip()
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return int(value) if float(value).is_integer() else float(f"{value:.12g}")
    return str(value).removeprefix(above)


def name_with(base: str, values: Mapping[str, Any]) -> str:
    return f"{base} ({', '.join(f'{key}={value}' for key, value in values.items())})" if values else base


def told_apart(cells: Sequence[tuple[str, int, bool]]) -> list[str]:
    """Base names, from each cell's own, its entry's position and whether that has a grid.

    Entries of one name would pass for one grid. So one with no grid keeps the name, or else the first does.
    """
    entries: dict[str, list[int]] = {}
    for base, position, _ in sorted(dict.fromkeys(cells), key=lambda cell: cell[2]):
        entries.setdefault(base, []).append(position)
    numbers = (entries[base].index(position) for base, position, _ in cells)
    return [f"{base} #{number + 1}" if number else base for (base, *_), number in zip(cells, numbers, strict=True)]


def checked_name(value: Any, key: str) -> str:
    name = " ".join(str(value).split())
    if not isinstance(value, str | int | float) or not name or any(unicodedata.category(c) == "Cc" for c in name):
        raise InputError(f"{key} must be some printable text, not {value!r}", key)
    return name
