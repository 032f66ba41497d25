"""Tokens and sentences while they are being decided, and the ways to revise them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_from, code_points, ranges
from tagger.core.batch import look_up
from tagger.core.vocabulary import Vocabulary

Pieces = tuple[str, ...]

_CR, _LF = ord("\r"), ord("\n")


@dataclass(frozen=True)
class Tokens:
    """Token i is `types[type_ids[i]]`, at `text[starts[i] : ends[i]]`. Gap i lies before it."""

    text: str
    types: list[str]
    type_ids: Ints
    starts: Ints
    ends: Ints
    bounds: Ints
    """Sentence s holds the tokens `bounds[s] : bounds[s + 1]`."""

    def __len__(self) -> int:
        return len(self.type_ids)

    @cached_property
    def spaced(self) -> Bools:
        """Whether each gap holds white space. The two ends of the text count as if they did."""
        spaced = np.ones(len(self) + 1, bool)
        spaced[1:-1] = self.starts[1:] > self.ends[:-1]
        return spaced

    @cached_property
    def line_breaks(self) -> Ints:
        """How many line ends each gap holds. The two ends of the text count as blank lines."""
        breaks = np.zeros(len(self) + 1, np.int64)
        if "\n" in self.text or "\r" in self.text:
            codes = code_points(self.text + " ")
            ends = (codes <= _CR).nonzero()[0]
            ends = ends[(codes[ends] == _LF) | ((codes[ends] == _CR) & (codes[ends + 1] != _LF))]
            gaps = self.starts.searchsorted(ends)
            np.add.at(breaks, gaps[self.ends.searchsorted(ends, "right") == gaps], 1)
        breaks[0] = breaks[-1] = 2
        return breaks

    def word(self, i: int) -> str:
        return self.types[int(self.type_ids[i])]

    def are(self, words: Sequence[str] | frozenset[str]) -> Bools:
        """Which tokens are one of these words."""
        return np.fromiter(map(words.__contains__, self.types), bool).take(self.type_ids)

    def divide(
        self, at: Ints, pieces: Sequence[Pieces], which: Ints, shared: Bools | None = None
    ) -> "Tokens":
        """Replace each token `at[j]` with `pieces[which[j]]`, which spell it out.

        Where `shared[j]` is true, they need not: they all keep the offsets of the whole token.
        """
        if not len(at):
            return self
        types = Vocabulary.of(self.types)
        piece_ids = types.add(chain.from_iterable(pieces))
        first = bounds_from(np.fromiter(map(len, pieces), np.int64))
        edges = bounds_from(np.fromiter(map(len, chain.from_iterable(pieces)), np.int64))
        counts, copies = first[which + 1] - first[which], np.ones(len(self), np.int64)
        copies[at] = counts
        type_ids, starts, ends = (x.repeat(copies) for x in (self.type_ids, self.starts, self.ends))
        moved = bounds_from(copies)
        places, chosen = ranges(moved[at], counts), ranges(first[which], counts)
        type_ids[places] = piece_ids[chosen]
        own = slice(None) if shared is None else ~shared.repeat(counts)
        origins = starts[places] - edges[first[which]].repeat(counts)
        starts[places[own]] = (origins + edges[chosen])[own]
        ends[places[own]] = (origins + edges[chosen + 1])[own]
        return Tokens(self.text, list(types), type_ids, starts, ends, moved[self.bounds])

    def divide_all(self, pieces: Sequence[Pieces], which: Ints) -> "Tokens":
        """Replace each token i with `pieces[which[i]]`, if those are more than one."""
        divided = np.fromiter(map(len, pieces), np.int64) > 1
        at = divided.take(which).nonzero()[0]
        return self.divide(
            at, look_up(pieces, divided.nonzero()[0]), divided.cumsum()[which[at]] - 1
        )

    def join(self, gaps: Ints) -> "Tokens":
        """Make one token of those on either side of each of these gaps."""
        if not len(gaps):
            return self
        is_open = np.ones(len(self) + 1, bool)
        is_open[gaps] = False
        kept = is_open.nonzero()[0]
        type_ids, starts, ends = (
            self.type_ids[kept[:-1]],
            self.starts[kept[:-1]],
            self.ends[kept[1:] - 1],
        )
        joined, types = (np.diff(kept) > 1).nonzero()[0], Vocabulary.of(self.types)
        extents = map(slice, starts[joined].tolist(), ends[joined].tolist())
        type_ids[joined] = types.add(map(self.text.__getitem__, extents))
        bounds = kept.searchsorted(self.bounds)
        return replace(
            self, types=list(types), type_ids=type_ids, starts=starts, ends=ends, bounds=bounds
        )

    def around(self, at: Ints, reach: int) -> tuple[Ints, Ints]:
        """The tokens within `reach` of these in their sentences, and the bounds of their runs.

        A model tags only such runs, each as if it were a sentence.
        """
        sentences = self.bounds.searchsorted(at, "right")
        low = np.maximum(at - reach, self.bounds[sentences - 1])
        high = np.minimum(at + reach + 1, self.bounds[sentences])
        apart = np.concatenate([[True], low[1:] >= high[:-1], [True]])
        firsts, lengths = low[apart[:-1]], high[apart[1:]] - low[apart[:-1]]
        return ranges(firsts, lengths), bounds_from(lengths)
