"""Features so nearly equal that any one can stand in for the others."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from screenbench.matrix.frame import frame_of
from screenbench.tables.features import Features

NEAR_DUPLICATE = 0.95  # absolute correlation

StandIns = dict[int, list[tuple[int, float]]]  # by column: others and their correlations with it, closest first


@dataclass(frozen=True, eq=False)
class Cluster:
    leader: int
    others: list[tuple[int, float]]  # and their correlations with the leader, closest first

    @property
    def members(self) -> list[int]:
        return [self.leader, *(j for j, _ in self.others)]


def near_duplicates(features: Features, columns: Iterable[int]) -> StandIns:
    """In the samples as they were given: kept columns and groups play no part."""
    found: StandIns = {j: [] for j in sorted(set(columns))}
    if not found:
        return found
    frame, chosen = frame_of(features.table, features.rows, features.columns), list(found)
    targets = frame.load(np.searchsorted(frame.columns, chosen)) / len(features.rows)
    for which in frame.blocks():
        correlations = targets @ frame.load(which).T
        for k, other in zip(*np.nonzero(np.abs(correlations) >= NEAR_DUPLICATE), strict=True):
            if (column := int(frame.columns[which[other]])) != chosen[k]:
                found[chosen[k]].append((column, float(correlations[k, other])))
    return {j: sorted(others, key=lambda pair: -abs(pair[1])) for j, others in found.items()}


def clusters_of(columns: Iterable[int], stand_ins: StandIns) -> list[Cluster]:
    """Each column in turn leads those of its near-duplicates that are free. Chains would join a whole spectrum."""
    clusters, taken = [], set[int]()
    for j in columns:
        if j not in taken:
            clusters.append(Cluster(j, [pair for pair in stand_ins[j] if pair[0] not in taken]))
            taken.update(clusters[-1].members)
    return clusters
