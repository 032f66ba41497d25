"""`tagger tag`."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.errors import TaggerError
from tagger.io.files import PathLike
from tagger.limits import MAX_NBEST

if TYPE_CHECKING:
    from tagger.cli.jobs.job import Job

_LARGE_INPUT = 2 << 20


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "-m",
    "--model",
    "models",
    multiple=True,
    default=["en-pos"],
    metavar="MODEL",
    help="A model's file or name; repeat it for several.  [default: en-pos]",
)
@click.option(
    "--input",
    type=click.Choice(["text", "lines", "tokens", "columns", "conllu"]),
    help="The input's format.  [default: by extension, else text]",
)
@click.option(
    "--output",
    type=click.Choice(["slash", "tsv", "conllu", "jsonl"]),
    help="The output's format.  [default: conllu for CoNLL-U, else slash]",
)
@click.option("--encoding", default="utf-8", metavar="NAME", help="The input's encoding.")
@click.option("--confidence", is_flag=True, help="Add each tag's probability.")
@click.option(
    "--nbest", type=click.IntRange(1, MAX_NBEST), metavar="N", help="Add the N best taggings."
)
@click.option("--explain", is_flag=True, help="Add the features that decided each tag.")
@click.option("--greedy", is_flag=True, help="Decide left to right, and never revise.")
@click.option("-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Use N cores.")
@click.option(
    "--output-dir",
    type=click.Path(file_okay=False),
    help="Write each file's result to a file of the same name in this folder.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Share the files out over a Dask cluster.")
def tag(
    files: tuple[str, ...],
    models: tuple[str, ...],
    output: str | None,
    jobs: int,
    output_dir: str | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Tag files, folders or standard input.

    \b
    Examples:
      echo "Time flies like an arrow." | tagger tag
      tagger tag -m en-pos -m en-ner --output jsonl news.txt
      tagger tag articles --output-dir tagged --jobs 4
    """
    files = files or ("-",)
    if options["greedy"] and (options["nbest"] or options["explain"]):
        raise click.UsageError("--nbest and --explain describe the best path: leave out --greedy.")
    if scheduler and not output_dir:
        raise click.UsageError("--scheduler needs --output-dir.")
    if output_dir and "-" in files:
        raise click.UsageError("--output-dir needs files or folders, not standard input.")

    from tagger.cli.jobs.job import Job, format_of
    from tagger.io.sources import files_in

    paths = files_in(files, prose=True)
    if not paths:
        raise TaggerError(f"there are no files to tag in {', '.join(files)}")
    formats = {options["input"] or format_of(path) for path in paths}
    output = output or ("conllu" if formats == {"conllu"} else "slash")
    terminal = sys.stdout.isatty() and not output_dir
    colour = terminal and not os.environ.get("NO_COLOR")
    job = Job(models, output=output, terminal=terminal, colour=colour, **options)
    job.check(formats)
    gc.freeze()  # Or the collector would scan numba and the models again and again.

    failed = False
    with _progress(paths, wanted=not terminal) as advance:
        if output_dir:
            failures = _to_folder(job, files, output_dir, jobs, scheduler, advance)
        else:
            failures = _to_standard_output(job, paths, jobs, advance)
        for failure in failures:
            click.echo(f"Error: {failure}", file=sys.stderr)
            failed = True
    if failed:
        sys.exit(1)


def _to_standard_output(
    job: "Job", paths: Sequence[PathLike], jobs: int, advance: Callable[[int], object]
) -> Iterator[str]:
    from tagger.cli.jobs.stream import Stream

    stream = Stream(job, sys.stdout.buffer, jobs, advance)
    for path in paths:
        try:
            stream.tag(path)
        except TaggerError as error:
            yield str(error)


def _to_folder(
    job: "Job",
    files: Sequence[str],
    folder: str,
    jobs: int,
    scheduler: str | None,
    advance: Callable[[int], object],
) -> Iterator[str]:
    from tagger.cli.jobs.folders import plan, tag_files

    for source, failure in tag_files(job, plan(files, folder, job.model_names), jobs, scheduler):
        advance(_size(source))
        if failure:
            yield failure


@contextmanager
def _progress(paths: Sequence[PathLike], wanted: bool) -> Iterator[Callable[[int], object]]:
    total = sum(map(_size, paths)) if wanted and sys.stderr.isatty() else 0
    if total < _LARGE_INPUT:
        yield int
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refreshing thread: workers are forked. Standard output is the result, and is left alone.
    with Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as progress:
        packed = any(str(path).endswith(".gz") for path in paths)
        task = progress.add_task("Tagging", total=None if packed else total)
        yield lambda size: progress.update(task, advance=size, refresh=True)


def _size(path: PathLike) -> int:
    try:
        return (os.fstat(0) if path == "-" else Path(path).stat()).st_size
    except OSError:
        return 0
