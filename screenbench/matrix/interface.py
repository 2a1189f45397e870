"""What a kind of matrix provides."""

from typing import NamedTuple, Protocol

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.matrix.source import Source


class Moments(NamedTuple):
    means: Floats
    scales: Floats  # 0 for a constant column; NaN for one whose values are not finite or cannot be squared
    marginal: Floats  # xᵀy / n of each standardised column
    irregular: int  # how many scales are 0 or NaN


class Matrix(Protocol):
    """X as it lies. Each method works on some of its rows and columns, and none copies the whole."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def array(self) -> Array:
        """Read-only, for a plugin's `data.raw`. A compact matrix is spread out for it."""

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        """With each column's product with a centred y, since one pass gives that too."""

    def products(self, rows: Indices, columns: Indices, vectors: Floats) -> Floats:
        """Of each vector with each centred column: vectors × columns."""

    def load(self, rows: Indices, columns: Indices) -> Floats:
        """The caller's own values, one column to a row."""

    def source(
        self, rows: Indices, columns: Indices, means: Floats, factors: Floats, own_means: bool, basis: Floats
    ) -> Source:
        """The prepared columns, for compiled code."""
