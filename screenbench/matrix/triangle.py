"""A tall frame as the triangular factor of its QR decomposition, which has the same inner products in few rows."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.matrix.dense import Dense
from screenbench.matrix.frame import Frame
from screenbench.matrix.table import Table

_LEAST_ROWS, _MOST_BLOCKS = 2048, 64
_WELL_APART = 1e-4  # of a vector's square norm, left by those before it


def triangle_of(frame: Frame, y: Floats) -> Floats:
    """Its columns are the frame's, and then y, with their mean products, and turned so that each sums to zero."""
    size = len(frame.columns) + 1
    factor = np.vstack([np.zeros(size), _factor(frame, y)[-size:, -size:]]) * math.sqrt((size + 1) / len(y))
    mirror = (np.arange(size + 1) == 0) - 1 / math.sqrt(size + 1)  # which takes the empty row to the constant
    return np.asarray(factor - np.outer(mirror, mirror @ factor / mirror[0]))


def frame_over(columns: Floats) -> Frame:
    """Of columns that are standardised already."""
    (n, d), table = columns.shape, Table(Dense(np.asfortranarray(columns)))
    return Frame(table, np.arange(n), np.arange(d), np.zeros(d), np.ones(d), np.empty((0, n)))


def _factor(frame: Frame, y: Floats) -> Floats:
    """By Cholesky's method, which is several times as fast, unless that would lose digits."""
    gram = np.asarray(sum(block @ block.T for block in _blocks(frame, y)))
    with suppress(np.linalg.LinAlgError):
        factor = np.linalg.cholesky(gram).T
        if (np.diag(factor) ** 2 > _WELL_APART * np.diag(gram)).all():
            return factor
    factor = np.zeros_like(gram)
    for block in _blocks(frame, y):
        factor = np.asarray(np.linalg.qr(np.vstack([factor, block.T]), mode="r"))
    return factor


def _blocks(frame: Frame, y: Floats) -> Iterator[Floats]:
    """A few rows at a time. The intercept and the covariates come first, which projects them out of the rest."""
    step, every = max(_LEAST_ROWS, len(y) // _MOST_BLOCKS), np.arange(len(frame.columns))
    for own in (slice(start, start + step) for start in range(0, len(y), step)):
        rows = frame.rows[own]
        plain = replace(frame, rows=rows, basis=np.empty((0, len(rows))), own_means=False)
        yield np.vstack([np.ones(len(rows)), frame.basis[:, own], plain.load(every), y[own]])
