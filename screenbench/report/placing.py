"""Where each cell of a run goes in a table or a figure. Nothing is averaged: every cell keeps a place of its own."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from screenbench.analysis.cells import Cell
from screenbench.analysis.results import Analysis
from screenbench.report.descriptions import by_base, describe, mention, varied_keys
from screenbench.report.names import Names
from screenbench.report.typeset import capitalised, joined
from screenbench.report.wording import replications_text
from screenbench.scenario.vocabulary import Member, design_member, screener_member
from screenbench.store.options import DESIGN, METRIC, OF_SCREENER, SCREENER, Exhibit

_DESIGNS_DESCRIBED = 3


class Level(NamedTuple):
    """One value of a factor. They sort as they come in the scenario."""

    place: int
    value: Any
    heading: str  # with the factor's name, where that is needed


class Placing:
    """`design` and `screener` stand for all that the `placed` settings leave to be said of one."""

    def __init__(self, results: Analysis, names: Names, exhibit: Exhibit, placed: Collection[str]) -> None:
        self._results, self._names = results, names
        self.cells = [results.cells[design][label] for design in exhibit.designs for label in exhibit.screeners]
        self.designs = [cell.design for cell in self.cells[:: len(exhibit.screeners)]]
        self._designs = {own.name: design_member(own.base_name, own.grid, own.spec) for own in self.designs}
        self._screeners = {
            own.label: screener_member(own.base_label or own.label, own.grid, own.spec)
            for own in (cell.screener for cell in self.cells[: len(exhibit.screeners)])
        }
        self.tied: dict[str, None] = {}  # settings that change with the placed ones, and so have no place
        settings = [key for key in placed if key not in (DESIGN, SCREENER, METRIC)]
        screeners = {label: self._screener_heading(label, placed) for label in self._screeners}
        self._rest = {
            DESIGN: _told_apart(self._design_headings(settings), self._designs, settings),
            SCREENER: _told_apart(screeners, self._screeners, settings),
        }
        self._levels: dict[str, dict[Any, Level]] = {}

    def level(self, cell: Cell, factor: str, metric: str = "") -> Level:
        if factor in (DESIGN, SCREENER):
            value = self._rest[factor][cell.design.name if factor == DESIGN else cell.screener.label]
        elif factor == METRIC:
            value = self._names.metric(metric, self._results.metric_of(metric).kind)
        elif factor.startswith(OF_SCREENER):
            value = self._screeners[cell.screener.label].settings.get(factor, "default")
        else:
            value = self._designs[cell.design.name].settings.get(factor, "default")
        levels, key = self._levels.setdefault(factor, {}), metric if factor == METRIC else value
        if key not in levels:
            heading = value if factor in (DESIGN, SCREENER, METRIC) else self._names.assignment(factor, value)
            levels[key] = Level(len(levels), value, heading)
        return levels[key]

    def text(self, factor: str, level: Level) -> str:
        """Without the factor's name."""
        return level.heading if factor in (DESIGN, SCREENER, METRIC) else self._names.value(factor, level.value)

    def varies(self, factor: str) -> bool:
        return len(set(self._rest[factor].values())) > 1

    def title(self, factor: str) -> str:
        return factor.capitalize() if factor in (DESIGN, SCREENER, METRIC) else self._names.setting(factor)

    @property
    def mention(self) -> str:
        """With the settings of its grid that are held at one value."""
        bases, grid = list(by_base(self.designs)), self.designs[0].grid
        held = [key for key in grid if len(bases) == 1 and _count(self._designs.values(), [key]) == 1]
        settings = joined(self._names.assignment(key, grid[key]) for key in held)
        return mention(bases, self._names) + (" (" + settings + ")" if settings else "")

    @property
    def only_screener(self) -> str:
        return "" if self.varies(SCREENER) else next(iter(self._rest[SCREENER].values()))

    @property
    def scope(self) -> str:
        """As in "over 100 replications", with the screener if there is only one."""
        own = " of " + self.only_screener if self.only_screener else ""
        return f"over {replications_text(self._results.manifest, self.designs)}" + own

    @property
    def description(self) -> str:
        """Of the designs, if they are few."""
        bases = by_base(self.designs)
        described = (
            capitalised(mention([base], self._names)) + " has " + describe(own, self._names) + "."
            for base, own in bases.items()
        )
        return joined(described, " ") if len(bases) <= _DESIGNS_DESCRIBED else ""

    def tied_to(self, factors: Sequence[str]) -> list[str]:
        """Those of the `tied` settings that these factors alone decide, within each grid."""
        keys = [key for key in factors if key not in (DESIGN, SCREENER, METRIC)]
        grids = [[self._designs[design.name] for design in own] for own in by_base(self.designs).values()]
        return [key for key in self.tied if all(_count(own, [*keys, key]) == _count(own, keys) for own in grids)]

    def _design_headings(self, placed: Sequence[str]) -> dict[str, str]:
        headings, bases = dict[str, str](), by_base(self.designs)
        for base, own in bases.items():
            members = [self._designs[design.name] for design in own]
            keys = [key for whole in varied_keys(own) for key in _parts_of(whole, placed, members) if key not in placed]
            # One that goes with the placed ones, as in `cases`, would leave each of their values a place to itself.
            left = [key for key in keys if _count(members, [*placed, key]) > _count(members, placed)]
            self.tied |= {key: None for key in keys if key not in left and _count(members, [key]) > 1}
            for design, member in zip(own, members, strict=True):
                values = {key: member.settings[key] for key in left if key in member.settings}
                settings = [self._names.assignment(key, value) for key, value in values.items()]
                named = len(bases) > 1 or not settings
                headings[design.name] = joined([self._names.label(base) if named else "", *settings])
        return headings

    def _screener_heading(self, label: str, placed: Collection[str]) -> str:
        own = self._screeners[label]
        left = [self._names.assignment(key, value) for key, value in own.grid.items() if key not in placed]
        if len(left) == len(own.grid) and self._names.is_typeset(label):
            return self._names.label(label)
        return self._names.label(own.base) + " (" + joined(left) + ")" if left else self._names.label(own.base)


def _count(members: Iterable[Member], keys: Sequence[str]) -> int:
    return len({tuple(own.settings.get(key) for key in keys) for own in members})


def _parts_of(key: str, placed: Sequence[str], members: Sequence[Member]) -> list[str]:
    """A whole generator, if one of its parameters is placed, as its kind and its others."""
    if not any(own.startswith(f"{key}.") for own in placed):
        return [key]
    return [*{own: None for member in members for own in member.settings if own.startswith(f"{key}.")}]


def _told_apart(headings: Mapping[str, str], members: Mapping[str, Member], placed: Collection[str]) -> dict[str, str]:
    """Where two would still share a place, their full names."""
    places = {name: (headings[name], *map(own.settings.get, placed)) for name, own in members.items()}
    counts = Counter(places.values())
    return {name: heading if counts[places[name]] == 1 else name for name, heading in headings.items()}
