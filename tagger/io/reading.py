"""Reading a tagged corpus, whatever its format."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.corpus import Corpus, Sentences, joined
from tagger.core.display import counted
from tagger.core.uncertain import all_choices, is_uncertain
from tagger.errors import TaggerError, TaggerWarning
from tagger.io import checks, named, tagsets
from tagger.io.escapes import unescape
from tagger.io.files import PathLike
from tagger.io.formats import FORMATS, OFFSET_UNITS, brat, jsonl
from tagger.io.formats.base import (
    Choice,
    LabelledWords,
    Report,
    UnclearError,
    UnlabelledError,
    split_names,
)
from tagger.io.formats.column_choice import guess_words, label_candidates, named_column
from tagger.io.formats.delimiters import find_dialect
from tagger.io.formats.records import RecordsInMemory, read_records
from tagger.io.formats.shapes import is_record
from tagger.io.formats.table import Table
from tagger.io.packing import Packer
from tagger.io.sources import Input, Lines, files_in, name_of, open_lines

_ESCAPED_FORMATS = ("columns", "conllu", "slash")  # JSON has escapes of its own.
_READERS = {name: import_module(f"tagger.io.formats.{name}") for name in FORMATS}


def read_corpus(
    source: PathLike | Iterable[PathLike] | Iterable[Mapping[str, Any]],
    *,
    format: str | None = None,
    word_column: str | int | None = None,
    label: str | int | Iterable[str | int] | None = None,
    feature_columns: str | int | Iterable[str | int] | None = None,
    encoding: str = "utf-8",
    tagset: str | None = None,
    label_names: str | Iterable[str] | None = None,
    unknown_label: str | None = None,
    offsets: str | None = None,
    split: str | None = None,
    conllu_label: str | None = None,
) -> Corpus:
    """Read tagged sentences. The format and the columns are recognised unless they are given.

    A column is given by its name or by its number, counted from 1.

    Args:
        source: A named corpus, a file, a folder, `-` for standard input, or a list of these. It
            may also be records in memory, of any shape that a JSON file may hold.
        format: The format of the files, such as "columns" or "conllu".
        word_column: The column or JSON key of the words.
        label: The column or JSON key of the labels, or several columns. In CoNLL-U, "all" is
            those of UPOS, XPOS, features and lemmas that the files fill.
        feature_columns: More columns for a model to see beside each word.
        encoding: The encoding of the files.
        tagset: "universal" maps parts of speech to the 12 universal tags.
        label_names: Names for labels that are numbers from 0.
        unknown_label: The label, such as "?", of the tokens whose label is not known.
        offsets: The unit that the spans of records count, such as "characters" or "utf-16". The
            default is the one that fits.
        split: The part to read of a named corpus that has no `:split`.
        conllu_label: The column to read of CoNLL-U files if `label` is not given.
    """
    sources: list[Any] = (
        list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    )
    if sources and is_record(sources[0]):
        sources = [RecordsInMemory(sources)]
    elif not sources or not all(isinstance(item, str | os.PathLike) for item in sources):
        raise TaggerError(f"expected a corpus name, a path or a list of them, not {source!r:.60}")
    if format is not None and format not in FORMATS:
        raise TaggerError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    if offsets not in (None, *OFFSET_UNITS):
        raise TaggerError(f"unknown unit {offsets!r}; choose from {', '.join(OFFSET_UNITS)}")
    if tagset not in (None, "universal"):
        raise TaggerError(f"unknown tag set {tagset!r}; the only one is 'universal'")
    word = None if word_column is None else str(word_column)
    tag = str(label) if isinstance(label, str | int) else ",".join(split_names(label)) or None
    choice = Choice(
        word, tag, split_names(feature_columns), conllu_label, names_given=bool(label_names)
    )
    choice = replace(choice, offsets=offsets, encoding=encoding, unknown_label=unknown_label)

    parts = []
    for item in brat.without_companions(sources):
        if isinstance(item, RecordsInMemory):
            part, report = _read_from_memory(item, choice)
        elif found := named.lookup(item):
            entry, part_name = found[0], split if found[1] is None else found[1]
            own = replace(choice, skip_untagged=entry.skip_untagged)
            if feature_columns is None and label is None:
                own = replace(own, features=entry.features)
            name = entry.name if part_name is None else f"{entry.name}:{part_name}"
            part, report = _read(name, entry.paths(part_name), entry.format, own, "utf-8")
            part = entry.select(part, part_name)
        else:
            part, report = _read(name_of(item), _files_of(item), format, choice, encoding)
            checks.check_sentences(part, report, format_given=format is not None)
            checks.check_labels(part)
        _announce(part, report)
        if label_names is not None:
            part = tagsets.name_numbers(part, split_names(label_names))
        parts.append(tagsets.to_universal(part) if tagset else part)
    return joined(parts)


def as_corpus(data: Any) -> Corpus:
    """As `as_training_corpus`, without the sentences that cannot be scored, which are counted."""
    corpus = as_training_corpus(data)
    kept = certain_sentences(corpus)
    if len(kept) == len(corpus):
        return corpus
    if not corpus.lengths[kept].any():
        raise TaggerError("no sentence can be scored: each has an unknown label or a set of labels")
    left_out = len(corpus) - len(kept)
    message = f"sentences not scored, for an unknown label or a set of labels: {left_out:,}"
    warnings.warn(message, TaggerWarning, stacklevel=3)
    return corpus.take(kept)


def certain_sentences(corpus: Corpus) -> Ints:
    """The indices of the sentences that have no unknown label and no set of labels."""
    uncertain = np.flatnonzero(is_uncertain(corpus.labels)[corpus.label_ids])
    return np.delete(np.arange(len(corpus)), corpus.sentence_of(uncertain))


def as_training_corpus(data: Any) -> Corpus:
    """Sentences of (word, tag) pairs, or records such as `{"text": ..., "spans": ...}`."""
    if isinstance(data, Corpus | str | bytes) or not isinstance(data, Iterable):
        return Corpus.of(cast(Sentences, data))
    if hasattr(data, "columns") and hasattr(data, "to_dict"):  # A data frame of pandas.
        data = data.to_dict("records")
    first = list(islice(rest := iter(data), 1))
    items = data if type(data) is list else chain(first, rest)
    return read_corpus(items) if first and is_record(first[0]) else Corpus.of(items)


def label_columns(
    path: PathLike, encoding: str = "utf-8", word_column: str | int | None = None
) -> list[str]:
    """The name or number of each column of a table, or key of JSON, that could hold labels."""
    with open_lines(path, encoding) as lines:
        format = recognise_format(lines.head)
        if format == "jsonl":
            _, first = next(jsonl.values(lines), (0, None))
            return list(first) if isinstance(first, dict) else []
        if format != "columns" or not (dialect := find_dialect(lines.head)):
            return []
        table = Table(lines, dialect)
    if not table.columns:
        return []
    word = named_column(table, str(word_column)) if word_column else guess_words(table)
    unique = [name if table.names.count(name) == 1 else "" for name in table.names]
    return [unique[i] or str(i + 1) for i in sorted(label_candidates(table, word))]


def recognise_format(head: Sequence[str]) -> str | None:
    """The format of a tokenised file that starts with these lines, whatever the file's name."""
    return next((name for name, reader in _READERS.items() if reader.recognise(head)), None)


def _files_of(path: PathLike) -> list[PathLike]:
    if path != "-" and not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
        raise TaggerError(
            f"{path}: no such file, folder or corpus; the named corpora are "
            + ", ".join(named.CORPORA)
        )
    return files_in([path])


def _read(
    name: str, paths: Sequence[Input], format: str | None, choice: Choice, encoding: str
) -> tuple[Corpus, Report]:
    parts, report = Packer(), Report()
    unclear: dict[Input, TaggerError] = {}
    unlabelled: list[TaggerError] = []
    for path in (paths := brat.annotation_files(paths, report)):
        try:
            with open_lines(path, encoding) as lines:
                for found in _labelled_words(lines, format, choice, report):
                    parts.add(found, lines, report)
        except UnclearError as error:
            unclear[path] = error
        except UnlabelledError as error:
            unlabelled.append(error)
    if unlabelled and len(unlabelled) + len(unclear) == len(paths):
        raise unlabelled[0]
    # A stray file in a folder is passed over, unless it is named as the data files are.
    suffixes = {Path(str(path)).suffix for path in paths if path not in unclear}
    for path, failure in unclear.items():
        if not suffixes or Path(str(path)).suffix in suffixes:
            raise failure
        report.note("skipped files that are not tagged", str(path))
    return _built(name, parts, choice, report), report


def _read_from_memory(records: RecordsInMemory, choice: Choice) -> tuple[Corpus, Report]:
    parts, report = Packer(), Report(place="record")
    for sentence in read_records(enumerate(records.values, 1), "objects", records, choice, report):
        parts.add(sentence, records, report)
    return _built(records.name, parts, choice, report), report


def _built(name: str, parts: Packer, choice: Choice, report: Report) -> Corpus:
    try:
        corpus = parts.build(name)
    except TaggerError as error:
        raise TaggerError(f"{name}: {error}") from None
    if not corpus.token_count:
        raise TaggerError(f"{name} holds no tagged sentences; {report.warning()}".rstrip("; "))
    corpus = replace(corpus, feature_names=choice.features)
    return tagsets.composed(tagsets.with_unknown(corpus, choice.unknown_label))


def _announce(corpus: Corpus, report: Report) -> None:
    several = report.formats.total() > 1
    formats = [
        (f"{counted(n, 'file')} of " if several else "") + x for x, n in report.formats.items()
    ]
    labels = len(all_choices(corpus.labels))
    sizes = {"sentence": len(corpus), "token": corpus.token_count, "label": labels}
    size = ", ".join(counted(count, noun) for noun, count in sizes.items())
    logging.getLogger("tagger").info("%s: %s; %s", corpus.name, "; ".join(formats), size)
    if report.counts:
        warnings.warn(report.warning(), TaggerWarning, stacklevel=3)


def _labelled_words(
    lines: Lines, format: str | None, choice: Choice, report: Report
) -> Iterator[LabelledWords]:
    first = next(filter(str.strip, lines.head), None)
    if lines.name.endswith(".ann") and (first is None or brat.recognise(lines.head)):
        format = format or "brat"
    if first is None and not format:
        format = "columns"
    if first and first.count("\0") > len(first) // 4:
        advice = (
            ", or it is UTF-16: try `encoding='utf-16-le'`" if "16" not in choice.encoding else ""
        )
        raise UnclearError(f"{lines.name} is not text{advice}")
    format = format or recognise_format(lines.head)
    if format is None:
        raise UnclearError(
            f"{lines.name} does not look like a tagged corpus: it starts {first!r:.60}. "
            f"If it is one, name its format with `format=`: {', '.join(FORMATS)}"
        )
    sentences = _READERS[format].read(lines, choice, report)
    return map(_unescaped, sentences) if format in _ESCAPED_FORMATS else sentences


def _unescaped(found: LabelledWords) -> LabelledWords:
    line, words, labels, features, *rest = found
    labels = {name: unescape(column) for name, column in labels.items()}
    return LabelledWords._make((line, unescape(words), labels, [*map(unescape, features)], *rest))
