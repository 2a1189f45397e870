"""What is registered, in words."""

import textwrap
from collections.abc import Iterator

from screenbench._base.component import Component
from screenbench._base.errors import InputError
from screenbench._base.parameters import REQUIRED, Parameter
from screenbench.families.names import FAMILIES, can_be_read_as
from screenbench.plugins.registry import Registry
from screenbench.screening.method import IS_SPEC, RULE_PARAMETERS, Method, Screener

_HEADINGS = {
    "screener": "Screeners (each also takes then, keep, family and ties)",
    "predictors": "Generators: predictors",
    "coefficients": "Generators: coefficients",
    "noise": "Generators: noise (each also takes one of sigma=1, snr and r2)",
    "mean": "Generators: mean",
    "response": "Generators: response (by default gaussian, which is the signal plus the noise)",
    "data": "Generators: data",
    "metric": "Metrics",
}


def listing(registry: Registry) -> Iterator[str]:
    for role, heading in _HEADINGS.items():
        if not any(component.role == role for plugin in registry.plugins for component in plugin.components):
            continue
        yield heading
        if role == "screener":
            yield _wrapped(f"A path method also takes: {', '.join(map(_parameter, RULE_PARAMETERS.values()))}", 2)
        for plugin in registry.plugins:
            for component in plugin.components:
                if component.role == role:
                    yield from _described(component, plugin.origin)
        yield ""


def problems(registry: Registry) -> list[str]:
    broken = [
        f"the plugin {plugin.origin} failed to load: {plugin.error}" for plugin in registry.plugins if plugin.error
    ]
    return broken + registry.conflicts()


def _described(component: Component, origin: str) -> Iterator[str]:
    facts = [
        component.reference,
        "path method" * getattr(component, "is_path", False),
        getattr(component, "kind", ""),
    ]
    yield f"  {component.name}  ({'; '.join(filter(None, [*facts, f'from {origin}']))})"
    if component.summary:
        yield _wrapped(component.summary, 6)
    if isinstance(component, Screener):
        yield _wrapped(_families(component), 6)
    if component.role != "metric" and component.parameters:
        yield _wrapped(", ".join(map(_parameter, component.parameters.values())), 6)


def _families(screener: Screener) -> str:
    """With its default parameters."""
    if not screener.families and any(IS_SPEC in parameter.parts for parameter in screener.parameters.values()):
        return "Families: those of its base."
    method = Method(screener)
    try:
        modelled = method.families or ("gaussian",)
    except InputError:
        return "Families: as its parameters say."
    linear = [
        name
        for name in FAMILIES
        if name not in modelled and "gaussian" in modelled and can_be_read_as(name, "gaussian")
    ]
    return f"Families: {', '.join(modelled)}{'; as linear: ' + ', '.join(linear) if linear else ''}."


def _parameter(parameter: Parameter) -> str:
    if parameter.default is REQUIRED:
        return f"{parameter.name} (required)"
    others = "".join(f"|{choice}" for choice in parameter.choices if choice != parameter.default)
    return f"{parameter.name}={'auto' if parameter.default is None else parameter.default}{others}"


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, 100, initial_indent=" " * indent, subsequent_indent=" " * indent)
