"""From a name, function or mapping to a checked Method."""

from collections.abc import Mapping
from typing import Any, Protocol

from screenbench._base.component import Component
from screenbench._base.errors import InputError, within
from screenbench._base.parameters import Parameter, check_values, with_known_keys
from screenbench.screening.method import IS_SPEC, RULE_PARAMETERS, Method, Screener

_KEEP = Parameter("keep", list[int | str], ())


class Lookup(Protocol):
    """What screening needs of the registry."""

    def screener(self, name_or_object: Any) -> Screener: ...

    def with_files(self, component: Component, params: dict[str, Any]) -> dict[str, Any]: ...


def resolve_method(spec: Any, registry: Lookup, *, nested: bool = False) -> Method:
    if isinstance(spec, Method):
        return spec
    given = with_known_keys(spec, ("method", "then", "keep")) if isinstance(spec, Mapping) else {"method": spec}
    if "method" not in given:
        raise InputError("a screener needs `method`, its name")
    with within("method"):
        screener = registry.screener(given.pop("method"))
    then, keep = given.pop("then", None), _keep(given.pop("keep", None))
    if keep and nested:
        raise InputError("keep belongs beside the first stage, and applies to all of them", "keep")
    if not screener.is_path and (misplaced := given.keys() & RULE_PARAMETERS.keys() - screener.parameters.keys()):
        raise _not_a_path(screener, min(misplaced), then is not None)

    given = with_known_keys(given, screener.settable)
    params = registry.with_files(screener, check_values(screener.settable, given, f"{screener.name} parameter"))
    # A name that both the screener and the rule declare goes to both.
    for_rule = {name: value for name, value in given.items() if screener.is_path and name in RULE_PARAMETERS}
    rule = check_values(RULE_PARAMETERS, for_rule)
    params = {name: value for name, value in params.items() if name in screener.parameters}
    for name, parameter in screener.parameters.items():
        if IS_SPEC in parameter.parts and (inner := params.get(name, parameter.default)) is not None:
            with within(name):
                params[name] = resolve_method(inner, registry, nested=True)
    screener.validate(params)
    if then is not None:
        with within("then"):
            then = resolve_method(then, registry, nested=True)
    method = Method(screener, params, rule, then, keep)
    if keep and (refuser := method.refusing_keep()):
        raise InputError(f"{refuser} cannot be used with keep", "keep")
    return method


def _keep(value: Any) -> tuple[int | str, ...]:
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
