"""Tagging files into one stream, in order, with any number of processes."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import BinaryIO, NoReturn

from tagger.cli.jobs.job import Job, Source
from tagger.cli.jobs.workers import processes
from tagger.core.jobs import in_order
from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.io.inputs.chunk import Chunk
from tagger.io.sources import file_behind, name_of
from tagger.io.writers import entities

_SENTENCE_ID = re.compile(rb"\n# ?sent_id ?= ?(.*)")


class Stream:
    """Writes tagged files one after another.

    `report` is told of each bad file or record, and `advance` of the characters that are done.
    """

    def __init__(
        self,
        job: Job,
        output: BinaryIO,
        report: Callable[[str], object],
        advance: Callable[[int], object] = int,
    ) -> None:
        self._job, self._output, self._report, self._advance = job, output, report, advance
        self._sentence_ids = _SentenceIds(job.several_files)
        self.failed: set[Source] = set()
        """The files that could not be tagged to their ends."""

    def tag(self, sources: Sequence[Source], jobs: int = 1) -> None:
        if self._job.output == "entities":
            self._output.write(entities.HEADER.encode())
        chunks = ((source, chunk) for source in sources for chunk in self._read(source))
        # Workers start after the first chunk, so that they inherit the compiled code.
        for source, chunk in chunks if jobs == 1 else islice(chunks, 1):
            self._write(source, chunk, partial(self._job.render, source, chunk))
        if jobs > 1:
            # A thread writes, so that no answer waits while the reader waits for more input.
            with processes(jobs) as workers, ThreadPoolExecutor(1) as writer:
                started = ((*x, workers.submit(self._job.render, *x).result) for x in chunks)
                for _ in in_order(lambda x: self._write(*x), started, writer, 2 * jobs):
                    pass

    def _read(self, source: Source) -> Iterator[Chunk]:
        """A file's chunks. An error in reading is one more, so that it is reported in its turn."""
        try:
            if _is_same_file(source.path, self._output):
                raise TaggerError(f"{name_of(source.path)} is also the output, so it was not read")
            yield from self._job.read(source)
        except TaggerError as error:
            yield Chunk(partial(_fail, str(error)), 0)

    def _write(self, source: Source, chunk: Chunk, result: Callable[[], bytes]) -> None:
        if source in self.failed:
            return
        for message in chunk.errors:
            self._report(message)
        try:
            data = result()
        except TaggerError as error:
            self.failed.add(source)
            self._report(str(error))
            return
        if self._job.output == "conllu":
            data = _SENTENCE_ID.sub(self._sentence_ids.line, b"\n" + data)[1:]
        self._output.write(data)
        self._output.flush()
        self._advance(chunk.characters)


class _SentenceIds:
    """Numbers new sentences. An id from the input is kept, unless another file has used it."""

    def __init__(self, several_files: bool) -> None:
        self._several_files = several_files
        self._kept: set[bytes] = set()
        self._count = 0

    def line(self, match: re.Match[bytes]) -> bytes:
        if own := match[1].strip():
            if not self._several_files:
                return match[0]
            if own not in self._kept and not (own.isdigit() and 0 < int(own[:20]) <= self._count):
                self._kept.add(own)
                return match[0]
        self._count += 1
        while b"%d" % self._count in self._kept:
            self._count += 1
        return b"\n# sent_id = %d" % self._count


def _fail(message: str, segmenter: object) -> NoReturn:
    raise TaggerError(message)


def _is_same_file(path: PathLike, output: BinaryIO) -> bool:
    file = file_behind(path)
    try:
        return file.is_file() and os.path.samestat(file.stat(), os.fstat(output.fileno()))
    except OSError:
        return False
