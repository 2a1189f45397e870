import argparse
import os
import pathlib
import re
import warnings

# Before NumPy loads: one thread for every side.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

from tabulate import tabulate  # noqa: E402

from benchmarks import cases, commands, screeners  # noqa: E402
from screenbench._base.machine import hardware  # noqa: E402
from screenbench.report.wording import duration  # noqa: E402


def race_peers(work: list[str], sizes: list[str], data: list[pathlib.Path], pattern: str) -> None:
    ratios: dict[str, dict[str, list[float]]] = {name: {} for name in work}
    for source in (*map(cases.simulated, sizes), cases.from_files(data)):
        for race in screeners.races((case for case in source if re.search(pattern, case.name)), work):
            times = f"{duration(race.ours):>9} {duration(race.theirs):>9} {race.ratio:6.1f}×"
            print(f"{race.work:16}{race.case.name:28}{times}  {race.peer}: {race.agreement}", flush=True)
            ratios[race.work].setdefault(race.case.group, []).append(race.ratio)
    rows = [
        {"work": name} | {group: f"{min(r):.1f}–{max(r):.1f}" for group, r in by.items()} for name, by in ratios.items()
    ]
    print(f"\nTimes as fast as the fastest peer, lowest to highest:\n\n{tabulate(rows, 'keys', 'pipe')}\n")


def main() -> None:
    suites = ["peers", *commands.SUITES]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--suites", nargs="+", choices=suites, default=suites)
    parser.add_argument("--work", nargs="+", choices=list(screeners.WORK), default=list(screeners.WORK))
    parser.add_argument("--sizes", nargs="*", choices=list(cases.SHAPES), default=list(cases.SHAPES))
    parser.add_argument("--data", nargs="*", type=pathlib.Path, default=[], help="CSV files, the response first")
    parser.add_argument("--cases", default="", help="only those whose names match this regular expression")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(hardware())
    for suite in options.suites:
        if suite == "peers":
            race_peers(options.work, options.sizes, options.data, options.cases)
        else:
            for line in commands.run_suite(suite, options.data):
                print(line, flush=True)


main()
