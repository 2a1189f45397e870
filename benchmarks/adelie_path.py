"""adelie's lasso path on g.bed: its seconds, and then each support. It runs in an environment of its own."""

import pathlib
import sys
import time

import adelie
import numpy as np

folder = pathlib.Path(sys.argv[1])
work = np.load(folder / "work.npz")
y, d = work["y"], int(work["d"])
counts_of_byte = np.array([2, -9, 1, 0], np.int8)[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
calls = counts_of_byte[np.fromfile(folder / "g.bed", np.uint8, offset=3)].reshape(d, -1)[:, : len(y)].T
converted = adelie.io.snp_unphased(str(folder / "g.snpdat"))
converted.write(np.asfortranarray(calls))
scales = np.concatenate([block.std(axis=1) for block in np.array_split(calls.T, 100)])

start = time.perf_counter()
converted.read()
matrix, response = adelie.matrix.snp_unphased(converted), adelie.glm.gaussian(y)
options = {"penalty": scales, "lmda_path": work["grid"], "early_exit": False, "progress_bar": False}
path = adelie.grpnet(matrix, response, **options).betas
print(time.perf_counter() - start)
for row in path:
    print(*row.indices[row.data != 0])
