"""What a `report` block can name: designs, screeners, their settings, and metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from screenbench._base.errors import InputError, unknown
from screenbench._base.parameters import spelling
from screenbench.metrics.builtin import applies
from screenbench.metrics.metric import QUANTILES
from screenbench.metrics.ranking import MOST_INCLUSIONS, coverage_name, inclusion_name
from screenbench.scenario.settings import parameters_of, settings_of
from screenbench.store.manifest import MetricEntry
from screenbench.store.options import DESIGN, METRIC, OF_SCREENER, SCREENER


@dataclass(frozen=True)
class Member:
    """A design or a screener."""

    base: str  # its name before a grid added its values
    grid: Mapping[str, Any]  # by factor
    settings: Mapping[str, Any]  # those, and the ones that no grid varies
    shape: tuple[int, int] = (0, 0)  # a design's n and d, with any formula worked out


@dataclass(frozen=True)
class Vocabulary:
    designs: Mapping[str, Member]
    screeners: Mapping[str, Member]
    families: Mapping[str, str]  # by design
    metrics: Sequence[MetricEntry]
    coverage_at: Sequence[str]

    @cached_property
    def _varied(self) -> list[str]:
        return [*{key: None for own in (*self.designs.values(), *self.screeners.values()) for key in own.grid}]

    @cached_property
    def factors(self) -> list[str]:
        fixed = {key: None for own in (*self.designs.values(), *self.screeners.values()) for key in own.settings}
        return [*dict.fromkeys([SCREENER, DESIGN, METRIC, *self._varied, *fixed])]

    @cached_property
    def columns(self) -> list[str]:
        return [*dict.fromkeys([*(own.name for own in self.metrics), *summary_columns(self.metrics, self.coverage_at)])]

    def factor(self, word: Any) -> str:
        """Its last part will do, as `rho` for `predictors.rho`."""
        for full in (spelling(prefix + str(word), self.factors) for prefix in ("", OF_SCREENER)):
            if full in self.factors:
                return full
        for known in (self._varied, self.factors):
            match [key for key in known if key.casefold().endswith(f".{word}".casefold())]:
                case [only]:
                    return only
                case [*several] if several:
                    raise InputError(f"{word} could be {' or '.join(several)}; give the whole name")
        raise InputError(unknown("setting", word, self.factors))

    def column(self, word: Any, designs: Sequence[str]) -> str:
        """Of the summary, or a metric, which one of these designs must be able to have."""
        if (column := spelling(str(word), self.columns)) not in self.columns:
            raise InputError(unknown("metric", word, self.columns))
        families = dict.fromkeys(self.families[design] for design in designs)
        if not any(applies(column, family) for family in families):
            raise InputError(f"{column} is not defined for a {' or '.join(families)} response")
        return column


def summary_columns(metrics: Sequence[MetricEntry], coverage_at: Sequence[str]) -> list[str]:
    """Uncertainty aside."""
    own = [[f"{m.name}_{suffix}" for suffix in QUANTILES] if m.kind == "quantiles" else [m.name] for m in metrics]
    series = [*map(coverage_name, coverage_at), *map(inclusion_name, range(MOST_INCLUSIONS))]
    return [*(column for columns in own for column in columns), *series]


def members_named(word: Any, members: Mapping[str, Member], what: str) -> list[str]:
    """The name of an entry with a grid stands for all its cells."""
    known = [*dict.fromkeys([*(own.base for own in members.values()), *members])]
    name = spelling(str(word), known)
    if found := [full for full, own in members.items() if name in (full, own.base)]:
        return found
    raise InputError(unknown(what, name, known))


def design_member(base: str, grid: Mapping[str, Any], spec: Mapping[str, Any]) -> Member:
    return Member(base, grid, settings_of(spec, grid), (spec["n"], spec["d"]))


def screener_member(base: str, grid: Mapping[str, Any], spec: Mapping[str, Any]) -> Member:
    factors = {OF_SCREENER + key: value for key, value in grid.items()}
    return Member(base, factors, parameters_of(spec, OF_SCREENER) | factors)
