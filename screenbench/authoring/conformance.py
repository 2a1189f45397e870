"""Checks that any screener should pass."""

import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.errors import describe
from screenbench.plugins.registry import Registry, installed_registry
from screenbench.screening.method import Method
from screenbench.screening.problem import select
from screenbench.screening.resolve import resolve_method
from screenbench.simulation.seeds import seed_globals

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


def _problem(seed: int = 0, n: int = 120, d: int = 300, true: set[int] = _TRUE) -> tuple[Floats, Floats]:
    """Two strong effects of opposite sign, each with a correlation of about 0.7."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, X[:, sorted(true)] @ [3.0, -3.0] + 0.5 * rng.standard_normal(n)


class _Subject:
    def __init__(self, method: Method, registry: Registry) -> None:
        self._method, self._registry = method, registry
        screeners = [stage.screener for stage in method.stages()]
        self.randomised = any(screener.randomised or "rng" in screener.inputs for screener in screeners)
        self.baseline = any(screener.baseline for screener in screeners)
        self.fixed_size = method.screener.fixed_size and method.then is None
        self.is_path = method.screener.is_path

    def select(self, X: Floats, y: Floats) -> set[int]:
        seed_globals(0)  # as a run does
        return set(select(X, y, self._method, self._registry).support.tolist())

    def must_find(self, true: set[int], selected: set[int], where: str) -> None:
        if self.baseline or true <= selected:
            return
        hint = "; it has the next columns, so its indices may count from 1" if {j + 1 for j in true} <= selected else ""
        raise _Failed(f"{where}, it missed the obvious columns {sorted(true - selected)}{hint}")


def _valid_output(subject: _Subject) -> None:
    subject.select(*_problem())
    subject.select(_problem()[0], _problem(1)[1])


def _obvious_signal(subject: _Subject) -> None:
    if subject.baseline:
        raise _Skipped("a baseline")
    for true in (_TRUE, {0, 299}):
        selected = subject.select(*_problem(true=true))
        subject.must_find(true, selected, "with one positive and one negative effect")
        if len(selected) == 300:
            raise _Failed("it selected every column")


def _determinism(subject: _Subject) -> None:
    for y in (_problem()[1], _problem(1)[1]):
        if len({frozenset(subject.select(_problem()[0], y)) for _ in range(3)}) > 1:
            raise _Failed("the same data and seed gave different answers; draw only from the `rng` input")


def _column_order(subject: _Subject) -> None:
    if subject.baseline:
        raise _Skipped("a baseline")
    changed = 0
    for seed in range(5):
        X, y = _problem(seed)
        order = np.random.default_rng(seed).permutation(300)
        before, after = subject.select(X, y), set(order[sorted(subject.select(X[:, order], y))].tolist())
        changed += before & _TRUE != after & _TRUE if subject.randomised else before != after
    if changed > 2:  # a tie between scores may go to the lower index now and then
        raise _Failed(f"shuffling the columns changed the answer on {changed} of 5 data sets")


def _unchanged_by(subject: _Subject, factors: tuple[float, ...], hint: str) -> None:
    X, y = _problem()
    expected = subject.select(X, y)
    for factor in factors:
        if (selected := subject.select(X, factor * y)) != expected:
            raise _Failed(f"y × {factor:g} changed {len(selected ^ expected)} columns of the answer; {hint}")


def _units_of_y(subject: _Subject) -> None:
    _unchanged_by(subject, (0.01, 100, 1e-9, 1e9), "a threshold or penalty may need to scale with y")


def _sign_of_y(subject: _Subject) -> None:
    _unchanged_by(subject, (-1,), "a score may need its absolute value")


def _duplicates(subject: _Subject) -> None:
    X, y = _problem()
    X[:, 200], X[:, 201] = X[:, 11], -X[:, 47]
    selected = subject.select(X, y)
    subject.must_find(_TRUE, {{200: 11, 201: 47}.get(j, j) for j in selected}, "with each true column copied")
    if subject.is_path and selected & {200, 201}:
        raise _Failed("of columns equal up to sign, a path method must use only the first")


def _few_columns(subject: _Subject) -> None:
    subject.must_find({1, 4}, subject.select(*_problem(d=8, true={1, 4})), "with 8 columns")
    X, y = _problem()
    subject.select(X[:, [11]], y)


def _fixed_size(subject: _Subject) -> None:
    if not subject.fixed_size:
        raise _Skipped("not declared")
    X, y = _problem()
    sizes = len(subject.select(X, y)), len(subject.select(X, _problem(1)[1]))
    if sizes[0] != sizes[1]:
        raise _Failed(f"it declares a fixed size, but selected {sizes[0]} columns with a signal and {sizes[1]} without")


_CHECKS: dict[str, Callable[[_Subject], None]] = {
    "valid output": _valid_output,
    "finds an obvious signal": _obvious_signal,
    "same answer under a seed": _determinism,
    "order of columns": _column_order,
    "units of y": _units_of_y,
    "sign of y": _sign_of_y,
    "duplicate columns": _duplicates,
    "d < n": _few_columns,
    "fixed size": _fixed_size,
}


def check_method(method: Method, registry: Registry) -> Iterator[Finding]:
    subject = _Subject(method, registry)
    for name, run_check in _CHECKS.items():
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
