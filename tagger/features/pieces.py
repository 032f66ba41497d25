"""Dividing words into a transformer's pieces, with a tokenizer of the `tokenizers` library.

Pieces are two arrays: each piece's number, and the position of the word that it belongs to.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tagger.core.arrays import Ints

_FORMAT_1_PIECE, _FORMAT_1_WORD = 24, 60  # The most characters that release 0.1 read of each.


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
