"""Opening input: files, folders, gzip and standard input."""

import codecs
import gzip
import io
import logging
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
_LISTED = 8
# How zip, bz2, xz, Parquet, xls files start.
_PACKED = (b"PK\x03\x04", b"BZh9", b"\xfd7zX", b"PAR1\x15", b"\xd0\xcf\x11\xe0")
_HIDDEN = re.compile(r"\..*|~\$.*|.*~|__macosx|__pycache__|thumbs\.db|desktop\.ini", re.IGNORECASE)
_ABOUT_THE_FOLDER = re.compile(
    r"(?i:\d*read_?me|licen[cs]e)(\.(txt|md|rst))?|(README|LICEN[CS]E)[-.].*"
    r"|(CONTENTS|COPYING|COPYRIGHT|CHANGELOG|CITATION|NOTICE)(\.(txt|md|rst))?"
)
_OTHER_KINDS = re.compile(
    r".*\.(pdf|html?|xml|ya?ml|cff|bib|py|sh|ipynb|png|jpe?g|tagger)|dataset_infos?\.json",
    re.IGNORECASE,
)
# These may be worth tagging, but are not tagged. NLTK's corpora list their files in the last two.
_UNTAGGED = re.compile(r".*\.(md|rst|log|pl)|(cats|categories)\.txt", re.IGNORECASE)
# Each of several files that were joined may start with a byte-order mark.
_JOINED_MARK = re.compile(r"^\ufeff(?![\t ])", re.MULTILINE)

LINE = re.compile(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+")
"""A line with its end, as `Lines` counts them. `csv.writer` on Windows ends one with CR CR LF."""


def name_of(path: Input) -> str:
    return "standard input" if path == "-" else str(path)


def file_behind(path: PathLike) -> Path:
    """A path that leads to the same file, even where `-` stands for standard input."""
    return Path("/dev/stdin" if path == "-" else path)


def files_in(paths: Iterable[PathLike], prose: bool = False, quiet: bool = False) -> list[PathLike]:
    """The paths, with each folder replaced by the data files under it, in order of name.

    With `prose`, the files are to be tagged, so Markdown, reStructuredText and logs count as data.
    Unless `quiet`, one line for each folder says what was passed over.
    """
    files: list[PathLike] = []
    for path in paths:
        is_folder = path != "-" and os.path.isdir(path)  # noqa: PTH112
        found, passed = _files_under(Path(path), prose) if is_folder else ([path], [])
        files += found
        if passed and not quiet:
            names = [str(x.relative_to(path)) for x in passed[:_LISTED]] + ["..."] * (
                len(passed) > _LISTED
            )
            logging.getLogger("tagger").info(
                "%s: passed over by name (%d): %s", path, len(passed), ", ".join(names)
            )
    return files


def _files_under(folder: Path, prose: bool) -> tuple[list[PathLike], list[Path]]:
    """The data files, and the files and folders that were passed over, the hidden ones last."""

    def refuse(error: OSError) -> None:
        raise TaggerError(f"cannot read {error.filename}: {error.strerror}")

    others = [_HIDDEN, _ABOUT_THE_FOLDER, _OTHER_KINDS] + [_UNTAGGED] * (not prose)
    files: list[Path] = []
    passed, seen = [], {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        for path in sorted(Path(parent, name) for name in folders):
            if _HIDDEN.fullmatch(path.name) or path.resolve() in seen:  # Links may form a circle.
                folders.remove(path.name)
                passed.append(path)
            seen.add(path.resolve())
        for name in names:
            is_data = not any(pattern.fullmatch(name) for pattern in others)
            (files if is_data else passed).append(Path(parent, name))
    return [*sorted(files)], sorted(passed, key=lambda x: (bool(_HIDDEN.fullmatch(x.name)), x))


@contextmanager
def open_text(path: Input, encoding: str | None = None) -> Iterator[TextIO]:
    """The text of a file or of `-`, without its byte-order mark and with its own line ends.

    With no `encoding`, the file is one that no option reaches, and must be UTF-8.
    """
    name = name_of(path)
    with ExitStack() as stack:
        data = _open_bytes(path, stack)
        counter = _LineCounter(data, name)
        try:
            codec = codecs.lookup(encoding or "utf-8").name
            stream = io.TextIOWrapper(
                counter, "utf-8-sig" if codec == "utf-8" else codec, newline=""
            )
        except LookupError:
            raise TaggerError(f"unknown encoding {encoding!r}: try utf-8 or cp1252") from None
        # Codecs that name their byte order, such as utf-16-le, keep the mark as a character.
        if codec.endswith(("-le", "-be")) and counter.peek().startswith(
            mark := "\ufeff".encode(codec)
        ):
            counter.read(len(mark))
        try:
            yield stream
        except UnicodeEncodeError:
            raise
        except UnicodeError as error:
            undecoded = (
                error.object[error.start :] if isinstance(error, UnicodeDecodeError) else b""
            )
            line = counter.newlines - undecoded.count(b"\n") + 1
            others = " or ".join(x for x in ("utf-8", "cp1252", "utf-16") if x != codec)
            advice = f"name its encoding with `encoding=`, such as {others}"
            raise TaggerError(
                f"{name}, line {line}: this is not {encoding or 'utf-8'} text; "
                + (advice if encoding else "save it as UTF-8")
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

    def peek(self) -> bytes:
        data = self._count(getattr(self.stream, "peek", bytes), 4)
        self.newlines -= data.count(b"\n")
        return data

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
        if rest.endswith("\r"):  # It may be the start of CR CR LF.
            rest += self._stream.readline(MAX_LINE_CHARACTERS)
        if "\r" in (text := text + rest):
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\ufeff" in text:
            text = _JOINED_MARK.sub("", text)
        # str.splitlines would also split at U+2028 and U+0085, which words may hold.
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        self._count += len(lines)
        if len(rest) >= MAX_LINE_CHARACTERS:
            raise self.error(
                self._count, f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            )
        return lines


@contextmanager
def open_lines(path: Input, encoding: str | None = None) -> Iterator[Lines]:
    with open_text(path, encoding) as stream:
        yield Lines(stream, name_of(path))
