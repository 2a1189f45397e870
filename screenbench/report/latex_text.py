"""Any text, so that pdflatex prints it and obeys none of it."""

import re
import textwrap
import unicodedata
from functools import lru_cache

from screenbench.report.typeset import GREEK, parts_of

_REPLACEMENTS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*`"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"∞": r"$\infty$", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$", "√": r"$\surd$", "ℓ": r"$\ell$"},
    **{character: character for character in "ßæÆøØœŒłŁ–—‘’“”…"},
    **{letter: f"$\\{name}$" for letter, name in GREEK.items()},
    **{chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)},
    **{"×": r"$\times$", "±": r"$\pm$", "°": r"$^\circ$", "²": "$^2$", "³": "$^3$", "·": r"$\cdot$"},
    **{"ο": "o", "†": r"$\dagger$", "\N{ZERO WIDTH SPACE}": r"\allowbreak{}", "→": r"$\to$", "\N{NO-BREAK SPACE}": "~"},
}
_LONG_WORD = re.compile(r"\S{30,}")  # which a column could not hold
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0308": '"',
    "\u030a": "r",
    "\u030c": "v",
    "\u0327": "c",
}


def escape(text: str) -> str:
    return "".join(f"${part}$" if k % 2 else _plain(part) for k, part in enumerate(parts_of(text)))


@lru_cache(maxsize=10_000)
def _plain(text: str) -> str:
    characters = unicodedata.normalize("NFC", re.sub(r"[\x00-\x20\x7f]+", " ", text))
    characters = _LONG_WORD.sub(lambda word: "\N{ZERO WIDTH SPACE}".join(textwrap.wrap(word[0], 12)), characters)
    return "".join(map(_character, characters)).replace("--", "-{}-{}")


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character.isascii():
        return character
    decomposed = unicodedata.normalize("NFD", character)
    if decomposed[0].isalpha() and decomposed[0].isascii() and decomposed[1:] in _ACCENTS:
        return f"\\{_ACCENTS[decomposed[1:]]}{{{decomposed[0]}}}"
    return rf"{{[U+{ord(character):04X}]}}\allowbreak{{}}"  # pdflatex would stop at a character that its fonts lack
