"""Every command and public function at a usual size, and with each dimension ten times as large."""

import pathlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import yaml
from tabulate import tabulate

import screenbench
from benchmarks.cases import Case, equicorrelated, in_family
from benchmarks.process import command
from benchmarks.timing import timed
from screenbench.families.names import FamilyName
from screenbench.sklearn import ScreenerSelector

_STUDY = {"replications": 100, "designs": 3, "screeners": 4, "n": 100, "d": 1000}
_TABLES = ((100, 2000), (100, 20_000), (1000, 2000), (5000, 20), (50_000, 20), (5000, 200))
_FEW_RESAMPLES: dict[str, Any] = {"folds": 2, "subsamples": 2, "permutations": 1, "splits": 4}
_SHARDS = 2


def tenfold_commands(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    sizes = {"usual": _STUDY} | {f"10 × {key}": _STUDY | {key: 10 * value} for key, value in _STUDY.items()}
    command(folder, "run", "quick")
    yield _table({name: dict(_commands(folder / str(k), **size)) for k, (name, size) in enumerate(sizes.items())})


def _commands(
    folder: pathlib.Path, replications: int, designs: int, screeners: int, n: int, d: int
) -> Iterator[tuple[str, float]]:
    design = {"n": n, "d": d, "coefficients": {"kind": "fixed", "values": [3, 1.5, 2]}}
    methods = ["omp", "forward", "lasso", "scad"]
    scenario = {
        "replications": replications,
        "designs": [
            design | {"name": f"D{k}", "noise": {"kind": "normal", "sigma": 1 + k / 10}} for k in range(designs)
        ],
        "screeners": [{"method": methods[k % 4], "max_size": 10 + k, "label": f"S{k}"} for k in range(screeners)],
    }
    folder.mkdir()
    (folder / "study.yaml").write_text(yaml.safe_dump(scenario))
    for number in range(1, _SHARDS + 1):
        command(folder, "run", "study.yaml", "--shard", f"{number}/{_SHARDS}", "--out", number)
    lines = {
        "run --dry-run": "run study.yaml --dry-run",
        "run": "run study.yaml --out run",
        "run again": "run study.yaml --out run",
        "report": "report run",
        "merge": f"merge {' '.join(map(str, range(1, _SHARDS + 1)))} --out merged",
        "replay": "replay run --design D0 --screener S0 --replication 0",
        "leaderboard record": "leaderboard record run",
        "leaderboard check": "leaderboard check run",
        "leaderboard build": "leaderboard build",
    }
    for name, line in lines.items():
        yield name, command(folder, *line.split())[0]
    seconds, results = timed(partial(screenbench.load, folder / "run"))
    yield "load(), and its tables", seconds + timed(lambda: (results.summary, results.fits, results.comparisons))[0]


def tenfold_functions(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    for family in ("gaussian", "binomial", "cox", "multinomial"):
        dict(_functions(folder, family, 60, 100))  # to load the kernels
        yield f"{family}\n" + _table({f"{n} × {d}": dict(_functions(folder, family, n, d)) for n, d in _TABLES})


def _functions(folder: pathlib.Path, family: FamilyName, n: int, d: int) -> Iterator[tuple[str, float]]:
    X, y, true = equicorrelated(n, d, 0.3, np.random.default_rng(0))
    case = in_family(Case("", "", X, y, frozenset(true.tolist())), family)
    assert case is not None
    frame = pd.DataFrame(X).add_prefix("x")
    frame.to_csv(folder / "table.csv", index=False, float_format="%.5g")
    made: dict[str, Any] = {}
    calls: dict[str, Callable[[], Any]] = {
        "read": partial(screenbench.read, folder / "table.csv"),
        "to_frame": lambda: made["read"].to_frame(),
        "screen": partial(screenbench.screen, X, case.y, family=family),
        "screen, a DataFrame": partial(screenbench.screen, frame, case.y, family=family),
        "screen, groups": partial(screenbench.screen, X, case.y, family=family, groups=np.arange(n) // 2),
        "screen, keep": partial(screenbench.screen, X, case.y, family=family, keep=[0, 1, 2]),
        "predict": lambda: made["screen, a DataFrame"].predict(frame),
        "effects": lambda: made["screen"].effects,
        "ScreenerSelector": lambda: ScreenerSelector("omp", family=family).fit_transform(frame, case.y),
        "explore, few resamples": partial(screenbench.explore, frame, case.y, family=family, **_FEW_RESAMPLES),
        "its files": lambda: made["explore, few resamples"].files(),
    }
    for name, call in calls.items():
        seconds, made[name] = timed(call)
        yield name, seconds


def _table(columns: dict[str, dict[str, float]]) -> str:
    return f"Seconds:\n\n{tabulate(pd.DataFrame(columns), 'keys', 'pipe', floatfmt='.2g')}\n"
