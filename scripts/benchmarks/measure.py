"""Wall time and peak memory, each case in a process of its own."""

import gc
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, wraps
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, TypeVar
from uuid import uuid4

T = TypeVar("T")

PATIENCE_SECONDS = 4
TAGGER = ("-m", "tagger")


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    repeats: int

    def new_path(self) -> Path:
        return self.work / uuid4().hex


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    tokens: int = 1

    @property
    def speed(self) -> float:
        return self.tokens / self.seconds


def isolated(function: Callable[..., T]) -> Callable[..., T]:
    """Run a function in a new process, once for the same arguments, so sections share results.

    A process inherits its parent's peak memory, so the parent is a server that does nothing else.
    """

    @wraps(function)
    @cache
    def wrapper(*arguments: Any) -> T:
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            return pool.submit(_call_wrapped, wrapper, *arguments).result()

    return wrapper


def _call_wrapped(wrapper: Any, *arguments: Any) -> Any:
    return wrapper.__wrapped__(*arguments)


def measure(
    bench: Bench,
    run: Callable[..., T],
    prepare: Callable[[], tuple[Any, ...]] = tuple,
    tokens: int = 1,
) -> tuple[Cost, T]:
    """Time `run`, and give its last result. `prepare` makes its arguments anew, off the clock."""
    times: list[float] = []
    while len(times) < bench.repeats and sum(times) < PATIENCE_SECONDS:
        result = arguments = None  # Two runs' data together would raise the peak.
        arguments = prepare()
        gc.collect()
        start = time.perf_counter()
        result = run(*arguments)
        gc.collect(0)  # A pass that the run put off is still its cost.
        times.append(time.perf_counter() - start)
    return Cost(median(times), _megabytes(resource.getrusage(resource.RUSAGE_SELF)), tokens), result


def measure_command(bench: Bench, *arguments: str | Path, tokens: int = 1) -> Cost:
    return replace(command_cost(bench, arguments), tokens=tokens)


@isolated
def command_cost(bench: Bench, arguments: tuple[str | Path, ...], compiled: bool = True) -> Cost:
    """Unless it is `compiled`, each run starts with an empty cache of compiled code."""

    def run() -> float:
        empty_cache = {} if compiled else {"NUMBA_CACHE_DIR": str(bench.new_path())}
        return run_python(*arguments, **empty_cache)

    cost, megabytes = measure(bench, run)
    return Cost(cost.seconds, megabytes)


def run_python(*arguments: str | Path, **environment: str) -> float:
    """Run Python with its output thrown away, and give its peak memory."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise RuntimeError(f"{arguments} failed:\n{errors.read()}")
    return _megabytes(usage)


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
