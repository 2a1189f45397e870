"""The decorator for compiled kernels. Import this module late: numba takes a while to load."""

import hashlib
import pathlib
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba

from screenbench._base.about import own_files

_SHARED = ("kernels/*.py", "matrix/**/*.py", "families/loss.py", "families/kernels/*.py")  # what any kernel may call
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered. NaN and infinity keep their meaning, except to `isfinite`: compare with infinity instead.
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "forceinline": True,  # a call would copy every field of the named tuples that it passes
    "_nrt": False,  # no reference counting on array slices, at the price of no allocation inside a kernel
}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use and cache on disk. A kernel allocates nothing: pass it its work arrays."""
    return _cached(function, _OPTIONS)


def subroutine[F: Callable[..., Any]](function: F) -> F:
    """A long kernel that several others call. It is not copied into each, which would only lengthen compiling."""
    return _cached(function, _OPTIONS | {"forceinline": False})


def _cached[F: Callable[..., Any]](function: F, options: dict[str, Any]) -> F:
    # numba's cache misses a change in any other file, so a digest of them joins the cache's name.
    function.__qualname__ += f"_{_folder_digest(pathlib.Path(function.__code__.co_filename).parent)}"
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return cast(F, numba.njit(**options)(function))


def part[F: Callable[..., Any]](function: F) -> F:
    """A named step of one kernel, compiled only within it: each level of `kernel` compiles all below it again."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


@cache
def _folder_digest(folder: pathlib.Path) -> str:
    """Of the code that a kernel in this folder can call or take constants from."""
    files = sorted({*folder.glob("*.py"), *own_files(_SHARED)})
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
