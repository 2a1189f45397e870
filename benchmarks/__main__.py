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


def race_peers(options: argparse.Namespace) -> None:
    ratios: dict[str, dict[str, list[float]]] = {}
    for source in (*map(cases.simulated, options.sizes), cases.from_files(options.data)):
        wanted = (case for case in source if re.search(options.cases, case.name))
        for work, case, race in screeners.races(wanted, options.families, options.work):
            times = f"{duration(race.ours):>9} {duration(race.theirs):>9} {race.ratio:6.2f}×"
            print(f"{work:26}{case.name:38}{times}  {race.peer}: {race.agreement}", flush=True)
            ratios.setdefault(work, {}).setdefault(case.group, []).append(race.ratio)
    rows = [
        {"work": name} | {group: f"{min(r):.1f}–{max(r):.1f}" for group, r in by.items()} for name, by in ratios.items()
    ]
    print(f"\nTimes as fast as the fastest peer, lowest to highest:\n\n{tabulate(rows, 'keys', 'pipe')}\n")


def main() -> None:
    suites = ["peers", *commands.SUITES]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--suites", nargs="+", choices=suites, default=suites)
    families, work = list(screeners.WORK), list(screeners.WORK["gaussian"])
    parser.add_argument("--families", nargs="+", choices=families, default=families)
    parser.add_argument("--work", nargs="+", choices=work, default=work)
    parser.add_argument("--sizes", nargs="*", choices=list(cases.SHAPES), default=list(cases.SHAPES))
    parser.add_argument("--data", nargs="*", type=pathlib.Path, default=[], help="CSV files, the response first")
    parser.add_argument("--cases", default="", help="only those whose names match this regular expression")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(hardware())
    for suite in options.suites:
        if suite == "peers":
            race_peers(options)
        else:
            for line in commands.run_suite(suite, options.data):
                print(line, flush=True)


main()
