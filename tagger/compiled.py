"""How inner loops are compiled.

Compiled functions allocate nothing: their callers pass every array in. That lets numba leave out
reference counting, which otherwise costs more than the arithmetic of a short loop.
"""

import contextlib
import logging
import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and keep the result on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError, OSError):  # No folder is writable.
        dispatcher._cache = _ForgivingCache(function)
    return cast(F, dispatcher)


def hot_kernel(function: F) -> F:
    """A kernel that is called for every sentence, always with arguments of the same types.

    Only the first call works out those types, which can take longer than tagging the sentence.
    """
    dispatcher: Any = kernel(function)
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(F, call)


def routine(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: F) -> F:
    """As `routine`, for a function so small that a call would cost more than its body."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, where damage costs a compilation and an edit to any module is noticed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba stamps only the kernel's own file, and misses the functions that it calls.
        self._cache_file._source_stamp = _source_stamp()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first readies the whole compiler, which takes longer than the rest
            # of start-up. Code that allocates nothing needs none of it.
            compiled = self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            compiled = None
            with contextlib.suppress(OSError):
                self.flush()
        if compiled is None:
            _announce()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


@cache
def _source_stamp() -> tuple[int, ...]:
    """A checksum of each module that holds compiled code."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return tuple(zlib.crc32(s) for s in sources if b"tagger.compiled" in s or b"numba" in s)


@cache
def _announce() -> None:
    logging.getLogger("tagger").info("Compiling for this machine; later runs start at once.")
