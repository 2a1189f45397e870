"""Loading a scenario from a file, a bundled name or a dict."""

import itertools
import os
import pathlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any

from annotated_types import Ge, Gt, MinLen

from screenbench._base import limits
from screenbench._base.errors import InputError, unknown, within
from screenbench._base.folder import SCENARIO_FILE, STUDY
from screenbench._base.parameters import check_values, declared_by, with_known_keys
from screenbench.metrics.linked import near_metrics
from screenbench.metrics.metric import Metric
from screenbench.plugins.registry import Registry, installed_registry
from screenbench.scenario.bundled import bundled_scenarios
from screenbench.scenario.cells import expand, variation_of
from screenbench.scenario.designs import check_signal
from screenbench.scenario.document import read_document
from screenbench.scenario.grids import checked_name, told_apart
from screenbench.scenario.model import NamedDesign, NamedScreener, Scenario
from screenbench.scenario.report import REPORT_KEYS, coverage_sizes, report_options
from screenbench.scenario.screeners import named_screeners, to_add
from screenbench.scenario.vocabulary import Vocabulary, design_member, screener_member, summary_columns
from screenbench.simulation.oracle import is_oracle
from screenbench.store.manifest import is_from_file
from screenbench.store.options import NEAR_DUPLICATE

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
    report: Any = None


class _NotInFile(InputError):
    """A fault in something that was added to the scenario."""


_KEYS = declared_by(_Keys)
_Added = tuple[list[pathlib.Path], list[Any]]


def load_scenario(source: ScenarioSource, add: Sequence[Any] = (), **overrides: Any) -> Scenario:
    """Validate a scenario, with screeners to `add`. Overrides that are not None, such as `seed`, replace its values."""
    added = [*map(to_add, add)]
    overrides = {name: _KEYS[name].check(value) for name, value in overrides.items() if value is not None}
    if isinstance(source, Mapping):
        try:
            return _build(source, overrides, added, None)
        except _NotInFile:
            raise
        except InputError as error:
            place = "".join(f"[{step!r}]" for step in error.location)
            raise InputError(f"scenario{place}: {error}") from None
    document = read_document(_find(pathlib.Path(source)))
    try:
        return _build(document.content, overrides, added, document.path.resolve())
    except _NotInFile:
        raise
    except InputError as error:
        raise InputError(document.explain(error)) from None


def _find(path: pathlib.Path) -> pathlib.Path:
    if path.is_file():
        return path
    bundled = bundled_scenarios()
    if str(path) in bundled:
        return bundled[str(path)]
    if (copy := path / STUDY / SCENARIO_FILE).is_file():  # a run's folder
        return copy
    nearby = [str(file) for file in sorted(path.parent.glob("*.y*ml"))]
    raise InputError(unknown("scenario file or bundled name", str(path), [*nearby, *bundled]))


def _build(content: Any, overrides: Mapping[str, Any], added: Sequence[_Added], file: pathlib.Path | None) -> Scenario:
    content = with_known_keys(content, _KEYS) | dict(overrides)
    for key in content.keys() & REPORT_KEYS.keys():
        raise InputError(f"{key} belongs under `report`, as in report: {{{key}: ...}}", key)
    keys = _Keys(**check_values(_KEYS, content))
    folder, located = file.parent if file else pathlib.Path.cwd(), dict[pathlib.Path, pathlib.Path]()
    listed = [keys.plugins] if isinstance(keys.plugins, pathlib.Path) else keys.plugins or []

    def locate(path: pathlib.Path) -> pathlib.Path:
        return located.setdefault(path, (folder / path.expanduser()).resolve())

    files = tuple(dict.fromkeys(map(locate, [*listed, *(file for own, _ in added for file in own)])))
    with within("plugins"):
        registry = installed_registry().with_plugin_files(files, locate)
    with within("screeners"):
        screeners = named_screeners(keys.screeners, registry)
    with within("report"):
        sizes = coverage_sizes(keys.report or {})
    specs, focus, metrics = keys.screeners, list[str](), [metric.entry() for metric in registry.all(Metric)]
    if added:
        specs, screeners, focus = _with_added(specs, screeners, [spec for _, own in added for spec in own], registry)
    with within("designs"):
        designs = _designs(keys.designs, screeners, summary_columns(metrics, sizes), registry)
    if "replications" in overrides:
        designs = tuple(replace(named, replications=None) for named in designs)
    fits = len(screeners) * sum(named.replications or keys.replications for named in designs)
    limits.enforce(fits, limits.FITS, "fits", "replications")
    for named, own in itertools.product(designs, screeners.values()):
        with within("screeners", own.position) if own.position < len(keys.screeners) else _blaming_add():
            own.method.sized(named.design.n, named.design.d)
    if any(is_from_file(named.design.spec()) for named in designs):
        metrics += [metric.entry() for metric in near_metrics(NEAR_DUPLICATE)]
    with within("report"):
        known = Vocabulary(
            {own.name: design_member(own.base_name, own.grid, own.design.spec()) for own in designs},
            {label: screener_member(own.base_label, own.grid, own.method.spec()) for label, own in screeners.items()},
            {own.name: own.design.family for own in designs},
            metrics,
            sizes,
        )
        block = with_known_keys(keys.report or {}, REPORT_KEYS) | ({"focus": focus} if added else {})
        report = report_options(block, known)
    name = checked_name(keys.name or (file.stem if file else "scenario"), "name")
    resolved = {"plugins": list(files), "report": block}
    content = {"name": name} | content | {"screeners": specs} | {key: own for key, own in resolved.items() if own}
    content |= {"designs": [*map(_without_replications, keys.designs)]} if "replications" in overrides else {}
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
        report,
        content,
        located,
    )


def _without_replications(design: Any) -> dict[str, Any]:
    given = with_known_keys(design, ("replications", "cases"))
    given.pop("replications", None)
    return given | ({"cases": [*map(_without_replications, given["cases"])]} if given.get("cases") else {})


@contextmanager
def _blaming_add() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise _NotInFile(f"--add: {error}") from None


def _with_added(
    specs: list[Any], screeners: Mapping[str, NamedScreener], added: list[Any], registry: Registry
) -> tuple[list[Any], dict[str, NamedScreener], list[str]]:
    """All the specs and screeners, and the labels of those added. One that the scenario has is only put in focus."""
    focus: list[str] = []
    for spec in added:
        with _blaming_add():
            own = named_screeners([spec], registry)
            if any(k not in screeners or screeners[k].method.spec() != own[k].method.spec() for k in own):
                screeners = named_screeners(specs := [*specs, spec], registry)
        focus += [label for label, named in own.items() if not is_oracle(named.method)]
    return specs, dict(screeners), list(dict.fromkeys(focus))


def _designs(
    specs: list[Any], screeners: Mapping[str, NamedScreener], columns: list[str], registry: Registry
) -> tuple[NamedDesign, ...]:
    total = 0
    for position, spec in enumerate(specs):
        with within(position):
            total += variation_of(spec).count
            limits.enforce(total, limits.DESIGNS, "designs, counting each grid cell,", "grid")
    designs: dict[str, NamedDesign] = {}
    positions: dict[str, int] = {}
    for position, spec in enumerate(specs):
        with within(position):
            for named in expand(spec, f"design {position + 1}", screeners, columns, registry):
                if named.name in designs:
                    raise InputError(f"the design {named.name!r} is listed twice", "name")
                _check_feasible(named, screeners)
                designs[named.name], positions[named.name] = named, position
    bases = told_apart([(own.base_name, positions[own.name], bool(own.grid)) for own in designs.values()])
    return tuple(replace(own, base_name=base) for own, base in zip(designs.values(), bases, strict=True))


def _check_feasible(named: NamedDesign, screeners: Mapping[str, NamedScreener]) -> None:
    design = named.design
    check_signal(design)
    for label, method in ((label, own.method) for label, own in screeners.items()):
        try:
            method.check_takes(design.family)
            if design.compact_bytes is not None:  # for any other, the jobs' memory allows for it
                method.check_room(design.n, design.d)
            if not design.can_validate and any(stage.rule.criterion == "validation" for stage in method.stages()):
                raise InputError("a design drawn whole by `data` has no validation sample; use criterion: cv")
        except InputError as error:
            raise InputError(f"the screener {label!r} does not suit the design {named.name!r}: {error}") from None
        for column in method.keep:
            if isinstance(column, str) or not 0 <= column < design.d:
                raise InputError(f"{label} keeps {column!r}, but the columns here are numbered 0 to {design.d - 1}")
