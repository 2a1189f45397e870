"""A design's or a screener's settings, by the keys that a grid would have."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from screenbench.scenario.grids import shown
from screenbench.simulation.builtin import screenbench_generators
from screenbench.simulation.clustering import Clustering


def settings_of(spec: Mapping[str, Any], grid: Mapping[str, Any]) -> dict[str, Any]:
    """A design's, defaults included, with its own grid's first."""
    found: dict[str, Any] = {}
    for role, part in spec.items():
        if not isinstance(part, Mapping):
            found[role] = shown(part)
            continue
        found |= {role: part["kind"]} if "kind" in part else {}
        found |= {f"{role}.{key}": shown(value) for key, value in with_defaults(role, part).items()}
    return dict(grid) | {key: value for key, value in found.items() if key not in grid}


def parameters_of(spec: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Those that a screener is given, in every stage."""
    found: dict[str, Any] = {}
    for key, value in spec.items():
        if isinstance(value, Mapping):
            found |= parameters_of(value, f"{prefix}{key}.")
        elif key != "method":
            found[prefix + key] = shown(value)
    return found


def with_defaults(role: str, part: Mapping[str, Any]) -> dict[str, Any]:
    level = {"sigma": 1.0} if role == "noise" and not {"snr", "r2"} & part.keys() else {}
    defaults = asdict(Clustering()) if role == "groups" else _defaults().get((role, part["kind"]), {}) | level
    return dict(part) | {key: value for key, value in defaults.items() if key not in part}


@cache
def _defaults() -> dict[tuple[str, str], dict[str, Any]]:
    """Those that are numbers, and not zero. A plugin's are not known without its code."""
    return {
        (generator.role, generator.name): {
            name: own.default
            for name, own in generator.parameters.items()
            if isinstance(own.default, int | float | tuple) and own.default
        }
        for generator in screenbench_generators()
    }
