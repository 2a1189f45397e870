"""Genotypes and sparse counts at full size, from the file and against their peers."""

import os
import pathlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import screenbench
from benchmarks.genotype_files import unlinked, write_bed
from benchmarks.timing import interleaved, timed
from screenbench._base.arrays import Floats

_N, _TRUE = 10_000, 100
_HERE = pathlib.Path(__file__).parent
# Anonymous memory leaves out the mapped file, and has no high-water mark, so it is watched.
_MEASURED = """
import re, sys, threading, time, numpy, screenbench
def watch():
    while True:
        peaks.append(int(re.search(r"RssAnon:\\s*(\\d+)", open("/proc/self/status").read())[1]))
        time.sleep(0.01)
peaks = []
threading.Thread(target=watch, daemon=True).start()
X, y = screenbench.read(sys.argv[1]), numpy.load(sys.argv[2])
found = screenbench.screen(X, y, sys.argv[3], max_size=100, criterion="none")
print(len(found.support), max(peaks))
"""


def planted(columns: Floats) -> Floats:
    """A response, half of whose variance these columns explain."""
    rng = np.random.default_rng(1)
    signal = (columns - columns.mean(axis=0)) / columns.std(axis=0) @ rng.uniform(0.5, 1.5, columns.shape[1])
    return np.asarray(signal / signal.std() + rng.standard_normal(len(signal)))


def _bed(folder: pathlib.Path, d: int, missing: float = 0.0) -> tuple[pathlib.Path, Floats]:
    file = write_bed(folder / "g.bed", _N, unlinked(_N, d, missing))
    os.sync()  # or writing it out would share the cores with what is timed
    return file, planted(screenbench.read(file).stored[:, np.linspace(0, d - 1, _TRUE).astype(int)])


def _from_file(file: pathlib.Path, y: Any, method: str, **params: Any) -> screenbench.Selection:
    return screenbench.screen(screenbench.read(file), y, method, **params)


def _overlap(ours: screenbench.Selection, theirs: list[set[int]]) -> str:
    assert ours.path is not None
    pairs = list(zip(map(set, ours.path.supports[1:]), theirs, strict=True))
    shared = sum(len(a & b) for a, b in pairs) / sum(len(a | b) for a, b in pairs)
    return f"{len(pairs)} λ to {len(pairs[-1][0])} columns, supports overlap by {shared:.1%}"


def _race(work: str, ours: float, peer: str, theirs: float, agreement: str) -> str:
    return f"{work}: {ours:.2f} s, {peer} {theirs:.2f} s, {theirs / ours:.1f}×; {agreement}"


def marginal(folder: pathlib.Path, file: pathlib.Path, y: Floats) -> Iterator[str]:
    for family, response in {"gaussian": y, "binomial": (y > 0) + 1}.items():
        (folder / "y.txt").write_text("".join(f"s{i} s{i} {value:.17g}\n" for i, value in enumerate(response)))
        options = ["--bfile", "g", "--pheno", "y.txt", "--glm", "allow-no-covars", "--threads", "1", "--out", family]
        plink = partial(subprocess.run, ["plink2", *options], cwd=folder, check=True, capture_output=True)
        ours = partial(_from_file, file, response, "sis", family=family, size=_TRUE)
        ranking, _ = ours().ranking, plink()
        statistics = pd.read_csv(next(folder.glob(f"{family}.*.glm.*")), sep="\t").filter(like="_STAT").iloc[:, 0].abs()
        rise = np.diff(statistics.to_numpy()[ranking]).max()
        shared = len(set(ranking[:1000]) & set(statistics.nlargest(1000).index))
        agreement = f"{shared} of the first 1,000 are shared; along ours, its statistic rises by at most {rise:.1g}"
        times = interleaved(ours, plink)
        yield _race(f"sis, {family}", times[0], "plink2", times[1], agreement)


def adelie(folder: pathlib.Path, file: pathlib.Path, y: Floats) -> Iterator[str]:
    ours = partial(_from_file, file, y, "lasso", n_lambdas=50, lambda_ratio=0.15, max_size=500, criterion="none")
    found = ours()
    assert found.path is not None
    assert found.path.grid is not None
    np.savez(folder / "work.npz", y=y, grid=found.path.grid[1:], d=len(found.coef))  # type: ignore[arg-type]
    line = [os.environ["ADELIE_PYTHON"], str(_HERE / "adelie_path.py"), str(folder)]
    seconds, *supports = subprocess.run(line, check=True, capture_output=True, text=True).stdout.splitlines()
    agreement = _overlap(found, [set(map(int, own.split())) for own in supports])
    yield _race("lasso path", interleaved(ours)[0], "adelie", float(seconds), agreement)


def sparse_lasso(folder: pathlib.Path) -> Iterator[str]:
    from celer import celer_path
    from skglm import Lasso

    rng, (n, d) = np.random.default_rng(0), (20_000, 30_000)
    counts = partial(lambda size: rng.poisson(1, size) + 1.0)
    X = sparse.hstack([sparse.random(n, d // 30, 0.05, "csc", rng=rng, data_rvs=counts) for _ in range(30)], "csc")
    y = planted(X[:, :: d // _TRUE].toarray())
    ours = partial(screenbench.screen, X, y, "lasso", n_lambdas=50, lambda_ratio=0.15, max_size=500, criterion="none")
    found = ours()
    assert found.path is not None
    assert found.path.grid is not None
    grid = found.path.grid[1:]

    def scaled() -> tuple[Any, Floats]:
        means = X.mean(axis=0).A1
        scales = np.sqrt(X.power(2).mean(axis=0).A1 - means**2)
        return sparse.csc_matrix(
            (X.data / scales.repeat(np.diff(X.indptr)), X.indices, X.indptr), X.shape
        ), means / scales

    def celer() -> Floats:
        Z, means = scaled()
        return celer_path(Z, y - y.mean(), "lasso", alphas=grid, tol=1e-4, X_offset=means, X_scale=np.ones(d))[1].T

    def skglm() -> Floats:
        Z, model = scaled()[0], Lasso(tol=1e-4, warm_start=True)
        return np.array([model.set_params(alpha=level).fit(Z, y).coef_.copy() for level in grid])

    peers = {"celer": celer, "skglm": skglm}
    answers = {name: [set(np.flatnonzero(row).tolist()) for row in peer()] for name, peer in peers.items()}
    seconds, *others = interleaved(ours, *peers.values())
    times = dict(zip(peers, others, strict=True))
    if shutil.which("Rscript"):
        for name, values in {"x": X.data, "i": X.indices, "p": X.indptr, "y": y, "grid": grid}.items():
            values.astype(np.float64).tofile(folder / name)
        done = subprocess.run(
            ["Rscript", _HERE / "glmnet_sparse.R"], cwd=folder, check=True, capture_output=True, text=True
        )
        own, *supports = done.stdout.splitlines()
        times["glmnet"], answers["glmnet"] = float(own), [set(map(int, line.split())) for line in supports]
    for name, theirs in times.items():
        yield _race("sparse lasso path", seconds, name, theirs, _overlap(found, answers[name]))


def genome(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    file, y = _bed(folder, 100_000)
    yield from marginal(folder, file, y) if shutil.which("plink2") else ()
    yield from adelie(folder, file, y) if "ADELIE_PYTHON" in os.environ else ()
    yield from sparse_lasso(folder)


def genome_scaling(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    """Each in a process of its own, on every core, with its start and its reading of the file."""
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    for d, missing in ((1000, 0), (100_000, 0), (1_000_000, 0), (1_000_000, 0.01)):
        file, y = _bed(folder, d, missing)
        np.save(folder / "y.npy", y)
        for method in ("forward", "lasso"):
            line = [sys.executable, "-c", _MEASURED, file, folder / "y.npy", method]
            seconds, done = timed(partial(subprocess.run, line, env=environment, capture_output=True, check=True))
            size, peak = map(int, done.stdout.split())
            if d > 1000:  # the first may have had to compile
                yield f"{method} to {size} of {d:,}, {missing:.0%} missing: {seconds:.1f} s, {peak / 1e6:.2f} GB"
