"""One screener against its best rival on each design."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from screenbench.analysis.paired import Paired
from screenbench.analysis.results import Analysis
from screenbench.metrics.ranking import is_coverage


@dataclass(frozen=True)
class Duel:
    design: str
    rival: str
    test: Paired  # of one number each; the focus comes first
    result: Literal["wins", "ties", "loses"]


def metric_for(results: Analysis, label: str) -> str:
    """The one that it is ranked by. But a screen that keeps no more than are true is trying to be exact."""
    [standing] = (own for own in results.standings if label in own.labels)
    cells = [cells[label] for cells in results.cells.values()]
    is_roomy = 2 * sum(results.rows[cell]["model_size"] > cell.true_count for cell in cells) > len(cells)
    return "correctly_fitted" if standing.kind == "screens" and not is_roomy else standing.metric


def duels(results: Analysis, label: str, metric: str) -> Iterator[Duel]:
    """On the designs where it and some rival are complete. Other screeners in focus are no rivals."""
    for design, cells in results.cells.items():
        if is_coverage(metric) and not results.has_signal(design):
            continue
        contest = results.contest(design, metric, results.focus or results.ranked)
        own = [cells[other] for other in contest.labels]
        pairs = [
            k
            for k, (first, second) in enumerate(zip(contest.first, contest.second, strict=True))
            if contest.labels[first] == label and own[first].finished.any() and own[second].finished.any()
        ]
        if pairs:
            rivals = contest.second[pairs]
            sizes = [results.rows[own[k]]["model_size"] for k in rivals]
            best = pairs[np.lexsort((sizes, -contest.merits[rivals]))[0]]
            first, second = contest.first[best], contest.second[best]
            yield Duel(
                design,
                contest.labels[second],
                Paired(*(field[best] for field in contest.tests)),
                "wins" if contest.beats[first, second] else "loses" if contest.beats[second, first] else "ties",
            )
