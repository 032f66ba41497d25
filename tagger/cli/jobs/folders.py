"""Tagging into files of their own, on this machine or on a Dask cluster."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tagger.cli.jobs.job import Job, Source
from tagger.cli.jobs.stream import Stream
from tagger.cli.jobs.workers import cluster, processes
from tagger.core.jobs import in_order
from tagger.errors import TaggerError
from tagger.io.files import PathLike, atomic_write, remove_drafts

_FILES_AHEAD = 10_000


class _NothingTaggedError(Exception):
    """Keeps an output file from being replaced."""


def plan(
    folders: Mapping[Source, Path], output: PathLike, models: Sequence[str]
) -> dict[Path, Source]:
    """The input of each output file. A file keeps its name, and its place in its own folder."""
    sources: dict[Path, Source] = {}
    for source, folder in folders.items():
        target = Path(output, Path(source.path).relative_to(folder))
        target = target.with_suffix("") if target.suffix.lower() == ".gz" else target
        if sources.setdefault(target, source) != source:
            raise TaggerError(
                f"{sources[target].path} and {source.path} would both become {target}"
            )
    inputs = {_identity(Path(path)) for path in [*(x.path for x in folders), *models]}
    for target in sources:
        if _identity(target) in inputs:
            raise TaggerError(f"{target} is one of the input files: choose another --output-dir")
    return sources


def tag_files(
    job: Job,
    sources: dict[Path, Source],
    jobs: int,
    scheduler: str | None,
    done: Callable[[Source, list[str]], None],
) -> None:
    """Tag each source into its target, and tell `done` what went wrong in it, if anything."""
    if scheduler:  # A cluster's workers have another working folder.
        names = (str(Path(x).absolute()) if Path(x).is_file() else x for x in job.model_names)
        job = replace(job, model_names=tuple(names))
        sources = {
            x.absolute(): y._replace(path=Path(y.path).absolute()) for x, y in sources.items()
        }
    with ExitStack() as stack:
        stack.callback(remove_drafts, sources)
        if scheduler or (jobs > 1 and len(sources) > 1):
            workers = stack.enter_context(cluster(scheduler) if scheduler else processes(jobs))
            results = in_order(partial(_tag_file, job, 1), sources.items(), workers, _FILES_AHEAD)
        else:
            results = map(partial(_tag_file, job, jobs), sources.items())
        for source, errors in zip(sources.values(), results, strict=True):
            done(source, errors)


def _tag_file(job: Job, jobs: int, task: tuple[Path, Source]) -> list[str]:
    target, source = task
    errors: list[str] = []
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        tag_into(target, job, [source], jobs, errors.append)
    except OSError as error:
        errors.append(f"cannot write {target}: {error.strerror}")
    except TaggerError as error:
        errors.append(str(error))
    return errors


def tag_into(
    target: PathLike,
    job: Job,
    sources: Sequence[Source],
    jobs: int,
    report: Callable[[str], object],
    advance: Callable[[int], object] = int,
) -> None:
    """Tag some files into one. It appears only when complete, and not if all of them fail."""
    with suppress(_NothingTaggedError), atomic_write(target) as output:
        stream = Stream(job, output, report, advance)
        stream.tag(sources, jobs)
        if stream.failed == set(sources):
            raise _NothingTaggedError


def _identity(path: Path) -> object:
    """Equal for two names of one file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
