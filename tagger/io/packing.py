"""Packing the sentences that the readers find into one corpus."""

from dataclasses import replace
from itertools import compress

from tagger.core.corpus import Corpus, CorpusBuilder, check_strings, joined
from tagger.errors import TaggerError
from tagger.io.formats.base import LabelledSentence, Report
from tagger.io.sources import Lines
from tagger.limits import MAX_TAGS, MAX_TOKEN_CHARACTERS

_LONG_SENTENCE = 5_000


class Packer:
    """Packs sentences into a corpus. A file with other label columns starts a new part of it."""

    def __init__(self) -> None:
        self._parts: list[tuple[CorpusBuilder, list[str], bool]] = []
        self._file: Lines | None = None

    def add(self, sentence: LabelledSentence, lines: Lines, report: Report) -> None:
        if lines is not self._file:
            self._file, names = lines, list(sentence.labels)
            if not self._parts or self._parts[-1][1:] != (names, sentence.is_gold):
                limit = None if names[0] in ("lemma", "feats") else MAX_TAGS
                self._parts.append((CorpusBuilder(limit), names, sentence.is_gold))
            self._parts[-1][0].start_file(lines.name)
        _add(sentence, self._parts[-1][0], lines, report)

    def build(self, name: str) -> Corpus:
        parts = [builder.build(name, names, is_gold) for builder, names, is_gold in self._parts]
        return replace(joined(parts or [Corpus.of([])]), name=name)


def _add(sentence: LabelledSentence, builder: CorpusBuilder, lines: Lines, report: Report) -> None:
    line, words, labels, features, word_lines, text, _ = sentence
    columns, word_lines = list(labels.values()), word_lines or [line] * len(words)
    if "" in words:
        for word, word_line in zip(words, word_lines, strict=True):
            if not word:
                report.note("skipped labels with no word", lines.name, word_line)
        columns = [list(compress(column, words)) for column in columns]
        features = [list(compress(column, words)) for column in features]
        words, word_lines, text = list(filter(None, words)), list(compress(word_lines, words)), None
    if not words:
        return
    if len(words) > _LONG_SENTENCE:
        report.note(
            f"sentences of over {_LONG_SENTENCE:,} tokens, which may lack breaks", lines.name, line
        )
    try:
        if max(map(len, words)) > MAX_TOKEN_CHARACTERS:
            check_strings(words)
        if "" in columns[0]:
            raise TaggerError(f"the token {words[columns[0].index('')]!r:.40} lacks its label")
        seen = list(zip(words, *features, strict=True)) if features else words
        builder.add(seen, columns, word_lines, text)
    except TaggerError as error:
        raise lines.error(line, error) from None
