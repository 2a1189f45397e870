"""Predictors taken from a user's table, so that known coefficients can be planted in real columns."""

import pathlib
from collections.abc import Hashable
from dataclasses import fields, replace
from functools import cache, lru_cache
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge

from screenbench._base.arrays import Floats, Indices
from screenbench._base.usage import signature
from screenbench.matrix.compact import Lazy, stays_compact
from screenbench.matrix.frame import Frame, frame_of
from screenbench.matrix.views import Part
from screenbench.simulation.generators import Sample
from screenbench.simulation.replication import fingerprints
from screenbench.tables.options import Decimal, Missing, Options

_SAME = 1e-9  # standard deviations


def file(
    n: int,
    d: int,
    rng: np.random.Generator,
    *,
    path: pathlib.Path,
    drop: tuple[str, ...] = (),
    transpose: bool = False,
    missing: Missing = "error",
    header: Annotated[int, Ge(0)] | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    id: str | None = None,
) -> Sample:
    """The standardised columns of a data table. A smaller n or d draws rows or columns afresh in each replication."""
    whole, _ = _read(
        path,
        drop=drop,
        transpose=transpose,
        missing=missing,
        header=header,
        sheet=sheet,
        decimal=decimal,
        id=id,
    )
    population = whole.only(_some(len(whole.columns), d, rng))

    def draw(rng: np.random.Generator) -> Any:
        rows, matrix = whole.rows[_some(len(whole.rows), n, rng)], whole.table.matrix
        if isinstance(matrix, Lazy) and stays_compact(n, d):
            return Part(matrix, rows, population.columns, population.means, population.scales)
        return replace(population, rows=rows, basis=np.empty((0, n))).load(np.arange(d)).T

    X = draw(rng)

    def covariance(which: Indices) -> Floats:
        values = population.load(which)
        return values @ values.T / len(whole.rows)

    @cache
    def prints() -> Floats:
        return np.abs(fingerprints(X))

    @cache
    def same_as(j: int) -> Indices:
        near = np.flatnonzero(np.abs(prints() - prints()[j]) < _SAME * n)
        gaps = [np.abs(X[:, near] - sign * X[:, [j]]).max(axis=0) for sign in (1, -1)]
        return near[np.minimum(*gaps) < _SAME]

    return Sample(X, covariance, same_as=same_as, again=draw)


def file_bytes(n: int, d: int, **params: Any) -> int | None:
    matrix = _read(**params)[0].table.matrix
    return matrix.held_bytes if isinstance(matrix, Lazy) and stays_compact(n, d) else None


def file_shape(**params: Any) -> tuple[int, int]:
    frame, _ = _read(**params)
    return len(frame.rows), len(frame.columns)


def file_notes(**params: Any) -> list[str]:
    return _read(**params)[1]


def check_file(n: int, d: int, **params: Any) -> None:
    rows, columns = file_shape(**params)
    if n > rows or d > columns:
        raise ValueError(f"n = {n} and d = {d} do not fit in the table's {rows} samples and {columns} usable columns")


def _some(count: int, size: int, rng: np.random.Generator) -> Indices:
    return np.arange(count) if size == count else np.sort(rng.choice(count, size, replace=False))


def _read(path: pathlib.Path, **params: Any) -> tuple[Frame, list[str]]:
    from screenbench.tables.files import parts_of

    options = Options(**{field.name: params[field.name] for field in fields(Options) if field.name in params})
    return _read_once(path, tuple(map(signature, parts_of(path))), options)


@lru_cache(maxsize=2)
def _read_once(path: pathlib.Path, state: Hashable, options: Options) -> tuple[Frame, list[str]]:
    from screenbench.tables.features import usable_features
    from screenbench.tables.files import reading
    from screenbench.tables.reader import read_sheet

    with reading(path):
        sheet = read_sheet(path, options)
        notes = list(sheet.notes)
        features = usable_features(sheet, options.missing, notes)
        frame = frame_of(features.table, features.rows, features.columns)
    if constant := len(features.columns) - len(frame.columns):
        notes.append(f"Left out constant columns: {constant:,}.")
    return replace(frame, own_means=False), notes
