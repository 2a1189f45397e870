"""Designs and screeners in words, with the defaults that their specs leave out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from screenbench.report.names import Names, equation, number
from screenbench.report.typeset import joined
from screenbench.report.wording import listing
from screenbench.scenario.grids import shown
from screenbench.scenario.settings import with_defaults
from screenbench.store.manifest import DesignEntry

_PHRASES = {
    "predictors": {
        "independent": "independent standard normal predictors",
        "autoregressive": "normal predictors with autoregressive correlation",
        "equicorrelated": "equicorrelated normal predictors",
        "blocks": "normal predictors in equicorrelated blocks",
        "banded": "normal predictors with banded correlation",
        "covariance": "normal predictors with a given covariance",
        "factor": "predictors from a factor model",
        "hidden_variable": "equicorrelated normal predictors, of which one is their common factor",
        "masked_uniform": "normal and masked uniform predictors",
        "heavy_tailed": "multivariate t predictors",
        "genotypes": "simulated genotypes",
        "file": "predictors from a file",
    },
    "coefficients": {
        "fixed": "fixed coefficients",
        "fan_lv": "Fan and Lv's random coefficients",
        "equally_spaced": "equal coefficients, equally spaced",
        "random_positions": "coefficients of equal size in random positions",
        "none": "no signal",
    },
    "mean": {"additive": "an additive mean", "products": "a mean with interactions"},
    "noise": {"cauchy": "Cauchy noise", "contaminated": "contaminated normal noise"},
    "response": {
        "binomial": "a logistic response",
        "poisson": "a Poisson response",
        "negative_binomial": "a negative binomial response",
        "cox": "exponential survival times",
        "multinomial": "a multinomial logistic response",
    },
    "groups": {"": "samples in groups"},
    "data": {},
}
_MOST_VALUES = 12


def by_base(designs: Iterable[DesignEntry]) -> dict[str, list[DesignEntry]]:
    """The cells of each entry of the scenario."""
    found: dict[str, list[DesignEntry]] = {}
    for design in designs:
        found.setdefault(design.base_name, []).append(design)
    return found


def varied_keys(cells: Sequence[DesignEntry]) -> list[str]:
    """Those of the grid, and then any numbers that a formula makes follow them."""
    keys = dict.fromkeys(key for cell in cells for key in cell.grid)
    parts = {role: part for role, part in cells[0].spec.items() if isinstance(part, Mapping) and role not in keys}
    numbers = [f"{role}.{key}" for role, part in parts.items() for key, value in part.items() if type(value) is int]
    return [key for key in dict.fromkeys([*keys, "d", *numbers]) if combinations(cells, [key]) > 1]


def value_of(cell: DesignEntry, key: str) -> Any:
    if key in cell.grid:
        return cell.grid[key]
    role, _, parameter = key.partition(".")
    value = (cell.spec.get(role) or {}).get(parameter) if parameter else cell.spec.get(role)
    return "default" if value is None else shown(value)


def combinations(cells: Sequence[DesignEntry], keys: Sequence[str]) -> int:
    return len({tuple(value_of(cell, key) for key in keys) for cell in cells})


def mention(bases: Sequence[str], names: Names) -> str:
    """As in "design IP"."""
    named = listing([names.label(base) for base in bases], 8)
    return named if bases[0].casefold().startswith("design") else f"design{'s' * (len(bases) > 1)} " + named


def describe(cells: Sequence[DesignEntry], names: Names) -> str:
    """One design, or the cells of one grid."""
    sizes = [_setting(key, [cell.spec.get(key) for cell in cells], names) for key in ("n", "d", "signal_sd")]
    parts = [_role(role, [_part(cell, role) for cell in cells], names) for role in _PHRASES]
    *first, last = filter(None, [*sizes[:2], *parts, sizes[2]])
    return joined([joined([*first, "and " + last], "; "), _cases(cells, names)])


def shape_of(design: DesignEntry) -> str:
    family = "" if design.response_family == "gaussian" else f", {design.response_family}"
    return f"n = {design.spec['n']}, d = {design.spec['d']}{family}"


def describe_screener(spec: Mapping[str, Any]) -> str:
    """As in "sis with size = 20, then scad"."""
    params = [f"{key} = {_parameter(value)}" for key, value in spec.items() if key not in ("method", "then")]
    own = f"{spec['method']} with {listing(params, 20)}" if params else str(spec["method"])
    then = spec.get("then")
    return f"{own}, then {describe_screener(then) if isinstance(then, Mapping) else then}" if then else own


def _parameter(value: Any) -> str:
    if isinstance(value, Mapping) and "method" in value:
        return f"({describe_screener(value)})" if len(value) > 1 else str(value["method"])
    return _without_folder(value)


def _without_folder(value: Any) -> str:
    return value.rpartition("/")[2] if isinstance(value, str) and value.startswith("/") else number(value)


def _setting(key: str, values: Sequence[Any], names: Names) -> str:
    texts = [
        *{
            str(own).rpartition("/")[2] if key.endswith(".path") else number(own): None
            for own in values
            if own is not None
        }
    ]
    return equation(names.setting(key, with_role=False), listing(texts, _MOST_VALUES, "or")) if texts else ""


def _part(cell: DesignEntry, role: str) -> Mapping[str, Any] | None:
    part: Mapping[str, Any] | None = cell.spec.get(role)
    if part and (role, part.get("kind")) == ("coefficients", "fixed") and "positions" not in part:
        return {**part, "values": [*part["values"], *[0, "…"] * (len(part["values"]) < cell.spec["d"])]}
    return part


def _role(role: str, parts: Sequence[Mapping[str, Any] | None], names: Names) -> str:
    kinds: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for part in (part for part in parts if part is not None):
        params = with_defaults(role, part)
        kinds.setdefault((part.get("kind", ""), *sorted(params)), []).append(params)
    phrases = []
    for (kind, *_), own in kinds.items():
        keys = dict.fromkeys(key for params in own for key in params if key != "kind")
        settings = joined((_setting(f"{role}.{key}", [params.get(key) for params in own], names) for key in keys), "; ")
        phrase = _PHRASES[role].get(kind, f"{kind.replace('_', ' ')} {role}")
        phrases.append(phrase + " (" + settings + ")" if settings else phrase)
    in_some = " in some cells" * (bool(phrases) and None in parts)
    return listing(phrases, _MOST_VALUES, "or") + in_some


def _cases(cells: Sequence[DesignEntry], names: Names) -> str:
    """Which values go together, where not every combination is there."""
    varied = varied_keys(cells)
    others = {key: [other for other in varied if other != key] for key in varied}
    tied = [key for key in varied if combinations(cells, [key]) * combinations(cells, others[key]) > len(cells)]
    if math.prod(combinations(cells, [key]) for key in tied) <= combinations(cells, tied):
        return ""
    values = {tuple(value_of(cell, key) for key in tied): None for cell in cells}
    keys = "(" + joined(map(names.setting, tied)) + ")"
    return "in the combinations " + equation(keys, listing([*map(number, values)], _MOST_VALUES))
