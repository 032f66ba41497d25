"""From raw texts to a batch of sentences and words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagger.core.arrays import Ints, bounds_from
from tagger.core.batch import Batch, Documents, Text
from tagger.core.corpus import check_sentence_length
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import Conventions
from tagger.segment.splitter import sentence_starts
from tagger.segment.tokenizer import Tokens, tokenize

SEPARATOR = "\n\n"
"""What stands between two texts in a batch's `text.string`."""


def text_starts(texts: Sequence[str]) -> Ints:
    """Where each text starts in the string of their batch, and where one more would."""
    return bounds_from(np.fromiter(map(len, texts), np.int64, len(texts)) + len(SEPARATOR))


class Segmenter:
    """Divides text as a corpus with these conventions does; with None, at spaces and tabs only."""

    def __init__(self, conventions: Conventions | None) -> None:
        self._conventions = conventions

    def segment(self, texts: Sequence[str], one_sentence_each: bool = False) -> Batch:
        """A batch with a document for each text. A text is divided as it would be alone.

        With `one_sentence_each`, every text is exactly one sentence, even if it is empty.
        """
        tokens = tokenize(SEPARATOR.join(texts), self._conventions)
        starts = text_starts(texts)
        first_tokens: Ints = np.searchsorted(tokens.starts, starts)
        if one_sentence_each:
            bounds, documents = first_tokens, np.arange(len(first_tokens))
            check_sentence_length(np.diff(bounds).max(initial=0))
        else:
            bounds = np.flatnonzero(sentence_starts(tokens))
            documents = np.searchsorted(bounds, first_tokens)
        if self._conventions:
            tokens, bounds = _detach_periods(tokens, bounds, self._conventions)
        return Batch(
            tokens.types,
            tokens.type_ids,
            bounds,
            text=Text(tokens.text, tokens.starts, tokens.ends),
            documents=Documents(
                range(len(texts)), documents, starts[:-1], starts[1:] - len(SEPARATOR)
            ),
        )


def _detach_periods(tokens: Tokens, offsets: Ints, conventions: Conventions) -> tuple[Tokens, Ints]:
    """Give a sentence that ends in an abbreviation its period; in some corpora, give each one."""
    ids = tokens.type_ids
    at = np.arange(len(ids)) if conventions.splits_periods else np.unique(offsets[offsets > 0]) - 1
    dotted = {
        i: word[:-1]
        for i in np.unique(ids[at]).tolist()
        if (word := tokens.types[i]).endswith(".") and word.strip(".!?…")
    }
    if not dotted:
        return tokens, offsets
    at = at[np.isin(ids[at], list(dotted))]
    types = Vocabulary.of(tokens.types)
    stems = types.add(map(dotted.__getitem__, ids[at].tolist()))
    type_ids = np.insert(ids, at, stems)
    type_ids[at + np.arange(len(at)) + 1] = types["."]
    cuts = tokens.ends[at] - 1
    starts, ends = np.insert(tokens.starts, at + 1, cuts), np.insert(tokens.ends, at, cuts)
    divided = replace(tokens, types=list(types), type_ids=type_ids, starts=starts, ends=ends)
    return divided, offsets + np.searchsorted(at, offsets)
