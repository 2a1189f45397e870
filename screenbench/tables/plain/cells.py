"""The table among a text file's or a worksheet's rows."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Array
from screenbench.tables.grid import Grid, cell_grid
from screenbench.tables.lines import Row
from screenbench.tables.options import Options
from screenbench.tables.plain.layout import find_layout

_CELLS_CHECKED = 1_000_000


def plain_grid(rows: Iterator[Row], separator: str, options: Options, wanted: Collection[str]) -> Grid:
    """`wanted` are names that the caller expects in the header."""
    layout = find_layout(rows, options.header, wanted)
    grid = cell_grid(layout.header, layout.body, separator, options.decimal)
    grid.notes[:0] = [
        f"Skipped {what}." if what.startswith("the ") else f"Skipped {what}: {count:,}."
        for what, count in layout.skipped.items()
        if count
    ]
    if not _ends_with_totals(grid.values):
        return grid
    assert grid.text is not None
    grid.notes.append(f"Skipped {grid.place(-1)}, which holds the columns' totals or means.")
    return replace(grid, values=grid.values[:-1], text=grid.text[:-1])


def _ends_with_totals(table: Array) -> bool:
    """Whether the last row, whatever it is called, sums or averages the others to at least three digits."""
    part = table[:, : np.clip(_CELLS_CHECKED // len(table), 20, 200)]
    part = part[:, np.isfinite(part).all(axis=0)]
    part = part[:, np.ptp(part, axis=0) > 0]
    if len(part) < 5 or part.shape[1] < 3:
        return False
    above, slack = part[:-1], 1e-3 * part[:-1].std(axis=0)
    return any((np.abs(part[-1] - summary) <= slack).all() for summary in (above.sum(axis=0), above.mean(axis=0)))
