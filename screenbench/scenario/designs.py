"""The `designs` of a scenario: generators, grids and published figures."""

import itertools
import math
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge

from screenbench._base import limits
from screenbench._base.errors import InputError, describe, unknown, within
from screenbench._base.formula import formulas_among, worked_out
from screenbench._base.parameters import Parameter, check_values, declared_by, spelling, with_known_keys
from screenbench._base.text import folded
from screenbench.metrics.metric import Metric
from screenbench.plugins.registry import Registry
from screenbench.scenario.model import NamedDesign
from screenbench.screening.inputs import MIN_SAMPLES, check_group_count
from screenbench.simulation.clustering import Clustering
from screenbench.simulation.design import Composed, Design, NoiseLevel, Part, Whole
from screenbench.simulation.generators import Coefficients, Generator, Mean, Noise, Predictors, Response, Simulator
from screenbench.store.manifest import Published

_OWN_KEYS = ("name", "grid", "published")
_LEVEL, _CLUSTERING = declared_by(NoiseLevel), declared_by(Clustering)
_FIGURE = Parameter("a published figure", float, None)


@dataclass(frozen=True)
class _DesignKeys:
    coefficients: Any = None
    n: Annotated[int, Ge(MIN_SAMPLES)] | None = None
    d: Annotated[int, Ge(1)] | None = None
    predictors: Any = "independent"
    noise: Any = "normal"
    mean: Any = None
    response: Any = None
    groups: Any = None
    data: Any = None

    @property
    def sizes(self) -> dict[str, int]:
        return {name: size for name, size in (("n", self.n), ("d", self.d)) if size}


@dataclass(frozen=True)
class _PublishedKeys:
    source: str
    note: str = ""
    replications: Annotated[int, Ge(1)] | None = None
    where: dict[str, Any] | None = None


_DESIGN, _PUBLISHED = declared_by(_DesignKeys), declared_by(_PublishedKeys)


def cell_count(spec: Any) -> int:
    return math.prod(len(values) for values in _grid(with_known_keys(spec, _OWN_KEYS)).values())


def expand(spec: Any, default_name: str, labels: Collection[str], registry: Registry) -> Iterator[NamedDesign]:
    """One design for each combination of the grid's values."""
    given = with_known_keys(spec, (*_OWN_KEYS, *_DESIGN))
    for key in given.keys() - {*_OWN_KEYS, *_DESIGN}:
        raise InputError(unknown("key", key, (*_OWN_KEYS, *_DESIGN)), key)
    base_name, grid = checked_name(given.get("name", default_name), "name"), _grid(given)
    with within("published"):
        published = _published(given.get("published"), grid, labels, registry)
    base = {key: value for key, value in given.items() if key not in _OWN_KEYS}
    for combination in itertools.product(*grid.values()):
        values = dict(zip(grid, combination, strict=True))
        try:
            design = resolve_design(_overridden(base, values), registry)
        except InputError as error:
            if (key := ".".join(map(str, error.location[:2]))) in grid or (key := key.split(".")[0]) in grid:
                error.location = ("grid", key)
            raise
        shown = {key: _shown(value) for key, value in values.items()}
        name = f"{base_name} ({', '.join(f'{key}={value}' for key, value in shown.items())})" if grid else base_name
        printed = tuple(figure for where, figure in published if all(values[k] == v for k, v in where.items()))
        yield NamedDesign(name, base_name, shown, design, printed)


def checked_name(value: Any, key: str) -> str:
    name = " ".join(str(value).split())
    if not isinstance(value, str | int | float) or not name or any(unicodedata.category(c) == "Cc" for c in name):
        raise InputError(f"{key} must be some printable text, not {value!r}", key)
    return name


def resolve_design(spec: Mapping[str, Any], registry: Registry) -> Design:
    n = _DESIGN["n"].check(spec.get("n"))
    keys = _DesignKeys(**check_values(_DESIGN, _sized({"d": _DESIGN["d"]}, spec, {"n": n} if n else {})))
    design = _composed(keys, registry) if keys.data is None else _whole(keys, registry)
    for part in design.parts():
        with within(part.generator.role):
            part.generator.validate(part.params, n=design.n, d=design.d)
    return design


def _whole(keys: _DesignKeys, registry: Registry) -> Whole:
    for name in sorted(_DESIGN.keys() - {"n", "d", "data"}):
        if getattr(keys, name) != _DESIGN[name].default:
            raise InputError(f"`data` draws the whole design, so there is no place for {name}", name)
    data = _part(Simulator, keys.data, registry, keys)
    return Whole(*_shape(keys, data), data)


def _composed(keys: _DesignKeys, registry: Registry) -> Composed:
    if keys.coefficients is None:
        raise InputError("missing key 'coefficients'")
    predictors = _part(Predictors, keys.predictors, registry, keys)
    shape = _shape(keys, predictors)
    keys = replace(keys, n=shape[0], d=shape[1])
    coefficients = _part(Coefficients, keys.coefficients, registry, keys)
    mean = None if keys.mean is None else _part(Mean, keys.mean, registry, keys)
    groups = None if keys.groups is None else _groups(keys, shape[0])
    if _is_signal_plus_noise(keys.response):
        return Composed(*shape, predictors, coefficients, *_noise(keys, registry), mean, groups)
    response = _part(Response, keys.response, registry, keys)
    if keys.noise != _DESIGN["noise"].default:
        raise InputError(f"the {response.title} draws its own noise; set its strength by the coefficients", "noise")
    if mean and "signal" not in response.generator.inputs:
        raise InputError(f"the {response.title} takes no signal, so it cannot have a mean", "mean")
    if groups is not None and Clustering(**groups).sd and not {"signal", "intercepts"} & {*response.generator.inputs}:
        raise InputError(f"the {response.title} takes no signal, so its groups need sd: 0", "groups")
    return Composed(*shape, predictors, coefficients, response, {}, mean, groups)


def _groups(keys: _DesignKeys, n: int) -> dict[str, Any]:
    with within("groups"):
        given = check_values(_CLUSTERING, _sized(_CLUSTERING, keys.groups, keys.sizes))
        check_group_count(math.ceil(n / Clustering(**given).size), "a smaller size")
        return given


def _is_signal_plus_noise(response: Any) -> bool:
    """Spelling out this default leaves the seed as it is."""
    with within("response"):
        given = with_known_keys(_as_mapping(response or "gaussian"), ("kind",))
        if folded(str(given.pop("kind", ""))) != "gaussian":
            return False
        if given:
            raise InputError("a gaussian response has no parameters; `noise` describes it", next(iter(given)))
        return True


def _noise(keys: _DesignKeys, registry: Registry) -> tuple[Part, dict[str, float]]:
    with within("noise"):
        noise = with_known_keys(_as_mapping(keys.noise), ("kind", *_LEVEL))
        level = {name: noise.pop(name) for name in _LEVEL if name in noise}
        if len(level) > 1:
            raise InputError(f"give only one of {' and '.join(level)}")
        level = check_values(_LEVEL, level)
    return _part(Noise, {"kind": "normal", **noise}, registry, keys), level


def check_signal(design: Design) -> None:
    """Draw the coefficients once, so that their faults show before any fit."""
    if not isinstance(design, Composed):
        return
    try:
        beta = design.draw_coefficients(np.random.default_rng(0))
    except Exception as error:
        raise InputError(describe(error), "coefficients") from None
    if NoiseLevel(**design.level).ratio is None:
        return
    if not beta.any():
        raise InputError("snr and r2 need a signal, but every coefficient is zero; give sigma", "noise")
    if not getattr(design.outcome.generator, "finite_variance", True):
        raise InputError(f"{design.outcome.generator.name} noise has no variance; give sigma", "noise")


def _shape(keys: _DesignKeys, predictors: Part) -> tuple[int, int]:
    n, d, generator = keys.n, keys.d, predictors.generator
    if isinstance(generator, Predictors) and generator.shape is not None:
        with within("predictors"):
            default_n, default_d = generator.ask(generator.shape, predictors.params)
        n, d = n or default_n, d or default_d
    if n is None or d is None:
        raise InputError(f"missing key {'n' if n is None else 'd'!r}")
    limits.enforce(n * d, limits.MATRIX_ELEMENTS, "for n × d", "d")
    limits.enforce(d, limits.COLUMNS, "columns", "d")
    return n, d


def _as_mapping(spec: Any) -> Any:
    return {"kind": spec} if isinstance(spec, str) else spec


def _sized(declared: Mapping[str, Parameter], spec: Any, sizes: Mapping[str, int]) -> dict[str, Any]:
    """With formulas worked out at once, so that a design draws the same data as one that gives the numbers."""
    given = with_known_keys(spec, declared)
    return worked_out(declared, given | formulas_among(declared, given), **sizes)


def _part(kind: type[Generator], spec: Any, registry: Registry, keys: _DesignKeys) -> Part:
    with within(kind.role):
        given = with_known_keys(_as_mapping(spec), ("kind",))
        if "kind" not in given:
            raise InputError(f"{kind.role} needs `kind`, one of: {', '.join(registry.names(kind))}")
        with within("kind"):
            generator = registry.get(kind, str(given.pop("kind")))
        also = _LEVEL if kind is Noise else {}  # so that a misspelt sigma is recognised
        given = _sized(generator.parameters, given, keys.sizes)
        params = check_values({**also, **generator.parameters}, given, f"{generator.name} parameter")
        return Part(generator, registry.with_files(generator, params))


def _grid(given: Mapping[str, Any]) -> dict[str, list[Any]]:
    with within("grid"):
        grid = {}
        for key, values in with_known_keys(given.get("grid") or {}, ()).items():
            values = values.tolist() if isinstance(values, np.ndarray) else values
            if not isinstance(values, list | tuple | range) or not values:
                raise InputError(f"{key} needs a list of values, such as [100, 200]", key)
            head, dot, parameter = key.partition(".")
            if spelling(head, _DESIGN) not in _DESIGN or (dot and spelling(head, _DESIGN) in ("n", "d")):
                hint = "; a generator's parameter is written like predictors.rho"
                raise InputError(unknown("grid key", key, _DESIGN) + hint, key)
            limits.enforce(len(values), limits.DESIGNS, "designs", key)
            grid[spelling(head, _DESIGN) + dot + parameter] = list(values)
        return grid


def _overridden(base: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    spec = dict(base)
    for key in sorted(values, key=lambda key: "." in key):  # whole generators first, then their parameters
        head, _, parameter = key.partition(".")
        if parameter:
            with within(head):
                spec[head] = with_known_keys(_as_mapping(spec.get(head) or {}), [parameter]) | {parameter: values[key]}
        else:
            spec[head] = values[key]
    return spec


def _shown(value: Any) -> Any:
    """A grid value as it appears in names and tables."""
    if isinstance(value, Mapping):
        params = (f"{key}={_shown(item)}" for key, item in value.items() if key != "kind")
        return " ".join([str(value.get("kind", "")), *params]).strip()
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return int(value) if float(value).is_integer() else float(f"{value:.12g}")
    return str(value)


def _published(
    spec: Any, grid: Mapping[str, list[Any]], labels: Collection[str], registry: Registry
) -> list[tuple[dict[str, Any], Published]]:
    """Each printed figure, with the grid values that it belongs to."""
    columns = [column for metric in registry.all(Metric) for column in metric.value_columns]
    found = []
    for position, entry in enumerate(spec if isinstance(spec, list) else [spec] if spec else []):
        with within(*([position] if isinstance(spec, list) else [])):
            given = with_known_keys(entry, (*labels, *_PUBLISHED))
            keys = _PublishedKeys(**check_values(_PUBLISHED, {k: given.pop(k) for k in _PUBLISHED if k in given}))
            where = keys.where or {}
            if where.keys() != grid.keys() or any(value not in grid[key] for key, value in where.items()):
                raise InputError(f"`where` must give one of the grid's values for each of: {', '.join(grid)}", "where")
            for label, figures in given.items():
                with within(label):
                    if label not in labels:
                        raise InputError(unknown("screener label", label, labels))
                    for column, value in with_known_keys(figures, columns).items():
                        if column not in columns:
                            raise InputError(unknown("metric", column, columns), column)
                        figure = Published(
                            label, column, _FIGURE.check(value), keys.source, keys.note, keys.replications
                        )
                        found.append((where, figure))
    return found
