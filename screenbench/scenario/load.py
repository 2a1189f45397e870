"""Loading a scenario from a file, a bundled name or a dict."""

import os
import pathlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Ge, Gt, MinLen

from screenbench._base import limits
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.parameters import check_values, declared_by, with_known_keys
from screenbench.plugins.registry import Registry, installed_registry
from screenbench.scenario.bundled import bundled_scenarios
from screenbench.scenario.designs import cell_count, check_signal, checked_name, expand
from screenbench.scenario.document import read_document
from screenbench.scenario.model import NamedDesign, Scenario
from screenbench.screening.method import Method
from screenbench.screening.resolve import resolve_method

ScenarioSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class _Keys:
    designs: Annotated[list[Any], MinLen(1)]
    screeners: Annotated[list[Any], MinLen(1)]
    name: str | None = None
    description: str = ""
    seed: Annotated[int, Ge(0)] = 1
    replications: Annotated[int, Ge(1)] = 100
    timeout: Annotated[float, Gt(0)] = 600.0
    plugins: list[pathlib.Path] | pathlib.Path | None = None


_KEYS = declared_by(_Keys)


def load_scenario(source: ScenarioSource, **overrides: Any) -> Scenario:
    """Validate a scenario. Overrides that are not None, such as `seed`, replace its values."""
    overrides = {name: _KEYS[name].check(value) for name, value in overrides.items() if value is not None}
    if isinstance(source, Mapping):
        try:
            return _build(source, overrides, None)
        except InputError as error:
            place = "".join(f"[{step!r}]" for step in error.location)
            raise InputError(f"scenario{place}: {error}") from None
    document = read_document(_find(pathlib.Path(source)))
    try:
        return _build(document.content, overrides, document.path.resolve())
    except InputError as error:
        raise InputError(document.explain(error)) from None


def _find(path: pathlib.Path) -> pathlib.Path:
    if path.is_file():
        return path
    bundled = bundled_scenarios()
    if str(path) in bundled:
        return bundled[str(path)]
    nearby = [str(file) for file in sorted(path.parent.glob("*.y*ml"))]
    raise InputError(unknown("scenario file or bundled name", str(path), [*nearby, *bundled]))


def _build(content: Any, overrides: Mapping[str, Any], file: pathlib.Path | None) -> Scenario:
    keys = _Keys(**check_values(_KEYS, with_known_keys(content, _KEYS) | dict(overrides)))
    folder = file.parent if file else pathlib.Path.cwd()
    listed = [keys.plugins] if isinstance(keys.plugins, pathlib.Path) else keys.plugins or []

    def locate(path: pathlib.Path) -> pathlib.Path:
        return (folder / path.expanduser()).resolve()

    files = tuple(dict.fromkeys(map(locate, listed)))
    with within("plugins"):
        registry = installed_registry().with_plugin_files(files, locate)
    with within("screeners"):
        screeners = _screeners(keys.screeners, registry)
    with within("designs"):
        designs = _designs(keys.designs, screeners, registry)
    limits.enforce(len(designs) * len(screeners) * keys.replications, limits.FITS, "fits", "replications")
    name = checked_name(keys.name or (file.stem if file else "scenario"), "name")
    return Scenario(
        name,
        keys.description,
        keys.seed,
        keys.replications,
        keys.timeout,
        designs,
        screeners,
        files,
        registry,
        file,
    )


def labelled_method(spec: Any, registry: Registry, default_label: Callable[[Method], str]) -> tuple[str, Method]:
    given = with_known_keys(spec, ("label",)) if isinstance(spec, Mapping) else {"method": spec}
    label = given.pop("label", None)
    method = resolve_method(given, registry)
    return checked_name(default_label(method) if label is None else label, "label"), method


def _screeners(specs: list[Any], registry: Registry) -> dict[str, Method]:
    limits.enforce(len(specs), limits.SCREENERS, "screeners")
    screeners: dict[str, Method] = {}
    for position, spec in enumerate(specs):
        with within(position):
            label, method = labelled_method(spec, registry, lambda method: method.screener.name)
            if label in screeners:
                raise InputError(f"the label {label!r} is used twice; give each screener its own `label`")
            screeners[label] = method
    return screeners


def _designs(specs: list[Any], screeners: Mapping[str, Method], registry: Registry) -> tuple[NamedDesign, ...]:
    total = 0
    for position, spec in enumerate(specs):
        with within(position):
            total += cell_count(spec)
            limits.enforce(total, limits.DESIGNS, "designs, counting each grid cell,", "grid")
    designs: dict[str, NamedDesign] = {}
    for position, spec in enumerate(specs):
        with within(position):
            for named in expand(spec, f"design {position + 1}", screeners, registry):
                if named.name in designs:
                    raise InputError(f"the design {named.name!r} is listed twice", "name")
                _check_feasible(named, screeners)
                designs[named.name] = named
    return tuple(designs.values())


def _check_feasible(named: NamedDesign, screeners: Mapping[str, Method]) -> None:
    design = named.design
    check_signal(design)
    for label, method in screeners.items():
        try:
            method.check_takes(design.family)
        except InputError as error:
            raise InputError(f"the screener {label!r} does not suit the design {named.name!r}: {error}") from None
        for column in method.keep:
            if isinstance(column, str) or not 0 <= column < design.d:
                raise InputError(f"{label} keeps {column!r}, but the columns here are numbered 0 to {design.d - 1}")
