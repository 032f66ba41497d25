"""Tagging each file into a file of its own, on this machine or on a Dask cluster."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import joblib

from tagger.cli.jobs.job import Job
from tagger.cli.jobs.stream import Stream
from tagger.errors import TaggerError
from tagger.io.files import PathLike, atomic_write, remove_drafts
from tagger.io.sources import files_in


def plan(paths: Sequence[str], folder: PathLike, models: Sequence[str] = ()) -> dict[Path, Path]:
    """The input of each output file. A file keeps its name, and its place within its folder."""
    sources: dict[Path, Path] = {}
    for path in map(Path, paths):
        for source in map(Path, files_in([path], prose=True)):
            target = Path(folder, source.relative_to(path if path.is_dir() else path.parent))
            target = target.with_suffix("") if target.suffix.lower() == ".gz" else target
            if sources.setdefault(target, source) != source:
                raise TaggerError(f"{sources[target]} and {source} would both become {target}")
    inputs = set(map(_identity, [*sources.values(), *map(Path, models)]))
    for target in sources:
        if _identity(target) in inputs:
            raise TaggerError(f"{target} is one of the input files: choose another --output-dir")
    return sources


def tag_files(
    job: Job, sources: dict[Path, Path], jobs: int = 1, scheduler: str | None = None
) -> Iterator[tuple[Path, str | None]]:
    """Each input file as it is finished, with what went wrong in it, if anything."""
    # Workers may have another working folder.
    names = (str(Path(x).absolute()) if Path(x).is_file() else x for x in job.model_names)
    job = replace(job, model_names=tuple(names))
    alone = len(sources) == 1 and scheduler is None  # The one file's pieces are shared out instead.
    tasks = (
        joblib.delayed(_tag_file)(job, source.absolute(), target.absolute(), jobs if alone else 1)
        for target, source in sources.items()
    )
    try:
        with ExitStack() as stack:
            if scheduler:
                stack.enter_context(_cluster(scheduler))
            parallel = joblib.Parallel(
                -1 if scheduler else 1 if alone else jobs, return_as="generator"
            )
            yield from zip(sources.values(), parallel(tasks), strict=True)
    finally:
        remove_drafts(sources)


def _tag_file(job: Job, source: Path, target: Path, jobs: int) -> str | None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(target) as output:
            Stream(job, output, jobs).tag(source)
    except OSError as error:
        return f"cannot write {target}: {error.strerror}"
    except TaggerError as error:
        return str(error)
    return None


@contextmanager
def _cluster(address: str) -> Iterator[None]:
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
    with client, joblib.parallel_config(backend="dask"):
        yield


def _identity(path: Path) -> object:
    """Equal for two names of one file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
