"""The options of every command that reads a tagged corpus."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from tagger.text.formats import FORMATS

_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {"type": click.Choice(FORMATS), "help": "The files' format.  [default: recognised]"},
    "word_column": {"metavar": "COLUMN", "help": "The words' column: a name, or a number from 1."},
    "label": {
        "metavar": "COLUMN",
        "help": "The labels' column. In CoNLL-U: upos, xpos, feats or a MISC key.",
    },
    "feature_columns": {
        "metavar": "COLUMNS",
        "help": "More columns for the model to see, such as 2,3; or none.",
    },
    "label_names": {
        "metavar": "NAMES",
        "help": "Names for labels that are numbers from 0, such as O,B-PER,I-PER.",
    },
    "encoding": {"metavar": "NAME", "help": "The files' encoding.  [default: utf-8]"},
    "tagset": {
        "type": click.Choice(["universal"]),
        "help": "Map the tags to the 12 universal parts of speech.",
    },
}


def corpus_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Hand the command `reading`: those keywords of `read_corpus` that the user gave."""

    @wraps(command)
    def gather(*args: Any, **kwargs: Any) -> Any:
        given = {name: kwargs.pop(name) for name in _OPTIONS}
        reading = {name: value for name, value in given.items() if value is not None}
        return command(*args, reading=reading, **kwargs)

    decorated: Callable[..., Any] = gather
    for name, settings in reversed(_OPTIONS.items()):
        decorated = click.option(f"--{name.replace('_', '-')}", **settings)(decorated)
    return decorated
