"""Screeners written in R."""

import pathlib
import re
import shutil
import subprocess
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from screenbench import Data, Selection
from screenbench.arrays import Array, Floats
from screenbench.errors import InvalidOutput
from screenbench.sources import trace
from screenbench_peers.r_process import RProcess, r_literal

_GLMNET = pathlib.Path(__file__).with_name("glmnet.R")
_PACKAGE = re.compile(r"""(?:library|require|requireNamespace)\(\s*["']?([\w.]+)|([\w.]+)::""")
_processes: dict[tuple[pathlib.Path, str], tuple[int, RProcess]] = {}


def r_function(
    X: Floats,
    y: Floats,
    data: Data,
    *,
    script: pathlib.Path,
    function: str = "screen",
    args: dict[str, Any] | None = None,
) -> Any:
    """Call function(X, y, ...) from an R script. Starting R and moving the data are not timed.

    It returns column numbers from 1, best first; a logical mask; or a list with `support` and, if it has them,
    `ranking` and `coef`.
    """
    with data.untimed():
        parts, seconds, queued = _process(script, function).call(X, y, int(data.rng.integers(2**31)), args or {})
    data.add_time(seconds, queued)
    if "answer" in parts:
        return _from_one(parts["answer"], data.d)
    if "support" not in parts:
        raise InvalidOutput(
            "the R function returned NULL, or a list without `support`; for no columns, return integer(0)"
        )
    support = _from_one(parts["support"], data.d)
    ranking = _from_one(parts.get("ranking", np.empty(0)), data.d)
    return Selection(np.flatnonzero(support) if support.dtype == bool else support, ranking, parts.get("coef"))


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
    return r_function(X, y, data, script=_GLMNET, args={"alpha": alpha, "folds": folds, "rule": rule})


def check_r() -> None:
    if shutil.which("Rscript") is None:
        raise ValueError("Rscript is not on the PATH; install R")


def check_glmnet() -> None:
    check_r()
    if glmnet_versions()["R glmnet"] == "none":
        raise ValueError("R's glmnet package is not installed")


def script_versions(script: pathlib.Path) -> dict[str, str]:
    """The versions of R and of the packages that a script, and those it sources, name."""
    text = "\n".join(file.read_text(errors="replace") for file in trace([script]).files)
    names = sorted({"base", *(first or second for first, second in _PACKAGE.findall(text))})
    code = f'for (p in {r_literal(names)}) writeLines(tryCatch(format(packageVersion(p)), error = function(e) "none"))'
    done = subprocess.run(["Rscript", "-"], input=code, capture_output=True, text=True, cwd=script.parent, check=True)
    return {f"R {name}": version for name, version in zip(names, done.stdout.split()[-len(names) :], strict=True)}


@cache
def glmnet_versions() -> dict[str, str]:
    return script_versions(_GLMNET)


def _process(script: pathlib.Path, function: str) -> RProcess:
    edited = script.stat().st_mtime_ns
    started, process = _processes.get((script, function), (0, None))
    if process is None or started != edited or not process.alive:
        process = RProcess(script, function)
        _processes[script, function] = edited, process
    return process


def _from_one(values: Array, d: int) -> Array:
    if values.dtype == bool:
        return values
    wrong = values[(values < 1) | (values > d) | (values != np.round(values))]
    if wrong.size:
        raise InvalidOutput(
            f"the R function returned {wrong[0]:g}; expected column numbers from 1 to {d}, or a logical mask"
        )
    return values.astype(np.intp) - 1
