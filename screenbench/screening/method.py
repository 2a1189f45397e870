"""A screener as a plugin declares it, and as a user configures it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

from screenbench._base.component import Component, Use
from screenbench._base.errors import InputError
from screenbench._base.formula import Formula, worked_out
from screenbench._base.parameters import Parameter, declared_by, evaluated, namespace_of, signature_of
from screenbench.families.names import Ties, can_be_read_as
from screenbench.matrix.loading import check_room
from screenbench.screening.path import Path
from screenbench.screening.rule import Rule

IS_SPEC = "a screener spec"
ScreenerSpec = Annotated[Any, IS_SPEC]
"""The type of a parameter that names another screener, for the screener to pass to `data.run`."""

RULE_PARAMETERS = declared_by(Rule)


@dataclass(frozen=True, eq=False, kw_only=True)
class Screener(Component):
    """A function that picks columns. It names the inputs that it wants: `X`, `y`, `rng` or `data`."""

    families: Collection[str] | Callable[..., Collection[str]] = ()  # that it models; a function is asked as `check` is
    fixed_size: bool = False  # it returns as many columns as it is asked for, whatever the data
    randomised: bool = False  # its answer depends on `rng`
    baseline: bool = False  # it is a floor for comparison, and not meant to find anything
    accepts_keep: bool = True
    compiled: bool = False  # try it on toy data before any run, so that its kernels are compiled just once
    thread_safe: bool = False  # it keeps no state and uses no global generator, so several fits may run at once
    software: Callable[[list[str]], Mapping[str, str]] | None = None  # looks up the builds that its fits note

    role = "screener"
    offered = ("X", "y", "rng", "data")

    def declared(self, params: Mapping[str, Any]) -> tuple[str, ...]:
        names = self.ask(self.families, params) if callable(self.families) else self.families
        return (names,) if isinstance(names, str) else tuple(names)

    @cached_property
    def is_path(self) -> bool:
        """Whether it is annotated `-> Path`, and so takes the selection rule's parameters."""
        return evaluated(signature_of(self.function).return_annotation, namespace_of(self.function)) is Path

    @cached_property
    def settable(self) -> dict[str, Parameter]:
        return {**RULE_PARAMETERS, **self.parameters} if self.is_path else self.parameters


@dataclass(frozen=True, eq=False)
class Method:
    """A screener with checked parameters. Only those that differ from their defaults are held."""

    screener: Screener
    params: Mapping[str, Any] = field(default_factory=dict)
    rule_params: Mapping[str, Any] = field(default_factory=dict)
    then: Method | None = None
    keep: tuple[int | str, ...] = ()
    family: str | None = None  # to read the response as, in every stage; by default, its own
    ties: Ties | None = None
    ignore_groups: bool = False  # treat the rows as independent, to show what that costs

    @cached_property
    def rule(self) -> Rule:
        return Rule(**self.rule_params)

    def stages(self) -> Iterator[Method]:
        """This method and every one nested in it."""
        yield self
        for inner in (*self.params.values(), self.then):
            if isinstance(inner, Method):
                yield from inner.stages()

    def taking_dense(self) -> str | None:
        """The name of a stage that is handed every column as a dense X, if one is. A later stage gets only a few."""
        inner = (own.taking_dense() for own in self.params.values() if isinstance(own, Method))
        return self.screener.name if "X" in self.screener.inputs else next(filter(None, inner), None)

    def check_room(self, n: int, d: int) -> None:
        if name := self.taking_dense():
            check_room(n, d, f"as the dense X that {name} asks for")

    @cached_property
    def families(self) -> tuple[str, ...]:
        return self.screener.declared(self.params)

    def models(self, family: str) -> bool:
        """Whether this stage takes a family as it is. A wrapper that declares nothing leaves that to its base."""
        if self.families:
            return family in self.families
        return family == "gaussian" or any(isinstance(inner, Method) for inner in self.params.values())

    def is_linear_on(self, family: str) -> bool:
        """Whether any stage takes such a response as plain numbers."""
        read_as = self.family or family
        return family != "gaussian" and (read_as == "gaussian" or not all(s.models(read_as) for s in self.stages()))

    def check_takes(self, family: str) -> None:
        read_as = self.family or family
        if not can_be_read_as(family, read_as):
            raise InputError(f"a {family} response cannot be read as {read_as}")
        if self.ties and read_as != "cox":
            raise InputError(f"ties applies only to a cox response, and this one is {read_as}")
        for stage in self.stages():
            if not (stage.models(read_as) or (stage.models("gaussian") and can_be_read_as(read_as, "gaussian"))):
                takes = f"takes {', '.join(stage.families)}" if stage.families else "declares no `families`"
                raise InputError(f"{stage.screener.name} cannot be used with a {read_as} response: it {takes}")

    def sized(self, n: int, d: int) -> Method:
        """With every stage's formulas worked out. Folds and later stages then keep the whole problem's sizes."""
        if not any(stage.has_formulas for stage in self.stages()):
            return self
        params = worked_out(self.screener.parameters, self.params, n=n, d=d)
        params |= {name: inner.sized(n, d) for name, inner in params.items() if isinstance(inner, Method)}
        self.screener.validate(params)
        rule_params = worked_out(RULE_PARAMETERS, self.rule_params, n=n, d=d)
        return replace(self, params=params, rule_params=rule_params, then=self.then and self.then.sized(n, d))

    @cached_property
    def has_formulas(self) -> bool:
        return any(isinstance(value, Formula) for value in (*self.params.values(), *self.rule_params.values()))

    @property
    def thread_safe(self) -> bool:
        return all(stage.screener.thread_safe for stage in self.stages())

    def uses(self) -> list[Use]:
        return [(stage.screener, stage.params) for stage in self.stages()]

    def refusing_keep(self) -> str | None:
        """The name of the first stage that cannot be used with kept columns, if there is one."""
        return next((stage.screener.name for stage in self.stages() if not stage.screener.accepts_keep), None)

    def spec(self, refer: Callable[[Screener], Any] = lambda screener: screener.name) -> dict[str, Any]:
        """The mapping that would give this method in a scenario."""
        values = {**self.params, **self.rule_params}
        values |= {"then": self.then} if self.then else {}
        values |= {"keep": list(self.keep)} if self.keep else {}
        values |= {name: value for name in ("family", "ties", "ignore_groups") if (value := getattr(self, name))}
        nested = {name: value.spec(refer) for name, value in values.items() if isinstance(value, Method)}
        return {"method": refer(self.screener), **values, **nested}
