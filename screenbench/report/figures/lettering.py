"""Labels as a figure's file prints them: with their mathematics, and in a font that has their script."""

from functools import cache, lru_cache
from typing import NamedTuple

from matplotlib import font_manager, patheffects
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from screenbench.report.figures.style import FONT, FONT_SIZE
from screenbench.report.typeset import parts_of


class _Lettering(NamedTuple):
    source: str
    is_math: bool
    fonts: tuple[str, ...]


def plain(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(label: str, longest: int) -> str:
    """Cut in the middle, since labels tend to differ at their ends."""
    return label if len(label) <= longest else f"{label[: longest // 3]}…{label[longest // 3 + 1 - longest :]}"


def letter(artist: Text, text: str) -> None:
    source, is_math, fonts = _lettering(plain(text), tuple(parts_of(text)))
    artist.set(text=source, parse_math=is_math, fontfamily=list(fonts))
    if len(fonts) > 1:  # as outlines, since not every kind of font can be embedded
        artist.set_path_effects([patheffects.Stroke(linewidth=0)])


def inches(text: str) -> float:
    return _inches(_lettering(plain(text), tuple(parts_of(text))))


@lru_cache(maxsize=2000)
def _inches(lettering: _Lettering) -> float:
    font = FontProperties(family=list(lettering.fonts), size=FONT_SIZE)
    return float(text_to_path.get_text_width_height_descent(lettering.source, font, lettering.is_math)[0]) / 72


def _lettering(text: str, parts: tuple[str, ...]) -> _Lettering:
    words = "".join(parts[::2])
    if len(parts) > 1 and not {"$", "\\"} & set(words) and all(_font_with(own) == FONT for own in words):
        return _Lettering("$".join(parts), True, (FONT,))
    fonts = [*map(_font_with, text)]
    # A code point can at least be looked up, which an empty box cannot.
    source = "".join(own if font else f"[U+{ord(own):04X}]" for own, font in zip(text, fonts, strict=True))
    return _Lettering(source, False, tuple(dict.fromkeys([FONT, *filter(None, fonts)])))


@cache
def _font_with(character: str) -> str:
    """Its name, or nothing if no installed font has the character."""
    for name in (FONT, "DejaVu Sans"):
        if font_manager.get_font(font_manager.findfont(FontProperties(family=[name]))).get_char_index(ord(character)):
            return name
    for path in _installed():
        try:
            font = FT2Font(path)
            if font.scalable and font.get_char_index(ord(character)) and "LastResort" not in font.postscript_name:
                font_manager.fontManager.addfont(path)  # whose own list may be older than the font
                return str(font_manager.ttfFontProperty(font).name)
        except OSError, RuntimeError:
            continue
    return ""


@cache
def _installed() -> list[str]:
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("regular" not in path.casefold(), path))
