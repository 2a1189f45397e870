"""What a fit has to hand besides its data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from screenbench._base.clock import NO_TIME, Span
from screenbench.screening.selection import Selection


@dataclass
class Context:
    """Shared by one fit and every fit nested in it."""

    run: Callable[[Any, Any], Selection]  # fits the screener that a spec names to a `Data`
    seed: int
    untimed: Span = NO_TIME
    elsewhere: Span = NO_TIME  # timed by other processes

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)
