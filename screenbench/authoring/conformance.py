"""Checks that any screener should pass."""

import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.errors import describe
from screenbench.families.names import FAMILIES, MULTIVARIATE
from screenbench.plugins.registry import Registry, installed_registry
from screenbench.screening.method import Method
from screenbench.screening.problem import select
from screenbench.screening.resolve import resolve_method
from screenbench.screening.selection import Selection
from screenbench.simulation.seeds import seed_globals
from screenbench.simulation.toy import toy_problem

_TRUE = {11, 47}


class _Failed(Exception):
    pass


class _Skipped(Exception):
    pass


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Literal["ok", "FAILED", "skipped"]
    reason: str = ""


class _Subject:
    def __init__(self, method: Method, registry: Registry, family: str) -> None:
        self._method, self._registry, self.family = replace(method, family=family), registry, family
        screeners = [stage.screener for stage in method.stages()]
        self.randomised = any(screener.randomised or "rng" in screener.inputs for screener in screeners)
        self.baseline = any(screener.baseline for screener in screeners)
        self.fixed_size = method.screener.fixed_size and method.then is None
        self.is_path = method.screener.is_path

    def problem(self, seed: int = 0, d: int = 300, true: set[int] = _TRUE) -> tuple[Floats, Floats]:
        n = 120 if self.family == "gaussian" else 200  # since classes, counts and ranks say less
        return toy_problem(self.family, np.random.default_rng(seed), n, d, sorted(true))

    def select(self, X: Floats, y: Floats) -> set[int]:
        return set(self._answer(X, y).support.tolist())

    def ranking(self, X: Floats, y: Floats) -> list[int]:
        return list(self._answer(X, y).ranking.tolist())

    def _answer(self, X: Floats, y: Floats) -> Selection:
        seed_globals(0)  # as a run does
        return select(X, y, self._method, self._registry)

    def must_find(self, true: set[int], selected: set[int], where: str) -> None:
        if self.baseline or true <= selected:
            return
        hint = "; it has the next columns, so its indices may count from 1" if {j + 1 for j in true} <= selected else ""
        raise _Failed(f"{where}, it missed the obvious columns {sorted(true - selected)}{hint}")


def _valid_output(subject: _Subject) -> None:
    subject.select(*subject.problem())
    subject.select(subject.problem()[0], subject.problem(1)[1])


def _obvious_signal(subject: _Subject) -> None:
    if subject.baseline:
        raise _Skipped("a baseline")
    for true in (_TRUE, {0, 299}):
        selected = subject.select(*subject.problem(true=true))
        subject.must_find(true, selected, "with one positive and one negative effect")
        if len(selected) == 300:
            raise _Failed("it selected every column")


def _determinism(subject: _Subject) -> None:
    for y in (subject.problem()[1], subject.problem(1)[1]):
        if len({frozenset(subject.select(subject.problem()[0], y)) for _ in range(3)}) > 1:
            raise _Failed("the same data and seed gave different answers; draw only from the `rng` input")


def _column_order(subject: _Subject) -> None:
    if subject.baseline:
        raise _Skipped("a baseline")
    changed = 0
    for seed in range(5):
        X, y = subject.problem(seed)
        order = np.random.default_rng(seed).permutation(300)
        before, after = subject.select(X, y), set(order[sorted(subject.select(X[:, order], y))].tolist())
        changed += before & _TRUE != after & _TRUE if subject.randomised else before != after
    if changed > 2:  # a tie between scores may go to the lower index now and then
        raise _Failed(f"shuffling the columns changed the answer on {changed} of 5 data sets")


def _unchanged_by(subject: _Subject, changes: dict[str, Callable[[Floats], Floats]], hint: str) -> None:
    X, y = subject.problem()
    expected = subject.select(X, y)
    for name, change in changes.items():
        if (selected := subject.select(X, change(y))) != expected:
            raise _Failed(f"{name} changed {len(selected ^ expected)} columns of the answer; {hint}")


def _units_of_y(subject: _Subject) -> None:
    _unchanged_by(
        subject,
        {f"y × {factor:g}": partial(np.multiply, factor) for factor in (0.01, 100, 1e-9, 1e9)},
        "a threshold or penalty may need to scale with y",
    )


def _sign_of_y(subject: _Subject) -> None:
    _unchanged_by(subject, {"y × -1": np.negative}, "a score may need its absolute value")


def _names_of_classes(subject: _Subject) -> None:
    if subject.randomised:  # its own folds may follow the names
        raise _Skipped("randomised")
    _unchanged_by(subject, {"renumbering the classes": lambda y: (y + 1) % (y.max() + 1)}, "the codes are only names")


def _units_of_time(subject: _Subject) -> None:
    _unchanged_by(
        subject, {"time × 365": partial(np.multiply, (365.0, 1.0))}, "only the order of the times should count"
    )


def _censoring(subject: _Subject) -> None:
    """A third column decides who drops out, and so is correlated with the time, though not with the hazard."""
    if subject.baseline:
        raise _Skipped("a baseline")
    X, rng = subject.problem()[0], np.random.default_rng(1)
    deaths = rng.standard_exponential(len(X)) * np.exp(-X[:, sorted(_TRUE)] @ [1.0, -1.0])
    losses = rng.standard_exponential(len(X)) * np.exp(4 * X[:, 100] + 1)
    y = np.column_stack([np.minimum(deaths, losses), deaths <= losses])
    if subject.ranking(X, y)[:1] == [100]:
        raise _Failed("it ranked first a column that affects only the censoring; a censored time is not an event")


def _duplicates(subject: _Subject) -> None:
    X, y = subject.problem()
    X[:, 200], X[:, 201] = X[:, 11], -X[:, 47]
    selected = subject.select(X, y)
    subject.must_find(_TRUE, {{200: 11, 201: 47}.get(j, j) for j in selected}, "with each true column copied")
    if subject.is_path and selected & {200, 201}:
        raise _Failed("of columns equal up to sign, a path method must use only the first")


def _few_columns(subject: _Subject) -> None:
    subject.must_find({1, 4}, subject.select(*subject.problem(d=8, true={1, 4})), "with 8 columns")
    X, y = subject.problem()
    subject.select(X[:, [11]], y)


def _fixed_size(subject: _Subject) -> None:
    if not subject.fixed_size:
        raise _Skipped("not declared")
    X, y = subject.problem()
    sizes = len(subject.select(X, y)), len(subject.select(X, subject.problem(1)[1]))
    if sizes[0] != sizes[1]:
        raise _Failed(f"it declares a fixed size, but selected {sizes[0]} columns with a signal and {sizes[1]} without")


_CHECKS: dict[str, Callable[[_Subject], None]] = {
    "valid output": _valid_output,
    "finds an obvious signal": _obvious_signal,
    "same answer under a seed": _determinism,
    "order of columns": _column_order,
    "units of y": _units_of_y,
    "sign of y": _sign_of_y,
    "names of the classes": _names_of_classes,
    "units of time": _units_of_time,
    "censoring": _censoring,
    "duplicate columns": _duplicates,
    "d < n": _few_columns,
    "fixed size": _fixed_size,
}
_ONLY_FOR: dict[object, tuple[str, ...]] = {
    _units_of_y: ("gaussian",),
    _sign_of_y: ("gaussian",),
    _names_of_classes: ("binomial", "multinomial"),
    _units_of_time: ("cox",),
    _censoring: ("cox",),
}


def check_method(method: Method, registry: Registry) -> Iterator[Finding]:
    """On the family that the method names, or else on each that all its stages model."""
    modelled = [
        family for family in (*FAMILIES, MULTIVARIATE) if all(stage.models(family) for stage in method.stages())
    ]
    for family in [method.family] if method.family else ["cox"] if method.ties else modelled or ["gaussian"]:
        yield from _findings(_Subject(method, registry, family))


def _findings(subject: _Subject) -> Iterator[Finding]:
    for check, run_check in _CHECKS.items():
        if subject.family not in _ONLY_FOR.get(run_check, (subject.family,)):
            continue
        name = check if subject.family == "gaussian" else f"{subject.family}: {check}"
        try:
            with warnings.catch_warnings(action="ignore"):
                run_check(subject)
        except _Skipped as reason:
            yield Finding(name, "skipped", str(reason))
        except _Failed as reason:
            yield Finding(name, "FAILED", str(reason))
        except (Exception, SystemExit) as error:
            yield Finding(name, "FAILED", describe(error))
        else:
            yield Finding(name, "ok")


def check(screener: Any) -> list[Finding]:
    """Run the checks on a registered name, a function or a mapping."""
    registry, states = installed_registry(), (np.random.get_state(), random.getstate())
    try:
        return list(check_method(resolve_method(screener, registry), registry))
    finally:  # the checks seed the global generators, which belong to the caller
        np.random.set_state(states[0])
        random.setstate(states[1])
