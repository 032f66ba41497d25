"""What `evaluate` and `compare` share: other tools' output in, and results out."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.files import check_writable

if TYPE_CHECKING:
    from tagger.corpus import Corpus

_LAYOUT = ("format", "word_column", "label")

greedy_option = click.option(
    "--greedy", is_flag=True, help="Decide each tag for good from left to right, without Viterbi."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
html_option = click.option("--html", metavar="FILE", help="Also write a report, as one web page.")


def read_predicted(path: str, gold: "Corpus", reading: dict[str, Any]) -> "Corpus":
    """Another tool's output. It is laid out as the gold file is if it has the same extension."""
    from tagger.text.reading import read_corpus

    alike = Path(path).suffix == Path(gold.source.name).suffix
    options = {key: value for key, value in reading.items() if alike or key not in _LAYOUT}
    options.pop("feature_columns", None)
    return read_corpus(path, conllu_label=gold.source.column, **options)


def report_writer(path: str | None, inputs: Iterable[object]) -> Callable[[Any], None]:
    """What writes the report, if one is wanted. Whatever would stop it is found now."""
    if path is None:
        return lambda result: None
    check_writable(path, [item for item in inputs if isinstance(item, str | Path)])
    report = import_module("tagger.evaluation.report")
    return lambda result: report.write_report(result, path, shlex.join(["tagger", *sys.argv[1:]]))


def echo_json(figures: dict[str, Any]) -> None:
    click.echo(json.dumps(figures, indent=2))
