"""Gazetteers: lists of names whose matches become features."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagger.errors import TaggerError
from tagger.features.conventions import plain_characters
from tagger.features.phrases import PhraseMatcher


class Matcher:
    """Finds entries in a sentence, whatever their case and however they were tokenised."""

    def __init__(self, gazetteers: Mapping[str, Sequence[str]]) -> None:
        lists: dict[str, list[str]] = {}
        for name, entries in gazetteers.items():
            for entry in entries:
                lists.setdefault(entry, []).append(name)
        self._names = list(lists.values())
        self._phrases = PhraseMatcher(list(lists), squeezed, keeps_words_apart=False)

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        """For each word, its place in each match that covers it, such as `city:first`."""
        found: list[list[str]] = [[] for _ in words]
        matches = self._phrases.find(words, np.array([0, len(words)]))
        for start, end, entry in zip(*(column.tolist() for column in matches), strict=True):
            inner = ["inner"] * (end - start - 2)
            places = ["first", *inner, "last"] if end - start > 1 else ["whole"]
            for name in self._names[entry]:
                for word, place in enumerate(places, start):
                    found[word] += [name, f"{name}:{place}"]
        return found


def squeezed(text: str) -> str:
    """The text in lower case and plain characters, with no spaces."""
    if not isinstance(text, str):
        raise TaggerError(f"a gazetteer's entry must be a string, not {text!r:.60}")
    return "".join(plain_characters(text).casefold().split())
