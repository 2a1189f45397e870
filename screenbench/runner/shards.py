"""One of several jobs that share out a scenario's replications, with no scheduler."""

import re
from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Indices
from screenbench._base.errors import InputError
from screenbench.store.manifest import Manifest


class Shard(NamedTuple):
    number: int  # from 1
    among: int

    @classmethod
    def parse(cls, text: str) -> Shard:
        found = re.fullmatch(r"\s*(\d{1,7})\s*(?:/|of)\s*(\d{1,7})\s*", str(text))
        if not found:
            raise InputError(f"a shard is written like 2/4, for the second of four, and not {text!r}")
        if not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"there is no shard {text}: shards count from 1 to N, as with --array=1-{found[2]}")
        return cls(int(found[1]), int(found[2]))


def owners(manifest: Manifest, among: int) -> dict[str, Indices]:
    """By design key, each replication's shard. They are dealt in turn, so that all shards get designs of every cost."""
    counts, dealt, found = most_replications(manifest), 0, {}
    for key, count in counts.items():
        found[key], dealt = (dealt + np.arange(count)) % among + 1, dealt + count
    return found


def most_replications(manifest: Manifest) -> dict[str, int]:
    """By design key. Designs that differ only in name share their fits."""
    counts: dict[str, int] = {}
    for design in manifest.designs:
        counts[design.key] = max(counts.get(design.key, 0), manifest.replications_of(design))
    return counts
