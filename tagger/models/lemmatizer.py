"""Lemmas. A word that training had with the same analysis keeps its lemma from there.

For any other word, each edit that fits gives a candidate, and a linear model picks one. Its best
evidence is whether the candidate is the lemma of other words. The choices differ from word to
word, so they are ranked here rather than made the tags of a `Model`.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints, bounds_from, lengths_of
from tagger.core.batch import look_up
from tagger.features.conventions import Conventions
from tagger.kernels.hashing import packed

WEIGHT_BITS = 18
"""Features are hashed to this many bits, and need no table of names."""

_LONGEST_ENDING = 20
_REMEMBERED_GUESSES = 1 << 16
_MULTIPLIER = 0x1E3779B97F4A7C15
_NO_EDIT, _RARE_EDIT = -1, -2

_Edits = tuple[tuple[int, str, str, str], ...]
"""Some edits of one ending: each one's number, old start, new start and new end."""

_FEATURES = [
    *("edit pos", "edit analysis", "edit shape", "edit stem1 analysis", "edit stem2 analysis"),
    *("edit stem1", "edit stem2", "edit stem3", "edit stem4"),
    *("known pos", "known cut shape", "known length", "known analysis unchanged", "known longer"),
    *("case shape analysis", "case shape known pos", "case shape listed pos"),
    *("end1 pos", "end2 pos", "end3 pos", "end4 pos", "length pos"),
    *("cut analysis", "stem1 ending1 known", "ending2 pos"),
]
"""Each joins some of the attributes in `candidates`. Saved weights depend on this order."""


class Edit(NamedTuple):
    """How lower-case words of one part of speech became lemmas: `ge-` goes, `-t` turns to `-en`."""

    pos: int
    old_start: str
    new_start: str
    old_end: str
    new_end: str
    seen_once: bool = False


class Candidates(NamedTuple):
    lemmas: list[str]
    word: Ints
    """Which word each candidate is for."""
    first: Ints
    """Where each word's candidates start."""
    features: Ints  # [features, candidates]


plain = Conventions().plain
"""Words with straight quotes, composed accents and no line breaks, whatever the corpus."""


def lower(word: str) -> str:
    """Lower case of the same length: Python turns this one capital into two characters."""
    return word.replace("İ", "i").lower()


@dataclass(frozen=True, eq=False)
class Lemmatizer:
    words: list[str]
    analyses: Ints
    lemmas: list[str]
    """The dictionary: `words[i]` with `analyses[i]` has `lemmas[i]`."""
    pos: Ints
    """The number of each analysis's part of speech."""
    edits: list[Edit]
    weights: Floats

    def __post_init__(self) -> None:
        if (
            not self.analyses.shape == (len(self.words),) == (len(self.lemmas),)
            or not ((self.analyses >= 0) & (self.analyses < len(self.pos))).all()
            or self.weights.shape != (1 << WEIGHT_BITS,)
        ):
            raise ValueError("the lemmatizer's tables disagree")

    def lemmatize(self, words: list[str], analyses: Ints) -> list[str]:
        """A word that is new as it was typed is taken in its plain form: `l’` as `l'`."""
        pairs, table = list(zip(words, analyses.tolist(), strict=True)), self._table
        lemmas: list[Any] = list(map(table.get, pairs))
        if new := [i for i, lemma in enumerate(lemmas) if lemma is None]:
            spellings = plain([words[i] for i in new])
            respelled = [(word, pairs[i][1]) for word, i in zip(spellings, new, strict=True)]
            if unknown := [pair for pair in respelled if pair not in table]:
                table.update(zip(unknown, self._guesses(unknown), strict=True))
            for i, pair in zip(new, respelled, strict=True):
                lemmas[i] = table[pairs[i]] = table[pair]
            if len(table) > len(self.words) + _REMEMBERED_GUESSES:
                vars(self).pop("_table", None)  # The next call starts again from the dictionary.
        return lemmas

    def _guesses(self, pairs: list[tuple[str, int]]) -> list[str]:
        words, analyses = zip(*pairs, strict=True)
        found = self.candidates(list(words), np.array(analyses))
        scores = self.weights[found.features].sum(axis=0)
        best = np.lexsort((-scores, found.word))[found.first].tolist()
        return [unicodedata.normalize("NFC", found.lemmas[i]) for i in best]

    def candidates(
        self, words: list[str], analyses: Ints, truths: Sequence[str] = ()
    ) -> Candidates:
        """The lemmas that the words may have, with their features.

        Training gives the true lemmas, and each word is then treated as if it were new: what the
        dictionary knows from that word alone is left out.
        """
        pos, lowered = self.pos[analyses], list(map(lower, words))
        choices = list(map(self._choices, words, lowered, pos.tolist(), truths or repeat(None)))
        lemmas, sizes = list(chain.from_iterable(choices)), lengths_of(choices)
        first, owner = bounds_from(sizes)[:-1], np.arange(len(words)).repeat(sizes)
        origins = chain.from_iterable(chain.from_iterable(map(dict.values, choices)))
        edits, stops, cases = np.fromiter(origins, np.int64).reshape(-1, 3).T
        unchanged = np.fromiter(map(eq, lemmas, look_up(words, owner)), bool)
        uses = self._uses(lemmas, owner, pos, lowered)
        if truths:
            uses -= np.fromiter(map(eq, lemmas, look_up(truths, owner)), bool)
        with_any_pos, with_pos, with_word = uses
        known_before = np.cumsum(with_pos > 0) - (with_pos > 0)
        shapes = [
            w.islower() + 2 * w.isupper() + 4 * w[:1].isupper() + 8 * w.isalpha() for w in words
        ]
        letters, ends, lengths = _spelled(lowered)
        lemma_letters, lemma_ends, lemma_lengths = _spelled(lemmas)
        cuts = lengths[owner] - stops
        attributes = {
            "edit": edits,
            "case": cases,  # Lower case, capitalised, or as the word has it.
            "pos": pos[owner],
            "analysis": analyses[owner],
            "shape": np.array(shapes)[owner],
            "cut": cuts,  # How many letters the word loses at its end.
            "length": np.minimum(lemma_lengths, 10),
            "unchanged": unchanged,
            # How often it is the lemma of other words, and whether with other parts of speech.
            "known": 2 * np.digitize(with_pos, (1, 2, 4, 10)) + (with_any_pos > with_pos),
            "listed": with_word > 0,  # The word has this lemma in another case or analysis.
            # How many known lemmas keep more of the word.
            "longer": np.minimum(known_before - known_before[first][owner], 2),
            # The letters before the cut and after it, and the lemma's last letters.
            **_runs("stem", letters, ends[owner] - cuts - 1, -1, stops),
            **_runs("ending", letters, ends[owner] - cuts, 1, cuts),
            **_runs("end", lemma_letters, lemma_ends - 1, -1, lemma_lengths),
        }
        keys = np.repeat(np.arange(1, len(_FEATURES) + 1)[:, None] << 40, len(lemmas), axis=1)
        for key, feature in zip(keys, _FEATURES, strict=True):
            for name in feature.split():
                key += attributes[name]
                key *= _MULTIPLIER
        return Candidates(lemmas, owner, first, keys >> 64 - WEIGHT_BITS & (1 << WEIGHT_BITS) - 1)

    def _choices(
        self, word: str, low: str, pos: int, truth: str | None
    ) -> dict[str, tuple[int, int, int]]:
        """Each lemma that an edit makes of the word, with the edit, its cut and the letter case."""
        edits, counts = self._edits_by_ending.get(pos, {}), self._counts
        choices: dict[str, tuple[int, int, int]] = {}
        for stop in range(len(low), max(len(low) - _LONGEST_ENDING, 0) - 1, -1):
            stem, fitting = low[:stop], edits.get(low[stop:], ())
            # An ending that training never saw may be cut too, if a known lemma is left.
            if stem == low or (stem in counts and counts.get((stem, pos), 0) > (stem == truth)):
                fitting = (*fitting, (_NO_EDIT, "", "", ""))
            for edit, old_start, new_start, new_end in fitting:
                if old_start and not stem.startswith(old_start):
                    continue
                lemma = new_start + stem[len(old_start) :] + new_end
                is_own_edit = truth and edit == _RARE_EDIT and lemma == lower(truth)
                if is_own_edit or not (lemma or edit == _NO_EDIT):
                    continue
                choices.setdefault(lemma, (edit, stop, 0))
                if word != low:
                    as_typed = new_start + word[len(old_start) : stop] + new_end
                    choices.setdefault(lemma.capitalize(), (edit, stop, 1))
                    choices.setdefault(as_typed, (edit, stop, 2))
        return choices

    def _uses(self, lemmas: list[str], owner: Ints, pos: Ints, words: list[str]) -> Ints:
        """The dictionary's entries with each lemma: all, with its part of speech, with its word."""
        uses, count = np.zeros((3, len(lemmas)), np.int64), self._counts.get
        uses[0] = np.fromiter(map(count, lemmas, repeat(0)), np.int64)
        known = uses[0].nonzero()[0]
        for row, others in (1, pos.tolist()), (2, words):
            pairs = zip(look_up(lemmas, known), look_up(others, owner[known]), strict=True)
            uses[row, known] = np.fromiter(map(count, pairs, repeat(0)), np.int64)
        return uses

    @cached_property
    def _table(self) -> dict[tuple[str, int], str]:
        """The dictionary, and the guesses made lately."""
        pairs = zip(self.words, self.analyses.tolist(), strict=True)
        return dict(zip(pairs, self.lemmas, strict=True))

    @cached_property
    def _counts(self) -> Counter[str | tuple[str, int | str]]:
        """The dictionary's entries for each lemma, (lemma, part of speech) and (lemma, word)."""
        with_pos = zip(self.lemmas, self.pos[self.analyses].tolist(), strict=True)
        with_word = zip(self.lemmas, map(lower, self.words), strict=True)
        return Counter(chain(self.lemmas, with_pos, with_word))

    @cached_property
    def _edits_by_ending(self) -> dict[int, dict[str, _Edits]]:
        """For each part of speech, the edits that replace each ending."""
        table: dict[int, dict[str, _Edits]] = {}
        for number, (pos, old_start, new_start, old_end, new_end, rare) in enumerate(self.edits):
            entry = _RARE_EDIT if rare else number, old_start, new_start, new_end
            by_ending = table.setdefault(pos, {})
            by_ending[old_end] = (*by_ending.get(old_end, ()), entry)
        return table


def _spelled(words: list[str]) -> tuple[Ints, Ints, Ints]:
    """The words' letters end to end, where each word ends, and its length."""
    letters, ends = packed(words)
    return letters, ends, np.diff(ends, prepend=-1) - 1


def _runs(name: str, letters: Ints, start: Ints, step: int, room: Ints) -> dict[str, Ints]:
    """Hashes of the 1 to 4 letters from each `start`, but of no more than `room` letters."""
    runs: dict[str, Ints] = {}
    key = np.zeros(len(start), np.int64)
    for n in range(4):
        key = key * _MULTIPLIER + letters.take(start + n * step, mode="clip") * (n < room)
        runs[f"{name}{n + 1}"] = key
    return runs
