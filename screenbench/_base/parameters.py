"""Parameters, declared once as typed keyword arguments, and the checking of values given for them."""

import inspect
import pathlib
import types
import typing
from annotationlib import Format
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any, Literal

import numpy as np

from screenbench._base.errors import InputError, unknown
from screenbench._base.text import folded

REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    annotation: Any
    default: Any

    @cached_property
    def parts(self) -> list[Any]:
        """The alternatives and markers that make up the annotation."""
        return list(_parts(self.annotation))

    @cached_property
    def choices(self) -> list[Any]:
        literals = [part for part in self.parts if typing.get_origin(part) is Literal]
        return [choice for literal in literals for choice in typing.get_args(literal)]

    @property
    def is_file(self) -> bool:
        return pathlib.Path in self.parts

    @cached_property
    def _validator(self) -> Any:
        from pydantic import ConfigDict, TypeAdapter

        config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, coerce_numbers_to_str=True)
        # Inside a tuple, because pydantic refuses a config for a bare model or dataclass.
        return TypeAdapter(tuple[self.annotation], config=config)  # type: ignore[name-defined]

    def check(self, value: Any) -> Any:
        """The value as the declared type."""
        import pydantic

        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if isinstance(value, str) and self.choices:
            value = spelling(value, [choice for choice in self.choices if isinstance(choice, str)])
        if isinstance(value, bool) and bool not in self.parts and (int in self.parts or float in self.parts):
            raise InputError(f"{self.name} should be a number, not {value}", self.name)
        try:
            return self._validator.validate_python((value,))[0]
        except pydantic.ValidationError as error:
            if self.choices:
                raise InputError(unknown(self.name, value, map(str, self.choices)), self.name) from None
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Input ").split(", ")[0]
            items = [key for key in first["loc"][1:] if isinstance(key, int)]
            raise InputError(f"{self.name} {reason}, not {first['input']!r:.80}", self.name, *items) from None


def _parts(annotation: Any) -> Iterator[Any]:
    if typing.get_origin(annotation) in (Annotated, typing.Union):
        for argument in typing.get_args(annotation):
            yield from _parts(argument)
    else:
        yield annotation


def spelling(word: str, known: Collection[str]) -> str:
    """The known word that differs from this one at most in letter case, or else the word itself."""
    if word in known:
        return word
    key = folded(word)
    return next((name for name in known if folded(name) == key), word)


def declared_by(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Every named argument of a function or dataclass."""
    namespace = namespace_of(function)
    return {
        name: Parameter(name, evaluated(argument.annotation, namespace), argument.default)
        for name, argument in signature_of(function).parameters.items()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    }


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Even if its annotations name something that is imported only for type checkers."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def underlying(function: Any) -> Any:
    """What a partial or a decorator wraps."""
    return underlying(function.func) if isinstance(function, partial) else inspect.unwrap(function)


def namespace_of(function: Any) -> dict[str, Any]:
    """Where the names in its annotations are defined."""
    inner = underlying(function)
    return getattr(inner, "__globals__", None) or vars(inspect.getmodule(inner) or types.SimpleNamespace())


def files_in(value: Any) -> list[pathlib.Path]:
    """The paths in a parameter's value, or in a mapping of them."""
    if isinstance(value, Mapping | list | tuple):
        return [file for item in (value.values() if isinstance(value, Mapping) else value) for file in files_in(item)]
    return [value] if isinstance(value, pathlib.Path) else []


def evaluated(annotation: Any, namespace: dict[str, Any]) -> Any:
    """An annotation as a type. One at a time, so that a name imported for type checkers spoils no other."""
    if annotation is REQUIRED:
        return Any
    holder = types.SimpleNamespace(__annotations__={"value": annotation})
    try:
        return typing.get_type_hints(holder, namespace, include_extras=True)["value"]
    except Exception:  # an annotation may be anything, even a remark
        return Any


def with_known_keys(given: Any, known: Collection[str]) -> dict[str, Any]:
    """A copy of a mapping whose keys, where they are known words in another letter case, are respelt."""
    if not isinstance(given, Mapping):
        raise InputError(f"expected `key: value` entries, not {given!r:.80}")
    respelt: dict[str, Any] = {}
    for key, value in given.items():
        name = spelling(str(key), known)
        if name in respelt:
            raise InputError(f"{name!r} is given twice", str(key))
        respelt[name] = value
    return respelt


def check_values(declared: Mapping[str, Parameter], given: Any, what: str = "key") -> dict[str, Any]:
    """Validate a mapping, and return those of its values that differ from their defaults."""
    values = with_known_keys(given, declared)
    for name in values:
        if name.isdigit():
            raise InputError(f"stray number {name}: write decimals with a point, not a comma", name)
        if name not in declared:
            raise InputError(unknown(what, name, declared), name)
    for name, parameter in declared.items():
        if parameter.default is REQUIRED and name not in values:
            raise InputError(f"missing {what} {name!r}")
    checked = {name: declared[name].check(value) for name, value in values.items()}
    return {name: value for name, value in checked.items() if not _same(value, declared[name].default)}


def _same(value: Any, default: Any) -> bool:
    return (value == default) is True
