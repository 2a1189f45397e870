"""The one preparation that every screener shares: centre, project out covariates, scale, drop constants."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from screenbench._base.arrays import NO_INDICES, Array, Floats, Indices, read_only
from screenbench._base.threads import split
from screenbench.screening.inputs import Table
from screenbench.screening.source import Source
from screenbench.screening.tolerances import EXACT_FIT, IN_SPAN

BLOCK_ELEMENTS = 1 << 18


@dataclass(frozen=True, eq=False)
class Frame:
    """Some rows and columns of a table, and the recipe that standardises them."""

    table: Table
    rows: Indices
    columns: Indices  # ascending
    means: Floats
    scales: Floats
    basis: Floats
    own_means: bool = True  # false if the means are those of a larger population

    @cached_property
    def source(self) -> Source:
        return self.scaled(1.0)

    def scaled(self, factor: float) -> Source:
        """The standardised columns times a factor, for compiled code."""
        matrix, transposed = _stored(self.table.values)
        rows, columns = _unsigned(self.rows), _unsigned(self.columns)
        every_row = transposed and _is_every_row(self.rows, self.table)
        factors = factor / self.scales
        return Source(matrix, transposed, every_row, rows, columns, self.means, factors, self.own_means, self.basis)

    def only(self, which: Array) -> "Frame":
        return replace(self, columns=self.columns[which], means=self.means[which], scales=self.scales[which])

    def unscaled(self) -> "Frame":
        """The same rows and columns with the caller's own values."""
        d = len(self.columns)
        return Frame(self.table, self.rows, self.columns, np.zeros(d), np.ones(d), self.basis[:0], own_means=False)

    def load(self, which: Indices) -> Floats:
        """The standardised columns, one to a row."""
        import screenbench.screening.kernels as kernels

        out = np.empty((len(which), len(self.rows)))
        split(kernels.load_columns, self.source, np.array(which, np.intp), out, count=len(which), cost=len(self.rows))
        return out

    def blocks(self) -> list[Indices]:
        """The column numbers, in runs small enough to load at once."""
        d, step = len(self.columns), max(8, BLOCK_ELEMENTS // len(self.rows))
        return [np.arange(start, min(start + step, d)) for start in range(0, d, step)]


def standardise(
    table: Table, rows: Indices, columns: Indices, response: Floats, keep: Indices = NO_INDICES
) -> tuple[Frame, Floats, Floats]:
    """Return the frame of the columns that remain, the prepared y, and each column's xᵀy / n."""
    import screenbench.screening.kernels as kernels

    n, y = len(rows), np.array(response, dtype=np.float64)
    total = kernels.centre(y)
    frame, marginal = _centre_and_scale(table, rows, columns, y)
    if not keep.size:
        return frame, y, marginal

    basis = _basis(_centre_and_scale(table, rows, keep, y)[0])
    for _ in range(2):
        y -= (basis @ y) @ basis
    if y @ y <= EXACT_FIT * total:
        y[:] = 0.0
    frame = Frame(table, rows, frame.columns, frame.means, frame.scales, basis)
    left = np.empty(len(frame.columns))
    for which in frame.blocks():
        block = frame.load(which)
        left[which] = np.einsum("ji,ji->j", block, block) / n
        marginal[which] = block @ y / n
    usable, shrinkage = left >= IN_SPAN, np.sqrt(left)
    frame = Frame(table, rows, frame.columns, frame.means, frame.scales * shrinkage, basis).only(usable)
    return frame, y, marginal[usable] / shrinkage[usable]


def marginal_estimates(frame: Frame, y: Floats) -> Floats:
    """Each standardised column's xᵀy / n."""
    _, total, _, cross = _sums(frame.table, frame.rows, frame.columns, y)
    return (cross - total * y.mean()) / (len(y) * frame.scales)


def _centre_and_scale(table: Table, rows: Indices, columns: Indices, y: Floats) -> tuple[Frame, Floats]:
    import screenbench.screening.kernels as kernels

    moments = _sums(table, rows, columns, y)
    irregular = kernels.finish_moments(moments, len(rows))
    frame, marginal = Frame(table, rows, columns, moments[0], moments[1], np.empty((0, len(rows)))), moments[2]
    if not irregular:
        return frame, marginal
    if np.isnan(frame.scales).any():
        raise table.refuse_column(int(columns[np.isnan(frame.scales).argmax()]), rows)
    return frame.only(frame.scales > 0), marginal[frame.scales > 0]


def _sums(table: Table, rows: Indices, columns: Indices, y: Floats) -> Floats:
    import screenbench.screening.kernels as kernels

    values = table.values
    few = 4 * len(columns) < values.shape[1]
    if few:
        values = read_only(values[:, columns])
    matrix, transposed = _stored(values)
    d = values.shape[1]
    out, y = np.empty((4, d)), np.array(y)
    if transposed:
        every_row = _is_every_row(rows, table)
        split(kernels.transposed_column_sums, matrix, _unsigned(rows), every_row, y, out, count=d, cost=len(rows))
    else:
        split(kernels.column_sums, matrix, _unsigned(rows), y, out, count=d, cost=len(rows))
    return out if len(columns) == d else out.take(columns, axis=1)


def _basis(covariates: Frame) -> Floats:
    import screenbench.screening.kernels as kernels

    basis, count = covariates.load(np.arange(len(covariates.columns))), 0
    for k in range(len(basis)):
        basis[count] = basis[k]
        count += kernels.orthonormalise(basis, count, np.empty(count + 1))
    return basis[:count]


def _stored(values: Array) -> tuple[Array, bool]:
    return (values, False) if values.flags.c_contiguous else (values.T, True)


def _unsigned(indices: Indices) -> Array:
    return read_only(indices.view(np.uintp))


def _is_every_row(rows: Indices, table: Table) -> bool:
    return len(rows) == len(table.values) and rows.tobytes() == np.arange(len(rows)).tobytes()
