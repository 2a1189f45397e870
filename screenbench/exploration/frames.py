"""Findings as the tables that are written to CSV."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from screenbench._base.arrays import Floats
from screenbench.exploration.annotations import annotations_of
from screenbench.exploration.explore import Findings
from screenbench.families.interface import Family
from screenbench.families.links import prediction
from screenbench.screening.selection import strengths
from screenbench.tables.names import made_distinct

INTERCEPT = "(intercept)"


def selected_frame(found: Findings) -> pd.DataFrame:
    dataset, names, many = found.dataset, found.dataset.features.names, many_classes(found.dataset.response)
    clusters = {j: cluster for cluster in found.clusters for j in cluster.members}
    rows, columns = [], []
    for label, answer in found.answers.items():
        coef = answer.selection.coef
        assert coef is not None
        coefs = np.vstack([strengths(coef), coef]) if many else coef[None]
        for rank, j in enumerate([*dataset.keep.tolist(), *answer.order], start=1):
            more: tuple[Any, ...] = (1.0 if found.settings.subsamples else math.nan, True, "")
            if rank > len(dataset.keep):
                others, cluster = "; ".join(names[k] for k, _ in found.stand_ins[j]), clusters[j]
                more = (answer.votes.share([j]), False, others, found.p([j]), answer.null_frequency)
                more += (names[cluster.leader], answer.votes.share(cluster.members), found.p(cluster.members))
            rows.append((label, rank, names[j], *coefs[:, j], *more))
            columns.append(j)
    header = ["method", "rank", "feature", "coefficient", *(f"coefficient_{label}" for label in many)]
    header += ["frequency", "kept", "near_duplicates", "p_adjusted", "null_frequency"]
    header += ["cluster", "cluster_frequency", "cluster_p_adjusted"]
    annotations = annotations_of(dataset.features, columns)
    rows = [
        (*row, *[math.nan] * (len(header) - len(row)), *(cells[k] for _, cells in annotations))
        for k, row in enumerate(rows)
    ]
    return _frame(rows, [*header, *(name for name, _ in annotations)])


def terms_of(found: Findings, label: str) -> list[tuple[int | None, list[float]]]:
    """A model's columns, after None for any intercept, each with its coefficient or those of many classes."""
    selection, columns = found.answers[label].selection, [*found.dataset.keep.tolist(), *found.answers[label].order]
    assert selection.coef is not None
    intercept = [] if selection.family == "cox" else [(None, np.ravel(selection.intercept).tolist())]
    return [*intercept, *((j, np.ravel(selection.coef[..., j]).tolist()) for j in columns)]


def models_frame(found: Findings) -> pd.DataFrame:
    names, many = found.dataset.features.names, many_classes(found.dataset.response)
    rows = [
        (label, INTERCEPT if j is None else names[j], *values)
        for label in found.answers
        for j, values in terms_of(found, label)
    ]
    return _frame(rows, ["method", "term", *([f"coefficient_{label}" for label in many] or ["coefficient"])])


def performance_frame(found: Findings) -> pd.DataFrame:
    rows = [
        (label, name, estimate.value, estimate.error, source)
        for source, held_out in (("cross-validation", found.validated), ("test", found.tested))
        for label, measures in (held_out.measures if held_out else {}).items()
        for name, estimate in measures.items()
        if label not in found.failures
    ]
    return _frame(rows, ["method", "metric", "value", "se", "source"])


def predictions_frame(found: Findings) -> pd.DataFrame:
    """Of the new samples if there are any, and otherwise from cross-validation."""
    family, held_out = found.dataset.response, found.tested or found.validated
    predictors = {k: v for k, v in held_out.predictors.items() if k not in found.failures} if held_out else {}
    parts = [
        pd.DataFrame({"method": label, **_samples(found), **_predicted(family, predictor)})
        for label, predictor in predictors.items()
    ]
    return pd.concat(parts, ignore_index=True) if parts else _frame([], ["method", "sample", "prediction"])


def _samples(found: Findings) -> dict[str, Any]:
    dataset, rows = found.dataset, found.dataset.features.rows.tolist()
    about: dict[str, Any]
    if new := found.new:
        about = {"sample": range(len(new.values)) if new.ids is None else list(new.ids), "group": new.groups}
        observed = new.observed
    else:
        assert found.validated is not None
        ids, groups = dataset.features.table.row_labels, dataset.group_labels
        about = {"sample": rows if ids is None else [ids[row] for row in rows], "fold": found.validated.folds}
        about["group"], observed = groups and [groups[row] for row in rows], dataset.response.values
    if observed is not None and observed.ndim == 2:
        about |= {"observed": observed[:, 0], "event": observed[:, 1]}
    elif observed is not None:
        about["observed"] = _labelled(dataset.response, observed) if dataset.response.classes else observed
    return {name: values for name, values in about.items() if values is not None}


def _predicted(family: Family, predictor: Floats) -> dict[str, Any]:
    with np.errstate(invalid="ignore"):  # where the new samples lack a feature
        predicted = prediction(family.name, predictor)
    if not family.classes:
        return {"prediction": predicted}
    chances = predicted if predicted.ndim == 2 else np.column_stack([1 - predicted, predicted])
    likeliest = np.where(np.isnan(chances).any(axis=1), np.nan, chances.argmax(axis=1))
    columns = {f"probability_{label}": own for label, own in zip(family.classes, chances.T, strict=True)}
    return {"prediction": _labelled(family, likeliest), **columns}


def _labelled(family: Family, codes: Floats) -> list[object]:
    return [None if math.isnan(code) else family.classes[int(code)] for code in codes.tolist()]


def many_classes(family: Family) -> Sequence[object]:
    return family.classes if family.name == "multinomial" else ()


def _frame(rows: Sequence[Sequence[Any]], header: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=made_distinct(header, range(len(header)))[0])
