"""numba, set up the one way that the course uses it.

There is no fastmath, so every sum and product is rounded as written, on any processor.
"""

import functools
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numba.extending

OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": False, "error_model": "numpy"}


@functools.cache
def checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py"))))


def compiled(function: Callable[..., Any]) -> Any:
    """Like `numba.njit`, releasing the GIL and cached on disk where a folder is writable."""
    # numba's cache misses edits to a callee in another file, so name it after the whole folder.
    function.__qualname__ += f"_{checksum(Path(inspect.getfile(function)).parent):x}"
    try:
        return numba.njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**OPTIONS)(function)


def intrinsic(function: Callable[..., Any]) -> Any:
    """A part of compiled functions that writes its own machine code. Its first argument is numba's."""
    return numba.extending.intrinsic(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A part of compiled functions. It may not allocate, which spares it numba's reference counting."""
    private: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(forceinline=True, **private, **OPTIONS)(function)
