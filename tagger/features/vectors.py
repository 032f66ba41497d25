"""Word vectors, as a model holds them: a small table of integers, and the words of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints
from tagger.kernels.hash_table import Table, build_index, number_of
from tagger.kernels.hashing import NO_PREFIX, finish, hashed, mix, packed, start_of
from tagger.kernels.jit import inline, kernel

DIMENSIONS = 128
CONTINUES = "##"
_STEPS = 3.0  # Quantisation steps in one standard deviation.
_LENGTH = 3.0  # A vector counts for about as much as this many binary features, squared.
_LONGEST_PIECE, _LONGEST_WORD = 24, 60
_NO_ROW, _IN_PIECES = -1, -2
_MARK = ord(CONTINUES[0])


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    """Whole words, or a transformer's pieces, where `##` marks those that continue a word."""
    table: Ints  # int8 [words, dimensions]
    lower_case: bool = False

    def __post_init__(self) -> None:
        if self.table.dtype != np.int8 or self.table.shape[:-1] != (len(self.words),):
            raise ValueError("its vectors do not match their words")

    @classmethod
    def compress(cls, words: list[str], table: Floats, lower_case: bool = False) -> "Vectors":
        """Keep the main principal components, as small integers."""
        table = table - table.mean(axis=0)
        table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-12
        _, axes = np.linalg.eigh(table.T.astype(np.float64) @ table)
        axes = axes[:, ::-1][:, :DIMENSIONS]
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        table = table @ axes.astype(np.float32)
        steps = np.rint(table * (_STEPS / (table.std() + 1e-12)))
        return cls(words, steps.clip(-127, 127).astype(np.int8), lower_case)

    def of(self, words: Sequence[str]) -> Floats:
        """[words, dimensions]: the mean of each word's pieces, or zeros if it has none."""
        words = list(map(str.lower, words)) if self.lower_case else words
        whole = np.fromiter(map(self._row_of, words), np.int32, len(words))
        characters, ends = packed(words)
        vectors = np.zeros((len(words), self.table.shape[1]), np.float32)
        scale = _LENGTH / _STEPS / self.table.shape[1] ** 0.5
        text = characters, ends, np.strings.isalnum(characters.view("U1"))
        _average(self.table, self._pieces, whole, *text, scale, vectors)
        return vectors

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _has_pieces(self) -> bool:
        return any(word.startswith(CONTINUES) and word.strip("#") for word in self.words)

    @cached_property
    def _pieces(self) -> Table:
        """Each piece's row, plus 1."""
        rows = self._rows if self._has_pieces else {}
        return build_index(hashed(list(rows)), np.fromiter(rows.values(), np.int32) + 1)

    def _row_of(self, word: str) -> int:
        rows = self._rows
        if word in rows:
            return rows[word]
        if self._has_pieces and not (word.isupper() and word.capitalize() in rows):
            return _IN_PIECES
        return rows.get(word.capitalize(), rows.get(word.lower(), _NO_ROW))


@kernel
def _average(
    table: Ints,
    pieces: Table,
    whole: Ints,
    characters: Ints,
    ends: Ints,
    alphanumeric: Bools,
    scale: float,
    out: Floats,
) -> None:
    """The longest piece comes first, as in WordPiece. A mark begins a new word."""
    for word in range(len(out)):
        count = _add(out[word], table, whole[word])
        if whole[word] == _IN_PIECES:
            place = start_of(ends, word)
            end, continues = min(ends[word], place + _LONGEST_WORD), False
            while place < end:
                row, place = _longest_piece(pieces, characters, place, end, continues)
                count += _add(out[word], table, row)
                continues = alphanumeric[place - 1] and alphanumeric[place]
        share = np.float32(scale / max(count, 1))
        for j in range(out.shape[1]):
            out[word, j] *= share


@inline
def _longest_piece(
    pieces: Table, characters: Ints, start: int, end: int, continues: bool
) -> tuple[int, int]:
    """Its row and where it ends. A character that begins no piece is passed over."""
    key = mix(mix(NO_PREFIX, _MARK), _MARK) if continues else NO_PREFIX
    row, after = _NO_ROW, start + 1
    for place in range(start, min(start + _LONGEST_PIECE, end)):
        key = mix(key, characters[place])
        found = number_of(pieces, finish(key))
        if found:
            row, after = found - 1, place + 1
    return row, after


@inline
def _add(vector: Floats, table: Ints, row: int) -> int:
    """Add a row of the table, if there is one, and count it."""
    if row < 0:
        return 0
    for j in range(len(vector)):
        vector[j] += table[row, j]
    return 1
