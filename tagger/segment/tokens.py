"""Tokens and sentences while they are being decided, and the ways to revise them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_from, code_points, ranges
from tagger.segment.types import Pieces, TypeTable

_CR, _LF = ord("\r"), ord("\n")


@dataclass(frozen=True)
class Tokens:
    """Token i has the type `type_ids[i]` and lies at `text[starts[i] : ends[i]]`, after gap i."""

    text: str
    types: TypeTable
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
        return self.types.strings[int(self.type_ids[i])]

    def values(self, function: Callable[[str], int]) -> Ints:
        """`function` of each token, which is called only once for each type."""
        return self.types.values(function, self.type_ids)

    def are(self, words: frozenset[str]) -> Bools:
        """Which tokens are one of these words."""
        return self.types.are(words, self.type_ids)

    def divide(self, function: Callable[[str], Pieces], at: Ints | None = None) -> "Tokens":
        """Replace all tokens, or those `at` some places, with the pieces that `function` gives."""
        divisions = self.types.divisions(
            function, self.type_ids if at is None else self.type_ids[at]
        )
        divided = divisions.nonzero()[0]
        return self.apply(divisions[divided], divided if at is None else at[divided])

    def apply(self, divisions: Ints, at: Ints, shared: Bools | None = None) -> "Tokens":
        """Divide each token `at[j]` by `divisions[j]`, whose pieces spell it out.

        Where `shared[j]` is true, they need not: they all keep the offsets of the whole token.
        """
        if not len(at):
            return self
        counts, piece_ids, piece_starts, piece_ends = self.types.pieces(divisions)
        copies = np.ones(len(self), np.int64)
        copies[at] = counts
        moved, sources = bounds_from(copies), np.arange(len(self)).repeat(copies)
        type_ids, starts, ends = (x.take(sources) for x in (self.type_ids, self.starts, self.ends))
        places = ranges(moved[at], counts)
        type_ids[places] = piece_ids
        own = slice(None) if shared is None else ~shared.repeat(counts)
        origins = starts[places := places[own]]
        starts[places], ends[places] = origins + piece_starts[own], origins + piece_ends[own]
        return Tokens(self.text, self.types, type_ids, starts, ends, moved[self.bounds])

    def join(self, gaps: Ints) -> "Tokens":
        """Make one token of those on either side of each of these gaps."""
        if not len(gaps):
            return self
        is_open = np.ones(len(self) + 1, bool)
        is_open[gaps] = False
        kept = is_open.nonzero()[0]
        type_ids, starts = self.type_ids[kept[:-1]], self.starts[kept[:-1]]
        ends, joined = self.ends[kept[1:] - 1], (np.diff(kept) > 1).nonzero()[0]
        extents = map(slice, starts[joined].tolist(), ends[joined].tolist())
        type_ids[joined] = self.types.add(map(self.text.__getitem__, extents))
        return Tokens(self.text, self.types, type_ids, starts, ends, kept.searchsorted(self.bounds))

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
