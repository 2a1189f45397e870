"""From a name, function or mapping to a checked Method."""

from collections.abc import Mapping
from typing import Any, Protocol

from screenbench._base.component import Component
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.formula import formulas_among
from screenbench._base.parameters import Parameter, check_values, spelling, with_known_keys
from screenbench.families.names import FAMILIES, Ties
from screenbench.screening.method import IS_SPEC, RULE_PARAMETERS, Method, Screener

_KEEP = Parameter("keep", list[int | str], ())
_IGNORE_GROUPS = Parameter("ignore_groups", bool, False)
_TIES = Parameter("ties", Ties | None, None)


class Lookup(Protocol):
    """What screening needs of the registry."""

    def screener(self, name_or_object: Any) -> Screener: ...

    def with_files(self, component: Component, params: dict[str, Any]) -> dict[str, Any]: ...


def resolve_method(spec: Any, registry: Lookup, *, nested: bool = False) -> Method:
    if isinstance(spec, Method):
        return spec
    given = (
        with_known_keys(spec, ("method", "then", "keep", "family", "ties", "ignore_groups"))
        if isinstance(spec, Mapping)
        else {"method": spec}
    )
    if "method" not in given:
        raise InputError(f"a screener needs `method`, its name{_unnested(given)}")
    with within("method"):
        screener = registry.screener(given.pop("method"))
    then, keep = given.pop("then", None), checked_keep(given.pop("keep", None))
    about_response = {name: _about_response(name, given, screener) for name in ("family", "ties")}
    ignore_groups = _IGNORE_GROUPS.check(given.pop("ignore_groups", False))
    for name, value in {"keep": keep, "ignore_groups": ignore_groups, **about_response}.items():
        if value and nested and name not in screener.parameters:
            raise InputError(f"{name} belongs beside the first stage, and applies to all of them", name)
    if not screener.is_path and (misplaced := given.keys() & RULE_PARAMETERS.keys() - screener.parameters.keys()):
        raise _not_a_path(screener, min(misplaced), then is not None)

    given = with_known_keys(given, screener.settable)
    formulas = formulas_among(screener.settable, given)
    declared = {name: parameter for name, parameter in screener.settable.items() if name not in formulas}
    given = {name: value for name, value in given.items() if name not in formulas}
    params = registry.with_files(screener, check_values(declared, given, f"{screener.name} parameter")) | formulas
    # A name that both the screener and the rule declare goes to both.
    for_rule = {name: value for name, value in given.items() if screener.is_path and name in RULE_PARAMETERS}
    rule = check_values(RULE_PARAMETERS, for_rule)
    rule |= {name: formula for name, formula in formulas.items() if screener.is_path and name in RULE_PARAMETERS}
    params = {name: value for name, value in params.items() if name in screener.parameters}
    for name, parameter in screener.parameters.items():
        if IS_SPEC in parameter.parts and (inner := params.get(name, parameter.default)) is not None:
            with within(name):
                params[name] = resolve_method(inner, registry, nested=True)
    if not formulas:  # or else once they have values
        screener.validate(params)
    if then is not None:
        with within("then"):
            then = resolve_method(then, registry, nested=True)
    family, ties = (None, None) if nested else about_response.values()
    family = None if family is None else _family(family, screener.declared(params))
    method = Method(screener, params, rule, then, keep, family, _TIES.check(ties) if ties else None, ignore_groups)
    if keep and (refuser := method.refusing_keep()):
        raise InputError(f"{refuser} cannot be used with keep", "keep")
    return method


def _unnested(given: dict[str, Any]) -> str:
    """For parameters that were written under the name, as other tools have them."""
    for name, params in given.items():
        if name != "then" and (params is None or isinstance(params, Mapping)):
            entries = {"method": name, **{key: value for key, value in given.items() if key != name}, **(params or {})}
            return f"; write {{{', '.join(f'{key}: {value}' for key, value in entries.items())}}}"
    return ""


def _about_response(name: str, given: dict[str, Any], screener: Screener) -> Any:
    """A screener's own parameter of this name keeps its value, which is ours too if it declares its families."""
    if name not in screener.parameters:
        return given.pop(name, None)
    ours = FAMILIES if name == "family" else _TIES.choices
    return given[name] if screener.families and given.get(name) in ours else None


def _family(value: Any, declared: tuple[str, ...]) -> str:
    known = dict.fromkeys((*FAMILIES, *declared))
    if (name := spelling(str(value), known)) not in known:
        raise InputError(unknown("family", value, known), "family")
    return name


def checked_keep(value: Any) -> tuple[int | str, ...]:
    if value is None:
        return ()
    columns = value.tolist() if hasattr(value, "tolist") else value
    columns = list(columns) if isinstance(columns, list | tuple | range | set) else [columns]
    if any(isinstance(column, bool) for column in columns):
        raise InputError("keep takes column indices or names, not a mask", "keep")
    return tuple(_KEEP.check(columns))


def _not_a_path(screener: Screener, name: str, has_second_stage: bool) -> InputError:
    if has_second_stage:
        hint = f"for the second stage, write then: {{method: ..., {name}: ...}}"
    else:
        hint = f"its parameters are: {', '.join(screener.parameters) or 'none'}"
    return InputError(f"{screener.name} is not a path method (annotated `-> Path`), so has no {name}; {hint}", name)
