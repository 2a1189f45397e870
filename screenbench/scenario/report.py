"""The `report` block of a scenario, which changes no fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from annotated_types import Ge

from screenbench._base import limits
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.formula import Formula, formulas_among, worked_out
from screenbench._base.parameters import Parameter, check_values, declared_by, spelling
from screenbench.metrics.metric import Metric
from screenbench.metrics.ranking import MOST_INCLUSIONS, coverage_name, inclusion_name
from screenbench.plugins.registry import Registry
from screenbench.scenario.model import NamedScreener
from screenbench.store.manifest import ReportOptions


@dataclass(frozen=True)
class _ReportKeys:
    coverage_at: Any = field(default_factory=list)
    focus: Any = field(default_factory=list)


REPORT_KEYS = declared_by(_ReportKeys)
_SIZE = Parameter("a size", Annotated[int, Ge(1)], None)


def report_options(given: Any, screeners: Mapping[str, NamedScreener]) -> ReportOptions:
    keys = _ReportKeys(**check_values(REPORT_KEYS, given))
    sizes, focus = (
        [*value] if isinstance(value, list | tuple | range) else [value] for value in (keys.coverage_at, keys.focus)
    )
    limits.enforce(len(sizes), limits.COVERAGE_SIZES, "sizes", "coverage_at")
    for k, size in enumerate(sizes):
        with within("coverage_at", k):
            sizes[k] = formulas_among({_SIZE.name: _SIZE}, {_SIZE.name: size}).get(_SIZE.name) or _SIZE.check(size)
    labels: list[str] = []
    for name in (spelling(str(name), [*screeners, *(s.base_label for s in screeners.values())]) for name in focus):
        if not (own := [label for label, named in screeners.items() if name in (label, named.base_label)]):
            raise InputError(unknown("screener label", name, screeners), "focus")
        labels += own
    return ReportOptions(list(dict.fromkeys(map(str, sizes))), list(dict.fromkeys(labels)))


def summary_columns(report: ReportOptions, registry: Registry) -> list[str]:
    """Of the summary, for published figures."""
    own = [*map(coverage_name, report.coverage_at), *map(inclusion_name, range(MOST_INCLUSIONS))]
    return [*(column for metric in registry.all(Metric) for column in metric.value_columns), *own]


def check_coverage_sizes(report: ReportOptions, n: int, d: int) -> None:
    for k, size in enumerate(report.coverage_at):
        with within("coverage_at", k):
            worked_out({_SIZE.name: _SIZE}, {_SIZE.name: Formula(size)}, n=n, d=d)
