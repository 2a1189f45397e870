"""Matching the names that people type with those in a file."""

import itertools
import re
from collections.abc import Iterable, Sequence

from screenbench._base.errors import InputError, unknown
from screenbench._base.text import folded

_THING = r"sample|subject|patient|participant|individual|specimen|observation|obs|row|probe|gene|feature|marker"
_ID_NAME = re.compile(
    rf"|#|unnamed: 0|index|iid|(?:{_THING})s?"
    rf"|(?:(?:{_THING}|case)[ _.-]?)?(?:id|id_ref|names?)"
    rf"|(?:{_THING})[ _.-]?(?:no\.?|number)"
)
_ID_ENDING = re.compile(r"(?i:(^|[ _.-])(e?id|no\.?|nr\.?|(bar)?code)|#)$|[a-z](ID|Id|Nr|No)$")
_ANNOTATION = re.compile(
    r"chr|chrom|chromosome|pos|position|start|end|strand|length|\(c\)m|entrez\w*|basemean|rt|m/?z"
    r"|(wavelength|wavenumber|raman shift|retention time|ppm|nm)\b.*"
)
# HTSeq's, with the underscores that old versions lack or the X that R adds, and STAR's.
_COUNTERS_TOTAL = re.compile(
    r"(x?__)?(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)",
    re.IGNORECASE,
)


def is_counters_total(name: str) -> bool:
    """A count of the reads that went to no gene."""
    return _COUNTERS_TOTAL.fullmatch(name) is not None


def is_id_name(name: str) -> bool:
    return _ID_NAME.fullmatch(folded(name)) is not None


def may_be_id_name(name: str) -> bool:
    """Such as record_id or PatientNr, which only distinct values confirm."""
    return _ID_ENDING.search(name) is not None


def is_annotation_name(name: str) -> bool:
    """A column that describes features, and so is no sample."""
    return _ANNOTATION.fullmatch(folded(name)) is not None or name.casefold().endswith(("_id", " id"))


def find(name: str, names: Sequence[str]) -> int | None:
    """The position of a name: as typed if it is there, and else whatever its case."""
    if name in names:
        return names.index(name)
    key = folded(name)
    matches = [k for k, other in enumerate(names) if folded(other) == key]
    if len(matches) > 1:
        raise InputError(
            f"{name!r} could be {' or '.join(repr(names[k]) for k in matches)}; type it as it is in the file"
        )
    return matches[0] if matches else None


def require(name: str, names: Sequence[str], hint: str = "") -> int:
    position = find(name, names)
    if position is None:
        message = unknown("column", name, names)
        raise InputError(f"{message}{'' if message.endswith('?') else '.'} {hint}" if hint else message)
    return position


def first_repeat(names: Sequence[str]) -> tuple[int, int] | None:
    seen: dict[str, int] = {}
    for position, name in enumerate(names):
        if seen.setdefault(name, position) != position:
            return seen[name], position
    return None


def made_distinct(names: Sequence[str], among: Iterable[int]) -> tuple[list[str], dict[int, list[int]]]:
    """With a number after each later use of a name at these places; and, by its first place, the later ones."""
    distinct, taken, firsts, repeats = list(names), set(names), dict[str, int](), dict[int, list[int]]()
    for place in among if len(taken) < len(names) else ():
        if (first := firsts.setdefault(names[place], place)) != place:
            repeats.setdefault(first, []).append(place)
            numbered = (f"{names[place]} ({k})" for k in itertools.count(len(repeats[first]) + 1))
            distinct[place] = next(name for name in numbered if name not in taken)
            taken.add(distinct[place])
    return distinct, repeats


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")
