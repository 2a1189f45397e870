"""Genotypes as counts of an allele, with each variant's place."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.arrays import Array
from screenbench.tables.alleles import COUNTED, OTHER
from screenbench.tables.column import column_of
from screenbench.tables.sheet import Sheet, matrix_sheet


def genotype_sheet(
    counts: Array, ids: pa.Array, chromosomes: pa.Array, positions: pa.Array, counted: pa.Array, other: pa.Array
) -> Sheet:
    """A variant with no ID is named by its place."""
    places = pc.binary_join_element_wise(chromosomes, positions, pa.scalar(":", positions.type))
    annotations = [
        column_of("chromosome", chromosomes, labels=True),
        column_of("position", positions.cast(pa.float64()).cast(pa.int64())),  # R writes 1e+05
        column_of(COUNTED, counted, labels=True),
        column_of(OTHER, other, labels=True),
    ]
    names = pc.if_else(pc.equal(ids, "."), places, ids).to_pylist()
    return replace(matrix_sheet(counts, names, None, annotations), calls=np.arange(len(names)))
