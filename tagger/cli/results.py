"""What `evaluate` and `compare` share: other tools' output in, and results out."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.cli.options import check_output
from tagger.errors import TaggerError

if TYPE_CHECKING:
    from tagger.core.corpus import Corpus

_LAYOUT = ("format", "word_column", "label")

greedy_option = click.option(
    "--greedy", is_flag=True, help="Decide each tag for good from left to right, without Viterbi."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
html_option = click.option("--html", metavar="FILE", help="Also write a report, as one web page.")


def read_predicted(path: str, gold: "Corpus", reading: dict[str, Any]) -> "Corpus":
    """Another tool's output. It is laid out as the gold file is if it has the same extension."""
    from tagger.io.reading import read_corpus

    alike = Path(path).suffix == Path(gold.name).suffix
    options = {key: value for key, value in reading.items() if alike or key not in _LAYOUT}
    options.pop("feature_columns", None)
    output = read_corpus(path, conllu_label=gold.column, **options)
    if output.column == "upos" and "label" not in reading and output == gold:
        _check_not_copied(path, gold.name, options)
    return output


def _check_not_copied(path: str, gold_path: str, options: dict[str, Any]) -> None:
    """A tool that fills in XPOS passes the gold UPOS through, which would score 100%."""
    from tagger.io.reading import read_corpus

    try:
        output, gold = (read_corpus(name, label="xpos", **options) for name in (path, gold_path))
    except TaggerError:
        return
    if output != gold:
        raise TaggerError(
            f"{path} has the gold UPOS tags, but other XPOS tags; "
            "say which were predicted, with --label xpos or --label upos"
        )


def report_writer(path: str | None, inputs: Iterable[str | None]) -> Callable[[Any], None]:
    """What writes the report, if one is wanted. Whatever would stop it is found now."""
    if path is None:
        return lambda result: None
    check_output(path, inputs)
    report = import_module("tagger.evaluation.report")
    return lambda result: report.write_report(result, path, shlex.join(["tagger", *sys.argv[1:]]))


def echo_json(figures: dict[str, Any]) -> None:
    click.echo(json.dumps(figures, indent=2))
