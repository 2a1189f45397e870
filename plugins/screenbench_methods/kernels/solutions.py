"""The solutions that a penalised path has kept, stored sparsely."""

from typing import NamedTuple

import numpy as np

from screenbench import Path
from screenbench.kernels import Array, Floats, Indices
from screenbench.kernels.compiled import kernel, part
from screenbench.matrix import Source
from screenbench_methods.kernels.active_set import ActiveSet, refit_rss, restore
from screenbench_methods.kernels.quadratic import Quadratic


class Solutions(NamedTuple):
    filled: Indices  # one number
    lambdas: Floats  # per solution
    rss: Floats  # per solution, of its least-squares refit
    starts: Indices  # where each solution begins in `ranks` and `values`, and where the last ends
    ranks: Array  # of the active columns, in their order
    values: Floats
    ranked: Indices  # one number: how many columns have entered
    ranking: Indices
    rank_of: Array


def no_solutions(d: int, room: int, max_size: int, capacity: int) -> Solutions:
    """With room for so many of `max_size` columns, of which one may have `capacity`."""
    return Solutions(
        filled=np.zeros(1, np.intp),
        lambdas=np.empty(room),
        rss=np.empty(room),
        starts=np.zeros(room + 1, np.intp),
        ranks=np.empty(room * max_size + capacity, np.int32),
        values=np.empty(room * max_size + capacity),
        ranked=np.zeros(1, np.intp),
        ranking=np.empty(d, np.intp),
        rank_of=np.full(d, -1, np.int32),
    )


def as_path(kept: Solutions, rss_scale: float | None, *, capped: bool) -> Path:
    count, ranked = int(kept.filled[0]), int(kept.ranked[0])
    starts, coefs = kept.starts[: count + 1], np.zeros((count, ranked))
    coefs[np.repeat(np.arange(count), starts[1:] - starts[:-1]), kept.ranks[: starts[-1]]] = kept.values[: starts[-1]]
    rss = None if rss_scale is None else kept.rss[:count] * rss_scale
    return Path(kept.ranking[:ranked], coefs != 0, coefs, rss, kept.lambdas[:count], capped=capped)


@kernel
def last_size(kept: Solutions) -> int:
    count = kept.filled[0]
    return kept.starts[count] - kept.starts[max(count - 1, 0)]


@kernel
def keep(kept: Solutions, active: ActiveSet) -> float:
    """Add the active set's solution, and return the RSS of its refit."""
    count, start = kept.filled[0], kept.starts[kept.filled[0]]
    for a in range(active.size[0]):
        j = active.columns[a]
        if kept.rank_of[j] < 0:
            kept.rank_of[j], kept.ranking[kept.ranked[0]] = kept.ranked[0], j
            kept.ranked[0] += 1
        kept.ranks[start + a], kept.values[start + a] = kept.rank_of[j], active.beta[a]
    kept.lambdas[count], kept.rss[count] = active.lam[0], refit_rss(active)
    kept.starts[count + 1], kept.filled[0] = start + active.size[0], count + 1
    return kept.rss[count]


@part
def go_back(kept: Solutions, active: ActiveSet, source: Source, quadratic: Quadratic | None) -> None:
    """Make the last solution the active set's again."""
    stop = kept.starts[kept.filled[0]]
    start = stop - last_size(kept)
    restore(active, source, quadratic, kept.ranking, kept.ranks[start:stop], kept.values[start:stop])
    if quadratic is not None:
        quadratic.is_lost[0] = True
