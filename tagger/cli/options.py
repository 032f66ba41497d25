"""The options of every command that reads a tagged corpus."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tagger.io import named
from tagger.io.files import PathLike, check_writable
from tagger.io.formats import FORMATS, OFFSET_UNITS
from tagger.io.sources import file_behind, files_in

_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {"type": click.Choice(FORMATS), "help": "The files' format.  [default: recognised]"},
    "word_column": {"metavar": "COLUMN", "help": "The words' column: a name, or a number from 1."},
    "label": {
        "metavar": "COLUMN",
        "help": "The labels' column. In CoNLL-U: upos, xpos, feats, lemma, a MISC key, "
        "several such as upos,lemma, or all.",
    },
    "feature_columns": {
        "metavar": "COLUMNS",
        "help": "More columns for the model to see, such as 2,3; or none.",
    },
    "label_names": {
        "metavar": "NAMES",
        "help": "Names for labels that are numbers from 0, such as O,B-PER,I-PER.",
    },
    "unknown_label": {
        "metavar": "LABEL",
        "help": "The label, such as ?, of the tokens whose label is not known.",
    },
    "offsets": {
        "type": click.Choice(OFFSET_UNITS),
        "metavar": "UNIT",
        "help": "What spans count: characters, utf-16, utf-8 and others.  [default: what fits]",
    },
    "encoding": {"metavar": "NAME", "help": "The files' encoding.  [default: utf-8]"},
    "tagset": {
        "type": click.Choice(["universal"]),
        "help": "Map the tags to the 12 universal parts of speech.",
    },
}


Command = Callable[..., Any]


def gathered(argument: str, options: dict[str, dict[str, Any]]) -> Callable[[Command], Command]:
    """Add these options to a command, and hand it those that the user gave as one dict."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**kwargs: Any) -> Any:
            given = {name: kwargs.pop(name) for name in options}
            kwargs[argument] = {name: value for name, value in given.items() if value is not None}
            return command(**kwargs)

        decorated: Command = gather
        for name, settings in reversed(options.items()):
            rest = dict(settings)
            flag = rest.pop("flag", f"--{name.replace('_', '-')}")
            decorated = click.option(flag, name, **rest)(decorated)
        return decorated

    return decorate


corpus_options = gathered("reading", _OPTIONS)


def check_output(path: str, sources: Iterable[str | None]) -> None:
    """Refuse a path that cannot be written, or that is a file of one of these sources."""
    files: list[PathLike] = []
    for source in filter(None, sources):
        if found := named.lookup(source):
            files += [file for file in found[0].paths(None) if isinstance(file, Path)]
        else:
            files += map(file_behind, files_in([source], quiet=True))
    check_writable(path, files)
