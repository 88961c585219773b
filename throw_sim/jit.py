"""numba, set up the one way that the course uses it.

There is no fastmath, so every sum and product is rounded as written, on any processor.
"""

import contextlib
import functools
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache

Array = np.ndarray
OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": False, "error_model": "numpy"}


class ForgivingCache(FunctionCache):
    """A damaged cache is rebuilt, and a full disk only means compiling again next time."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(OSError, EOFError):
            super().save_overload(*arguments)


@functools.cache
def folder_crc(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py"))))


def compiled(function: Callable[..., Any]) -> Any:
    """Like `numba.njit`, releasing the GIL and cached on disk where a folder is writable."""
    # numba's cache misses edits to a callee in another file, so name it after the whole folder.
    function.__qualname__ += f"_{folder_crc(Path(inspect.getfile(function)).parent):x}"
    dispatcher: Any = numba.njit(**OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no writable cache folder
        dispatcher._cache = ForgivingCache(function)
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """A part of compiled functions. It may not allocate, which spares it numba's reference counting."""
    private: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(forceinline=True, **private, **OPTIONS)(function)
