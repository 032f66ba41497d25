"""Packing the sentences that the readers find into one corpus."""

from dataclasses import replace
from itertools import compress

import numpy as np

from tagger.core.arrays import bounds_from, bounds_of
from tagger.core.corpus import Corpus, CorpusBuilder, TooManyLabelsError, check_strings, joined
from tagger.errors import TaggerError
from tagger.io.formats.base import LabelledWords, Report
from tagger.io.sources import Lines
from tagger.limits import MAX_TAGS, MAX_TOKEN_CHARACTERS

_LONG_SENTENCE = 5_000


class Packer:
    """Packs sentences into a corpus. A file with other label columns starts a new part of it."""

    def __init__(self) -> None:
        self._parts: list[tuple[CorpusBuilder, list[str], bool]] = []
        self._file: Lines | None = None

    def add(self, found: LabelledWords, lines: Lines, report: Report) -> None:
        if lines is not self._file:
            self._file, names = lines, list(found.labels)
            if not self._parts or self._parts[-1][1:] != (names, found.is_gold):
                limit = None if names[0] in ("lemma", "feats") else MAX_TAGS
                self._parts.append((CorpusBuilder(limit), names, found.is_gold))
            self._parts[-1][0].start_file(lines.name)
        _add(found, self._parts[-1][0], lines, report)

    def build(self, name: str) -> Corpus:
        parts = [builder.build(name, names, is_gold) for builder, names, is_gold in self._parts]
        return replace(joined(parts or [Corpus.of([])]), name=name)


def _add(found: LabelledWords, builder: CorpusBuilder, lines: Lines, report: Report) -> None:
    line, words, labels, features, word_lines, text, _, lengths = found
    word_lines = word_lines if len(word_lines) else [line] * len(words)
    columns, lengths = list(labels.values()), lengths or [len(words)]
    if "" in words:
        found = found._replace(word_lines=word_lines, lengths=lengths)
        _add(_without_empty_words(found, lines, report), builder, lines, report)
        return
    if not words:
        return
    if max(lengths) > _LONG_SENTENCE:
        what = f"sentences of over {_LONG_SENTENCE:,} tokens, which may lack breaks"
        for first in bounds_of(lengths)[:-1][np.array(lengths) > _LONG_SENTENCE].tolist():
            report.note(what, lines.name, int(word_lines[first]))
    try:
        if max(map(len, words)) > MAX_TOKEN_CHARACTERS:
            line = word_lines[words.index(max(words, key=len))]
            check_strings(words)
        if "" in columns[0]:
            line = word_lines[at := columns[0].index("")]
            raise TaggerError(f"the token {words[at]!r:.40} lacks its label")
        seen = list(zip(words, *features, strict=True)) if features else words
        builder.add(seen, columns, list(filter(None, lengths)), word_lines, text)
    except TooManyLabelsError as error:
        raise lines.error(word_lines[columns[0].index(error.label)], error) from None
    except TaggerError as error:
        raise lines.error(line, error) from None


def _without_empty_words(found: LabelledWords, lines: Lines, report: Report) -> LabelledWords:
    is_kept, word_lines = np.array(list(map(bool, found.words))), np.array(found.word_lines)
    for line in word_lines[~is_kept].tolist():
        report.note("skipped labels with no word", lines.name, line)
    if text := found.text:
        text = text._replace(start=np.array(text.start)[is_kept], end=np.array(text.end)[is_kept])
    return found._replace(
        words=list(compress(found.words, is_kept)),
        labels={name: list(compress(column, is_kept)) for name, column in found.labels.items()},
        features=[list(compress(column, is_kept)) for column in found.features],
        word_lines=word_lines[is_kept],
        text=text,
        lengths=np.diff(bounds_from(is_kept * 1)[bounds_of(found.lengths)]).tolist(),
    )
