"""The annotations that say which allele a genotype counts."""

from collections.abc import Mapping, Sequence
from typing import Any

from screenbench.matrix.heading import Alleles

COUNTED, OTHER = "counted_allele", "other_allele"


def alleles_among(annotations: Mapping[str, Sequence[Any]]) -> Alleles | None:
    if COUNTED not in annotations:
        return None
    return annotations[COUNTED], annotations.get(OTHER, [""] * len(annotations[COUNTED]))
