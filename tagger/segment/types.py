"""The distinct strings that the segmenter has met, so that the work on each is done once."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, compress, count, filterfalse

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_from, code_points, lengths_of, ranges, renumbered
from tagger.core.vocabulary import Vocabulary
from tagger.models.word_types import WordTypes

Pieces = tuple[str, ...]

UNDIVIDED = 0
"""The number of the division that leaves a string whole."""

_NOT_YET = -1
_NO_RESULTS = np.zeros(0, np.int32)
_FIRST_CHUNKS = 1 << 12
_MOST_ENTRIES, _MOST_CHARACTERS = 400_000, 4_000_000


class TypeTable:
    """Numbers strings, and remembers what functions give for them. It serves one thread."""

    def __init__(self) -> None:
        self._empty()

    def make_room(self) -> None:
        """Forget everything if there is too much. No number that was given out may be in use."""
        entries = len(self.strings) + len(self._bounds)
        if entries > _MOST_ENTRIES or self._characters > _MOST_CHARACTERS:
            self._empty()

    def _empty(self) -> None:
        self._numbers = Vocabulary[str]()
        self.strings: list[str] = []
        self._characters = 0
        self._forget_chunks(_FIRST_CHUNKS)
        self._results: dict[object, Ints] = {}
        # Division d has the pieces `_bounds[d] : _bounds[d + 1]`. A piece is a type and a length.
        self._bounds = array("q", [0, 0])
        self._piece_types, self._piece_lengths = array("i"), array("i")

    def add(self, strings: Iterable[str]) -> Ints:
        """The number of each string."""
        strings = list(strings)
        new = list(dict.fromkeys(filterfalse(self._numbers.__contains__, strings)))
        self._numbers.update(zip(new, count(len(self.strings))))
        self.strings += new
        self._characters += sum(map(len, new))
        if len(new) == len(strings):
            return np.arange(len(self.strings) - len(new), len(self.strings), dtype=np.int32)
        return self._numbers.add(strings)

    def add_chunks(self, text: str, separators: Bools) -> tuple[Ints, Ints, Ints]:
        """The type, start and end of each run of characters that are not separators.

        Chunks are known by their hashes, so that only new ones become strings. `separators` is
        indexed by code point, and its last entry stands for all those above it.
        """
        characters = code_points(text + " ")
        ends = separators.take(characters, mode="clip").nonzero()[0]
        while not (numbered := self._chunks.number_packed(characters, ends, len(ends))):
            self._forget_chunks(max(8 * len(self._chunk_types), len(ends)))
        (chunks, new), starts = numbered, np.concatenate([[0], ends[:-1] + 1])
        if len(new):
            extents = map(slice, starts[new].tolist(), ends[new].tolist())
            self._chunk_types[chunks[new]] = self.add(map(text.__getitem__, extents))
        filled = (starts < ends).nonzero()[0]
        return self._chunk_types.take(chunks.take(filled)), starts.take(filled), ends.take(filled)

    def _forget_chunks(self, capacity: int) -> None:
        self._chunks, self._chunk_types = WordTypes(capacity - 1, 0), np.zeros(capacity, np.int32)

    def distinct(self, type_ids: Ints) -> tuple[list[str], Ints]:
        """The strings that these ids stand for, each once, and the ids as indices into those."""
        used, indices = renumbered(type_ids, len(self.strings))
        return self._strings_of(used), indices

    def values(self, function: Callable[[str], int], type_ids: Ints) -> Ints:
        """`function` of each type. It must give a truth value or a number from 0."""
        return self._cached(function, type_ids, lambda new: np.fromiter(map(function, new), int))

    def are(self, strings: Iterable[str], type_ids: Ints) -> Bools:
        """Which of the types are among a few strings."""
        found = np.zeros(len(type_ids), bool)
        for string in filter(self._numbers.__contains__, strings):
            found |= type_ids == self._numbers[string]
        return found

    def mapped(self, function: Callable[[str], str], type_ids: Ints) -> Ints:
        """The type that `function` makes of each type."""
        return self._cached(function, type_ids, lambda new: self.add(map(function, new)))

    def divisions(self, function: Callable[[str], Pieces], type_ids: Ints) -> Ints:
        """The number of the division that `function` makes of each type."""
        return self._cached(function, type_ids, lambda new: self.number(list(map(function, new))))

    def number(self, divisions: Sequence[Pieces]) -> Ints:
        """A new number for each of these divisions, unless it has only one piece."""
        numbers, divided = np.full(len(divisions), UNDIVIDED), lengths_of(divisions) > 1
        if several := list(compress(divisions, divided.tolist())):
            first, pieces = len(self._bounds) - 1, list(chain.from_iterable(several))
            numbers[divided] = np.arange(first, first + len(several))
            self._bounds.extend(accumulate(map(len, several), initial=self._bounds.pop()))
            self._piece_types.extend(self.add(pieces).tolist())
            self._piece_lengths.extend(map(len, pieces))
        return numbers

    def pieces(self, divisions: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Each division's number of pieces; and each piece's type, start and end in its string."""
        bounds = np.asarray(self._bounds)
        firsts = bounds.take(divisions)
        counts = bounds.take(divisions + 1) - firsts
        places = ranges(firsts, counts)
        type_ids = np.asarray(self._piece_types).take(places)
        lengths = np.asarray(self._piece_lengths).take(places)
        edges = bounds_from(lengths)
        ends = edges[1:] - edges[counts.cumsum() - counts].repeat(counts)
        return counts, type_ids, ends - lengths, ends

    def _cached(self, key: object, type_ids: Ints, compute: Callable[[list[str]], Ints]) -> Ints:
        known = self._results.get(key, _NO_RESULTS)
        if len(known) < len(self.strings):
            room = np.full(len(self.strings) + 1, _NOT_YET, np.int32)
            known = self._results[key] = np.append(known, room)
        found = known.take(type_ids)
        if len(missing := (found == _NOT_YET).nonzero()[0]):
            new, _ = renumbered(type_ids.take(missing), len(self.strings))
            known[new] = compute(self._strings_of(new))
            found = known.take(type_ids)
        return found

    def _strings_of(self, type_ids: Ints) -> list[str]:
        return list(map(self.strings.__getitem__, type_ids.tolist()))
