"""How much longer a screener takes than it did, on the same data."""

import numpy as np

from screenbench.arrays import Floats
from screenbench.leaderboard.entry import TIME_BLOCKS, Outcomes


def log_time_ratios(old: Outcomes, new: Outcomes) -> Floats:
    """For each block of replications, of the total times of those that both finished.

    A total misses no data set that has become slow. Blocks are what is tested, since a burst of other work slows
    neighbouring replications alike.
    """
    then, now = (np.array(side.relative_times, dtype=float) for side in (old, new))
    if len(then) != len(now):  # one is in format 1
        then, now = _lower_quartiles(then), _lower_quartiles(now)
    blocks = np.array_split(np.column_stack([then, now]), min(TIME_BLOCKS, len(now)))
    totals = np.array([block[np.isfinite(block).all(axis=1)].sum(axis=0) for block in blocks])
    before, after = totals[totals[:, 0] > 0].T
    return np.log(after / before)


def _lower_quartiles(times: Floats) -> Floats:
    known = [block[~np.isnan(block)] for block in np.array_split(times, TIME_BLOCKS)]
    return np.array([np.quantile(block, 0.25) if block.size else np.nan for block in known])
