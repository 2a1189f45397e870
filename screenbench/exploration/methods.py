"""The methods to apply to a user's data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench.plugins.registry import Registry
from screenbench.scenario.document import inline_spec
from screenbench.scenario.load import labelled_method
from screenbench.screening.data import Data
from screenbench.screening.fit import fit
from screenbench.screening.method import Method
from screenbench.screening.selection import Selection

DEFAULT_METHODS = ("omp", "lasso", "scad", "{method: isis, then: scad}", "sis")
MULTINOMIAL_METHODS = ("omp", "lasso", "swap", "{method: isis, then: swap}", "sis")  # it has no SCAD
_SLACK = 10  # a path can end a little short of its cap


def resolve_methods(typed: Sequence[str], registry: Registry, *, with_keep: bool) -> dict[str, Method]:
    methods: dict[str, Method] = {}
    for text in typed:
        label, method = labelled_method(inline_spec(text), registry, _chain_name)
        if label in methods:
            raise InputError(f"the method {label!r} is given twice; tell them apart with `label`")
        if method.keep:
            raise InputError("give the columns to keep with --keep")
        if with_keep and (refuser := method.refusing_keep()):
            raise InputError(f"{refuser} cannot be used with --keep")
        methods[label] = method
    return methods


def methods_for(family: str, chosen: dict[str, Method], registry: Registry) -> dict[str, Method]:
    """Those chosen, if they take the family, or else its defaults."""
    for method in chosen.values():
        method.check_takes(family)
    defaults = MULTINOMIAL_METHODS if family == "multinomial" else DEFAULT_METHODS
    return chosen or resolve_methods(defaults, registry, with_keep=False)


def _chain_name(method: Method) -> str:
    return method.screener.name + (f"-{_chain_name(method.then)}" if method.then else "")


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
