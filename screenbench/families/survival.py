"""Right-censored times, under Cox's proportional hazards."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.interface import Estimate, Predict
from screenbench.families.loss import Kind, Loss
from screenbench.families.measures import concordance, without_error
from screenbench.families.modelled import Modelled, deviances_at
from screenbench.families.names import Ties


class Cox(Modelled):
    """Its values are a column of times and one of events."""

    name, link, has_intercept = "cox", "log hazard", False

    def __init__(self, values: Floats, ties: Ties = "efron") -> None:
        super().__init__(values)
        self.ties = ties

    def loss(self, *, shrunk: bool = False) -> Loss:
        times, events = self.values.T
        event_times, deaths = np.unique(times[events > 0], return_counts=True)
        slots = 2 * (len(event_times) - np.searchsorted(event_times, times, side="right")) + events
        numbers = slots.astype(np.uint32), deaths[::-1].astype(np.uint32)
        return Loss.of(Kind.COX, np.array([events]), np.empty(0), *numbers, efron=self.ties == "efron")

    def null_levels(self) -> Floats:
        return np.zeros(1)

    def strata(self) -> Array:
        return self.values[:, 1]

    def fold_loss(self, predict: Predict, training: Indices, held_out: Indices) -> Floats:
        """Verweij and van Houwelingen's, since a small fold has too few risk sets of its own."""
        predictors = predict(np.arange(len(self.values)))
        whole, trained = self.loss(), self.take(training).loss()
        return deviances_at(whole, predictors)[0] - deviances_at(trained, predictors[:, training])[0]

    def level(self, predictor: Floats) -> float:
        return float(predictor.mean())

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        risks, (times, events) = predictor - levels, self.values.T
        deviance = float(deviances_at(self.loss(), risks[None])[0][0]) / len(risks)
        return {"concordance": concordance(times, events, risks), "deviance": without_error(deviance, len(risks))}
