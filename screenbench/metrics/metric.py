"""A metric as a plugin declares it."""

import re
from dataclasses import dataclass

from screenbench._base.component import Component
from screenbench.store.manifest import MetricEntry
from screenbench.store.record import Direction, Kind

QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}
_OTHER_COLUMNS = re.compile(
    r"design|screener|replications?|failed|incomplete|status|message|support|at_cap|warnings"
    r"|n|d|predictors|coefficients|noise|mean|.*_(se|low|high|q\d\d)|(inclusion|coverage_at)_(\d+|[nd])"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(Component):
    """A function from an `Outcome` to a number, or to None where it is not defined.

    `kind` says how replications are summarised: a `rate` of yes/no events, as a percentage with a Wilson
    interval; a `mean`, with its standard error; a `median`; or `quantiles`.
    """

    kind: Kind = "mean"
    better: Direction | None = None

    role = "metric"
    offered = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in ("rate", "mean", "median", "quantiles") or self.better not in (
            "higher",
            "lower",
            None,
        ):
            raise ValueError(f"{self.name}: kind is rate, mean, median or quantiles, and better is higher or lower")
        if not self.name.isidentifier() or _OTHER_COLUMNS.fullmatch(self.name):
            raise ValueError(f"a metric cannot be named {self.name!r}: it must be one word that no other column uses")

    def entry(self, code: str = "") -> MetricEntry:
        return MetricEntry(self.name, self.kind, self.better, self.summary, code)
