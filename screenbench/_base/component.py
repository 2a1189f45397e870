"""What screeners, generators and metrics have in common: a name and a function with typed parameters."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from screenbench._base.errors import InputError, describe
from screenbench._base.parameters import REQUIRED, Parameter, declared_by, signature_of, underlying


@dataclass(frozen=True, eq=False)
class Component:
    """A named function.

    `check`, if given, runs before any fit. It names the parameters that it wants, and raises
    ValueError for a combination that their types cannot rule out. `depends` is called in the same way,
    and returns the versions of software outside Python, a change in which calls for new fits.
    """

    name: str
    function: Callable[..., Any]
    _: KW_ONLY
    reference: str = ""
    check: Callable[..., Any] | None = None
    depends: Callable[..., Mapping[str, str]] | None = None

    role: ClassVar[str]
    offered: ClassVar[tuple[str, ...]]  # the inputs that the harness can pass, by name

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.function):
            raise InputError(f"{type(self).__name__}() takes a name and then a function")

    @cached_property
    def _arguments(self) -> dict[str, Parameter]:
        return declared_by(self.function)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self._arguments if name in self.offered)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {name: value for name, value in self._arguments.items() if name not in self.offered}

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(underlying(self.function)) or "").split("\n\n")[0].split())

    def call(self, params: Mapping[str, Any], **inputs: Any) -> Any:
        # Copies, so that a function which changes a parameter does not change its next call.
        own = {k: copy.deepcopy(v) if isinstance(v, list | dict | set | np.ndarray) else v for k, v in params.items()}
        return self.function(**{name: inputs[name] for name in self.inputs}, **own)

    def validate(self, params: Mapping[str, Any], **inputs: Any) -> None:
        if self.check is not None:
            self.ask(self.check, params, **inputs)

    def outside_versions(self, params: Mapping[str, Any]) -> dict[str, str]:
        versions = {} if self.depends is None else self.ask(self.depends, params)
        if not isinstance(versions, Mapping):
            raise InputError(f"{self.name}: `depends` must return a dict of names and versions")
        return {str(name): str(version) for name, version in versions.items()}

    def ask(self, helper: Callable[..., Any], params: Mapping[str, Any], **inputs: Any) -> Any:
        """Call a helper such as `check` with whichever parameters and inputs it names."""
        defaults = {name: p.default for name, p in self.parameters.items() if p.default is not REQUIRED}
        known, arguments = {**defaults, **params, **inputs}, signature_of(helper).parameters
        takes_all = any(argument.kind is argument.VAR_KEYWORD for argument in arguments.values())
        try:
            return helper(**{name: value for name, value in known.items() if takes_all or name in arguments})
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.name}: {error if type(error) is ValueError else describe(error)}") from None


Use = tuple[Component, Mapping[str, Any]]  # with the parameters that it is given
