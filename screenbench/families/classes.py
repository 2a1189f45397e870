"""Two classes, or more, coded from 0."""

import math
from abc import abstractmethod

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.interface import Estimate
from screenbench.families.loss import Kind, Loss
from screenbench.families.measures import concordance, mean_of
from screenbench.families.modelled import Modelled

_LEAST_SHARE = 1e-14  # stands for a class that these rows lack
_WORST_LOSS = -2 * math.log(1e-5)  # of a held-out sample, so that one confident mistake cannot outweigh all the rest


class _Classes(Modelled):
    shrinks = True

    def __init__(self, codes: Floats, classes: tuple[object, ...]) -> None:
        super().__init__(codes)
        self.classes = classes

    @abstractmethod
    def likeliest(self, predictor: Floats) -> Array: ...

    def is_separated_by(self, predictor: Floats) -> bool:
        return bool((self.likeliest(predictor) == self.values).all())

    def strata(self) -> Array:
        return self.values

    def losses(self, predictors: Floats, rows: Indices) -> Floats:
        return np.minimum(super().losses(predictors, rows), _WORST_LOSS)

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        return {"error_rate": mean_of(self.likeliest(predictor) != self.values), **super().measures(predictor)}

    def _shares(self, shrunk: bool) -> tuple[Floats, Floats]:
        """A row of indicators for each class, shrunk by one sample's worth towards its mean; and Σ y log y."""
        y, n = (self.values == np.arange(len(self.classes))[:, None]).astype(np.float64), len(self.values)
        if not shrunk:
            return y, np.zeros(n)
        y = (n * y + y.mean(axis=1, keepdims=True)) / (n + 1)
        return y, (y * np.log(np.maximum(y, _LEAST_SHARE))).sum(axis=0)

    def _log_shares(self) -> Floats:
        counts = np.bincount(self.values.astype(np.intp), minlength=len(self.classes))
        return np.log(np.maximum(counts / len(self.values), _LEAST_SHARE))


class Binomial(_Classes):
    name, link = "binomial", "logit"

    def loss(self, *, shrunk: bool = False) -> Loss:
        y, saturated = self._shares(shrunk)
        return Loss.of(Kind.BINOMIAL, y[1:], saturated)

    def null_levels(self) -> Floats:
        return np.diff(self._log_shares())

    def likeliest(self, predictor: Floats) -> Array:
        return predictor > 0

    def level(self, predictor: Floats) -> float:
        return float(_mean_log_odds(predictor))

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        return {"auc": concordance(-self.values, self.values, predictor - levels), **super().measures(predictor)}


class Multinomial(_Classes):
    name, link = "multinomial", "softmax"

    def __init__(self, codes: Floats, classes: tuple[object, ...]) -> None:
        super().__init__(codes, classes)
        self.terms = len(classes) - 1

    def loss(self, *, shrunk: bool = False) -> Loss:
        return Loss.of(Kind.MULTINOMIAL, *self._shares(shrunk))

    def null_levels(self) -> Floats:
        return self._log_shares()

    def level(self, predictor: Floats) -> Floats:
        return _mean_log_odds(_against_the_rest(predictor))[:, None]

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        """The AUC is the mean of each class's against the rest."""
        risks, members = _against_the_rest(predictor) - levels, self._shares(False)[0]
        each = [concordance(-member, member, risk) for member, risk in zip(members, risks, strict=True) if member.any()]
        values, influences, leverages = map(np.array, zip(*each, strict=True))
        # Two classes' AUCs are the same, and more are about as good as half as many independent ones.
        auc = Estimate(float(values.mean()), influences.mean(axis=0), leverages * math.sqrt(2) / len(each))
        return {"auc": auc, **super().measures(predictor)}

    def likeliest(self, predictor: Floats) -> Array:
        """Of classes that tie, the first to appear, so that their names play no part."""
        order = np.argsort((self.values == np.arange(len(self.classes))[:, None]).argmax(axis=1))
        return order[(predictor[order] >= predictor.max(axis=0) - 1e-9).argmax(axis=0)]


def _against_the_rest(predictor: Floats) -> Floats:
    """Each class's log odds."""
    return np.array([own - np.logaddexp.reduce(np.delete(predictor, k, axis=0)) for k, own in enumerate(predictor)])


def _mean_log_odds(log_odds: Floats) -> Floats:
    """Of the mean probability, along the last axis."""
    against, for_it = np.logaddexp.reduce(-np.logaddexp(0, [log_odds, -log_odds]), axis=-1)
    return np.asarray(for_it - against)
