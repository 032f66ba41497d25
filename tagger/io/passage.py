"""Sentences that are ready to be tagged, and how text becomes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_of
from tagger.core.batch import Observation, word_of
from tagger.core.corpus import check_sentence_length, check_strings
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import Conventions
from tagger.io.formats.conllu import Block
from tagger.segment.splitter import sentence_starts
from tagger.segment.tokenizer import Tokens, tokenize

_QUOTES = dict.fromkeys('"“”„', ("``", "''")) | dict.fromkeys("'‘’", ("`", "'"))


@dataclass(frozen=True)
class Passage:
    """Word `i` is `text[starts[i] : ends[i]]`, and `bounds` marks the sentences."""

    text: str
    words: list[str]
    starts: Ints
    ends: Ints
    bounds: Ints
    places: Ints
    """Where each word starts in the whole input, of which `text` may be a part."""
    spaced: Bools
    """Whether white space follows each word."""
    rows: list[Observation] | None = None
    """The words with their feature columns, if the input has any."""
    blocks: Sequence[Block] = ()
    """The sentences of CoNLL-U input as they stood, and the names of its columns."""
    columns: Sequence[str] = ()

    def observations(self, conventions: Conventions, feature_columns: int) -> list[Observation]:
        """What a model should see: the words, with their quotes directed if its corpus's are."""
        if feature_columns and self.rows:
            directs = conventions.directs_quotes
            own = conventions.direct_quotes(self.words, self.bounds) if directs else self.words
            return [
                (x, *row[1 : feature_columns + 1]) for x, row in zip(own, self.rows, strict=True)
            ]
        words: list[Observation] = list(self.words)
        if conventions.directs_quotes:
            for i in np.flatnonzero(np.fromiter(map(_QUOTES.__contains__, words), bool)).tolist():
                start, end = self.starts[i], self.ends[i]
                before, after = self.text[start - 1 : start].strip(), self.text[end : end + 1]
                if before or after.strip():
                    opens = (
                        not before or before in "([{" or (after.isalnum() and before in "-—:\"'")
                    )
                    words[i] = _QUOTES[self.words[i]][not opens]
        return words


def from_text(text: str, conventions: Conventions, origin: int = 0, after: str = "") -> Passage:
    """Running text, which stands at `origin` in its file and is followed by `after`."""
    tokens = tokenize(text, conventions)
    bounds = np.flatnonzero(sentence_starts(tokens))
    passage = _passage(*_detach_periods(tokens, bounds, conventions), origin)
    if after.strip() and text[-1:].strip():
        passage.spaced[-1] = False
    return passage


def from_lines(text: str, conventions: Conventions | None, origin: int = 0) -> Passage:
    """A sentence to a line; without conventions, its tokens are already parted by spaces."""
    tokens = tokenize(text, conventions)
    breaks = tokens.line_breaks.copy()
    breaks[0] += 1
    breaks[-1] += not text.endswith(("\n", "\r"))
    bounds: Ints = np.repeat(np.arange(len(breaks)), breaks)
    check_sentence_length(np.diff(bounds).max(initial=0))
    if conventions is not None:
        tokens, bounds = _detach_periods(tokens, bounds, conventions)
    return _passage(tokens, bounds, origin)


def from_rows(sentences: Sequence[Sequence[Observation]]) -> Passage:
    """Sentences from a table. Their text is their words with spaces between."""
    rows = list(chain.from_iterable(sentences))
    words = list(map(word_of, rows))
    check_strings(set(words), "token")
    lengths = np.fromiter(map(len, words), np.int64)
    ends = (lengths + 1).cumsum() - 1
    starts, bounds = ends - lengths, bounds_of(map(len, sentences))
    spaced = np.ones(len(words), bool)
    return Passage(" ".join(words), words, starts, ends, bounds, starts, spaced, rows)


def _passage(tokens: Tokens, bounds: Ints, origin: int) -> Passage:
    starts, spaced = tokens.starts, tokens.spaced[1:]
    return Passage(
        tokens.text, tokens.words(), starts, tokens.ends, bounds, starts + origin, spaced
    )


def _detach_periods(tokens: Tokens, bounds: Ints, conventions: Conventions) -> tuple[Tokens, Ints]:
    """Give a sentence that ends in an abbreviation its period; in some corpora, give each one."""
    ids = tokens.type_ids
    at = np.arange(len(ids)) if conventions.splits_periods else np.unique(bounds[bounds > 0]) - 1
    dotted = {
        i: word[:-1]
        for i in np.unique(ids[at]).tolist()
        if (word := tokens.types[i]).endswith(".") and word.strip(".!?…")
    }
    if not dotted:
        return tokens, bounds
    at = at[np.isin(ids[at], list(dotted))]
    types = Vocabulary.of(tokens.types)
    stems = types.add(map(dotted.__getitem__, ids[at].tolist()))
    type_ids = np.insert(ids, at, stems)
    type_ids[at + np.arange(len(at)) + 1] = types["."]
    cuts = tokens.ends[at] - 1
    starts, ends = np.insert(tokens.starts, at + 1, cuts), np.insert(tokens.ends, at, cuts)
    divided = replace(tokens, types=list(types), type_ids=type_ids, starts=starts, ends=ends)
    return divided, bounds + np.searchsorted(at, bounds)
