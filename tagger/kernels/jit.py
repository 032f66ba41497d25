"""The decorators that compile inner loops, and the cache that keeps the result on disk.

Compiled functions allocate nothing: their callers pass every array in. That lets numba leave out
reference counting, which otherwise costs more than the arithmetic of a short loop.
"""

import contextlib
import gc
import logging
import signal
import threading
import zlib
from collections.abc import Callable, Iterator
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, NullCache

from tagger.errors import TaggerError
from tagger.kernels.compiler import OPTIONS, KernelCompiler, link_into_callers

if numba.config.DISABLE_JIT:
    raise TaggerError("tagger runs only as compiled code: unset NUMBA_DISABLE_JIT")

F = TypeVar("F", bound=Callable[..., Any])

unsigned: Any = numba.uint64
"""Marks an index as one that does not count from the end, which spares a hot loop the test."""


def kernel(function: F) -> F:
    """Compile a function that Python calls, on first use, and keep the result on disk."""
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **OPTIONS)(function)
    dispatcher.compile = _undisturbed()(dispatcher.compile)
    try:
        dispatcher._cache = _ForgivingCache(function)
    except (RuntimeError, OSError):  # No folder is writable.
        dispatcher._cache = _NoCache()
    return cast(F, dispatcher)


def hot_kernel(function: F) -> F:
    """A kernel that is called for every sentence, nearly always with arguments of the same types.

    Working out those types can take longer than tagging the sentence. So the code for the first
    call's types is tried first, and it refuses an array of another layout or item size.
    """
    dispatcher: Any = kernel(function)
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or dispatcher.compile(tuple(map(numba.typeof, arguments)))
        try:
            return compiled(*arguments)
        except TypeError:
            return dispatcher(*arguments)

    return cast(F, call)


def routine(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    link_into_callers(function, always_inline=False)
    return function


def inline(function: F) -> F:
    """As `routine`, for a function so small that a call would cost more than its body."""
    link_into_callers(function, always_inline=True)
    return function


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, where damage costs a compilation and an edit to any module is noticed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba stamps only the kernel's own file, and misses the functions that it calls.
        self._cache_file._source_stamp = _source_stamp()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The public method first readies the whole compiler, which takes longer than the rest of
        # start-up. Code that allocates nothing needs none of it.
        load = self._load_overload
        try:
            compiled = load(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            compiled = None
            with contextlib.suppress(OSError):
                self.flush()
        if compiled is None:
            _announce("Compiling for this machine; later runs start at once.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> None:
        _announce("Compiling, as every run will until NUMBA_CACHE_DIR names a writable folder.")


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """Put off garbage collection and Ctrl-C while a kernel compiles.

    The collector would scan the compiler's objects again and again. Ctrl-C would be lost, because
    LLVM calls back into Python and drops what is raised there.
    """
    handler, held = signal.getsignal(signal.SIGINT), []
    with contextlib.ExitStack() as afterwards:
        if gc.isenabled():
            gc.disable()
            afterwards.callback(gc.enable)
        if callable(handler) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
            afterwards.callback(lambda: held and handler(*held[0]))
            afterwards.callback(signal.signal, signal.SIGINT, handler)
        yield


@cache
def _source_stamp() -> tuple[int, ...]:
    """A checksum of each module that holds compiled code."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return tuple(zlib.crc32(s) for s in sources if b"tagger.kernels.jit" in s or b"numba" in s)


@cache
def _announce(message: str) -> None:
    logging.getLogger("tagger").info(message)
