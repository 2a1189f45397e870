"""Whole commands, as a user runs them, and how their cost grows."""

import os
import pathlib
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import numpy as np
import pandas as pd
import yaml

from benchmarks.formats import formats
from benchmarks.genome import genome, genome_scaling
from benchmarks.pages import pages
from benchmarks.paths import objectives
from benchmarks.process import command
from benchmarks.tenfold import tenfold_commands, tenfold_functions
from benchmarks.timing import interleaved, timed
from screenbench import screen
from screenbench.api.merge import checked_shards, pool
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

_NOTHING = """
from screenbench import Screener, hookimpl

@hookimpl
def screenbench_screeners():
    return [Screener("nothing", lambda y: [])]
"""


def paper(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    def draw() -> None:
        rng = np.random.default_rng(0)
        for _ in range(300):
            rng.standard_normal((100, 5000))

    run = partial(command, folder, "run", "paper", "--out", "paper")
    run()
    whole, drawing, again, report = interleaved(
        partial(run, "--fresh"), draw, run, partial(command, folder, "report", "paper"), budget=40
    )
    yield (
        f"run paper: {whole:.2f} s, which is {whole / drawing:.1f} times NumPy's {drawing:.2f} s for drawing "
        "its matrices"
    )
    yield f"the same with nothing to do: {again:.2f} s; report alone: {report:.2f} s"


def small_commands(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    command(folder, "new", "mine")
    command(folder, "run", "quick", "--out", "quick")
    lines = [
        "--help",
        "list",
        "check mine.py",
        "run mine.yaml --fresh",
        "run quick --fresh --out quick",
        "run paper --dry-run",
    ]
    lines += ["replay quick --design correlated --screener omp --replication 0"]
    lines += ["leaderboard record quick", "leaderboard check quick", "leaderboard build"]
    for line in lines:
        yield f"{line}: {interleaved(partial(command, folder, *line.split()))[0]:.2f} s"
    for file in data:
        response = pd.read_csv(file, nrows=0).columns[0]
        seconds = interleaved(partial(command, folder, "screen", file.resolve(), "--response", response))[0]
        yield f"screen {file.name}: {seconds:.2f} s"


def harness(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    (folder / "nothing.py").write_text(_NOTHING)
    design = {"n": 10, "d": 10, "coefficients": {"kind": "fixed", "values": [1]}}
    scenario = {"plugins": ["nothing.py"], "designs": [design], "screeners": ["nothing"]}
    (folder / "nothing.yaml").write_text(yaml.safe_dump(scenario))
    for fits in (10_000, 100_000):
        seconds, memory = command(folder, "run", "nothing.yaml", "--replications", fits, "--jobs", 1, "--fresh")
        yield (
            f"{fits:,} do-nothing fits, one job: {seconds:.1f} s in all, {1000 * seconds / fits:.2f} ms a "
            f"fit, parent {memory / 1e6:.0f} MB"
        )
    one, two = (
        command(folder, "run", "paper", "--replications", 1500, "--jobs", jobs, "--fresh")[0] for jobs in (1, 2)
    )
    yield f"paper with 1,500 replications: {one:.1f} s on one job and {two:.1f} s on two, {one / two:.2f} times as fast"


def merging(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    """The shards are real, of SIS's whole rankings, but one is fitted and the rest are its copies, renumbered."""
    shards, design = 100, {"n": 10, "d": 1000, "coefficients": {"kind": "fixed", "values": [1]}}
    scenario = {
        "replications": 100_000,
        "designs": [design],
        "screeners": [{"method": "sis", "grid": {"size": [*range(1, 11)]}}],
    }
    (folder / "wide.yaml").write_text(yaml.safe_dump(scenario))
    command(folder, "run", "wide.yaml", "--shard", f"1/{shards}", "--out", "0")
    for number in range(1, shards):
        shutil.copytree(folder / "0", folder / str(number))
        with closing(sqlite3.connect(folder / str(number) / "results.sqlite")) as store, store:
            for table in ("fits", "truths"):
                store.execute(f"UPDATE {table} SET replication = replication + ?", (number,))
    out, folders = folder / "merged", [folder / str(number) for number in range(shards)]
    out.mkdir()
    seconds, _ = timed(lambda: pool(checked_shards(folders, out), out))
    size = (out / "results.sqlite").stat().st_size
    yield f"merging {shards} shards of 1,000,000 fits in all, {size / 1e9:.1f} GB, before reports: {seconds:.1f} s"


def files(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    rng, table = np.random.default_rng(0), folder / "wide.csv"
    np.savetxt(
        table,
        rng.standard_normal((500, 50_000)),
        "%.6f",
        ",",
        header=",".join(f"g{j}" for j in range(50_000)),
        comments="",
    )
    ours, theirs = interleaved(partial(read_dataset, table, Outcome("g0"), Options()), partial(pd.read_csv, table))
    yield f"reading a 500 × 50,000 CSV: {ours:.2f} s, against {theirs:.2f} s for pandas.read_csv"

    array = np.lib.format.open_memmap(folder / "wide.npy", "w+", np.float32, (1000, 500_000))
    for row in array:
        rng.standard_normal(dtype=np.float32, out=row)
        row[0] += 2 * row[10] - 2 * row[400_000]
    array.flush()
    arguments = ("screen", "wide.npy", "--response", 0, "--method", "omp", "--folds", 0, "--subsamples", 4)
    seconds, memory = command(folder, *arguments, "--permutations", 0, "--splits", 0)
    yield (
        f"omp on a 1,000 × 500,000 float32 .npy, five fits: {seconds:.1f} s, peak memory "
        f"{memory / array.nbytes:.2f} times the file"
    )


def scaling(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    import tracemalloc

    X = np.random.default_rng(0).standard_normal((1_000_000, 400)).T
    y = X[:, :5].sum(axis=1) + np.random.default_rng(1).standard_normal(400)
    for method, params in {"sis": {}, "omp": {"max_size": 50}, "lasso": {"max_size": 50}, "dc_sis": {}}.items():
        parts = []
        for d, threads in ((100_000, 1), (1_000_000, 1), (1_000_000, 2)):
            os.environ["OMP_NUM_THREADS"] = str(threads)
            call = partial(screen, X[:, :d], y, method, **params)
            tracemalloc.start()
            call()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            parts.append(f"d = {d:,} on {threads}: {interleaved(call)[0]:.2f} s, {peak / 1e6:.0f} MB")
        yield f"{method}, n = 400, threads as given; {'; '.join(parts)}"
    os.environ["OMP_NUM_THREADS"] = "1"


SUITES: dict[str, Callable[[pathlib.Path, list[pathlib.Path]], Iterator[str]]] = {
    "objectives": objectives,
    "paper": paper,
    "commands": small_commands,
    "tenfold-commands": tenfold_commands,
    "tenfold-functions": tenfold_functions,
    "pages": pages,
    "harness": harness,
    "merging": merging,
    "files": files,
    "formats": formats,
    "scaling": scaling,
    "genome": genome,
    "genome-scaling": genome_scaling,
}


def run_suite(name: str, data: list[pathlib.Path]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        yield from SUITES[name](pathlib.Path(folder), data)
