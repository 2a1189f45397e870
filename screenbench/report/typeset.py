"""Text that is partly mathematics in LaTeX and in a figure's file, and is plain everywhere else."""

import re
from collections.abc import Iterable, Sequence
from typing import Self

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon phi "
    "chi psi omega"
)
GREEK = {chr(ord("α") + k): name for k, name in enumerate(_GREEK_NAMES.split()) if name != "-"}


class Typeset(str):
    """Its value is the plain form. Adding strings to it keeps both forms; a format string keeps only the plain."""

    parts: Sequence[str]  # text and mathematics in turn, with text at both ends

    def __new__(cls, plain: str, parts: Sequence[str]) -> Self:
        text = super().__new__(cls, plain)
        text.parts = parts
        return text

    def __add__(self, other: str) -> Typeset:
        return joined([self, other], "")

    def __radd__(self, other: str) -> Typeset:
        return joined([other, self], "")


def typeset(plain: str, source: str) -> Typeset:
    """`source` has its mathematics between dollar signs."""
    return Typeset(plain, source.split("$"))


def parts_of(text: str) -> Sequence[str]:
    return text.parts if isinstance(text, Typeset) else [text]


def joined(texts: Iterable[str], separator: str = ", ") -> Typeset:
    """Of those that are not empty."""
    kept, parts = [*filter(None, texts)], [""]
    for k, text in enumerate(kept):
        first, *rest = parts_of(text)
        parts[-1:] = [parts[-1] + separator * (k > 0) + first, *rest]
    return Typeset(separator.join(kept), parts)


def capitalised(text: str) -> str:
    first, *rest = parts_of(text)
    return Typeset(text[:1].upper() + text[1:], [first[:1].upper() + first[1:], *rest])


def wrapped(text: str, width: int) -> list[str]:
    """Lines of about this many characters. Mathematics and equations stay whole."""
    lines: list[str] = [""]
    for k, part in enumerate(parts_of(text)):
        shown = re.sub(r"\\[a-zA-Z]+", "x", part).translate(dict.fromkeys(map(ord, "{}_^")))
        words = (
            [Typeset(shown, ["", part, ""])] if k % 2 else re.findall(rf" ?(?: = |[^ ]){{1,{max(width, 24)}}}| ", part)
        )
        for word in words:
            may_break = lines[-1].endswith(" ") or word.startswith(" ") or len(lines[-1]) >= max(width, 24)
            if may_break and word.strip() and lines[-1].strip() and len(lines[-1]) + len(word) > width:
                lines.append(word if k % 2 else word.lstrip())
            else:
                lines[-1] = lines[-1] + word
    return lines if len(lines) > 1 else [text]
