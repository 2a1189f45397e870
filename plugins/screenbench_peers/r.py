"""Screeners written in R."""

import os
import pathlib
import shutil
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from screenbench import FAMILIES, Data, InvalidOutput, Selection
from screenbench.kernels import Array, Floats
from screenbench.plugins import note_file
from screenbench_peers.python import refuse_covariates
from screenbench_peers.r_packages import note_loaded, script_builds
from screenbench_peers.r_process import RProcess

_GLMNET = pathlib.Path(__file__).with_name("glmnet.R")
_processes: dict[tuple[pathlib.Path, str], RProcess] = {}


def r_function(
    X: Floats,
    y: Floats,
    data: Data,
    *,
    script: pathlib.Path,
    function: str = "screen",
    args: dict[str, Any] | None = None,
    families: list[str] | str | None = None,
) -> Any:
    """Call function(X, y, ...) from an R script. Starting R and moving the data are not timed.

    It returns column numbers from 1, best first; a logical mask; or a list with `support` and, if it has them,
    `ranking` and `coef`. `families` are those that it models.
    """
    with data.untimed():
        for text in _texts(args):  # compiled code may read these, where R would not see it
            note_file(script.parent / os.path.expanduser(text), "named")
        process = _process(script, function)
        about_y = data.family if families else None, list(map(str, data.classes))
        parts, seconds, queued = process.call(X, y, int(data.rng.integers(2**31)), args or {}, *about_y)
        note_loaded(process.packages)
    data.add_time(seconds, queued)
    if "answer" in parts:
        return _from_one(parts["answer"], data.d)
    if "support" not in parts:
        raise InvalidOutput(
            "the R function returned NULL, or a list without `support`; for no columns, return integer(0)"
        )
    support = _from_one(parts["support"], data.d)
    ranking = _from_one(parts.get("ranking", np.empty(0)), data.d)
    coef = parts.get("coef")
    if coef is not None and data.y.ndim == 2 and coef.size == len(data.y) * data.d:
        coef = coef.reshape(data.d, -1).T  # from R's order
    return Selection(np.flatnonzero(support) if support.dtype == bool else support, ranking, coef)


def r_families(families: list[str] | str | None) -> list[str]:
    names = [families] if isinstance(families, str) else families or []
    return [name.casefold() if name.casefold() in FAMILIES else name for name in names]


def glmnet(
    X: Floats,
    y: Floats,
    data: Data,
    *,
    alpha: Annotated[float, Ge(0), Le(1)] = 1.0,
    folds: Annotated[int, Ge(3)] = 10,
    rule: Literal["1se", "min"] = "1se",
) -> Any:
    """R's cv.glmnet, at lambda.1se or lambda.min."""
    refuse_covariates(data)
    return r_function(
        X, y, data, script=_GLMNET, args={"alpha": alpha, "folds": folds, "rule": rule}, families=data.family
    )


def check_r() -> None:
    if shutil.which("Rscript") is None:
        raise ValueError("Rscript is not on the PATH; install R")


@cache
def check_glmnet() -> None:
    check_r()
    if glmnet_builds()["R glmnet"] == "none":
        raise ValueError("R's glmnet package is not installed")


def glmnet_builds() -> dict[str, str]:
    return script_builds(_GLMNET)


def _process(script: pathlib.Path, function: str) -> RProcess:
    if (script, function) not in _processes or not _processes[script, function].is_current:
        _processes[script, function] = RProcess(script, function)
    return _processes[script, function]


def _texts(value: Any) -> list[str]:
    if isinstance(value, Mapping | list | tuple):
        return [text for item in (value.values() if isinstance(value, Mapping) else value) for text in _texts(item)]
    return [str(value)] if isinstance(value, str | pathlib.Path) else []


def _from_one(values: Array, d: int) -> Array:
    if values.dtype == bool:
        return values
    wrong = values[(values < 1) | (values > d) | (values != np.round(values))]
    if wrong.size:
        raise InvalidOutput(
            f"the R function returned {wrong[0]:g}; expected column numbers from 1 to {d}, or a logical mask"
        )
    return values.astype(np.intp) - 1
