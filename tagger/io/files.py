"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tagger.errors import TaggerError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output path now, rather than after the work that it is to hold."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise TaggerError(f"expected the path of a file to write, not {path!r:.60}")
    if path == "-":
        return
    target = Path(path)
    if target.is_dir():
        raise TaggerError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise TaggerError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise TaggerError(f"cannot write {path}: permission denied")
    if target.exists() and any(Path(other).exists() and target.samefile(other) for other in inputs):
        raise TaggerError(f"cannot write {path}: it is one of the input files")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk.

    The path `-` stands for standard output.
    """
    check_writable(path)
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe, such as /dev/null, must not be replaced.
            with Path(path).open("wb") as file:
                yield file
            return
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise TaggerError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(paths: Iterable[Path]) -> None:
    """Clear up after any process that was killed while it wrote one of these files."""
    names = {(path.parent, path.name[:40]) for path in map(Path.resolve, paths)}
    for folder in {folder for folder, _ in names}:
        for draft in folder.glob(".*.????????.part"):
            if (folder, draft.name[1:].rsplit(".", 2)[0]) in names:
                draft.unlink(missing_ok=True)
