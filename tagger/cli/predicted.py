"""Reading another tool's output, and finding the column that the tool predicted.

A tool often passes columns of its input through, the gold labels among them. To score one of
those would give 100.
"""

import logging
import re
import shutil
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from tagger.core.corpus import Corpus
from tagger.errors import TaggerError
from tagger.evaluation.checks import has_same_tag_set
from tagger.io.reading import label_columns, read_corpus

_CONLLU_COLUMNS = ("upos", "xpos", "feats", "lemma", "NER")
_NAMES_GOLD = re.compile("gold|true|truth|actual|expected|reference", re.IGNORECASE)
_NAMES_PREDICTIONS = re.compile("pred|guess|system|output|hyp", re.IGNORECASE)


def read_gold_and_predicted(
    sources: Sequence[str], path: str, label: str | None, reading: dict[str, Any]
) -> tuple[Corpus, Corpus]:
    """With no `sources` of its own, the gold is in the file too, before the predictions.

    That is the layout that conlleval reads. `label` names the column of predictions.
    """
    name, path = path, _as_file(path)
    if not sources or list(sources) == [name]:
        columns = sorted(_columns(path, reading, is_conllu=False), key=_place_by_name)
        last = label or next(reversed(columns), None)
        gold_label = reading.get("label") or next((x for x in reversed(columns) if x != last), None)
        if last and gold_label and (label or gold_label != last):
            gold, output = (read_corpus(path, **reading | {"label": x}) for x in (gold_label, last))
            return replace(gold, name=name), replace(output, name=name)
        if not sources:
            read_corpus(path, **reading)  # If the file cannot be read at all, that is the cause.
            raise TaggerError(
                f"{name} does not end in a column of gold labels and one of predictions: give "
                "the gold corpus too, or name the two with `label=` and `predicted_label=`"
            )
    gold = read_corpus(sources, split="test", **reading)
    return gold, replace(read_predicted(path, gold, label, reading), name=name)


def _place_by_name(name: str) -> int:
    """Sorts columns as conlleval has them, if their names say which is which."""
    return 2 if _NAMES_PREDICTIONS.search(name) else 1 if _NAMES_GOLD.search(name) else 0


def read_predicted(path: str, gold: Corpus, label: str | None, reading: dict[str, Any]) -> Corpus:
    """The predictions in the column `label`, or else in the one column that could hold them."""
    options = {key: value for key, value in reading.items() if key != "feature_columns"}
    if Path(path).suffix != Path(gold.name).suffix:  # Then it is not laid out as the gold file is.
        options = {key: options[key] for key in options.keys() - {"format", "word_column", "label"}}
    options["conllu_label"] = gold.column and ",".join(gold.columns)
    if label:
        return read_corpus(path, **options | {"label": label})

    path, truth = _as_file(path), _labels(gold)
    columns = _columns(path, options, is_conllu=False)
    alike = [name for name, column in columns.items() if has_same_tag_set(column, gold)]
    differing = [name for name in alike if _labels(columns[name]) != truth]
    if len(differing) > 1 and options.get("label") not in differing:
        raise TaggerError(
            f"columns {' and '.join(differing)} of {path} could each be the predictions: "
            "name one with `predicted_label=`"
        )
    if len(differing) == 1 or (alike and not differing):
        options["label"] = (differing or alike)[-1]
    output = read_corpus(path, **options)
    if _labels(output) == truth and "label" not in reading and len(alike) < 2:
        _check_nothing_else_differs(path, gold, reading, options, bool(output.column))
    return output


def _check_nothing_else_differs(
    path: str, gold: Corpus, reading: dict[str, Any], options: dict[str, Any], is_conllu: bool
) -> None:
    given = [_labels(gold), *map(_labels, _columns(gold.name, reading, is_conllu).values())]
    columns = _columns(path, options, is_conllu)
    if others := [name for name, column in columns.items() if _labels(column) not in given]:
        raise TaggerError(
            f"{path} has exactly the gold {gold.column or 'labels'}, and other labels in column "
            f"{' and '.join(others)}: say which were predicted, as with `label={others[0]!r}`"
        )


def _columns(path: str, reading: dict[str, Any], is_conllu: bool) -> dict[str, Corpus]:
    """Each column of a table, JSON or CoNLL-U that holds labels, read with no notes."""
    options = {key: value for key, value in reading.items() if key != "feature_columns"}
    names: Sequence[object] = _CONLLU_COLUMNS if is_conllu else ()
    columns = {}
    logging.disable(logging.INFO)
    try:
        with warnings.catch_warnings(action="ignore"), suppress(TaggerError):
            table = {key: options[key] for key in options.keys() & {"encoding", "word_column"}}
            for name in map(str, names or label_columns(path, **table)):
                with suppress(TaggerError):
                    columns[name] = read_corpus(path, **options | {"label": name})
    finally:
        logging.disable(logging.NOTSET)
    return columns


def _labels(corpus: Corpus) -> list[str]:
    return next(iter(corpus.columns.values())).strings()


def _as_file(path: str) -> str:
    """The path, or that of a copy if it is a pipe, which could be read only once."""
    if path != "-" and not Path(path).is_fifo():
        return path
    copy = Path(click.get_current_context().with_resource(TemporaryDirectory()), "predicted")
    with click.open_file(path, "rb") as pipe, copy.open("wb") as file:
        shutil.copyfileobj(pipe, file)
    return str(copy)
