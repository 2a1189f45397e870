"""Data and plain NumPy references shared by the tests."""

import pathlib
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest

import screenbench

ROOT = pathlib.Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
TRUE = [10, 20, 30]
MADE = ["made spectra", "made expression", "made classes"]
NO_FIGURES = {"figures": False}  # which would take most of a small run's time
COMMAND = [sys.executable, "-m", "screenbench"]


def standard_problem(seed=0, n=60, d=300, noise=0.5, first=3.0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, X[:, TRUE] @ [first, -3, 2] + noise * rng.standard_normal(n)


def random_problem(seed, n=None, d=None):
    """Of any shape, correlation, scale and memory order."""
    rng = np.random.default_rng(seed)
    n, d = n or int(rng.integers(15, 70)), d or int(rng.integers(5, 250))
    rho = rng.choice([0, 0.5, 0.95])
    X = np.sqrt(1 - rho) * rng.standard_normal((n, d)) + np.sqrt(rho) * rng.standard_normal((n, 1))
    y = X[:, rng.choice(d, 4, replace=False)] @ rng.normal(0, 2, 4) + rng.standard_normal(n) + 5
    X = X * rng.uniform(0.1, 10, d) + rng.normal(0, 5, d)
    return np.asarray(X, order="CF"[seed % 2]), y


def standardised(X, y):
    return (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()


def rss(X, y, columns):
    design = np.column_stack([np.ones(len(y)), X[:, list(columns)]])
    return np.square(y - design @ np.linalg.lstsq(design, y, rcond=None)[0]).sum()


def raw_path(X, y, function, max_size, problem=None, **params):
    """A path method's own output: the grid, and a row of d standardised coefficients for each value."""
    seen = []

    def spy(data) -> screenbench.Path:
        seen.append(function(data, **params))
        return seen[0]

    screener = screenbench.Screener("spy", spy, families=screenbench.FAMILIES)
    screenbench.screen(X, y, screener, max_size=max_size, criterion="none", **problem or {"family": "gaussian"})
    path = seen[0]
    coefs = np.zeros((*path.coefs.shape[:-1], X.shape[1]))
    coefs[..., path.columns] = path.coefs
    return path.grid, coefs


def shared_file(name):
    if not (SHARED_DATA / name).exists():
        pytest.skip("the real data sets are not part of the repository")
    return SHARED_DATA / name


def _made_data(name):
    """Stand-ins for the real data sets, with the features that make those hard."""
    rng = np.random.default_rng(0)
    if name == "made spectra":  # smooth, so neighbouring columns are nearly collinear
        peaks = np.exp(-((np.linspace(0, 1, 400) - rng.random((15, 1))) ** 2) / 0.003)
        amounts = rng.random((60, 15))
        X, y = amounts @ peaks + 1e-3 * rng.standard_normal((60, 400)), 85 + 5 * amounts[:, 0] + 0.2 * rng.random(60)
    else:  # skewed, on many scales, and in correlated groups
        modules = rng.standard_normal((70, 20))
        X = np.exp(0.4 * (modules.repeat(100, axis=1) + rng.normal(0, 0.5, (70, 2000))) + rng.uniform(0, 9, 2000))
        y = 2 * modules[:, 3] + modules[:, 11] + 0.3 * rng.standard_normal(70)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y > 0 if name == "made classes" else y, dtype=float)


def real_data(name):
    """One of MADE, or a real data set, for which the test is skipped where that is absent."""
    if name in MADE:
        return _made_data(name)
    table = pd.read_csv(shared_file(f"{name}.csv.gz"))
    return table.iloc[:, 1:], table.iloc[:, 0]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def cli(folder, *arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=240, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    if status == 2:
        assert "Traceback" not in done.stderr
    return done


def small_scenario(screeners, **more):
    design = {"name": "small", "n": 30, "d": 40, "coefficients": {"kind": "fixed", "values": [3, -3]}}
    return {"replications": 6, "designs": [design], "screeners": screeners, "report": NO_FIGURES, **more}


def read_fits(folder):
    """fits.csv without its times."""
    return pd.read_csv(folder / "fits.csv", dtype={"support": str, "message": str}).drop(columns="seconds")


needs_r = pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")


def install_r_package(library, k, version="1.0"):
    """A package named tiny, which holds the number k."""
    source = library.with_name(f"{library.name}-source")
    write(source / "DESCRIPTION", f"Package: tiny\nVersion: {version}\n")
    write(source / "NAMESPACE", "export(k)\n")
    write(source / "R/k.R", f"k <- {k}\n")
    library.mkdir(exist_ok=True)
    options = ["--no-test-load", "--no-docs", "--no-byte-compile", f"--library={library}"]
    subprocess.run(["R", "CMD", "INSTALL", *options, source], check=True, capture_output=True)
