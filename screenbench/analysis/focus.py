"""One screener against its best rival on each design."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from screenbench.analysis.paired import ALPHA, Paired, compare_rates, holm
from screenbench.analysis.results import Analysis


@dataclass(frozen=True)
class Duel:
    design: str
    rival: str
    test: Paired  # of one number each; the focus comes first
    p_holm: float  # over its rivals on this design

    @property
    def result(self) -> Literal["wins", "ties", "loses"]:
        return "ties" if self.p_holm >= ALPHA else "wins" if self.test.difference > 0 else "loses"


def metric_for(results: Analysis, label: str) -> str:
    """A screen keeps many columns on purpose, and so is never correctly fitted."""
    cells = [
        cells[label] for cells in results.cells.values() if cells[label].true_count and cells[label].finished.any()
    ]
    large = [
        cell.is_large(results.rows[cell]["model_size"]) and not results.rows[cell]["correctly_fitted"] for cell in cells
    ]
    return "coverage" if 2 * sum(large) > len(large) else "correctly_fitted"


def duels(results: Analysis, label: str, metric: str) -> Iterator[Duel]:
    """On the designs where it and some rival are complete. Other screeners in focus are no rivals."""
    for design in results.cells:
        values = {
            k: own for k, own in results.contestants(design, metric).items() if results.cells[design][k].finished.any()
        }
        rivals = [other for other in values if other not in results.manifest.report.focus]
        if label in values and rivals and (metric != "coverage" or results.has_signal(design)):
            table = np.array([values[other] for other in rivals])
            sizes = [results.rows[results.cells[design][other]]["model_size"] for other in rivals]
            tests, best = compare_rates(values[label], table), np.lexsort((sizes, -table.mean(axis=1)))[0]
            yield Duel(design, rivals[best], Paired(*(field[best] for field in tests)), float(holm(tests.p)[best]))
