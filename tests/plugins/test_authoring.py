import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

import screenbench
from helpers import ROOT, cli, small_scenario, write
from screenbench_methods import screenbench_screeners

HEAD = "from screenbench import Screener, hookimpl\n"
REGISTERS = HEAD + "@hookimpl\ndef {hook}():\n    return [Screener({name!r}, lambda y: [0])]\n"


def failed_checks(screener):
    return {finding.check: finding.reason for finding in screenbench.check(screener) if finding.verdict == "FAILED"}


@pytest.mark.slow
@pytest.mark.parametrize("name", [screener.name for screener in screenbench_screeners()])
def test_every_built_in_conforms(name):
    # Resampling does the same in every family, at a hundred fits for each check.
    resamples = name in ("stability", "multi_split", "resampled_sis", "isis")
    spec = {"method": name, "family": "gaussian"} if resamples else name
    assert failed_checks(spec) == {}


@pytest.mark.parametrize(
    ("fault", "check", "hint"),
    [
        (lambda X, y: np.argsort(-(X.T @ y))[:20], "sign of y", "absolute value"),
        (lambda X, y: np.argsort(-np.abs(X.T @ y))[:2] + 1, "finds an obvious signal", "count from 1"),
        (lambda X, y: np.abs(X.T @ y) / len(y) > 1, "units of y", "threshold"),
        (lambda X, y: np.random.default_rng().permutation(X.shape[1])[:5], "same answer under a seed", "rng"),
        (lambda X, y: np.flatnonzero(np.abs(X.T @ y) > 10 * y.std())[:30], "order of columns", "shuffling"),
        (lambda X, y: np.argpartition(-np.abs(X.T @ y), 20)[:20], "d < n", "ValueError"),
        (lambda X, y: np.abs(X.T @ y), "valid output", "not scores"),
    ],
)
def test_planted_faults_are_caught(fault, check, hint):
    assert hint in failed_checks(fault)[check]


def test_from_an_empty_folder_to_a_comparison(tmp_path):
    cli(tmp_path, "new", "mine")
    assert "All checks passed" in cli(tmp_path, "check", "mine.py").stdout
    assert re.search(r"^mine +\*?\d", cli(tmp_path, "run", "mine.yaml", "--replications", 5).stdout, re.MULTILINE)
    source = (tmp_path / "mine.py").read_text().replace("np.abs(X.T @ y)", "X.T @ y")
    write(tmp_path / "mine.py", source)
    assert "overwritten" in cli(tmp_path, "new", "mine", status=2).stderr
    assert "FAILED  sign of y" in cli(tmp_path, "check", "mine.py", status=1).stdout


def install(source, target):
    """The environment in which the package is installed."""
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, source],
        check=True,
        capture_output=True,
    )
    return os.environ | {"PYTHONPATH": str(target)}


def test_a_new_package_installs_passes_its_tests_and_is_listed(tmp_path):
    cli(tmp_path, "new", "mine", "--package")
    environment = install(tmp_path / "mine", tmp_path / "site-packages")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / "mine", env=environment, check=True)
    assert "mine  (from screenbench-mine)" in cli(tmp_path, "list", env=environment).stdout


def test_an_outside_generator_and_metric_reach_the_summary(tmp_path):
    import shutil

    environment = install(shutil.copytree(ROOT / "plugins/example", tmp_path / "example"), tmp_path / "site-packages")
    cli(tmp_path, "check", "winsorised_sis", env=environment)
    cli(tmp_path, "run", "example/example.yaml", "--replications", 10, env=environment)
    summary = pd.read_csv(tmp_path / "reports/example/summary.csv")
    assert (summary["top_is_true"] == 100).all()
    assert (summary["top_is_true_low"] < 100).all()


def test_a_broken_installed_plugin_is_listed_and_breaks_only_what_needs_it(tmp_path):
    write(tmp_path / "site/bad-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: bad\nVersion: 1\n")
    write(tmp_path / "site/bad-1.dist-info/entry_points.txt", "[screenbench]\nmethods = bad_plugin\n")
    write(tmp_path / "site/bad_plugin.py", "import no_such_package")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert "bad failed to load: ModuleNotFoundError" in cli(tmp_path, "list", env=environment).stdout
    cli(tmp_path, "run", write(tmp_path / "fine.yaml", yaml.safe_dump(small_scenario(["sis"]))), env=environment)
    needy = write(tmp_path / "needy.yaml", yaml.safe_dump(small_scenario(["theirs"])))
    assert "no_such_package" in cli(tmp_path, "run", needy, env=environment, status=2).stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (REGISTERS.format(hook="screenbench_screeners", name="omp"), "'omp' is claimed by screenbench and p.py"),
        (REGISTERS.format(hook="screenbench_screener", name="x"), "p.py .*did you mean 'screenbench_screeners'"),
        (HEAD + "def screenbench_screeners(): return []", "p.py .*lacks its @hookimpl"),
        (REGISTERS.format(hook="screenbench_screeners", name=3), "p.py .*takes a name and then a function"),
        (HEAD, "p.py .*registers nothing"),
        (HEAD + "raise SystemExit(4)", r"p.py .*SystemExit: 4 \(line 2\)"),
    ],
)
def test_a_faulty_plugin_file_is_reported_by_name(tmp_path, source, message):
    write(tmp_path / "p.py", source)
    assert re.search(message, cli(tmp_path, "list", "--plugin", "p.py").stdout)
    with pytest.raises(screenbench.InputError, match=message):
        screenbench.run(small_scenario(["omp"], plugins=[tmp_path / "p.py"]), out=tmp_path / "out")


def test_two_helpers_of_one_name_are_refused(tmp_path):
    for name in "ab":
        write(tmp_path / name / "twin.py", f"NAME = {name!r}")
        write(tmp_path / name / "p.py", "import twin\n" + REGISTERS.format(hook="screenbench_screeners", name=name))
    with pytest.raises(screenbench.InputError, match="helper named 'twin'"):
        screenbench.run(
            small_scenario(["a", "b"], plugins=[tmp_path / "a/p.py", tmp_path / "b/p.py"]), out=tmp_path / "out"
        )


@pytest.mark.parametrize(
    ("modules", "also_absent"), [("screenbench.cli", "numba"), ("screenbench.runner.worker", "pyarrow")]
)
def test_help_and_workers_do_not_import_the_slow_libraries(modules, also_absent):
    code = f"import sys, {modules}, screenbench.plugins.registry as r; r.installed_registry(); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pandas", "sklearn", "matplotlib", also_absent}.isdisjoint(imported)
