"""From raw texts to a batch of sentences and words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tagger.core.arrays import Ints, bounds_from
from tagger.core.batch import Batch, Documents, Text
from tagger.core.corpus import check_sentence_length
from tagger.features.conventions import Conventions
from tagger.models.segmentation import Segmentation
from tagger.segment.multiwords import MultiwordSplitter
from tagger.segment.pieces import PieceJoiner
from tagger.segment.sentences import SentenceSplitter, default_splitter
from tagger.segment.tokenizer import detach_periods, mend_wrapped_words, tokenize

SEPARATOR = "\n\n"
"""What stands between two texts in a batch's `text.string`."""


def text_starts(texts: Sequence[str]) -> Ints:
    """Where each text starts in the string of their batch, and where one more would."""
    return bounds_from(np.fromiter(map(len, texts), np.int64, len(texts)) + len(SEPARATOR))


class Segmenter:
    """Divides text as a corpus does. Threads may share one."""

    def __init__(
        self,
        conventions: Conventions | None,
        learned: Segmentation | None = None,
        vocabulary: Iterable[str] = (),
    ) -> None:
        """With no `conventions`, tokens are parted at spaces and tabs only.

        `learned` is what the corpus's raw text taught. `vocabulary` has the corpus's words, which
        tell a word that is hyphenated at the end of a line from a compound.
        """
        self._conventions, self._vocabulary = conventions, vocabulary
        self._learned = learned or Segmentation()

    def segment(self, texts: Sequence[str], one_sentence_each: bool = False) -> Batch:
        """A batch with a document for each text. A text is divided as it would be alone.

        With `one_sentence_each`, every text is exactly one sentence, even if it is empty.
        """
        tokens, places = tokenize(SEPARATOR.join(texts), self._conventions), text_starts(texts)
        if self._conventions:
            tokens = mend_wrapped_words(tokens, lambda word: word.lower() in self._known)
        first_tokens: Ints = tokens.starts.searchsorted(places)
        if one_sentence_each:
            bounds, documents = first_tokens, np.arange(len(first_tokens))
            check_sentence_length(np.diff(bounds).max(initial=0))
        else:
            bounds = self._sentences.bounds(tokens)
            documents = bounds.searchsorted(first_tokens)
        tokens = replace(tokens, bounds=bounds)
        if self._conventions:
            tokens = detach_periods(tokens, self._conventions)
        for model in self._word_models:
            tokens = model.revise(tokens)
        return Batch(
            tokens.types,
            tokens.type_ids,
            tokens.bounds,
            text=Text(tokens.text, tokens.starts, tokens.ends),
            documents=Documents(
                range(len(texts)), documents, places[:-1], places[1:] - len(SEPARATOR)
            ),
        )

    @cached_property
    def _sentences(self) -> SentenceSplitter:
        learned = self._learned.sentences
        return SentenceSplitter(learned) if learned else default_splitter()

    @cached_property
    def _word_models(self) -> list[PieceJoiner | MultiwordSplitter]:
        tokens, multiwords = self._learned.tokens, self._learned.multiwords
        return [
            *([PieceJoiner(tokens)] if tokens else []),
            *([MultiwordSplitter(multiwords)] if multiwords else []),
        ]

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(map(str.lower, self._vocabulary))
