"""`tagger tag`."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.api.progress import progress_bar
from tagger.cli.messages import with_flags
from tagger.core.jobs import collector_paused
from tagger.errors import TaggerError
from tagger.io.files import PathLike, check_writable
from tagger.limits import MAX_NBEST

if TYPE_CHECKING:
    from tagger.cli.jobs.job import Source
    from tagger.io.inputs.chunk import Reading

_INPUTS = ["text", "lines", "tokens", "columns", "conllu", "records"]
_OUTPUTS = ["slash", "tsv", "conllu", "jsonl", "entities", "vertical"]
_OUTPUTS_BY_SUFFIX = {".tsv": "tsv", ".conllu": "conllu", ".jsonl": "jsonl", ".vrt": "vertical"}
_LARGE_INPUT = 2 << 20

models_option = click.option(
    "-m",
    "--model",
    "models",
    multiple=True,
    default=["en-pos"],
    metavar="MODEL",
    help="A model's file or name; repeat it for several.  [default: en-pos]",
)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@models_option
@click.option(
    "--input",
    type=click.Choice(_INPUTS),
    help="The input's format.  [default: by extension, else text]",
)
@click.option(
    "--output",
    type=click.Choice(_OUTPUTS),
    help="The output's format.  [default: conllu for CoNLL-U, jsonl for records, else slash]",
)
@click.option("--text-column", metavar="NAME", help="The records' field of text.  [default: text]")
@click.option("--id-column", metavar="NAME", help="The records' field of ids.  [default: id]")
@click.option("--encoding", default="utf-8", metavar="NAME", help="The input's encoding.")
@click.option(
    "--rules",
    metavar="FILE",
    help="Make entities of matches. Each line is a label, a tab, and a phrase or a /pattern/.",
)
@click.option("--confidence", is_flag=True, help="Add each tag's probability.")
@click.option(
    "--nbest", type=click.IntRange(1, MAX_NBEST), metavar="N", help="Add the N best taggings."
)
@click.option("--explain", is_flag=True, help="Add the features that decided each tag.")
@click.option("--greedy", is_flag=True, help="Decide left to right, and never revise.")
@click.option("-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Use N cores.")
@click.option("-o", "--output-file", metavar="FILE", help="Write to this file.  [default: -]")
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
    output_file: str | None,
    output_dir: str | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Tag files, folders or standard input.

    \b
    Examples:
      echo "Time flies like an arrow." | tagger tag
      tagger tag -m en-pos -m en-ner --output jsonl news.txt
      tagger tag -m en-ner rows.csv --text-column comment --output entities
      tagger tag articles --output-dir tagged --jobs 4
    """
    files = files or ("-",)
    output_file, output_dir = (None if path == "-" else path for path in (output_file, output_dir))
    output = output or _OUTPUTS_BY_SUFFIX.get(Path(output_file or "").suffix.lower())
    _check_usage(files, output, output_file, output_dir, scheduler, options)

    with _never_collected():
        from tagger.cli.jobs import folders
        from tagger.cli.jobs.job import Job
        from tagger.cli.jobs.stream import Stream
        from tagger.io.inputs.chunk import Reading

    failed = False

    def report(message: str) -> None:
        nonlocal failed
        failed = True
        click.echo(f"Error: {with_flags(message)}", err=True)

    reading = Reading(*map(options.pop, ["input", "encoding", "text_column", "id_column"]))
    found = _find_sources(files, reading, report)
    sources = [source for source, _ in found]
    formats = {source.format for source in sources}
    usual = "jsonl" if "records" in formats else "conllu" if formats == {"conllu"} else "slash"
    terminal = sys.stdout.isatty() and not (output_file or output_dir)
    job = Job(
        models,
        replace(reading, output=output or usual),
        terminal=terminal,
        colour=terminal and not os.environ.get("NO_COLOR"),
        several_files=len(sources) > 1 and not output_dir,
        **options,
    )
    with _never_collected():
        job.check(formats)  # This loads the models.
    if job.encodes:  # The encoder's library uses every core already, and a GPU survives no fork.
        jobs = 1
    _exit_cleanly_when_terminated()

    read_too = [*models, *filter(None, [job.rules])]
    size = sum(_size(source.path) for source in sources)
    total = None if any(str(source.path).endswith(".gz") for source in sources) else size
    is_slow = size >= (1 if job.encodes else _LARGE_INPUT)
    with progress_bar("Tagging", total, is_slow and not terminal) as advance:

        def file_is_done(source: "Source", errors: list[str]) -> None:
            advance(_size(source.path))
            for message in errors:
                report(message)

        if output_dir:
            targets = folders.plan(dict(found), output_dir, read_too)
            folders.tag_files(job, targets, jobs, scheduler, file_is_done)
        elif output_file:
            check_writable(output_file, [*(source.path for source in sources), *read_too])
            folders.tag_into(output_file, job, sources, jobs, report, advance)
        elif sources:
            Stream(job, sys.stdout.buffer, report, advance).tag(sources, jobs)
    if failed:
        sys.exit(1)


def _check_usage(
    files: Sequence[str],
    output: str | None,
    output_file: str | None,
    output_dir: str | None,
    scheduler: str | None,
    options: dict[str, Any],
) -> None:
    has_notes = options["nbest"] or options["explain"]
    has_fields = options["text_column"] or options["id_column"]
    mistakes = {
        "--nbest and --explain describe the best path: leave out --greedy.": (
            has_notes and options["greedy"]
        ),
        f"--output {output} has no place for --nbest or --explain: use jsonl.": (
            has_notes and output in ("entities", "vertical")
        ),
        "--text-column and --id-column read records: leave out --input.": (
            has_fields and options["input"] not in (None, "records")
        ),
        f"-o names a file: for the format, write --output {output_file}.": output_file in _OUTPUTS,
        "Give -o or --output-dir, but not both.": output_file and output_dir,
        "--scheduler needs --output-dir.": scheduler and not output_dir,
        "--output-dir needs files or folders, not standard input.": output_dir and "-" in files,
    }
    for message, is_made in mistakes.items():
        if is_made:
            raise click.UsageError(message)


def _find_sources(
    files: Sequence[str], reading: "Reading", report: Callable[[str], None]
) -> list[tuple["Source", Path]]:
    """Each file to tag, with the folder in which it was found."""
    from tagger.cli.jobs.job import Source
    from tagger.io.inputs import format_of
    from tagger.io.sources import files_in

    paths = [(path, Path(given)) for given in files for path in files_in([given], prose=True)]
    if not paths:
        raise TaggerError(f"there are no files to tag in {', '.join(files)}")
    found = []
    for path, given in paths:
        try:
            source = Source(path, format_of(path, reading))
            found.append((source, given if given.is_dir() else given.parent))
        except TaggerError as error:
            report(str(error))
    return found


@contextmanager
def _never_collected() -> Iterator[None]:
    """What is made inside lasts to the end, so the cycle collector need never scan it."""
    with collector_paused():
        yield
        gc.freeze()


def _exit_cleanly_when_terminated() -> None:
    """Treat SIGTERM as an exit, which ends the workers and removes unfinished files."""
    with suppress(ValueError):  # Only the main thread may handle signals.
        old = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, old))


def _size(path: PathLike) -> int:
    try:
        return (os.fstat(0) if path == "-" else Path(path).stat()).st_size
    except OSError:
        return 0
