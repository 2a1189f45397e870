"""This copy of screenbench."""

import pathlib
from collections.abc import Iterable

VERSION = "0.2.0"
HOME = pathlib.Path(__file__).parent.parent


def own_files(patterns: Iterable[str]) -> list[pathlib.Path]:
    """For hashing. A pattern that matches nothing is an error, or code that had moved would stop counting."""
    files = {pattern: sorted(HOME.glob(pattern)) for pattern in patterns}
    if unmatched := [pattern for pattern, found in files.items() if not found]:
        raise FileNotFoundError(f"screenbench's own code is incomplete: nothing in {HOME} matches {unmatched[0]}")
    return [file for found in files.values() for file in found]
