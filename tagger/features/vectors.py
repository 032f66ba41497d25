"""Word vectors, as a model holds them: a small table of integers, and the words of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from tagger.arrays import Floats, Ints, offsets_of
from tagger.compiled import kernel

DIMENSIONS = 128
CONTINUES = "##"
_STEPS = 3.0  # Quantisation steps in one standard deviation.
_LENGTH = 3.0  # A vector counts for about as much as this many binary features, squared.
_LONGEST_PIECE, _LONGEST_WORD = 24, 60


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    """Whole words, or a transformer's pieces, where `##` marks those that continue a word."""
    table: Ints  # int8 [words, dimensions]
    lower_case: bool = False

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

    def parts(self) -> tuple[list[str], Ints, bool]:
        return self.words, self.table, self.lower_case

    def of(self, words: Sequence[str]) -> Floats:
        """[words, dimensions]: the mean of each word's pieces, or zeros if it has none."""
        pieces = list(map(self._pieces, words))
        rows = np.fromiter(chain.from_iterable(pieces), np.int32)
        vectors = np.zeros((len(words), self.table.shape[1]), np.float32)
        scale = _LENGTH / _STEPS / self.table.shape[1] ** 0.5
        _average(self.table, rows, offsets_of(map(len, pieces)), scale, vectors)
        return vectors

    @cached_property
    def _rows(self) -> tuple[dict[str, int], dict[str, int]]:
        """The rows that can begin a word, and those that can continue one."""
        beginnings = dict(zip(self.words, range(len(self.words)), strict=True))
        more = {w[2:]: row for w, row in beginnings.items() if w[:2] == CONTINUES and w.strip("#")}
        return beginnings, more

    def _pieces(self, word: str) -> list[int]:
        beginnings, continuations = self._rows
        if self.lower_case:
            word = word.lower()
        if word in beginnings:
            return [beginnings[word]]
        if (word.isupper() and word.capitalize() in beginnings) or not continuations:
            spellings = word.capitalize(), word.lower()
            return [beginnings[other] for other in spellings if other in beginnings][:1]
        # The longest piece first, as WordPiece does. A mark begins a new word.
        rest, rows, pieces = word[:_LONGEST_WORD], beginnings, []
        while rest:
            piece = rest[:_LONGEST_PIECE]
            while piece and piece not in rows:
                piece = piece[:-1]
            if piece:
                pieces.append(rows[piece])
            end = len(piece) or 1
            rows = continuations if rest[end - 1 : end + 1].isalnum() else beginnings
            rest = rest[end:]
        return pieces


@kernel
def _average(table: Ints, rows: Ints, offsets: Ints, scale: float, out: Floats) -> None:
    for word in range(len(out)):
        for piece in range(offsets[word], offsets[word + 1]):
            share = np.float32(scale / (offsets[word + 1] - offsets[word]))
            for j in range(table.shape[1]):
                out[word, j] += share * table[rows[piece], j]
