"""Predictions for samples that the fit did not see, and whether one set of them is clearly better than another."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.exploration.resamples import Resamples, fit_each, surviving
from screenbench.families.groups import Groups
from screenbench.families.interface import Estimate
from screenbench.matrix.dense import Dense
from screenbench.screening.data import Data
from screenbench.screening.linear_model import LinearModel
from screenbench.screening.selection import Selection
from screenbench.tables.new_samples import NewSamples, response_like

CLEAR = 0.005  # a one-sided level: 5%, shared among about ten methods
LOSSES = ("rmse", "error_rate", "deviance")  # the measures for which lower is better
_ROUNDING = 1e-9
_LEADING = ("r2", "auc", "concordance", "deviance")  # the first that a family has is what methods are judged by


@dataclass(frozen=True, eq=False)
class HeldOut:
    predictors: dict[str, Floats]  # by method, the linear predictor; NaN where it lacks a feature
    measures: dict[str, dict[str, Estimate]]  # by method, where there is a response to score; groups count as one
    folds: Indices | None = None  # each sample's, from 1

    @property
    def leading(self) -> str:
        return next(name for name in _LEADING for measures in self.measures.values() if name in measures)

    def merit(self, label: str) -> float:
        """Higher is better, and a method that could not be scored is the worst."""
        value = self.measures[label][self.leading].value if label in self.measures else math.nan
        return -math.inf if math.isnan(value) else -value if self.leading in LOSSES else value

    def p_better(self, label: str, other: str) -> float:
        """One-sided, from a paired t-test."""
        from scipy.special import stdtr

        gain, gap = self.merit(label) - self.merit(other), self.difference(label, other, self.leading)
        if not gain > _ROUNDING or math.isnan(gap.error):
            return 1.0
        return float(stdtr(len(gap.influence) - 1, -gain / max(gap.error, _ROUNDING)))

    def difference(self, label: str, other: str, measure: str) -> Estimate:
        first, second = (self.measures[name][measure] for name in (label, other))
        return Estimate(first.value - second.value, first.influence - second.influence)

    def p_predicts(self, label: str, nothing: str) -> float:
        """The gain must also be beyond what chance gives, since a few lucky predictions show little error."""
        from scipy.special import ndtr, stdtr

        own, floor = (self.measures[name][self.leading] for name in (label, nothing))
        # Cross-validation doubles the variance of noise: each of two samples helps to predict the other.
        by_chance, inflation = 0.0, 1 if self.folds is None else math.sqrt(2)
        if own.leverage is not None and not floor.influence.any():
            by_chance = ndtr((0.5 - own.value) / max(inflation * np.linalg.norm(own.leverage), _ROUNDING))
        elif self.leading == "r2":  # as if the predictions were one more column of a regression
            left, gain = max(len(own.influence) - 2, 1), max(own.value - max(floor.value, 0), 0)
            by_chance = stdtr(left, -math.sqrt(left * gain / max(1 - own.value, _ROUNDING)) / inflation)
        return max(self.p_better(label, nothing), float(by_chance))


def cross_validate(
    resamples: Resamples,
    fits: Mapping[str, Callable[[Data], Selection]],
    count: int,
    failures: dict[str, str],
    starting: Callable[[], None],
) -> HeldOut:
    features, family = resamples.dataset.features, resamples.dataset.response
    shape, numbers = (*resamples.whole.y.shape[:-1], len(features.rows)), np.zeros(len(features.rows), np.intp)
    predictors, levels = ({label: np.empty(shape) for label in fits} for _ in range(2))
    folds = resamples.folds(count)

    def predict(fold: int) -> None:
        starting()
        training, held_out = folds[fold]
        part, numbers[held_out] = resamples.part(training), fold + 1
        for label, selection in fit_each(fits, part, failures).items():
            [predicted] = LinearModel.of(selection).predict(features.table.matrix, features.rows)
            predictors[label][..., held_out] = predicted[..., held_out]
            # With its only case or event held out, a fold has no scale on which to rank that sample.
            levels[label][..., held_out] = family.level(predicted[..., training]) if part.y.any() else np.nan

    resamples.each(predict, range(len(folds)))
    pooled = resamples.groups if resamples.averaged else Groups(features.rows)
    predictors = {label: _pooled(predictors[label], pooled) for label in surviving(fits, failures)}
    measures = {label: family.measures(predictor, levels[label]) for label, predictor in predictors.items()}
    return HeldOut(predictors, {label: _by_group(own, resamples.groups) for label, own in measures.items()}, numbers)


def predict_new(resamples: Resamples, selections: Mapping[str, Selection], new: NewSamples) -> HeldOut:
    matrix, rows, known = Dense(new.values), np.arange(len(new.values)), new.known
    pooled = Groups(new.groups if resamples.averaged and new.groups else rows)
    predictors = {label: _pooled(LinearModel.of(s).predict(matrix, rows)[0], pooled) for label, s in selections.items()}
    if new.observed is None or len(known) < 2:
        return HeldOut(predictors, {})
    family = response_like(resamples.dataset.response, new.observed[known])
    groups = Groups(known if new.groups is None else np.array(new.groups)[known])
    scored = {label: own[..., known] for label, own in predictors.items() if not np.isnan(own[..., known]).any()}
    return HeldOut(predictors, {label: _by_group(family.measures(own), groups) for label, own in scored.items()})


def _pooled(predictor: Floats, groups: Groups) -> Floats:
    """A model of groups' averages is for such averages, and would be overconfident of a single row."""
    return groups.means(predictor)[..., groups.codes]


def _by_group(measures: dict[str, Estimate], groups: Groups) -> dict[str, Estimate]:
    def regrouped(value: float, influence: Floats, leverage: Floats | None) -> Estimate:
        if leverage is not None:  # a group's ranks may be alike, or not
            leverage = max(leverage, groups.sums(leverage), key=lambda own: float(np.linalg.norm(own)))
        return Estimate(value, groups.sums(influence) / groups.sizes.mean(), leverage)

    return {name: regrouped(*estimate) for name, estimate in measures.items()}
