"""Seeds, derived from what is simulated and never from names, order or the number of workers."""

import hashlib
import json
import pathlib
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from screenbench._base.sources import file_digest


def digest(*values: Any) -> str:
    """A short hash of JSON-like values. A file stands for its content."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=_plain).encode()).hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, pathlib.Path):
        return file_digest(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return getattr(value, "__qualname__", None) or repr(value)


def seed_for(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("/".join(map(str, parts)).encode()).digest()[:16])


def seed_globals(seed: int) -> None:
    """Make even a plugin that uses the global generators reproducible."""
    np.random.seed(seed % 2**32)
    random.seed(seed)


@contextmanager
def own_globals(seed: int) -> Iterator[None]:
    """Seed them for the enclosed work alone."""
    states = np.random.get_state(), random.getstate()
    seed_globals(seed)
    try:
        yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
