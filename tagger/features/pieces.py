"""Dividing words into a transformer's pieces, with a tokenizer of the `tokenizers` library.

Pieces are two arrays: each piece's number, and the position of the word that it belongs to.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from tagger.core.arrays import Ints, lengths_of
from tagger.core.batch import look_up

_FORMAT_1_PIECE, _FORMAT_1_WORD = 24, 60  # The most characters that release 0.1 read of each.
_WORDS_AND_MARKS = re.compile("[A-Za-z0-9]+|.").findall


def adapt_to_words(tokenizer: Any) -> None:
    """Make a tokenizer divide each word of a list as it would in the middle of a sentence."""
    from tokenizers import normalizers

    tokenizer.no_padding()
    tokenizer.no_truncation()
    in_text = tokenizer.encode("a a", add_special_tokens=False).ids
    alone, _ = divide(tokenizer, ["a"])
    if in_text[-len(alone) :] != alone.tolist():  # Its pieces include the space before a word.
        steps = [tokenizer.normalizer] if tokenizer.normalizer else []
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(" "), *steps])


def encodable(words: Iterable[str]) -> list[str]:
    """The library refuses lone surrogates, which stand for bytes that could not be decoded."""
    return [word.encode(errors="replace").decode() for word in words]


def divide(tokenizer: Any, words: list[str]) -> tuple[Ints, Ints]:
    encoding = tokenizer.encode(encodable(words), is_pretokenized=True, add_special_tokens=False)
    return np.array(encoding.ids, np.int64), np.array(encoding.word_ids, np.int64)


class WordDivider:
    """Gives what `divide` gives, in another order, and for BERT's tokenizer in half the time.

    Most of that tokenizer's time goes on preparing the text. All that it does to printable ASCII is
    to set each mark apart, and perhaps to lower the case, so such words go straight to its model.
    """

    def __init__(self, tokenizer_json: str) -> None:
        from tokenizers import Tokenizer, normalizers, pre_tokenizers

        self._tokenizer = tokenizer = Tokenizer.from_str(tokenizer_json)
        normalizer: Any = tokenizer.normalizer
        is_bert = isinstance(normalizer, normalizers.BertNormalizer)
        is_bert &= isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
        self._lowers_case = is_bert and normalizer.lowercase
        # The library looks for added tokens, such as [CLS], before anything else.
        starts = {re.escape(x.content[:1]) for x in tokenizer.get_added_tokens_decoder().values()}
        unusual = "|".join(["[^!-~]", *starts]) if is_bert else ""  # That matches every word.
        self._needs_preparing = re.compile(unusual, re.IGNORECASE | re.ASCII).search

    def __call__(self, words: list[str]) -> tuple[Ints, Ints]:
        is_unusual = np.fromiter(map(bool, map(self._needs_preparing, words)), bool)
        plain, unusual = (~is_unusual).nonzero()[0], is_unusual.nonzero()[0]
        texts = look_up(words, plain)
        parts = list(map(_WORDS_AND_MARKS, map(str.lower, texts) if self._lowers_case else texts))
        tokens = list(map(self._tokenizer.model.tokenize, chain.from_iterable(parts)))
        pieces: Ints = np.fromiter(map(attrgetter("id"), chain.from_iterable(tokens)), np.int64)
        word_ids = plain.repeat(lengths_of(parts)).repeat(lengths_of(tokens))
        if not len(unusual):
            return pieces, word_ids
        more, their_words = divide(self._tokenizer, look_up(words, unusual))
        return np.append(pieces, more), np.append(word_ids, unusual[their_words])


def longest_pieces(numbers: Mapping[str, int], words: list[str]) -> tuple[Ints, Ints]:
    """Divide words as release 0.1 did, for the models that it trained.

    The longest piece comes first, and a character that begins no piece is passed over. A piece
    that continues a run of letters and digits is spelled with `##` before it.
    """
    pieces, word_ids = [], []
    for word_id, word in enumerate(words):
        word, start = word[:_FORMAT_1_WORD], 0
        while start < len(word):
            prefix = "##" if start and word[start - 1 : start + 1].isalnum() else ""
            for end in range(min(start + _FORMAT_1_PIECE, len(word)), start, -1):
                if (piece := prefix + word[start:end]) in numbers:
                    pieces.append(numbers[piece])
                    word_ids.append(word_id)
                    break
            start = end
    return np.array(pieces, np.int64), np.array(word_ids, np.int64)
