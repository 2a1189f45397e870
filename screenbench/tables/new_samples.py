"""A second file of samples to predict, read into the columns and codes of the first."""

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.families.interface import Family
from screenbench.families.reading import Place, bind
from screenbench.matrix.heading import Heading
from screenbench.tables.alleles import COUNTED, OTHER, alleles_among
from screenbench.tables.coding import indicators, recoded
from screenbench.tables.column import Column, names_of
from screenbench.tables.dataset import Dataset, grouped_sheet
from screenbench.tables.events import read_events
from screenbench.tables.files import reading
from screenbench.tables.formats.r import Unpaired
from screenbench.tables.gaps import check_gaps
from screenbench.tables.join import NoSharedIds, join, plain_id
from screenbench.tables.options import Missing, Options, Outcome
from screenbench.tables.response import known_rows
from screenbench.tables.response_file import ResponseFile, read_response_file
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class NewSamples:
    values: Floats  # samples × the columns of the dataset's table; NaN where they are lacking
    ids: Sequence[object] | None
    observed: Floats | None  # coded as the dataset's response, with NaN where it is not known
    notes: list[str]
    groups: Sequence[str] | None = None

    @property
    def known(self) -> Indices:
        """The samples with a response."""
        return NO_INDICES if self.observed is None else known_rows(self.observed)


def response_like(family: Family, values: Floats, place: Place = "the new y, row {}".format) -> Family:
    """Bound together with the family's own values, since a few samples need not have every class."""
    n, ties = len(family.values), getattr(family, "ties", None)
    both = bind(np.concatenate([family.values, values]), family.name, ties, family.classes, lambda row: place(row - n))
    return both.take(np.arange(n, n + len(values)))


def read_new_samples(
    path: pathlib.Path, dataset: Dataset, outcome: Outcome, options: Options, response_file: pathlib.Path | None
) -> NewSamples:
    """The response file gives what this one lacks, for the samples that it has."""
    own = replace(options, drop=(), letter_calls=COUNTED in names_of(dataset.features.annotations))

    def read(wanted: list[str]) -> Sheet:
        return grouped_sheet(
            path, own, [*dataset.covariates, *options.drop, *wanted], lambda _: dataset.transposed, outcome.groups
        )

    with reading(path):
        try:
            sheet = read(outcome.columns)
        except Unpaired:  # an R workspace's response is for its other table
            sheet = read([])
    if sheet.transposed and sheet.ids:
        sheet = replace(sheet, rows=sheet.rows[[sheet.ids[row] not in options.drop for row in sheet.rows.tolist()]])
    notes: list[str] = []
    is_whole = all(_has(sheet, name) for name in (outcome.response, *dataset.covariates))
    if response_file and sheet.ids and not sheet.grid.numbered and not is_whole:
        sheet = _joined(
            sheet, dataset, outcome, read_response_file(response_file, outcome.columns, options.decimal), notes
        )
    with reading(path):
        sheet, values = _values(sheet, dataset, options.missing, notes)
        observed = _observed(sheet, dataset, outcome) if _has(sheet, outcome.response) else None
        if observed is not None and _is_the_datas_own(dataset, values, observed):
            raise InputError(
                f"its {outcome.response!r} is the data's own response, but its samples are others; "
                "name theirs with --test-response"
            )
    ids = None if sheet.ids is None or sheet.grid.numbered else [sheet.ids[row] for row in sheet.rows.tolist()]
    groups = sheet.variable(outcome.groups).take(sheet.rows) if outcome.groups and _has(sheet, outcome.groups) else None
    return NewSamples(values, ids, observed, notes, groups.cells if groups else None)


def _joined(sheet: Sheet, dataset: Dataset, outcome: Outcome, source: ResponseFile, notes: list[str]) -> Sheet:
    """A row of the file that belongs to one of the data's samples is not for a new one, unless it names a group."""
    features, ids = dataset.features, sheet.ids or []
    used = {plain_id((features.table.row_labels or [])[row]) for row in features.rows.tolist()}
    is_taken = np.array([plain_id(name) in used and not outcome.groups for name in ids])
    if (taken := sheet.rows[is_taken[sheet.rows]]).size:
        notes.append(
            f"The response file was not used for new samples with an ID of the data's: {sheet.describe(taken)}."
        )
    unknown = replace(sheet, ids=["" if gone else name for name, gone in zip(ids, is_taken, strict=True)])
    try:
        return replace(join(unknown, source, "drop", []), rows=sheet.rows, ids=ids)
    except NoSharedIds:
        return sheet


def _is_the_datas_own(dataset: Dataset, values: Floats, observed: Floats) -> bool:
    """As in an R workspace, whose y pairs with any table of its length. Two sorted sets of classes may be alike."""
    response, features = dataset.response.values, dataset.features
    if not np.array_equal(observed, response) or (
        dataset.response.classes and not np.count_nonzero(np.diff(response)) > len(response) / 4
    ):
        return False
    first = features.columns[:10]
    differences = np.abs(values[:, first].T - (own := features.table.matrix.load(features.rows, first)))
    return bool((differences > 1e-6 * np.abs(own).max()).any())


def _has(sheet: Sheet, name: str) -> bool:
    return sheet.feature_named(name) is not None or folded(name) in map(folded, names_of(sheet.metadata))


def _values(sheet: Sheet, dataset: Dataset, missing: Missing, notes: list[str]) -> tuple[Sheet, Floats]:
    """And the sheet without any samples that were dropped."""
    features, names = dataset.features, dataset.features.names
    values = np.full((len(sheet.rows), len(names)), np.nan)
    numeric = np.array([j for j in features.columns.tolist() if names[j] not in features.labels], np.intp)
    values[:, numeric] = _numbers(sheet, dataset, numeric, missing).T
    # Repeated names are numbered in order, which means nothing unless both files have one order.
    theirs, ours = [sheet.names[k] for k in sheet.columns.tolist()], [names[j] for j in features.columns.tolist()]
    if [*filter(set(ours).__contains__, theirs)] != ours:
        repeated = {*(sheet.names[k] for k in sheet.repeated), *(names[j] for j in dataset.repeated)}
        values[:, [j for j in numeric.tolist() if names[j] in repeated]] = np.nan
    places = {names[j]: j for j in (*features.columns.tolist(), *dataset.keep.tolist())}
    coded = [(k, features.labels.get(sheet.names[k], [])) for k in sheet.columns.tolist() if sheet.names[k] in places]
    variables = [(sheet.names[k], sheet.column(k), labels) for k, labels in coded if len(labels) == 2]
    for name, labels in dataset.covariates.items():
        variables.append((name, sheet.variable(name, "The new samples need every kept column"), labels))
    for name, column, labels in variables:
        codes = recoded(sheet, column, labels)
        if (bad := np.isinf(codes) | (np.isnan(codes) & (missing == "error"))).any():
            raise InputError(f"{sheet.place(sheet.rows[bad.argmax()], column)}: the value is missing or infinite")
        for own, indicator in indicators(name, codes, labels).items():
            values[:, places[own]] = indicator
    if np.isnan(values[:, features.columns]).all():
        raise InputError(f"it has none of the data's features, such as {names[features.columns[0]]!r}")

    partial = np.flatnonzero(np.isnan(values).any(axis=0) & ~np.isnan(values).all(axis=0))
    gaps = np.isnan(values[:, partial])
    if partial.size and missing == "drop":
        notes.append(f"Dropped new samples with missing values: {sheet.describe(sheet.rows[gaps.any(axis=1)])}.")
        return replace(sheet, rows=sheet.rows[~gaps.any(axis=1)]), values[~gaps.any(axis=1)]
    if partial.size and missing != "drop-columns":
        means = features.table.matrix.load(features.rows, partial).mean(axis=1)
        values[:, partial] = np.where(gaps, means, values[:, partial])
        notes.append(f"Missing values of the new samples replaced by their column's mean in the data: {gaps.sum():,}.")
    return sheet, values


def _numbers(sheet: Sheet, dataset: Dataset, columns: Indices, missing: Missing) -> Floats:
    def load(places: Indices) -> Floats:
        own = sheet.columns[places]
        for k in np.intersect1d(own, sheet.text_columns()).astype(np.intp).tolist():
            recoded(sheet, sheet.column(k), ())  # which names the text
        check_gaps(sheet, part := sheet.values[np.ix_(sheet.rows, own)], own, missing)
        return np.asarray(part.T, np.float64)

    names, annotations = dataset.features.names, dataset.features.annotations
    if dataset.numbered and len(sheet.names) != len(names):
        raise InputError(
            f"its columns have no names, so it needs the data's {len(names):,}, and not {len(sheet.names):,}"
        )
    theirs = _heading(
        [sheet.names[k] for k in sheet.columns.tolist()], [c.take(sheet.columns) for c in sheet.annotations]
    )
    return _heading(names, annotations).gathered(columns, theirs, load)


def _heading(names: list[str], annotations: Sequence[Column]) -> Heading:
    alleles = alleles_among({column.name: column.cells for column in annotations if column.name in (COUNTED, OTHER)})
    return Heading(len(names), names, alleles)


def _observed(sheet: Sheet, dataset: Dataset, outcome: Outcome) -> Floats:
    column = sheet.variable(outcome.response)
    values = recoded(sheet, column, dataset.response_labels)
    if outcome.event and not np.isnan(values).all():
        values = np.column_stack([values, read_events(sheet, outcome.event, [], may_be_none=True)[1]])
    known = known_rows(values)
    if known.size:
        response_like(dataset.response, values[known], lambda row: sheet.place(sheet.rows[known[row]], column))
    return values
