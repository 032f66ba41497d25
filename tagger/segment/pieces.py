"""Tokens as a corpus has them: the rules' tokens are cut into pieces, which a model joins again.

A piece is a run of letters, a run of digits or any other character, and in a script without spaces
a single letter. The model tags only the pieces around those kinds of gap where the rules erred in
training: every gap in Chinese, the spaces in Vietnamese, and few in English.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

from tagger.core.arrays import Bools, Ints, examples
from tagger.core.batch import Batch, look_up
from tagger.core.vocabulary import Vocabulary
from tagger.features.conventions import UNSPACED, plain_characters
from tagger.kernels.hash_table import numbered
from tagger.kernels.hashing import hashed
from tagger.models.decoder import Decoder
from tagger.models.segmentation import TokenModel
from tagger.segment.chunks import compiled, is_indivisible, is_simple
from tagger.segment.tokens import Tokens
from tagger.segment.types import Pieces

STATES = 4
JOINED, CUT, SPACED, SENTENCE_START = range(STATES)
"""What the rules make of a gap."""
FIXED = "fixed"
"""The kind of a URL, an address or an emoji, which is never cut or joined."""
PLACES = ("middle", "last", "first", "whole")
"""Each of the model's labels starts with one of these places in a token."""
COLUMNS = ("kind", "state", "starting", "ending", "spanning")
REACH = 2
LONGEST_WORD = 8  # Longer words, in pieces, are not looked for in the text.

_PIECE = rf"(?:(?!{UNSPACED})\p{{L}}[\p{{M}}\p{{Cf}}]*+)++|\d++|\X"
_MULTIPLIER = 0x5851F42D4C957F2D


class PiecedText:
    """The pieces of some tokens, with each one's kind and the state of the gap before it."""

    def __init__(self, tokens: Tokens) -> None:
        self.pieces = cut = tokens.divide(_cut)
        self.states = np.full(len(cut) + 1, JOINED)
        self.states[cut.starts.searchsorted(tokens.starts)] = CUT + tokens.spaced[:-1]
        self.states[cut.bounds] = SENTENCE_START
        self.kinds, self._kind_ids = cut.types.distinct(cut.types.mapped(_kind, cut.type_ids))

    def gap_kinds(self, kinds: Vocabulary[str]) -> Ints:
        """An index into [kinds + 1, states, kinds + 1] for each gap but the two at the ends."""
        own = np.array([kinds.get(kind, len(kinds)) for kind in self.kinds], np.int64)
        own = own.take(self._kind_ids)
        found: Ints = (own[:-1] * STATES + self.states[1:-1]) * (len(kinds) + 1) + own[1:]
        return found

    def runs(self, near: Ints) -> list[Ints]:
        """For n from 2 up, a hash of the n pieces that start at each of these, in lower case."""
        pieces, ids = self.pieces.types.distinct(self.pieces.type_ids[near])
        runs = [own := hashed(list(map(str.lower, pieces)))[ids]]
        for length in range(2, LONGEST_WORD + 1):
            runs.append(runs[-1][:-1] * _MULTIPLIER + own[length - 1 :])
        return runs[1:]

    def batch(self, near: Ints, bounds: Ints, is_word: Sequence[Bools]) -> Batch:
        """What the model sees of these pieces. `is_word` says which of their `runs` are words.

        The columns are the piece's kind, its gap's state, and the length of the longest known word
        that starts with it, that ends with it, and that spans the gap before it.
        """
        columns = np.zeros((4, len(near)), np.int64)
        columns[0], run_ends = self.states[near], bounds[1:].repeat(np.diff(bounds))
        for length, found in enumerate(is_word, 2):
            firsts = found.nonzero()[0]
            firsts = firsts[firsts + length <= run_ends[firsts]]
            columns[1, firsts] = columns[2, firsts + length - 1] = min(length, 4)
            columns[3, firsts[:, None] + np.arange(1, length)] = min(length, 4)
        pieces, piece_ids = self.pieces.types.distinct(self.pieces.type_ids[near])
        keys = np.ravel_multi_index((piece_ids, *columns), (len(pieces), 5, 5, 5, 5))
        types, type_ids = numbered(keys)
        example = examples(type_ids, len(types))
        fields = [
            look_up(pieces, piece_ids[example]),
            look_up(self.kinds, self._kind_ids[near[example]]),
        ]
        fields += [look_up("01234", column[example]) for column in columns]
        return Batch(list(zip(*fields, strict=True)), type_ids, bounds)


class PieceJoiner:
    def __init__(self, learned: TokenModel) -> None:
        self._decoder, self._words = Decoder(learned.model), learned.words
        self._kinds = kinds = Vocabulary[str]()
        gaps = [(kinds[left], state, kinds[right]) for left, state, right in learned.doubtful]
        self._doubtful = np.zeros((len(kinds) + 1, STATES, len(kinds) + 1), bool)
        self._doubtful[tuple(zip(*gaps, strict=True))] = True
        self._goes_on = np.array([x.startswith(PLACES[:2]) for x in learned.model.tagset.labels])

    def revise(self, tokens: Tokens) -> Tokens:
        text = PiecedText(tokens)
        gaps = self._doubtful.take(text.gap_kinds(self._kinds)).nonzero()[0] + 1
        if not len(gaps):
            return tokens
        near, bounds = text.pieces.around(gaps, REACH)
        is_word = [
            self._words.take(self._words.searchsorted(run), mode="clip") == run
            for run in text.runs(near)
        ]
        label_ids = self._decoder.predict(text.batch(near, bounds, is_word)).label_ids
        joined = text.states == JOINED
        joined[gaps] = self._goes_on[label_ids[near.searchsorted(gaps)]]
        return text.pieces.join(joined.nonzero()[0])


def _cut(token: str) -> Pieces:
    if is_simple(token) or is_indivisible(token) or len(token.split()) > 1:
        return (token,)
    return tuple(compiled(_PIECE).findall(token))


def _kind(piece: str) -> str:
    """A letter's case, or its script if that has no spaces; `0` for digits; or else the mark."""
    if not is_simple(piece):
        if is_indivisible(piece):
            return FIXED
        if compiled(UNSPACED).match(piece):
            script = unicodedata.name(piece[0], "CJK").split()[0]
            return f"{script} 0" if piece[0].isnumeric() else script
    if piece[0].isalpha():
        return "X" if piece[0].isupper() else "x"
    return "0" if piece[0].isdecimal() else plain_characters(piece)
