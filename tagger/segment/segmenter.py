"""From raw texts to a batch of sentences and words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tagger.core.arrays import Ints, bounds_from, lengths_of
from tagger.core.batch import Batch, Documents, Text
from tagger.core.corpus import check_sentence_length
from tagger.features.conventions import Conventions
from tagger.features.lexicon import Lexicon
from tagger.models.decoder import Pool
from tagger.models.segmentation import Segmentation
from tagger.segment.chunks import ChunkSplitter
from tagger.segment.multiwords import MultiwordSplitter
from tagger.segment.pieces import PieceJoiner
from tagger.segment.sentences import SentenceSplitter, default_splitter
from tagger.segment.tokenizer import mend_words, settle_periods, tokenize
from tagger.segment.types import TypeTable

SEPARATOR = "\n\n"
"""What stands between two texts in a batch's `text.string`."""


def text_starts(texts: Sequence[str]) -> Ints:
    """Where each text starts in the string of their batch, and where one more would."""
    return bounds_from(lengths_of(texts) + len(SEPARATOR))


class Segmenter:
    """Divides text as a corpus does. Threads may share one."""

    def __init__(
        self,
        conventions: Conventions | None,
        learned: Segmentation | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        """With no `conventions`, tokens are parted at spaces and tabs only.

        `learned` is what the corpus's raw text taught. `lexicon` counts the corpus's words, which
        tells a word that is hyphenated at the end of a line from a compound.
        """
        self._conventions, self._lexicon = conventions, lexicon
        self._learned = learned or Segmentation()
        self._chunks = ChunkSplitter(conventions) if conventions else None
        self._tables = Pool(TypeTable)

    def segment(self, texts: Sequence[str], one_sentence_each: bool = False) -> Batch:
        """A batch with a document for each text. A text is divided as it would be alone.

        With `one_sentence_each`, every text is exactly one sentence, even if it is empty.
        """
        return self._tables.use(self._segment, texts, one_sentence_each)

    def _segment(self, types: TypeTable, texts: Sequence[str], one_sentence_each: bool) -> Batch:
        """Tokens by rule, then sentences, then the corpus's own tokens and multiword tokens."""
        types.make_room()
        tokens, places = tokenize(SEPARATOR.join(texts), self._chunks, types), text_starts(texts)
        if self._chunks:
            tokens = mend_words(tokens, self._count)
        first_tokens: Ints = tokens.starts.searchsorted(places)
        if one_sentence_each:
            bounds, documents = first_tokens, np.arange(len(first_tokens))
            check_sentence_length(np.diff(bounds).max(initial=0))
        else:
            bounds = self._sentences.bounds(tokens)
            documents = bounds.searchsorted(first_tokens)
        tokens = replace(tokens, bounds=bounds)
        if self._conventions:
            tokens = settle_periods(tokens, self._conventions, self._count)
        for model in self._word_models:
            tokens = model.revise(tokens)
        ends = places[1:] - len(SEPARATOR)
        return Batch(
            *types.distinct(tokens.type_ids),
            tokens.bounds,
            text=Text(tokens.text, tokens.starts, tokens.ends),
            documents=Documents(range(len(texts)), documents, places[:-1], ends),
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

    def _count(self, word: str) -> float:
        return self._lexicon.frequencies.get(word.lower(), 0) if self._lexicon else 0
