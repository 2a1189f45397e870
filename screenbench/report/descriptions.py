"""A design in a line of words."""

from dataclasses import asdict
from typing import Any

from screenbench.simulation.clustering import Clustering
from screenbench.store.manifest import DesignEntry


def describe_design(design: DesignEntry) -> str:
    spec = design.spec
    parts = [
        f"{role}: {_describe_part(spec[role])}"
        for role in ("predictors", "coefficients", "mean", "noise", "response", "data")
        if role in spec
    ]
    parts += [f"sd(Xβ) = {spec['signal_sd']:g}"] if "signal_sd" in spec else []
    if "groups" in spec:
        parts.append(_describe_part({"kind": "groups", **asdict(Clustering(**spec["groups"]))}))
    return f"{shape_of(design)}; {'; '.join(parts)}"


def shape_of(design: DesignEntry) -> str:
    family = "" if design.response_family == "gaussian" else f", {design.response_family}"
    return f"n = {design.spec['n']}, d = {design.spec['d']}{family}"


def _describe_part(part: dict[str, Any]) -> str:
    params = ", ".join(f"{key} = {_short(key, value)}" for key, value in part.items() if key != "kind")
    return f"{part['kind']} ({params})" if params else str(part["kind"])


def _short(key: str, value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_short(key, item) for item in value[:12])}{', …' if len(value) > 12 else ''}]"
    if key == "path":
        return str(value).rpartition("/")[2]
    return f"{value:g}" if isinstance(value, float) else str(value)
