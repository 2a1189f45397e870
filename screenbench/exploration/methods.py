"""The methods to apply to a user's data."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from screenbench._base.errors import InputError
from screenbench.families.interface import Family
from screenbench.plugins.registry import Registry
from screenbench.scenario.screeners import labelled_method
from screenbench.screening.data import Data
from screenbench.screening.fit import fit
from screenbench.screening.method import Method
from screenbench.screening.selection import Selection

_MOST_COEFFICIENTS = 1000  # of the cross-validated lasso, whose time grows with their cube
_MOST_COX_SCAD = 100  # columns; a path of hundreds more takes a hundred times as long
_SLACK = 10  # a path can end a little short of its cap


def resolve_methods(specs: Sequence[Any], registry: Registry, *, with_keep: bool) -> dict[str, Method]:
    methods: dict[str, Method] = {}
    for spec in specs:
        label, method = labelled_method(spec, registry, _chain_name)
        if label in methods:
            raise InputError(f"the method {label!r} is given twice; tell them apart with `label`")
        if method.ignore_groups:
            raise InputError("ignore_groups is for scenarios; here, leave out the groups")
        if method.keep:
            raise InputError("give the columns to keep with --keep")
        if with_keep and (refuser := method.refusing_keep()):
            raise InputError(f"{refuser} cannot be used with --keep")
        methods[label] = method
    return methods


def methods_for(family: Family, chosen: dict[str, Method], registry: Registry, top: int | None) -> dict[str, Method]:
    """Those chosen, if they take the family, or else its defaults."""
    for method in chosen.values():
        method.check_takes(family.name)
    concave: list[Any] = [] if family.name == "multinomial" else ["scad"]
    iterated = {"method": "isis", "then": "scad" if concave else "swap"}
    tuned = {"method": "lasso", "criterion": "cv", "n_lambdas": 30, "max_size": _MOST_COEFFICIENTS // family.terms}
    if family.name == "cox" and len(family.values) > 4 * _MOST_COX_SCAD:
        concave = [{"method": "scad", "max_size": _MOST_COX_SCAD}]
    defaults = ["omp", "swap", "lasso", *([] if top else [tuned | {"label": "lasso-cv"}]), *concave, iterated, "sis"]
    return chosen or resolve_methods(defaults, registry, with_keep=False)


def _chain_name(method: Method) -> str:
    return method.screener.name + (f"-{_chain_name(method.then)}" if method.then else "")


def size_rule(method: Method, selection: Selection, data: Data, top: int | None) -> str:
    """What decided how many columns it selected, in a word or two."""
    while method.then:
        method = method.then
    if top:
        return "top"
    if method.screener.is_path:
        return {"none": "max_size"}.get(method.rule.criterion, method.rule.criterion.upper())
    if not method.screener.fixed_size:
        return "its own rule"
    usual = len(selection.support) - len(data.keep) == int(data.n / math.log(data.n))
    return "n / log n" if usual and "size" not in method.params else "fixed"


def at_its_size(method: Method, selection: Selection, kept: int) -> Method | None:
    """For subsamples, where cross-validating again would take most of the time. None if it selects nothing."""
    if method.then:
        then = at_its_size(method.then, selection, kept)
        return then and replace(method, then=then)
    if method.rule.criterion != "cv":
        return method
    size = len(selection.support) - kept
    return replace(method, rule_params={"criterion": "none", "max_size": size}) if size else None


def fit_top(method: Method, data: Data, top: int | None) -> Selection:
    """The method's own choice or, with `top`, that many from the head of its ranking."""
    if top is None:
        return fit(method, data)
    answer = fit(_reaching(method, top), data)
    if answer.support.size and not answer.ranking.size:
        raise InputError("it gives no ranking, which --top needs")
    return Selection(np.sort(answer.ranking[:top]), answer.ranking)


def _reaching(method: Method, top: int) -> Method:
    """The method, set to rank at least `top` columns where it can."""
    params, rule = dict(method.params), dict(method.rule_params)
    if "size" in method.screener.parameters:
        params["size"] = max(params.get("size") or 0, top if method.then is None else 2 * top)
    if method.screener.is_path:
        rule |= {"criterion": "none", "max_size": top + _SLACK}
    return replace(method, params=params, rule_params=rule, then=method.then and _reaching(method.then, top))
