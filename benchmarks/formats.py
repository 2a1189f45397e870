"""`screenbench.read` against each format's usual reader, to the same dense matrix."""

import pathlib
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse

import screenbench
from benchmarks.timing import interleaved

_Case = tuple[str, pathlib.Path, str, Callable[[], Any]]  # what it is, its file, the peer and its reading


def formats(folder: pathlib.Path, data: list[pathlib.Path]) -> Iterator[str]:
    rng = np.random.default_rng(0)
    for cases in (_genotypes, _counts, _expression):
        for what, path, peer, theirs in cases(folder, rng):
            ours = partial(_dense, path)
            np.testing.assert_allclose(ours(), theirs())
            own, other = interleaved(ours, theirs)
            yield f"{what}: {own:.2f} s, against {other:.2f} s for {peer}"


def _dense(path: pathlib.Path) -> Any:
    return screenbench.read(path, missing="keep").matrix


def _genotypes(folder: pathlib.Path, rng: np.random.Generator) -> Iterator[_Case]:
    from bed_reader import open_bed, to_bed

    def read_bed(path: pathlib.Path) -> Any:
        with open_bed(path) as bed:
            return bed.iid.size and bed.sid.size and bed.read(num_threads=1)

    to_bed(
        bed := folder / "g.bed", rng.binomial(2, 0.2, (2000, 50_000)).astype(np.int8), {"chromosome": ["1"] * 50_000}
    )
    yield ".bed, 2,000 × 50,000", bed, "bed-reader", partial(read_bed, bed)
    if shutil.which("plink2"):
        plink = partial(subprocess.run, shell=True, cwd=folder, check=True, capture_output=True)
        plink("plink2 --bfile g --export vcf bgz --out g")

        def convert() -> Any:
            plink("plink2 --threads 1 --vcf g.vcf.gz --make-bed --out back")
            return read_bed(folder / "back.bed")

        yield ".vcf.gz, the same", folder / "g.vcf.gz", "plink2 and bed-reader", convert


def _counts(folder: pathlib.Path, rng: np.random.Generator) -> Iterator[_Case]:
    import anndata

    counts = sparse.csr_matrix(rng.poisson(0.05, (5000, 20_000)), dtype=np.float32)
    anndata.AnnData(counts).write_h5ad(h5ad := folder / "c.h5ad")
    yield ".h5ad, 5,000 × 20,000, 5% filled", h5ad, "anndata", lambda: anndata.read_h5ad(h5ad).to_df()
    io.mmwrite(mtx := folder / "matrix.mtx", counts.T.astype(int))
    for name, size in zip(("barcodes", "features"), counts.shape, strict=True):
        (folder / f"{name}.tsv").write_text("".join(f"{name}{k}\n" for k in range(size)))
    yield "10x, the same", mtx, "anndata", lambda: anndata.io.read_mtx(mtx).T.to_df()


def _expression(folder: pathlib.Path, rng: np.random.Generator) -> Iterator[_Case]:
    table = pd.DataFrame(rng.standard_normal((50_000, 200)).round(4)).add_prefix("s").add_prefix("g", axis=0)
    (gct := folder / "e.gct").write_text("#1.3\n50000\t200\t0\t0\n" + table.to_csv(sep="\t", index_label="id"))
    yield "GCT, 200 × 50,000", gct, "pandas", lambda: pd.read_csv(gct, sep="\t", skiprows=2, index_col=0).T
    if shutil.which("Rscript"):
        import rdata

        code = "saveRDS(t(read.delim('e.gct', skip = 2, row.names = 1)), 'e.rds')"
        subprocess.run(["Rscript", "-e", code], cwd=folder, check=True)
        yield ".rds, the same", folder / "e.rds", "rdata", partial(rdata.read_rds, folder / "e.rds")
