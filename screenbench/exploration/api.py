"""`screenbench.explore`: what `screenbench screen` does, from Python."""

import os
import pathlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from screenbench._base.errors import InputError
from screenbench._base.folder import Ledger, locked
from screenbench._base.parameters import check_values, declared_by
from screenbench.api.read import DataFile
from screenbench.exploration import frames
from screenbench.exploration.explore import Findings, Settings, investigate
from screenbench.exploration.methods import methods_for, resolve_methods
from screenbench.exploration.report import Report
from screenbench.families.names import FamilyName, Ties
from screenbench.families.reading import as_columns, check_informative
from screenbench.matrix.numbers import as_numbers
from screenbench.plugins.registry import installed_registry
from screenbench.report.html import to_fragment, to_html
from screenbench.report.spreadsheet import to_csv
from screenbench.report.text import to_text
from screenbench.screening.inputs import check_same_index, checked_inputs, checked_table
from screenbench.screening.resolve import checked_keep
from screenbench.screening.selection import Selection
from screenbench.tables.coding import codes_of
from screenbench.tables.column import column_of
from screenbench.tables.dataset import Dataset
from screenbench.tables.features import Features
from screenbench.tables.new_samples import NewSamples

_TABLES = ("selected", "models", "performance", "predictions")
FILES = (*(f"{name}.csv" for name in _TABLES), "report.html")


class Exploration:
    """A `verdict`, and the DataFrames `selected`, `models`, `performance` and `predictions`. It shows as a report."""

    def __init__(self, found: Findings, title: str) -> None:
        self._found, self._report = found, Report(found, title)

    @property
    def verdict(self) -> str:
        return " ".join(self._report.verdict)

    @property
    def selections(self) -> dict[str, Selection]:
        """Each method's fit to all the samples, which can `predict`."""
        return {label: answer.selection for label, answer in self._found.answers.items()}

    @property
    def failures(self) -> dict[str, str]:
        return dict(self._found.failures)

    @cached_property
    def selected(self) -> pd.DataFrame:
        return frames.selected_frame(self._found)

    @cached_property
    def models(self) -> pd.DataFrame:
        return frames.models_frame(self._found)

    @cached_property
    def performance(self) -> pd.DataFrame:
        return frames.performance_frame(self._found)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return frames.predictions_frame(self._found)

    def files(self) -> dict[str, str]:
        tables = {f"{name}.csv": to_csv(getattr(self, name)) for name in _TABLES}
        return tables | {"report.html": "".join(to_html(self._report.full()))}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files that `screenbench screen` does."""
        with locked(path := pathlib.Path(folder).expanduser()):
            Ledger(path, "screen").replace(self.files())

    def __repr__(self) -> str:
        return to_text(self._report.brief())

    def _repr_html_(self) -> str:
        return to_fragment(self._report.full())


def explore(
    X: Any,
    y: Any,
    methods: Any = (),
    *,
    groups: Any = None,
    keep: Any = None,
    family: FamilyName | None = None,
    ties: Ties | None = None,
    test: Any = None,
    **settings: int | None,
) -> Exploration:
    """Whether anything in X predicts y, which features are significant, and how stable several screeners' choices are.

    Parameters
    ----------
    X, y, groups, keep, family, ties : as in `screen`.
    methods : screeners, each a name, a function or a mapping as in a scenario. By default, those of the command.
    test : new samples to predict: an X, or a tuple (X, y) or (X, y, groups), where y may be None.
    **settings : `top`, `folds`, `subsamples`, `permutations`, `splits` and `seed`, as the command's options.
    """
    family, ties = declared_by(explore)["family"].check(family), declared_by(explore)["ties"].check(ties)
    chosen, registry = Settings(**check_values(declared_by(Settings), settings, "setting")), installed_registry()
    dataset = _dataset(X, y, groups, keep, family, ties)
    specs = list(methods) if isinstance(methods, Sequence) and not isinstance(methods, str) else [methods]
    own = resolve_methods(specs, registry, with_keep=bool(dataset.keep.size))
    new = None if test is None else _new_samples(dataset, *(test if isinstance(test, tuple) else (test,)))
    found = investigate(dataset, methods_for(dataset.response, own, registry, chosen.top), registry, chosen, new=new)
    return Exploration(found, f"What explains {dataset.response_name}")


def _dataset(X: Any, y: Any, groups: Any, keep: Any, family: str | None, ties: Ties | None) -> Dataset:
    table, response = checked_inputs(X, y, family, ties, groups)
    check_informative(response)
    kept, (n, d) = table.locate(checked_keep(keep)), table.matrix.shape
    described = X.annotations.items() if isinstance(X, DataFile) else ()
    annotations = [column_of(str(name), cells, labels=cells.dtype == "category") for name, cells in described]
    features = Features(table, np.arange(n), np.delete(np.arange(d), kept), annotations)
    labels = None if groups is None else [*map(str, np.ravel(groups))]
    name = getattr(y, "name", None)
    return Dataset(features, "y" if name is None else str(name), response, kept, [], labels, response.classes)


def _new_samples(dataset: Dataset, X: Any, y: Any = None, groups: Any = None) -> NewSamples:
    heading, table = dataset.features.table.heading, checked_table(X)
    values = table.load_as(heading, np.arange(heading.width)).T
    if np.isnan(values).all():
        raise InputError(f"the new samples have none of the columns of X, such as {heading.name(0)!r}")
    for j in dataset.keep[np.isnan(values[:, dataset.keep]).any(axis=0)].tolist():
        raise InputError(f"the new samples need every kept column, and have no {heading.name(j)!r}")
    labels = None if groups is None else [*map(str, np.ravel(groups))]
    if labels is not None and len(labels) != len(values):
        raise InputError(f"the new X has {len(values)} rows, but there are {len(labels)} labels of groups")
    if y is None:
        return NewSamples(values, table.row_labels, None, [], labels)
    check_same_index(X, y)
    if classes := dataset.response.classes:
        observed, known = codes_of(column_of("y", np.ravel(y)), classes)
        if not known.all():
            raise InputError(f"the new y has {np.ravel(y)[known.argmin()]!r}, which is none of {list(classes)}")
    else:
        observed = np.array(as_numbers(as_columns(y), "the new y"), np.float64)
        observed = observed[:, 0] if observed.shape[1:] == (1,) else observed
    if observed.shape != (len(values), *dataset.response.values.shape[1:]):
        raise InputError(f"the new X has {len(values)} rows, but the shape of its y is {observed.shape}")
    return NewSamples(values, table.row_labels, observed, [], labels)
