"""Array jobs, added screeners, and running a study again elsewhere."""

import re
import shutil
import sqlite3
import subprocess
import time

import numpy as np
import pandas as pd
import pytest

import screenbench
from helpers import COMMAND, cli, needs_r, read_fits, small_scenario, write
from screenbench import InputError

pytestmark = pytest.mark.slow

PLUGIN = """
import os, pathlib, time
import numpy as np
from screenbench import Metric, Screener, hookimpl
from tools.scores import scores

def mine(X, y, rng, *, size: int = 2):
    time.sleep(float(os.environ.get("PAUSE", 0)))
    return np.argsort(-scores(X, y) + rng.random(X.shape[1]))[:size]

@hookimpl
def screenbench_screeners():
    return [Screener("mine", mine)]

@hookimpl
def screenbench_metrics():
    return [Metric("lowest", lambda outcome: min(outcome.selected, default=None))]
"""
SCENARIO = """
replications: 9
plugins: [mine.py]
designs:
  - name: 5e3
    coefficients: {kind: fixed, values: [3, -3]}
    cases: [{n: 30, d: 40}, {n: 40, d: 30, replications: 5}]
screeners: [{method: mine, grid: {size: [2, n/10]}}, omp, oracle]
"""


def project(folder):
    write(folder / "mine.py", PLUGIN)
    write(folder / "tools/scores.py", "def scores(X, y):\n    return abs(X.T @ y)\n")
    write(folder / "s.yaml", SCENARIO)
    return folder


def shard(folder, number, out=None):
    cli(folder, "run", "s.yaml", "--jobs", 1, "--shard", f"{number}/3", "--out", out or f"shard{number}")


def contents(*folders):
    return {file: file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    """With one whole run, two finished shards, and one that was killed."""
    folder = project(tmp_path_factory.mktemp("shards"))
    screenbench.run(folder / "s.yaml", folder / "whole", jobs=1)
    shard(folder, 1)
    shard(folder, 3)
    command = [*COMMAND, "run", "s.yaml", "--jobs", "1", "--shard", "2/3", "--out", "killed"]
    with subprocess.Popen(["env", "PAUSE=0.3", *command], cwd=folder, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not stored_fits(folder / "killed"):
            time.sleep(0.05)
        process.kill()
    return folder


def stored_fits(folder):
    try:
        with sqlite3.connect(f"file:{folder}/results.sqlite?mode=ro", uri=True) as connection:
            return connection.execute("SELECT count(*) FROM fits").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def timeless(folder):
    """The report, without its times and its figures' places."""
    text = re.sub(
        r"(?m)^.*(Fits from|machine was busy).*\n|(A fit by|Among the leaders, a fit).*",
        "",
        (folder / "report.md").read_text(),
    )
    rows, column = [], None
    for line in text.splitlines():
        cells = [re.sub("-+", "-", cell.strip()) for cell in line.split("|")]
        column = cells.index("Time (ms)") if "Time (ms)" in cells else column if len(cells) > 1 else None
        rows.append([cell for k, cell in enumerate(cells) if k != column])
    return rows


def test_merged_shards_equal_one_run_even_after_a_kill(sharded, tmp_path):
    shutil.copytree(sharded / "killed", sharded / "shard2")
    shards = [sharded / f"shard{number}" for number in (3, 1, 2, 1)]
    before = contents(*shards)
    said = cli(sharded, "merge", *shards, "absent", "--out", tmp_path, status=1).stdout
    assert "missing or unfinished: 2/3." in " ".join(said.split())
    assert contents(*shards) == before

    shard(sharded, 2)
    merged, whole = screenbench.merge(shards, tmp_path), screenbench.load(sharded / "whole")
    assert sum(stored_fits(folder) for folder in shards[:3]) == len(whole.fits) == 14 * 4
    pd.testing.assert_frame_equal(read_fits(tmp_path), read_fits(whole.folder))
    pd.testing.assert_frame_equal(merged.summary.drop(columns="seconds"), whole.summary.drop(columns="seconds"))
    pd.testing.assert_frame_equal(merged.comparisons, whole.comparisons)
    assert timeless(tmp_path) == timeless(whole.folder)
    assert contents(tmp_path / "study").keys() == {
        tmp_path / f.relative_to(whole.folder) for f in contents(whole.folder / "study")
    }


def test_a_plain_run_fills_in_what_a_merge_lacks(sharded, tmp_path):
    assert screenbench.merge([sharded / "shard1"], tmp_path).unfinished == 9 * 4
    reused = set()
    assert not screenbench.run(sharded / "s.yaml", tmp_path, jobs=1, watch=lambda p: reused.add(p.reused)).unfinished
    assert reused == {5 * 4}


def test_a_shard_that_died_in_the_middle_of_a_write_is_read_without_being_mended(sharded, tmp_path):
    shutil.copytree(sharded / "shard1", tmp_path / "live")
    with sqlite3.connect(tmp_path / "live/results.sqlite") as connection:
        connection.execute("PRAGMA cache_size = 1")
        connection.execute("UPDATE fits SET status = 'error', ranking = zeroblob(100000)")
        shutil.copytree(tmp_path / "live", tmp_path / "dead")
    before = contents(tmp_path / "dead")
    assert screenbench.merge([tmp_path / "dead"], tmp_path / "out").fits["status"].tolist() == ["ok"] * 20
    assert (contents(tmp_path / "dead"), len(before)) == (before, 4)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("s.yaml", "replications: 9", "seed: 2\nreplications: 9", "different scenarios: the seed is"),
        ("mine.py", "min(outcome", "max(outcome", "different code.*the metric 'lowest'"),
        ("s.yaml", "3, -3", "3, 3", r"the design '5e3 \(n=30, d=40\)' has other settings"),
        (
            "tools/scores.py",
            "abs(",
            "2 * abs(",
            r"different code, files or package versions for the screener 'mine \(size=2",
        ),
    ],
)
def test_shards_of_another_scenario_or_code_are_refused_by_name(sharded, tmp_path, file, old, new, message):
    (project(tmp_path) / file).write_text((tmp_path / file).read_text().replace(old, new))
    shard(tmp_path, 2, "other")
    with pytest.raises(InputError, match=f"(?=.*shard1)(?=.*other).*{message}"):
        screenbench.merge([sharded / "shard1", tmp_path / "other"], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_shards_that_read_different_files_are_refused(sharded, tmp_path):
    for name, version in (("shard1", "a"), ("shard3", "b")):
        shutil.copytree(sharded / name, tmp_path / name)
        with sqlite3.connect(tmp_path / name / "results.sqlite") as connection:
            connection.execute(
                "INSERT INTO inputs SELECT screener, 'file', 'w.txt', ?, 0, '' FROM fits LIMIT 1", version
            )
    with pytest.raises(InputError, match=r"shard3 cannot be merged.*another version of w\.txt"):
        screenbench.merge([tmp_path / "shard1", tmp_path / "shard3"], tmp_path / "out")
    assert stored_fits(tmp_path / "out") == 0


def test_bad_shards_and_outputs_name_the_mend(sharded):
    assert "count from 1" in cli(sharded, "run", "s.yaml", "--shard", "0/3", status=2).stderr
    with pytest.raises(InputError, match="never changes its inputs"):
        screenbench.merge([sharded / "shard1"], sharded / "shard1")
    with pytest.raises(InputError, match="give another --out"):
        screenbench.run(sharded / "whole", sharded / "whole")


def test_a_runs_folder_reproduces_its_fits_elsewhere_and_names_no_place(tmp_path):
    original = project(tmp_path / "original")
    table = write(
        tmp_path / "private/t.csv", pd.DataFrame(np.random.default_rng(0).random((30, 9))).add_prefix("g").to_csv()
    )
    design = f"  - {{predictors: {{kind: file, path: {table}}}, coefficients: {{kind: fixed, values: [3]}}}}\nscreeners"
    write(original / "s.yaml", SCENARIO.replace("screeners", design))
    first = screenbench.run(original / "s.yaml", original / "out", jobs=1, replications=3, seed=7)
    assert "t.csv" in (first.folder / "study/data.sha256").read_text()
    assert not [*first.folder.rglob("t.csv")]
    screenbench.run(original / "s.yaml", original / "out", jobs=1, replications=3, seed=7, copy_data=True)

    copy = shutil.copytree(first.folder, tmp_path / "reader/copy")
    shutil.rmtree(original)
    shutil.rmtree(table.parent)
    assert not [file for file, content in contents(copy).items() if bytes(tmp_path) in content]
    assert f"numpy {np.__version__}" in (copy / "study/README.md").read_text()
    again = screenbench.run(copy, tmp_path / "again", jobs=1)
    pd.testing.assert_frame_equal(read_fits(again.folder), read_fits(copy))
    options = "--design", "design 2", "--screener", "mine (size=2)", "--replication", 1
    assert "selected: 0" in cli(tmp_path, "replay", copy, *options).stdout


def test_a_helper_above_its_plugin_is_copied_within_the_folder(tmp_path):
    reading = 'pathlib.Path(__file__, "..").resolve().joinpath("..", "..", "lib", "k" + ".py").read_text()'
    plugin = PLUGIN.replace("[:size]", f"[: int({reading})]")
    write(project(tmp_path / "own/methods/mine") / "mine.py", plugin)
    helper, out = write(tmp_path / "own/lib/k.py", "3"), tmp_path / "own/results"
    screenbench.run(small_scenario(["sis"]), out, jobs=1, add=tmp_path / "own/methods/mine/mine.py")
    helper.write_text("4")
    cli(tmp_path, "report", out)
    assert (helper.read_text(), (out / "study/lib/k.py").read_text()) == ("4", "3")
    assert screenbench.run(out, tmp_path / "again", jobs=1).summary["model_size"].iloc[1] == 3


def test_a_run_neither_removes_the_copy_that_it_reads_nor_undoes_an_edit(tmp_path):
    table = write(tmp_path / "t.csv", pd.DataFrame(np.random.default_rng(0).random((30, 9))).add_prefix("g").to_csv())

    def run(path, **options):
        design = {"grid": {"predictors": [{"kind": "file", "path": str(path)}]}, "coefficients": "none"}
        return screenbench.run(small_scenario(["sis"], designs=[design]), tmp_path / "out", jobs=1, **options)

    assert run(table, copy_data=True).summary["design"][0] == "design 1 (predictors=file path=t.csv)"
    with pytest.raises(InputError, match="own copy"):
        run(tmp_path / "out/study/t.csv")
    (edited := tmp_path / "out/study/scenario.yaml").write_text("mine")
    assert "has been edited" in cli(tmp_path, "report", "out", status=2).stderr
    assert edited.read_text() == "mine"


def test_a_function_is_not_mistaken_for_the_built_in_of_its_name(tmp_path):
    def omp(X):
        return [5]

    screenbench.run(small_scenario([omp]), tmp_path / "out", jobs=1)
    with pytest.raises(InputError, match="Python object"):
        screenbench.run(tmp_path / "out", tmp_path / "again")


def test_an_added_method_is_set_against_the_best_rival_on_each_design(tmp_path):
    designs = [
        {"name": "pair", "coefficients": {"kind": "fixed", "values": [3, -3]}},
        {"name": "single", "coefficients": {"kind": "fixed", "values": [3]}},
        {"name": "faint", "coefficients": {"kind": "fixed", "values": [0.01, 0.01, 0.01]}},
    ]
    rivals = [{"method": "sis", "size": 1}, "random", "oracle"]
    scenario = {"replications": 20, "designs": [design | {"n": 80, "d": 30} for design in designs], "screeners": rivals}
    said = " ".join(
        repr(screenbench.run(scenario, tmp_path / "out", jobs=1, add=project(tmp_path) / "mine.py")).split()
    )
    assert said.endswith(
        "- mine wins on 1 design: pair (against sis). - mine ties on 1 design: faint (against sis). "
        "- mine loses on 1 design: single (against sis)."
    )


@needs_r
def test_the_command_adds_names_mappings_and_r_files_to_a_bundled_scenario(tmp_path):
    write(tmp_path / "top.R", "screen <- function(X, y) head(order(-abs(cor(X, y))), 20)")
    added = "top.R", "{method: r, script: top.R, label: same}", "swap"
    said = cli(tmp_path, "run", "quick", "--replications", 2, "--jobs", 1, *(f"--add={own}" for own in added)).stdout
    assert "top against the best rival on each design, by coverage" in said
    assert "swap against the best rival on each design, by exact recovery" in said
    assert "script: top.R" in (tmp_path / "reports/quick/study/scenario.yaml").read_text()
    assert "--add: unknown screener 'sys'" in cli(tmp_path, "run", "quick", "--add", "sys", status=2).stderr
    assert cli(tmp_path, "--version").stdout == f"screenbench {screenbench.__version__}\n"
