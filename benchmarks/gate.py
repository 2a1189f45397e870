"""How often the leaderboard's gate raises a false alarm, and how often it catches a real one.

Run as `python -m benchmarks.gate [RERUNS]`. The leaderboard's suite, cut to 100 replications, is rerun unchanged,
every other time beside a busy process. One extra screener becomes twice as slow, and another slow on half of the
data sets. In runs of their own, one starts to lose a true variable, and one in R is rerun beside three busy processes.
"""

import os
import pathlib
import subprocess
import sys
import tempfile
from collections import Counter
from typing import Any

import yaml

import screenbench
from screenbench.leaderboard.entry import Entry, entry_of
from screenbench.leaderboard.gate import compare
from screenbench.scenario.bundled import bundled_scenarios

_PLUGIN = """
import os
from screenbench import Screener, hookimpl

CHANGED = os.environ["GATE_CHANGED"] == "yes"

def slowed(data):
    for _ in range(1 + CHANGED):
        selection = data.run("forward")
    return selection

def half_slowed(data):
    for _ in range(21 if CHANGED and data.y[0] > 0 else 1):
        selection = data.run("forward")
    return selection

def lossy(data, rng):
    ranking = data.run("swap").ranking
    return ranking[int(CHANGED and rng.random() < 0.15) : 12]

@hookimpl
def screenbench_screeners():
    return [Screener("slowed", slowed), Screener("half_slowed", half_slowed), Screener("lossy", lossy)]
"""
_SCRIPT = "screen <- function(X, y) head(order(-abs(cor(X, y))), 20)\n"
_LOAD = "import numpy as np\na = np.ones(5_000_000)\nwhile True: a *= 1.0"
_SLOWED = ("slowed", "half_slowed")


def _run(scenario: dict[str, Any], folder: pathlib.Path, *, changed: bool = False, busy: int = 0) -> Entry:
    os.environ["GATE_CHANGED"] = "yes" if changed else "no"
    neighbours = [subprocess.Popen([sys.executable, "-c", _LOAD]) for _ in range(busy)]
    try:
        return entry_of(screenbench.run(scenario, out=folder / "out", fresh=True))
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


def main(reruns: int, folder: pathlib.Path) -> None:
    (folder / "changing.py").write_text(_PLUGIN)
    (folder / "sis.R").write_text(_SCRIPT)
    suite = yaml.safe_load(bundled_scenarios()["leaderboard"].read_text())
    suite |= {"plugins": [folder / "changing.py"], "replications": 100}
    timed = suite | {"screeners": [*suite["screeners"], *_SLOWED]}
    one_design = suite | {"designs": suite["designs"][:1]}
    in_r = one_design | {"screeners": [{"method": "r", "script": folder / "sis.R"}]}
    before, before_in_r = _run(timed, folder), _run(in_r, folder)
    failed: Counter[str] = Counter()
    for rerun in range(reruns):
        regressions = compare(before, _run(timed, folder, changed=True, busy=rerun % 2)).regressions
        false = [change for change in regressions if change.screener not in _SLOWED]
        false_in_r = compare(before_in_r, _run(in_r, folder, busy=3)).regressions
        lossy = one_design | {"seed": rerun, "screeners": ["lossy"]}
        loss = compare(*(_run(lossy, folder, changed=changed) for changed in (False, True)), slowdown=None)
        failed.update({"unchanged": bool(false), "unchanged R": bool(false_in_r), "lossy": bool(loss.regressions)})
        failed.update({label: any(change.screener == label for change in regressions) for label in _SLOWED})
        alarms = (f"{change.screener} on {change.design} ×{change.after:.2f}" for change in false + false_in_r)
        counts = ", ".join(f"{case} {count:d}" for case, count in failed.items())
        print(f"failures in {rerun + 1} reruns: {counts}", *alarms, sep="; ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 20, pathlib.Path(name))
