"""Which features are significant, and which of those only echo the others."""

from collections.abc import Sequence

import numpy as np

from screenbench.exploration.clusters import Cluster
from screenbench.screening.data import Data
from screenbench.screening.evidence import Evidence

LEVEL = 0.05
MOST_ALONE = 200  # features that are tested on their own


def split_evidence(data: Data, splits: int) -> Evidence:
    """For the table's columns."""
    found = data.run({"method": "multi_split", "splits": splits}).evidence
    return (found or Evidence.of([])).renumbered(data.columns)


def associated_alone(data: Data) -> list[int]:
    """The table's columns that are significant by themselves, after Bonferroni's correction, best first."""
    best = data.run({"method": "sis", "size": MOST_ALONE}).ranking[:MOST_ALONE].tolist()
    return [int(data.columns[j]) for j in best if data.p_values([j])[0] * data.d <= LEVEL]


def significant(
    data: Data, evidence: Evidence | None, clusters: Sequence[Cluster]
) -> tuple[list[Cluster], list[Cluster]]:
    """Those that the fit of them all needs, and the rest.

    In the splits that miss a true column its neighbour is significant, but it adds nothing to that column.
    """
    needed = [cluster for cluster in clusters if evidence and evidence.for_any(cluster.members) <= LEVEL]
    echoes = []
    while len(needed) > 1:
        p = data.p_values(np.searchsorted(data.columns, [cluster.leader for cluster in needed]))
        if p.max() <= LEVEL:
            break
        echoes.append(needed.pop(len(p) - 1 - int(p[::-1].argmax())))
    return needed, echoes[::-1]
