"""Word vectors, as a model holds them: a small table of integers, and the words of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.errors import TaggerError
from tagger.features.pieces import WordDivider, longest_pieces
from tagger.kernels.jit import kernel

DIMENSIONS = 128
_STEPS = 3.0  # A stored integer counts thirds of a standard deviation.
_LENGTH = 3.0  # The length of a typical vector. A binary feature's is 1.
_BLOCK = 2048  # Rows that are compressed at a time, which keeps the copies small.
_NO_ROW, _IN_PIECES = -1, -2


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    """The word of each row, or "" if the row's piece is never a whole word."""
    table: Ints  # int8 [rows, dimensions]
    lower_case: bool = False
    """Words are put in lower case before anything else."""
    tokenizer: str = ""
    """The JSON of a tokenizer that divides the other words into pieces. Piece i has row i."""
    format_1_pieces: bool = False
    """`words` holds pieces, and other words are divided as release 0.1 divided them."""

    def __post_init__(self) -> None:
        if self.table.dtype != np.int8 or self.table.shape[:-1] != (len(self.words),):
            raise ValueError("its vectors do not match their words")

    @classmethod
    def compress(
        cls, words: list[str], table: Floats, lower_case: bool = False, tokenizer: str = ""
    ) -> "Vectors":
        """Centre and normalise the rows, and keep their main principal components as integers."""
        mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)

        def blocks() -> Iterator[Floats]:
            for first in range(0, len(table), _BLOCK):
                block = table[first : first + _BLOCK].astype(np.float32) - mean
                yield block / (np.linalg.norm(block, axis=1, keepdims=True) + 1e-12)

        scatter = sum(block.T.astype(np.float64) @ block for block in blocks())
        squares, axes = np.linalg.eigh(scatter)
        axes = axes[:, ::-1][:, :DIMENSIONS]
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        deviation = np.sqrt(squares[-DIMENSIONS:].mean() / len(table))
        projection = (axes * _STEPS / (deviation + 1e-12)).astype(np.float32)
        steps = [np.rint(block @ projection).clip(-127, 127).astype(np.int8) for block in blocks()]
        return cls(words, np.concatenate(steps), lower_case, tokenizer)

    def of(self, words: Sequence[str]) -> Floats:
        """[words, dimensions]: each word's row, or the mean of its pieces' rows, or zeros."""
        words = list(map(str.lower, words)) if self.lower_case else words
        rows = np.fromiter(map(self.rows.get, words, repeat(_IN_PIECES)), np.int64, len(words))
        if not self.tokenizer:
            for i in (rows == _IN_PIECES).nonzero()[0].tolist():
                rows[i] = self._other_row(words[i])
        owners = np.arange(len(words))
        if len(others := (rows == _IN_PIECES).nonzero()[0]):
            pieces, word_ids = self._divide([words[i] for i in others.tolist()])
            rows, owners = np.append(rows, pieces), np.append(owners, others[word_ids])
        vectors = np.zeros((len(words), self.table.shape[1]), np.float32)
        scale = _LENGTH / _STEPS / self.table.shape[1] ** 0.5
        _average(self.table, rows, owners, scale, np.zeros(len(words), np.int64), vectors)
        return vectors

    def recased(self, words: Sequence[str]) -> Sequence[str]:
        """`MADRID` as `Madrid`, if only that is a whole word. Its pieces would say far less."""
        if self.lower_case or not self.tokenizer:
            return words
        rows = self.rows
        return [
            word.capitalize()
            if word.isupper() and word not in rows and word.capitalize() in rows
            else word
            for word in words
        ]

    def _other_row(self, word: str) -> int:
        """For a word that has no row, the row of the same word in another case."""
        rows = self.rows
        if self.format_1_pieces and not (word.isupper() and word.capitalize() in rows):
            return _IN_PIECES
        return rows.get(word.capitalize(), rows.get(word.lower(), _NO_ROW))

    def _divide(self, words: list[str]) -> tuple[Ints, Ints]:
        if self.format_1_pieces:
            return longest_pieces(self.rows, words)
        try:
            pieces, word_ids = self._divider(words)
            if pieces.max(initial=0) >= len(self.table):
                raise ValueError("it has more pieces than there are vectors")
        except Exception as error:  # The library raises nothing more specific.
            raise TaggerError(f"the tokenizer of the model's vectors failed: {error}") from None
        return pieces, word_ids

    @cached_property
    def rows(self) -> dict[str, int]:
        rows = dict(zip(self.words, range(len(self.words)), strict=True))
        rows[""] = _NO_ROW
        return rows

    @cached_property
    def _divider(self) -> WordDivider:
        """It is read at the first word that needs it, since that takes tens of milliseconds."""
        return WordDivider(self.tokenizer)


@kernel
def _average(
    table: Ints, rows: Ints, owners: Ints, scale: float, counts: Ints, out: Floats
) -> None:
    """out[word] = scale × the mean of the rows that the word owns. Negative rows are skipped."""
    for i in range(len(rows)):
        if rows[i] >= 0:
            vector, row = out[owners[i]], table[rows[i]]
            counts[owners[i]] += 1
            for j in range(len(row)):
                vector[j] += row[j]
    for word in range(len(out)):
        share = np.float32(scale / max(counts[word], 1))
        for j in range(out.shape[1]):
            out[word, j] *= share
