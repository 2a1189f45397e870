"""Text as people save and type it."""

import unicodedata
from functools import lru_cache

from screenbench._base.errors import InputError


def decode(content: bytes) -> str:
    """UTF-8, or one of the two encodings that Windows programs save in."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False)
    # Not the best by language, which for a table of numbers may turn UTF-8's − into âˆ’.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(match)


@lru_cache
def folded(name: str) -> str:
    """Without differences of case, spacing or the way that accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
