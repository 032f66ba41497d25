"""Tagging files into one stream, in order, with any number of processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice
from typing import BinaryIO

from tagger.cli.jobs.job import Job
from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.io.inputs import Piece
from tagger.io.sources import file_behind, name_of


class Stream:
    """Writes tagged files one after another. `advance` is told how many characters are done."""

    def __init__(
        self, job: Job, output: BinaryIO, jobs: int = 1, advance: Callable[[int], object] = int
    ) -> None:
        self._job, self._output, self._jobs, self._advance = job, output, jobs, advance
        self._sentence_numbers = count(1)

    def tag(self, path: PathLike) -> None:
        if _is_same_file(path, self._output):
            raise TaggerError(f"{name_of(path)} is also the output, so it was not read")
        pieces = self._job.read(path)
        # Workers start after the first piece, so that they inherit the model and compiled code.
        for piece in pieces if self._jobs == 1 else islice(pieces, 1):
            self._write(self._job.render(piece), piece.characters)
        if self._jobs > 1:
            try:
                self._tag_side_by_side(pieces)
            except BrokenExecutor:
                raise TaggerError(f"{path}: a worker process died; try fewer --jobs") from None

    def _tag_side_by_side(self, pieces: Iterator[Piece]) -> None:
        """A thread writes, so that answers do not wait while the reader waits for input."""
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        writes: deque[Future[None]] = deque()

        def write(result: Future[list[bytes]], size: int, previous: Future[None] | None) -> None:
            if previous:
                previous.result()  # Nothing is written after a failure.
            self._write(result.result(), size)

        with (
            ProcessPoolExecutor(self._jobs, context, _follow_parent) as workers,
            ThreadPoolExecutor(1) as writer,
        ):
            for piece in pieces:
                result = workers.submit(self._job.render, piece)
                previous = writes[-1] if writes else None
                writes.append(writer.submit(write, result, piece.characters, previous))
                while writes and (len(writes) > 2 * self._jobs or writes[0].done()):
                    writes.popleft().result()
            while writes:
                writes.popleft().result()

    def _write(self, parts: list[bytes], characters: int) -> None:
        numbered = zip(parts[1:], self._sentence_numbers, strict=False)
        self._output.write(b"".join([parts[0], *(b"%d%b" % (n, part) for part, n in numbered)]))
        self._output.flush()
        self._advance(characters)


def _is_same_file(path: PathLike, output: BinaryIO) -> bool:
    file = file_behind(path)
    try:
        return file.is_file() and os.path.samestat(file.stat(), os.fstat(output.fileno()))
    except OSError:
        return False


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
