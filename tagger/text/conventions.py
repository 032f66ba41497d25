"""How a corpus spells and divides its words, so that new text can be made to match."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from tagger.arrays import Ints
from tagger.corpus import Corpus, word_of

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Conventions:
    directs_quotes: bool = False

    @classmethod
    def learn(cls, corpus: Corpus) -> "Conventions":
        words = set(map(word_of, corpus.types))
        return cls("``" in words and '"' not in words)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Conventions":
        return cls(bool(fields["directs_quotes"]))

    def to_dict(self) -> dict[str, Any]:
        return {"directs_quotes": self.directs_quotes}

    def plain(self, words: list[str]) -> list[str]:
        """Each word as the corpus would spell it."""
        return [
            word if word.isascii() else unicodedata.normalize("NFC", word).translate(_STRAIGHT)
            for word in words
        ]

    def direct_quotes(self, words: list[str], offsets: Ints) -> list[str]:
        """The words with each straight double quote made an opening or a closing one."""
        words, opening = list(words), True
        for i, word in enumerate(words):
            if word == '"':
                words[i], opening = "``" if opening else "''", not opening
        return words
