"""The `screeners` of a scenario, with their grids, and those added on the command line."""

import difflib
import os
import pathlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from screenbench._base import limits
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.parameters import spelling, with_known_keys
from screenbench.plugins.loading import file_plugin
from screenbench.plugins.registry import Registry
from screenbench.scenario.document import inline_spec
from screenbench.scenario.grids import Variation, checked_name, name_with, shown, told_apart
from screenbench.scenario.model import NamedScreener
from screenbench.screening.method import Method, Screener
from screenbench.screening.resolve import resolve_method
from screenbench.simulation.oracle import is_oracle


def labelled_method(spec: Any, registry: Registry, default_label: Callable[[Method], str]) -> tuple[str, Method]:
    given = with_known_keys(spec, ("label",)) if isinstance(spec, Mapping) else {"method": spec}
    label = given.pop("label", None)
    method = resolve_method(given, registry)
    return checked_name(default_label(method) if label is None else label, "label"), method


def named_screeners(specs: list[Any], registry: Registry) -> dict[str, NamedScreener]:
    entries, total = [], 0
    for position, spec in enumerate(specs):
        with within(position):
            entries.append(_without_grid(spec, registry))
            total += entries[-1][1].count
            limits.enforce(total, limits.SCREENERS, "screeners, counting each grid cell,", "grid")
    screeners: dict[str, NamedScreener] = {}
    for position, (spec, variation) in enumerate(entries):
        with within(position):
            for named in _variants(spec, variation, position, registry):
                if screeners.setdefault(named.label, named) is not named:
                    raise InputError(f"the label {named.label!r} is used twice; give each screener its own `label`")
    varied = [own for own in screeners.values() if own.grid]  # one with no grid goes by its label anyway
    bases = told_apart([(own.base_label, own.position, True) for own in varied])
    return screeners | {own.label: replace(own, base_label=base) for own, base in zip(varied, bases, strict=True)}


def _without_grid(spec: Any, registry: Registry) -> tuple[Mapping[str, Any], Variation]:
    """A screener's own parameter called `grid` keeps its value."""
    given = with_known_keys(spec, ("method", "grid")) if isinstance(spec, Mapping) else {"method": spec}
    with within("method"):
        known = registry.screener(given["method"]).settable if "method" in given and len(given) > 1 else {}
    for key in given.keys() - {"grid"}:
        if spelling(key, known) not in known and difflib.get_close_matches(key.casefold(), ["grid"], cutoff=0.75):
            raise InputError(unknown("key", key, ["grid"]), key)
    return given, Variation.of(None, None if "grid" in known else given.pop("grid", None), _spelt)


def _spelt(key: str) -> str:
    if key.casefold() in ("method", "label"):
        raise InputError(f"{key} cannot be varied; list another screener", key)
    return key


def _variants(
    spec: Mapping[str, Any], variation: Variation, position: int, registry: Registry
) -> Iterator[NamedScreener]:
    for setting in variation:
        with setting.blamed():
            base, method = labelled_method(setting.applied(spec, "method"), registry, lambda own: own.screener.name)
        if any(map(is_oracle, method.stages())) and len(list(method.stages())) > 1:
            raise InputError("oracle can only be listed by itself, and not as a stage")
        grid = {key: shown(value, variation.folder) for key, value in setting.values.items()}
        yield NamedScreener(name_with(base, grid), base, grid, method, position)


def to_add(item: Any) -> tuple[list[pathlib.Path], list[Any]]:
    """The plugin files and the screeners that a name, a mapping, a function or a Python or R file stands for."""
    spec = inline_spec(item) if isinstance(item, str) else item
    if not isinstance(spec, str | pathlib.Path) or pathlib.Path(spec).suffix.lower() not in (".py", ".r"):
        return [], [_from_here(spec)]
    file = pathlib.Path(spec).expanduser().resolve()
    if not file.is_file():
        raise InputError(f"there is no file {spec} to add")
    if file.suffix.lower() == ".r":
        return [], [{"method": "r", "script": file, "label": file.stem}]
    plugin = file_plugin(file)
    names = [component.name for component in plugin.components if isinstance(component, Screener)]
    if not names:
        raise InputError(f"{spec} cannot be added: {plugin.error or 'it registers no screener'}")
    return [file], names


def _from_here(spec: Any) -> Any:
    """A file that is named on the command line is found from the working folder, and not from the scenario's."""
    if isinstance(spec, Mapping):
        return {key: value if key in ("method", "label") else _from_here_if_file(value) for key, value in spec.items()}
    return spec


def _from_here_if_file(value: Any) -> Any:
    is_file = isinstance(value, str | pathlib.Path) and pathlib.Path(value).suffix and os.path.isfile(value)
    return str(pathlib.Path(value).resolve()) if is_file else _from_here(value)
