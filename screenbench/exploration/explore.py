"""Selections on the whole data, with their stability, prediction error and stand-ins."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import describe
from screenbench.exploration.methods import fit_top
from screenbench.families.interface import Estimate
from screenbench.families.names import FAMILIES
from screenbench.families.splitting import folds_of
from screenbench.matrix.frame import frame_of
from screenbench.plugins.registry import Registry
from screenbench.screening.data import Data
from screenbench.screening.linear_model import LinearModel
from screenbench.screening.method import Method, Screener
from screenbench.screening.problem import pose, solve
from screenbench.screening.selection import Selection, strengths
from screenbench.simulation.seeds import seed_for, seed_globals
from screenbench.tables.dataset import Dataset

NEAR_DUPLICATE = 0.95  # absolute correlation
SUBSAMPLE_SHARE = 0.8
_NOTHING = Method(Screener("nothing", lambda: [], families=FAMILIES))


@dataclass(frozen=True)
class Settings:
    top: int | None = None
    folds: int = 10
    subsamples: int = 50
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Answer:
    """One method's. Columns are those of the dataset's table."""

    selection: Selection
    order: list[int]  # the selected columns, best first, without the kept ones
    frequency: Floats  # per column, the share of subsamples that select it; NaN if none was drawn
    measures: dict[str, Estimate]  # of its held-out predictions; none without cross-validation


@dataclass(frozen=True, eq=False)
class Exploration:
    dataset: Dataset
    settings: Settings
    screened: int  # the features that vary, given the kept columns
    answers: dict[str, Answer]
    failures: dict[str, str]
    baseline: dict[str, Estimate]  # with no feature selected
    stand_ins: dict[int, list[tuple[int, float]]]  # by selected column: others and their correlations, closest first


def explore(
    dataset: Dataset,
    methods: Mapping[str, Method],
    registry: Registry,
    settings: Settings,
    progress: Callable[[str, int, int], None],
) -> Exploration:
    features = dataset.features
    data = pose(
        features.table,
        dataset.response,
        registry,
        dataset.keep,
        rows=features.rows,
        columns=features.columns,
    )
    splits = _Splits(data, settings)
    done = itertools.count()

    def report_fit(label: str) -> None:
        progress(f"Screening with {label}", next(done), len(methods) * splits.fits_per_method)

    answers, failures = {}, {}
    for label, method in methods.items():
        try:
            answers[label] = splits.answer(method, partial(report_fit, label))
        except (Exception, SystemExit) as error:
            failures[label] = describe(error)
    baseline = splits.held_out_measures(_NOTHING, lambda: None)
    chosen = sorted({j for answer in answers.values() for j in answer.order})
    return Exploration(dataset, settings, data.d, answers, failures, baseline, _stand_ins(data, chosen))


class _Splits:
    """The folds and subsamples, which are the same for every method. `starting` is called before each fit."""

    def __init__(self, data: Data, settings: Settings) -> None:
        self._data, self._settings = data, settings
        rng, size = np.random.default_rng(settings.seed), min(data.n - 1, round(SUBSAMPLE_SHARE * data.n))
        self._folds = folds_of(data.regression.family.parts(settings.folds, rng)) if settings.folds else []
        self._subsamples = [np.sort(rng.choice(data.n, size, replace=False)) for _ in range(settings.subsamples)]
        self.fits_per_method = 1 + len(self._folds) + len(self._subsamples)

    def answer(self, method: Method, starting: Callable[[], None]) -> Answer:
        starting()
        selection = self._solve(method, _seeded(self._data, self._settings.seed))
        measures = self.held_out_measures(method, starting)
        votes = np.zeros(self._data.frame.table.matrix.shape[1])
        for rows in self._subsamples:
            starting()
            part = self._part(rows)
            votes[part.columns[fit_top(method, part, self._settings.top).support]] += 1
        votes[self._data.keep] = len(self._subsamples)
        return Answer(
            selection, _best_first(selection, self._data), votes / (len(self._subsamples) or math.nan), measures
        )

    def held_out_measures(self, method: Method, starting: Callable[[], None]) -> dict[str, Estimate]:
        data, family = self._data, self._data.regression.family
        predictor, levels = np.empty((2, *data.y.shape))
        for training, held_out in self._folds:
            starting()
            part = self._part(training)
            [predicted] = LinearModel.of(self._solve(method, part)).predict(data.frame.table.matrix, data.rows)
            predictor[..., held_out] = predicted[..., held_out]
            # With its only case or event held out, a fold has no scale on which to rank that sample.
            levels[..., held_out] = family.level(predicted[..., training]) if part.y.any() else np.nan
        return family.measures(predictor, levels) if self._folds else {}

    def _part(self, rows: Indices) -> Data:
        """Everything, down to the means and scales, is worked out again from these rows alone."""
        return _seeded(self._data.subset(rows=rows), seed_for(self._settings.seed, rows.tolist()))

    def _solve(self, method: Method, data: Data) -> Selection:
        return solve(method, data, partial(fit_top, top=self._settings.top))


def _seeded(data: Data, seed: int) -> Data:
    seed_globals(seed)
    return data.reseeded(seed)


def _best_first(selection: Selection, data: Data) -> list[int]:
    """In the order of the ranking and, past its end, of the standardised coefficients."""
    assert selection.coef is not None
    chosen = np.setdiff1d(selection.support, data.keep)
    strength = strengths(selection.coef)[chosen] * data.scales[np.searchsorted(data.columns, chosen)]
    ranked = selection.ranking[np.isin(selection.ranking, chosen)]
    return list(dict.fromkeys([*ranked.tolist(), *chosen[np.argsort(-strength, kind="stable")].tolist()]))


def _stand_ins(data: Data, chosen: list[int]) -> dict[int, list[tuple[int, float]]]:
    found: dict[int, list[tuple[int, float]]] = {j: [] for j in chosen}
    if not chosen:
        return found
    frame = frame_of(data.frame.table, data.rows, data.frame.columns)  # kept columns play no part
    targets = frame.load(np.searchsorted(frame.columns, chosen)) / data.n
    for which in frame.blocks():
        correlations = targets @ frame.load(which).T
        for k, other in zip(*np.nonzero(np.abs(correlations) >= NEAR_DUPLICATE), strict=True):
            if (column := int(frame.columns[which[other]])) != chosen[k]:
                found[chosen[k]].append((column, float(correlations[k, other])))
    return {j: sorted(others, key=lambda pair: -abs(pair[1])) for j, others in found.items()}
