"""One design, from its keys: the generators, their parameters and its size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt

from screenbench._base import limits
from screenbench._base.errors import InputError, describe, within
from screenbench._base.formula import formulas_among, worked_out
from screenbench._base.parameters import Parameter, check_values, declared_by, with_known_keys
from screenbench._base.text import folded
from screenbench.plugins.registry import Registry
from screenbench.screening.inputs import MIN_SAMPLES, check_group_count
from screenbench.simulation.clustering import Clustering
from screenbench.simulation.composed import Composed, NoiseLevel
from screenbench.simulation.design import Design, Part, Whole
from screenbench.simulation.generators import Coefficients, Generator, Mean, Noise, Predictors, Response, Simulator
from screenbench.simulation.means import products

_LEVEL, _CLUSTERING = declared_by(NoiseLevel), declared_by(Clustering)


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
    signal_sd: Annotated[float, Gt(0)] | None = None
    data: Any = None

    @property
    def sizes(self) -> dict[str, int]:
        return {name: size for name, size in (("n", self.n), ("d", self.d)) if size}


DESIGN_KEYS = declared_by(_DesignKeys)


def resolve_design(spec: Mapping[str, Any], registry: Registry) -> Design:
    n = DESIGN_KEYS["n"].check(spec.get("n"))
    keys = _DesignKeys(**check_values(DESIGN_KEYS, _sized({"d": DESIGN_KEYS["d"]}, spec, {"n": n} if n else {})))
    design = _composed(keys, registry) if keys.data is None else _whole(keys, registry)
    for part in design.parts():
        with within(part.generator.role):
            part.generator.validate(part.params, n=design.n, d=design.d)
    return design


def _whole(keys: _DesignKeys, registry: Registry) -> Whole:
    for name in sorted(DESIGN_KEYS.keys() - {"n", "d", "data"}):
        if getattr(keys, name) != DESIGN_KEYS[name].default:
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
    if mean and keys.signal_sd:
        raise InputError("signal_sd is that of Xβ, so it cannot go with a `mean`; scale the coefficients", "signal_sd")
    groups = None if keys.groups is None else _groups(keys, shape[0])
    if _is_signal_plus_noise(keys.response):
        return Composed(*shape, predictors, coefficients, *_noise(keys, registry), mean, groups, keys.signal_sd)
    response = _part(Response, keys.response, registry, keys)
    if keys.noise != DESIGN_KEYS["noise"].default:
        raise InputError(f"the {response.title} draws its own noise; set its strength by the coefficients", "noise")
    if mean and "signal" not in response.generator.inputs:
        raise InputError(f"the {response.title} takes no signal, so it cannot have a mean", "mean")
    if groups is not None and Clustering(**groups).sd and not {"signal", "intercepts"} & {*response.generator.inputs}:
        raise InputError(f"the {response.title} takes no signal, so its groups need sd: 0", "groups")
    return Composed(*shape, predictors, coefficients, response, {}, mean, groups, keys.signal_sd)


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
    if design.mean and design.mean.generator.function is products:
        with within("mean"):
            design.mean.generator.ask(products, design.mean.params, X=np.zeros((0, design.d)), beta=beta)
    if design.signal_sd and not beta.any():
        raise InputError("signal_sd needs a signal, but every coefficient is zero", "signal_sd")
    if NoiseLevel(**design.level).ratio is None:
        return
    if not beta.any():
        raise InputError("snr and r2 need a signal, but every coefficient is zero; give sigma", "noise")
    if not design.noise_has_variance:
        raise InputError(f"{design.outcome.generator.name} noise has no variance; give sigma", "noise")


def _shape(keys: _DesignKeys, predictors: Part) -> tuple[int, int]:
    n, d, generator = keys.n, keys.d, predictors.generator
    if isinstance(generator, Predictors) and generator.shape is not None:
        with within("predictors"):
            default_n, default_d = generator.ask(generator.shape, predictors.params)
        n, d = n or default_n, d or default_d
    if n is None or d is None:
        raise InputError(f"missing key {'n' if n is None else 'd'!r}")
    if getattr(generator, "compact_bytes", None) is None:  # a file's size is its own limit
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
