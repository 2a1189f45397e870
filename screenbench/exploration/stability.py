"""How often subsamples select each feature, and how often the favourite would be selected if nothing mattered."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Indices
from screenbench.exploration.clusters import near_duplicates
from screenbench.exploration.resamples import Resamples, fit_each, surviving
from screenbench.families.interface import Family
from screenbench.screening.data import Data

PERMUTED_SUBSAMPLES = 20
_FAVOURITES = 3  # of each permutation, whose near-duplicates are looked for

Picks = Mapping[str, Callable[[Data], Indices]]  # by method, what gives the table's columns that it selects


@dataclass(frozen=True, eq=False)
class Votes:
    """One method's selection in each subsample."""

    selections: list[set[int]]

    def share(self, columns: Collection[int]) -> float:
        """Of the subsamples that select any of these; NaN if none was drawn."""
        return sum(not own.isdisjoint(columns) for own in self.selections) / (len(self.selections) or math.nan)

    def favourites(self) -> list[int]:
        return [j for j, _ in Counter(j for own in self.selections for j in sorted(own)).most_common(_FAVOURITES)]


def collect_votes(
    resamples: Resamples,
    picks: Picks,
    subsamples: Sequence[Indices],
    failures: dict[str, str],
    starting: Callable[[], None],
    response: Family | None = None,
) -> dict[str, Votes]:
    def vote(rows: Indices) -> dict[str, Indices]:
        starting()
        return fit_each(picks, resamples.part(rows, response), failures)

    rounds = resamples.each(vote, subsamples)
    return {label: Votes([set(own[label].tolist()) for own in rounds]) for label in surviving(picks, failures)}


def null_frequencies(
    resamples: Resamples, picks: Picks, subsamples: Sequence[Indices], permutations: int, starting: Callable[[], None]
) -> dict[str, float]:
    """By method, the most that any cluster reaches under permuted responses. NaN if it fails on one."""
    failures: dict[str, str] = {}
    trials = [
        collect_votes(resamples, picks, subsamples[:PERMUTED_SUBSAMPLES], failures, starting, resamples.permuted())
        for _ in range(permutations if subsamples else 0)
    ]
    favourites = (j for trial in trials for votes in trial.values() for j in votes.favourites())
    stand_ins = near_duplicates(resamples.dataset.features, favourites)

    def highest(votes: Votes) -> float:
        return max((votes.share([j, *(k for k, _ in stand_ins[j])]) for j in votes.favourites()), default=0.0)

    found = {label: [highest(trial[label]) for trial in trials] for label in surviving(picks, failures)}
    return {label: max(found.get(label) or [np.nan]) for label in picks}
