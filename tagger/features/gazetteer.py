"""Gazetteers: lists of names whose matches become features."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from tagger.errors import TaggerError
from tagger.features.conventions import plain_characters


class Matcher:
    """Finds entries in a sentence, whatever their case and however they were tokenised."""

    def __init__(self, gazetteers: Mapping[str, Sequence[str]]) -> None:
        self._lists: dict[str, list[str]] = {}
        for name, entries in gazetteers.items():
            for entry in entries:
                self._lists.setdefault(entry, []).append(name)
        self._sorted = sorted(self._lists)

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        """For each word, its place in each match that covers it, such as `city:first`."""
        words = list(map(squeezed, words))
        found: list[list[str]] = [[] for _ in words]
        for first in range(len(words)):
            phrase = ""
            for last in range(first, len(words)):
                phrase += words[last]
                if not words[last] or not self._begins_an_entry(phrase):
                    break
                for name in self._lists.get(phrase, ()):
                    inner = ["inner"] * (last - first - 1)
                    places = ["first", *inner, "last"] if last > first else ["whole"]
                    for token, place in enumerate(places, first):
                        found[token] += [name, f"{name}:{place}"]
        return found

    def _begins_an_entry(self, phrase: str) -> bool:
        place = bisect_left(self._sorted, phrase)
        return place < len(self._sorted) and self._sorted[place].startswith(phrase)


def squeezed(text: str) -> str:
    if not isinstance(text, str):
        raise TaggerError(f"a gazetteer's entry must be a string, not {text!r:.60}")
    return "".join(plain_characters(text).casefold().split())
