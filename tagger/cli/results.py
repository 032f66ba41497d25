"""What `evaluate`, `compare` and `audit` share: their options, and how results go out."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

import click

from tagger.cli.options import check_output

greedy_option = click.option(
    "--greedy", is_flag=True, help="Decide each tag for good from left to right, without Viterbi."
)
predicted_label_option = click.option(
    "--predicted-label", metavar="COLUMN", help="The column of predictions in that file."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
html_option = click.option("--html", metavar="FILE", help="Also write a report, as one web page.")


def report_writer(path: str | None, inputs: Iterable[str | None]) -> Callable[[Any], None]:
    """What writes the report, if one is wanted. Whatever would stop it is found now."""
    if path is None:
        return lambda result: None
    check_output(path, inputs)
    report = import_module("tagger.evaluation.report")
    return lambda result: report.write_report(result, path, shlex.join(["tagger", *sys.argv[1:]]))


def echo_json(figures: object) -> None:
    click.echo(json.dumps(figures, indent=2))
