"""VCF: for each ALT allele, how many copies each sample's GT field has. It is read a few lines at a time."""

import io
import pathlib
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.arrays import Array
from screenbench._base.errors import InputError
from screenbench.matrix.loading import check_room
from screenbench.tables.formats.variants import genotype_sheet
from screenbench.tables.sheet import Sheet

_CHROM, _POS, _ID, _REF, _ALT, _FORMAT, _CALLS = 0, 1, 2, 3, 4, 8, 9
_BATCH_CALLS = 500_000
_GENOTYPE = re.compile(r"[/|]?(\d+|\.)([/|](\d+|\.))*")


def read_vcf(path: pathlib.Path) -> Sheet:
    stream = pa.input_stream(path, compression="gzip" if path.suffix.lower() in (".gz", ".bgz") else None)
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as file:
        lines = ((number, line.rstrip().split("\t", _CALLS)) for number, line in enumerate(file, 1) if line.strip())
        header = next((cells for _, cells in lines if cells[0] == "#CHROM"), [])
        if len(header) <= _CALLS:
            raise InputError("this VCF file has no #CHROM line with samples' names, between tabs")
        samples = header[_CALLS].split("\t")
        blocks, variants = [], []
        while batch := list(islice(lines, 1 + _BATCH_CALLS // len(samples))):
            records, alleles = [], []
            for k, (number, cells) in enumerate(batch):
                _check(number, cells, len(samples))
                for allele, letters in enumerate(alternatives := cells[_ALT].split(","), 1):
                    name = cells[_ID] if len(alternatives) == 1 or cells[_ID] == "." else f"{cells[_ID]}_{letters}"
                    variants.append((name, cells[_CHROM], cells[_POS], letters, cells[_REF]))
                    records.append(k)
                    alleles.append(allele)
            blocks.append(_counts([cells[_CALLS] for _, cells in batch], records, alleles))
            check_room(len(samples), len(variants))
    if not variants:
        raise InputError("this VCF file has no variants")
    sheet = genotype_sheet(np.concatenate(blocks, dtype=np.float32).T, *map(pa.array, zip(*variants, strict=True)))
    return replace(sheet, ids=samples)


def _check(number: int, cells: list[str], n: int) -> None:
    if (count := cells[_CALLS].count("\t") + 1 if len(cells) > _CALLS else 0) != n:
        raise InputError(f"line {number} has calls for {count:,} samples, but the header names {n:,}")
    if cells[_FORMAT].partition(":")[0] != "GT":
        raise InputError(f"line {number} has no genotypes: its FORMAT is {cells[_FORMAT]!r}, and must start with GT")


def _counts(lines: list[str], records: list[int], alleles: list[int]) -> Array:
    """A row for each allele, from the line of its record."""
    calls = pc.split_pattern(pa.array(lines, pa.large_string()), "\t").flatten()
    if any(":" in line for line in lines):
        calls = pc.list_element(pc.split_pattern(calls, ":", max_splits=1), 0)
    encoded = calls.dictionary_encode()
    genotypes = encoded.dictionary.to_pylist()
    copies = np.array([[_copies(call, allele) for call in genotypes] for allele in range(max(alleles) + 1)], np.float32)
    return copies[np.array(alleles)[:, None], encoded.indices.to_numpy().reshape(len(lines), -1)[records]]


def _copies(call: str, allele: int) -> float:
    """A haploid call counts twice, as in PLINK, and half a call is missing."""
    if not _GENOTYPE.fullmatch(call):
        raise InputError(f"{call!r} is not a genotype such as 0/1; the file may be cut short")
    called = re.findall(r"\d+|\.", call)
    return np.nan if "." in called else called.count(str(allele)) * (2 if len(called) == 1 else 1)
