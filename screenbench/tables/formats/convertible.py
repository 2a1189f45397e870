"""Genotype formats that are not read here, each with the command that converts it."""

import pathlib
import shlex

from screenbench._base.errors import InputError

# By suffix: the format's name, and the arguments with which plink2 reads it.
CONVERTIBLE = {
    ".pgen": ("PLINK 2", "--pfile {stem} --max-alleles 2"),
    ".ped": ("PLINK pedigree", "--ped {file} --map {stem}.map"),
    ".tped": ("transposed PLINK pedigree", "--tped {file} --tfam {stem}.tfam"),
    ".bcf": ("BCF", "--bcf {file} --max-alleles 2"),
    ".bgen": ("BGEN", "--bgen {file} ref-first --sample {stem}.sample"),
}


def conversion(path: pathlib.Path, suffix: str) -> InputError:
    name, reading = CONVERTIBLE[suffix]
    stem = path.with_name(path.name[: path.name.lower().rindex(suffix)])
    # Under the same stem, plink2 would write over any .bed or .fam file that is there.
    words = f"plink2 {reading} --make-bed --out {{stem}}-converted".split()
    command = shlex.join(word.format(file=path, stem=stem) for word in words)
    return InputError(f"this is a {name} file. Convert it, and then give {stem.name}-converted.bed:\n  {command}")
