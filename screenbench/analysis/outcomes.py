"""Applying a metric to stored fits."""

import math
from collections.abc import Iterator

from screenbench._base.errors import InputError, describe
from screenbench.metrics.metric import Metric
from screenbench.plugins.registry import Registry
from screenbench.store.manifest import DesignEntry
from screenbench.store.record import Fit, Outcome, Truth
from screenbench.store.sqlite import Store


def outcome_of(design: DesignEntry, truth: Truth, fit: Fit) -> Outcome:
    return Outcome(design.spec["n"], design.spec["d"], truth, fit)


def measure(metric: Metric, outcome: Outcome) -> float:
    """The metric's value, with a yes or no as 100 or 0, and NaN where it is not defined."""
    value = metric.function(outcome)
    if value is None:
        return math.nan
    if metric.kind == "rate" and value not in (0, 1):
        raise ValueError(f"a rate must be True or False, not {value!r}")
    return 100.0 * value if metric.kind == "rate" else float(value)


def store_plugin_metrics(store: Store, registry: Registry) -> None:
    """Keep the values of plugins' metrics, so that reports can be rebuilt without their code."""
    manifest = store.manifest()
    metrics = [registry.get(Metric, entry.name) for entry in manifest.plugin_metrics]
    for design in manifest.designs if metrics else ():
        truths = store.truths(design.key, manifest.replications_of(design))
        for screener in manifest.screeners:
            fits = store.fits(design.key, screener.key, manifest.replications_of(design), manifest.timeout)
            outcomes = {k: outcome_of(design, truths[k], fit) for k, _, fit in fits if fit.status == "ok"}
            for metric in metrics:
                values = list(_values(metric, outcomes, f"{screener.label} in design {design.name!r}"))
                store.add_metric(design.key, screener.key, metric.name, values)
    store.commit()


def _values(metric: Metric, outcomes: dict[int, Outcome], cell: str) -> Iterator[tuple[int, float]]:
    for replication, outcome in outcomes.items():
        try:
            value = measure(metric, outcome)
            if math.isinf(value) and metric.kind != "quantiles":
                raise ValueError("it is infinite; return None where it is not defined")
            yield replication, value
        except Exception as error:
            raise InputError(
                f"the metric {metric.name} failed on {cell}, replication {replication}: {describe(error)}. "
                "The fits are stored; mend the metric and run the command again."
            ) from None
