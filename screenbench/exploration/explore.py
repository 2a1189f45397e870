"""Selections on the whole data, with their significance, stability, predictions and stand-ins."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge

from screenbench._base.arrays import NO_INDICES, Indices
from screenbench._base.errors import InputError
from screenbench.exploration.clusters import Cluster, StandIns, clusters_of, near_duplicates
from screenbench.exploration.held_out import HeldOut, cross_validate, predict_new
from screenbench.exploration.methods import at_its_size, fit_top, size_rule
from screenbench.exploration.resamples import Resamples, fit_each, surviving
from screenbench.exploration.ridge import is_affordable, ridge
from screenbench.exploration.significance import LEVEL, associated_alone, significant, split_evidence
from screenbench.exploration.stability import PERMUTED_SUBSAMPLES, Votes, collect_votes, null_frequencies
from screenbench.families.names import FAMILIES
from screenbench.screening.data import Data
from screenbench.screening.evidence import Evidence
from screenbench.screening.method import Method, Screener
from screenbench.screening.problem import solve
from screenbench.screening.resolve import Lookup
from screenbench.screening.selection import Selection, strengths
from screenbench.tables.dataset import Dataset
from screenbench.tables.new_samples import NewSamples

RIDGE = "ridge"
_RIDGE = Method(Screener(RIDGE, ridge, families=FAMILIES))
_NOTHING = Method(Screener("nothing", lambda: [], families=FAMILIES))


@dataclass(frozen=True)
class Settings:
    top: Annotated[int, Ge(1)] | None = None
    folds: Annotated[int, Ge(0)] = 10
    subsamples: Annotated[int, Ge(0)] = 50
    permutations: Annotated[int, Ge(0)] = 5
    splits: Annotated[int, Ge(0)] = 100
    seed: Annotated[int, Ge(0)] = 0

    def __post_init__(self) -> None:
        if self.folds == 1:
            raise InputError("cross-validation needs at least 2 folds; 0 skips it")


@dataclass(frozen=True, eq=False)
class Answer:
    """One method's. Columns are those of the dataset's table."""

    selection: Selection
    order: list[int]  # the selected columns, best first, without the kept ones
    size_rule: str
    votes: Votes
    null_frequency: float


@dataclass(frozen=True, eq=False)
class Findings:
    dataset: Dataset
    settings: Settings
    screened: int  # the features that vary, given the kept columns
    group_count: int
    averaged: bool
    correlation: float | None  # within groups, if they were whitened
    answers: dict[str, Answer]
    failures: dict[str, str]
    ridge: str  # this and the next are the baselines' labels
    nothing: str
    validated: HeldOut | None
    new: NewSamples | None
    tested: HeldOut | None
    evidence: Evidence | None
    stand_ins: StandIns  # of the columns that are selected or significant
    clusters: list[Cluster]  # of the same, best first
    significant: list[Cluster]
    echoes: list[Cluster]  # significant too, but they add nothing to those
    alone: list[int]  # where none is significant: those that are so by themselves

    def p(self, columns: list[int]) -> float:
        """Adjusted, for the claim that any of these matters."""
        return math.nan if self.evidence is None else self.evidence.for_any(columns)


def investigate(
    dataset: Dataset,
    methods: Mapping[str, Method],
    lookup: Lookup,
    settings: Settings,
    progress: Callable[[str, int, int], None] = lambda *_: None,
    new: NewSamples | None = None,
) -> Findings:
    n, d = len(dataset.features.rows), len(dataset.features.columns)
    methods = {label: method.sized(n, d) for label, method in methods.items()}
    for method in methods.values():
        method.check_room(n, d)
    thread_safe = all(method.thread_safe for method in methods.values())
    resamples, failures = Resamples(dataset, lookup, settings.seed, thread_safe=thread_safe), dict[str, str]()
    whole, starting = resamples.whole, _counter(progress, settings, len(resamples.groups))
    ridge, nothing = (_unused(label, methods) for label in (RIDGE, _nothing_label(dataset)))
    fits = {label: partial(solve, m, fitting=partial(fit_top, top=settings.top)) for label, m in methods.items()}
    baselines = ({ridge: partial(solve, _RIDGE)} if is_affordable(whole.n, d) else {}) | {
        nothing: partial(solve, _NOTHING)
    }

    starting("Screening")
    selections = fit_each({**fits, **baselines} if new else fits, whole, failures)
    tests = {"testing": partial(split_evidence, splits=settings.splits)} if settings.splits else {}
    evidence = fit_each(tests, whole, failures).get("testing")
    validated = None
    if settings.folds:
        validating = partial(starting, "Cross-validating")
        validated = cross_validate(resamples, {**fits, **baselines}, settings.folds, failures, validating)

    picks = {
        label: partial(_pick, at_its_size(methods[label], selections[label], len(dataset.keep)), settings.top)
        for label in surviving(methods, failures)
    }
    subsamples = resamples.subsamples(settings.subsamples)
    votes = collect_votes(resamples, picks, subsamples, failures, partial(starting, "Subsampling"))
    nulls = null_frequencies(resamples, picks, subsamples, settings.permutations, partial(starting, "Permuting"))
    answers = {
        label: Answer(
            selection := selections[label],
            _best_first(selection, whole),
            size_rule(methods[label], selection, whole, settings.top),
            votes[label],
            nulls[label],
        )
        for label in votes
    }
    models = {label: selections[label] for label in surviving(selections, failures)}
    tested = None if new is None else predict_new(resamples, models, new)
    notable = _notable(answers, evidence)
    stand_ins = near_duplicates(dataset.features, notable)
    clusters = clusters_of(notable, stand_ins)
    needed, echoes = significant(whole, evidence, clusters)
    return Findings(
        dataset,
        settings,
        whole.d,
        len(resamples.groups),
        resamples.averaged,
        whole.group_correlation,
        answers,
        failures,
        ridge,
        nothing,
        validated,
        new,
        tested,
        evidence,
        stand_ins,
        clusters,
        needed,
        echoes,
        associated_alone(whole) if evidence and not needed else [],
    )


def _counter(progress: Callable[[str, int, int], None], settings: Settings, units: int) -> Callable[[str], None]:
    permuted = settings.permutations * min(settings.subsamples, PERMUTED_SUBSAMPLES)
    done, total = itertools.count(), 1 + min(settings.folds, units) + settings.subsamples + permuted
    return lambda stage: progress(stage, next(done), total)


def _nothing_label(dataset: Dataset) -> str:
    if dataset.keep.size:
        return "(kept columns only)"
    return "(mean only)" if dataset.response.name == "gaussian" else "(no features)"


def _unused(label: str, methods: Mapping[str, Method]) -> str:
    return _unused(f"{label} (baseline)", methods) if label in methods else label


def _pick(method: Method | None, top: int | None, data: Data) -> Indices:
    return NO_INDICES if method is None else data.columns[fit_top(method, data, top).support]


def _best_first(selection: Selection, data: Data) -> list[int]:
    """In the order of the ranking and, past its end, of the standardised coefficients."""
    assert selection.coef is not None
    chosen = np.setdiff1d(selection.support, data.keep)
    strength = strengths(selection.coef)[chosen] * data.scales[np.searchsorted(data.columns, chosen)]
    ranked = selection.ranking[np.isin(selection.ranking, chosen)]
    return list(dict.fromkeys([*ranked.tolist(), *chosen[np.argsort(-strength, kind="stable")].tolist()]))


def _notable(answers: Mapping[str, Answer], evidence: Evidence | None) -> list[int]:
    """The significant columns; then those that most methods select, and that subsamples select most often."""
    pairs = zip(evidence.columns.tolist(), evidence.pooled.tolist(), strict=True) if evidence else ()
    least = {j: p for j, p in pairs if p <= LEVEL}

    def standing(j: int) -> tuple[float, int, float]:
        shares = [answer.votes.share([j]) for answer in answers.values()]
        return least.get(j, 1), -sum(j in answer.order for answer in answers.values()), -float(np.nansum(shares))

    return sorted(sorted({*least, *(j for answer in answers.values() for j in answer.order)}), key=standing)
