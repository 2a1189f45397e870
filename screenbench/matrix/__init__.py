"""The matrix seam: all that reads the caller's X."""

from screenbench.matrix.source import Source

__all__ = ["Source"]
