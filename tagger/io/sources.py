"""Opening input: files, folders, gzip and standard input."""

import codecs
import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.limits import MAX_LINE_CHARACTERS

Input = PathLike | zipfile.Path

_HEAD_CHARACTERS = 1 << 19
# How zip, bz2, xz, Parquet, xls files start.
_PACKED = (b"PK\x03\x04", b"BZh9", b"\xfd7zX", b"PAR1\x15", b"\xd0\xcf\x11\xe0")
_NOT_DATA = re.compile(
    r"\..*|~\$.*|.*~|__macosx|__pycache__|thumbs\.db|desktop\.ini|dataset_infos?\.json"
    r"|\d*read_?me.*|licen[cs]e([-.].*)?"
    r"|(contents|copying|copyright|changelog|citation|notice|cats|categories)(\.txt)?"
    r"|.*\.(md|rst|pdf|html?|xml|ya?ml|cff|bib|log|py|pl|sh|ipynb|png|jpe?g|tagger)",
    re.IGNORECASE,
)


def name_of(path: Input) -> str:
    return "standard input" if path == "-" else str(path)


def file_behind(path: PathLike) -> Path:
    """A path that leads to the same file, even where `-` stands for standard input."""
    return Path("/dev/stdin" if path == "-" else path)


def files_in(paths: Iterable[PathLike], prose: bool = False) -> list[PathLike]:
    """The paths, with each folder replaced by the data files under it, in order of name.

    With `prose`, Markdown, reStructuredText and logs count as data.
    """
    files: list[PathLike] = []
    for path in paths:
        is_folder = path != "-" and os.path.isdir(path)  # noqa: PTH112
        files += _files_under(Path(path), prose) if is_folder else [path]
    return files


def _files_under(folder: Path, prose: bool) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise TaggerError(f"cannot read {error.filename}: {error.strerror}")

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        for name in names:
            if not _NOT_DATA.fullmatch(re.sub(r"\.(md|rst|log)$", ".txt", name) if prose else name):
                files.append(Path(parent, name))
    return sorted(files)


@contextmanager
def open_text(path: Input, encoding: str = "utf-8") -> Iterator[TextIO]:
    """The text of a file or of `-`, without its byte-order mark and with its own line ends."""
    name = name_of(path)
    with ExitStack() as stack:
        counter = _LineCounter(_open_bytes(path, stack), name)
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            stream = io.TextIOWrapper(counter, codec, newline="")
        except LookupError:
            raise TaggerError(f"unknown encoding {encoding!r}: try utf-8 or cp1252") from None
        try:
            yield stream
        except UnicodeEncodeError:
            raise
        except UnicodeError as error:
            undecoded = (
                error.object[error.start :] if isinstance(error, UnicodeDecodeError) else b""
            )
            line = counter.newlines - undecoded.count(b"\n") + 1
            raise TaggerError(
                f"{name}, line {line}: this is not {encoding} text; "
                "name its encoding with `encoding=`, such as cp1252, latin-1 or utf-16"
            ) from None


def _open_bytes(path: Input, stack: ExitStack) -> Any:
    if path == "-" and sys.stdin is None:
        raise TaggerError("cannot read standard input: it is closed")
    try:
        file = path if isinstance(path, zipfile.Path) else Path(path)
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(file.open("rb"))
        start = stream.peek(5) if hasattr(stream, "peek") else b""
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise TaggerError(f"cannot read {name_of(path)}: {reason}") from None
    if start.startswith(_PACKED):
        raise TaggerError(
            f"{name_of(path)} is an archive, a spreadsheet or a database, not text: "
            "unpack it, or save it as CSV or JSON Lines"
        )
    return stack.enter_context(gzip.open(stream)) if start.startswith(b"\x1f\x8b") else stream


class _LineCounter(io.BufferedIOBase):
    """Counts the lines that pass, so that a decoding error can be placed even in a pipe."""

    def __init__(self, stream: io.BufferedIOBase, name: str) -> None:
        self.stream, self.name, self.newlines = stream, name, 0

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._count(self.stream.read, size)

    def read1(self, size: int = -1) -> bytes:
        return self._count(self.stream.read1, size)

    def _count(self, read: Any, size: int | None) -> bytes:
        try:
            data: bytes = read(size)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise TaggerError(f"cannot read {self.name}: {error}") from None
        self.newlines += data.count(b"\n")
        return data


class Lines:
    """The lines of a text without their ends, to be iterated once. `head` previews the first."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.name = name
        self._stream, self._count = stream, 0
        self.head = self._read(_HEAD_CHARACTERS)

    def __iter__(self) -> Iterator[str]:
        return chain(self.head, chain.from_iterable(iter(lambda: self._read(1 << 16), [])))

    def error(self, line: int, message: object) -> TaggerError:
        return TaggerError(f"{self.name}, line {line}: {message}")

    @contextmanager
    def blame(self, line: int) -> Iterator[None]:
        """Add the file and the line to an error that is raised inside."""
        try:
            yield
        except TaggerError as error:
            raise self.error(line, error) from None

    def _read(self, characters: int) -> list[str]:
        text = self._stream.read(characters)
        rest = self._stream.readline(MAX_LINE_CHARACTERS) if len(text) == characters else ""
        # str.splitlines would also split at U+2028 and U+0085, which words may hold.
        lines = (text + rest).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not lines[-1]:
            lines.pop()
        self._count += len(lines)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise self.error(self._count, f"longer than the limit of {len(rest):,} characters")
        return lines


@contextmanager
def open_lines(path: Input, encoding: str = "utf-8") -> Iterator[Lines]:
    with open_text(path, encoding) as stream:
        yield Lines(stream, name_of(path))
