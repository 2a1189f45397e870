"""Screeners that run others on random parts of the data."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from screenbench import Data, Evidence, InputError, ScreenerSpec, Selection, rank
from screenbench.kernels import Floats, Indices, side_by_side
from screenbench_methods.screens import Size, rank_then_by_correlation, screen_size

Share = Annotated[float, Gt(0), Le(1)]


def stability(data: Data, *, base: ScreenerSpec = None, draws: Size = 100, threshold: Share = 0.6) -> Selection:
    """Stability selection: keep the columns that `base` selects on at least `threshold` of the half-samples.

    The default base is the largest lasso model with at most min(⌊n / log n⌋, max(5, √(0.8 d))) columns.
    """
    base = base or _lasso_up_to(min(screen_size(data, None), max(5, math.isqrt(4 * data.d // 5))))
    votes = np.zeros(data.d)
    for rows in _halves(data, draws):
        votes[data.run(base, rows=rows).support] += 1
    ranking = rank_then_by_correlation(data, votes)[: np.count_nonzero(votes)]
    return Selection(ranking[votes[ranking] >= threshold * draws - 1e-9], ranking)


def multi_split(
    data: Data,
    *,
    base: ScreenerSpec = None,
    splits: Size = 100,
    level: Annotated[float, Gt(0), Lt(1)] = 0.05,
    control: Literal["fwer", "fdr"] = "fwer",
) -> Selection:
    """Select on half of the samples and test on the rest, many times, and keep what is significant over all splits.

    `level` bounds the chance of any false column or, with `control: fdr`, their expected share.
    The default base is the largest lasso model with at most √(n / 2) columns, and fewer for classes and survival.
    """
    if data.redo:
        raise InputError("multi_split cannot follow a stage that has seen all the samples; make that stage its `base`")
    most = max(2, math.isqrt(_informative_rows(data) // 2))
    # With room for every column only the path's end matters, and a coarse grid has the same one.
    selector = base or _lasso_up_to(most) | ({"n_lambdas": 4} if most >= data.d else {})

    def test(halves: list[Indices]) -> tuple[Indices, Floats]:
        selected = data.run(selector, rows=np.sort(halves[0])).support
        return selected, data.p_values(selected, rows=np.sort(halves[1]))

    cells = 0 if base else data.n * data.d  # another base might draw from `rng`, in an order that threads would decide
    evidence = Evidence.of(side_by_side(test, (data.parts(2) for _ in range(splits)), cells))
    order = rank(-evidence.pooled)[: np.count_nonzero(np.isfinite(evidence.pooled))]
    bounds = np.full(len(order), level)
    if control == "fdr":  # their Theorem 3.3
        bounds *= np.arange(1, len(order) + 1) / np.sum(1 / np.arange(1, data.d + 1))
    size = np.flatnonzero(evidence.pooled[order] <= bounds).max(initial=-1) + 1
    return Selection(evidence.columns[order[:size]], evidence.columns[order], evidence=evidence)


def resampled_sis(data: Data, *, size: Size | None = None, draws: Size = 50, l1_ratio: Share = 0.5) -> Selection:
    """SIS and then the elastic net on each half-sample; rank by the mean absolute elastic net coefficient."""
    size = screen_size(data, size)
    net = {"method": "elastic_net", "l1_ratio": l1_ratio, "criterion": "none", "max_size": size}
    weight = np.zeros(data.d)
    for rows in _halves(data, draws):
        coef = data.run(
            {"method": "sis", "size": size, "then": net | {"lambda_ratio": 0.1, "n_lambdas": 10}}, rows=rows
        ).coef
        weight += 0.0 if coef is None else np.linalg.norm(np.atleast_2d(coef), axis=0)
    ranking = rank_then_by_correlation(data, weight)
    return Selection(ranking[:size], ranking)


def tournament(
    data: Data,
    rng: np.random.Generator,
    *,
    size: Size | None = None,
    group_size: Annotated[int, Ge(2)] | None = None,
) -> Indices:
    """Tournament screening: in each round, the lasso advances `size` columns from each random group."""
    size = screen_size(data, size)
    group_size = max(group_size or data.n, 2 * size)  # so that each round has fewer columns
    players = np.arange(data.d)
    while True:
        groups = np.array_split(rng.permutation(players), max(1, -(-len(players) // group_size)))
        # A little past `size`, since one step of the grid can let several columns in.
        entries = [data.run(_lasso_up_to(size + 10), columns=group).ranking[:size] for group in groups]
        players = np.concatenate(entries)
        if len(groups) == 1:
            return players


def random(data: Data, rng: np.random.Generator, *, size: Size | None = None) -> Selection:
    """Columns drawn at random: the floor that any screener should beat."""
    ranking = rng.permutation(data.d)
    return Selection(ranking[: screen_size(data, size)], ranking)


def _lasso_up_to(size: int) -> dict[str, Any]:
    return {"method": "lasso", "criterion": "none", "max_size": size}


def _informative_rows(data: Data) -> int:
    """For each parameter of a column. A few columns separate a few cases, and then none of them is needed."""
    if data.classes:
        return int(data.n - np.bincount(data.response.astype(np.intp)).max()) // (len(data.classes) - 1)
    return int(data.response[:, 1].sum()) if data.family == "cox" else data.n


def _halves(data: Data, draws: int) -> Iterator[Indices]:
    """Half-samples in complementary pairs: of one size, or else of whole groups."""
    for draw in range(draws):
        if draw % 2 == 0:
            pair = data.parts(2)
            if data.groups is None:
                pair = np.split(np.concatenate(pair)[: data.n // 2 * 2], 2)
        yield np.sort(pair[draw % len(pair)])
