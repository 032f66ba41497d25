"""The sentences on which taggers differ, laid side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.corpus import Corpus
from tagger.core.display import clip
from tagger.core.spans import Spans
from tagger.core.vocabulary import Vocabulary
from tagger.evaluation.mistakes import NO_SPAN, type_name
from tagger.evaluation.prediction import Prediction, covered, words_of

_TOKENS = 80
_PLACES = 8


class Place(NamedTuple):
    """A word, or a stretch that holds whole spans, and what each tagger made of it."""

    before: str
    """The words since the place before."""
    text: str
    gold: str
    answers: list[str]
    right: list[bool]


class Disagreement(NamedTuple):
    sentence: int
    """Counted from 1."""
    places: list[Place]
    after: str


def disagreements(predictions: Sequence[Prediction], limit: int) -> tuple[list[Disagreement], int]:
    """Up to `limit` such sentences, evenly spread, and how many there are in all.

    A tagger on its own is set against the gold labels.
    """
    corpus = predictions[0].corpus
    sides = [predictions[0].gold, *(prediction.fitting() for prediction in predictions)]
    contested = _contested(sides[1:] if len(predictions) > 1 else sides, corpus.token_count)
    inside = np.zeros(corpus.token_count + 1, bool)  # A span runs across the gap before a token.
    for side in sides:
        inside[:-1] |= covered(side._replace(start=side.start + 1), corpus.token_count)
    sentences = np.unique(corpus.sentence_of(np.flatnonzero(contested)))
    chosen = sentences[np.linspace(0, len(sentences) - 1, min(limit, len(sentences)), dtype=int)]
    shown = [_lay_out(corpus, s, sides, contested, inside) for s in chosen.tolist()]
    return shown, len(sentences)


def _contested(sides: Sequence[Spans], tokens: int) -> Bools:
    """The tokens at which an item starts that is not common to all sides."""
    numbers = Vocabulary[str]()

    def keys(side: Spans) -> Ints:
        key = np.zeros(tokens, np.int64)
        key[side.start] = (
            side.end + (tokens + 1) * numbers.add(side.types).astype(np.int64)[side.type_ids]
        )
        return key

    first, contested = keys(sides[0]), np.zeros(tokens, bool)
    for side in sides[1:]:
        contested |= keys(side) != first
    return contested


def _lay_out(
    corpus: Corpus, sentence: int, sides: Sequence[Spans], contested: Bools, inside: Bools
) -> Disagreement:
    def text(start: int, end: int) -> str:
        """Of a long stretch, only its two ends."""
        if end - start > _TOKENS:
            return f"{text(start, start + _TOKENS // 4)} … {text(end - _TOKENS // 4, end)}"
        return " ".join(map(clip, words_of(corpus, start, end)))

    def cell(items: list[tuple[int, int, str]], whole: tuple[int, int]) -> str:
        parts = [
            clip(name) if (start, end) == whole else f"{clip(name)} [{text(start, end)}]"
            for start, end, name in items
        ]
        return clip(", ".join(parts), 200) or NO_SPAN

    done, last = corpus.bounds[sentence : sentence + 2].tolist()
    cuts = done + np.flatnonzero(~inside[done : last + 1])
    stretches = np.flatnonzero(np.logical_or.reduceat(contested[done:last], cuts[:-1] - done))
    places = []
    for i in stretches[:_PLACES]:
        start, end = cuts[i : i + 2].tolist()
        gold, *found = (_between(side, start, end) for side in sides)
        answers, right = [cell(f, (start, end)) for f in found], [f == gold for f in found]
        places.append(
            Place(text(done, start), text(start, end), cell(gold, (start, end)), answers, right)
        )
        done = end
    return Disagreement(sentence + 1, places, text(done, last))


def _between(side: Spans, start: int, end: int) -> list[tuple[int, int, str]]:
    first, last = side.start.searchsorted([start, end])
    return [
        (int(side.start[i]), int(side.end[i]), type_name(side.types[side.type_ids[i]]))
        for i in range(first, last)
    ]
