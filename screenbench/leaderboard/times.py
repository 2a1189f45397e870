"""How much longer a screener takes than it did, as a log ratio for each block of consecutive replications.

Blocks are what is tested, since a burst of other work slows neighbouring replications alike.
"""

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.leaderboard.entry import TIME_BLOCKS, Outcomes


def quick_fit_ratios(old: Outcomes, new: Outcomes) -> Floats:
    """Of lower quartiles. Other work only adds time, so these are steady, but they miss a partial slowdown."""
    ratios = np.log(_lower_quartiles(new) / _lower_quartiles(old))
    return ratios[~np.isnan(ratios)]


def total_ratios(old: Outcomes, new: Outcomes) -> Floats:
    """Of the total times of the replications that both finished. Empty if just one entry is in format 1."""
    if len(old.relative_times) != len(new.relative_times):
        return np.empty(0)
    blocks = _blocks(np.array([old.relative_times, new.relative_times], dtype=float).T)
    totals = np.array([block[np.isfinite(block).all(axis=1)].sum(axis=0) for block in blocks])
    before, after = totals[totals[:, 0] > 0].T
    return np.log(after / before)


def _lower_quartiles(outcomes: Outcomes) -> Floats:
    known = [block[~np.isnan(block)] for block in _blocks(np.array(outcomes.relative_times, dtype=float))]
    return np.array([np.quantile(block, 0.25) if block.size else np.nan for block in known])


def _blocks(times: Floats) -> list[Floats]:
    return np.array_split(times, min(TIME_BLOCKS, len(times)))
