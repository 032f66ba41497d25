"""The processes or the cluster that share the work."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

from tagger.errors import TaggerError


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """Workers that end with the job, however it ends. On Linux they inherit its loaded models."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, context, _follow_parent) as executor:
        try:
            yield executor
        except BrokenExecutor:
            raise TaggerError("a worker process died; try fewer --jobs") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of a Dask cluster, which runs a task again if its worker dies."""
    try:
        from distributed import Client
    except ImportError:
        raise TaggerError(
            '--scheduler needs Dask; in the checkout, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise TaggerError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it even if it is killed."""
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
