"""Write scenarios/example_genotypes.bed, .bim and .fam: 400 simulated people, and 2,000 variants in linked blocks."""

import pathlib

import numpy as np

from benchmarks.genotype_files import linked, packed, write_bed

rng = np.random.default_rng(0)
counts = linked(400, 2000, rng)
counts[rng.random(counts.shape) < 0.005] = 3  # a missing call
write_bed(pathlib.Path(__file__).parent.parent / "scenarios" / "example_genotypes.bed", 400, [packed(counts)])
