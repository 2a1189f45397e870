"""Printed figures set beside our own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from screenbench.analysis.cells import Cell
from screenbench.analysis.estimates import estimate
from screenbench.analysis.intervals import wilson
from screenbench.analysis.results import Analysis
from screenbench.metrics.builtin import PERCENTAGES
from screenbench.store.manifest import Published


@dataclass(frozen=True)
class Reproduction:
    cell: Cell
    printed: Published
    is_rate: bool
    value: float
    low: float  # our 95% interval
    high: float

    @property
    def agrees(self) -> bool | None:
        """Whether the gap is within the Monte Carlo error of both studies and the printed figure's rounding."""
        if math.isnan(self.value + self.low):
            return None
        printed, count = self.printed.value, self.printed.replications
        ours = self.high - self.value if printed > self.value else self.value - self.low
        theirs = ours * math.sqrt(len(self.cell.status) / count) if count else 0.0
        if count and self.is_rate and 0 <= printed <= 100:  # Newcombe's interval for a difference
            low, high = wilson(printed * count / 100, count)
            theirs = printed - 100 * low if printed > self.value else 100 * high - printed
        # A number has lost its trailing zeros by now, so 3 may have been printed as 3.00.
        least = 1 if self.is_rate or self.printed.column in PERCENTAGES else 2
        decimals = max(least, len(f"{printed:.10f}".rstrip("0").partition(".")[2]))
        return abs(printed - self.value) <= math.hypot(ours, theirs) + 0.5 * 10**-decimals


def reproductions(results: Analysis) -> Iterator[Reproduction]:
    for design in results.manifest.designs:
        for printed in design.published:
            cell = results.cells[design.name][printed.screener]
            is_rate = results.metric_of(printed.column).kind == "rate"
            yield Reproduction(cell, printed, is_rate, *estimate(results, cell, printed.column))
