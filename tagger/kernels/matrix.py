"""A matrix whose rows are each dense or sparse, so that rare features do not cost a row of tags."""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints, ranges
from tagger.kernels.jit import inline, unsigned
from tagger.kernels.simd import LANES, aligned_zeros, broadcast, load, padded, prefetch, store


class CooMatrix(NamedTuple):
    """A matrix as its non-zero entries, sorted by row and then by column."""

    row: Ints
    column: Ints
    value: Floats

    def where(self, keep: Bools) -> "CooMatrix":
        return CooMatrix(self.row[keep], self.column[keep], self.value[keep])

    @classmethod
    def of(cls, matrix: Floats, first_row: int = 0) -> "CooMatrix":
        row, column = np.nonzero(matrix)
        value = matrix[row, column].astype(np.float32)
        return cls((row + first_row).astype(np.int32), column.astype(np.int16), value)

    @classmethod
    def none(cls) -> "CooMatrix":
        return cls.of(np.zeros((0, 0)))

    @classmethod
    def stack(cls, parts: "list[CooMatrix]") -> "CooMatrix":
        """The entries of parts whose rows follow one another."""
        row, column, value = map(np.concatenate, zip(*parts, strict=True))
        return cls(row.astype(np.int32), column, value)

    @classmethod
    def join(cls, parts: "list[CooMatrix]") -> "CooMatrix":
        """The entries of all parts, sorted. Where two share a place, their values add up."""
        row, column, value = map(np.concatenate, zip(*parts, strict=True))
        places, which = np.unique(row.astype(np.int64) << 16 | column, return_inverse=True)
        sums = np.bincount(which, value, len(places)).astype(np.float32)
        return cls((places >> 16).astype(np.int32), (places & 0xFFFF).astype(np.int16), sums)


class HybridMatrix(NamedTuple):
    """Row r is `value[start : start + size]`, where `start, size = extent[r]`.

    A row that is as long as the matrix is wide is dense; `column` places the values of the others.
    Row 0 is always empty, and stands for whatever has no row.
    """

    extent: Ints
    column: Ints
    value: Floats

    @classmethod
    def lay_out(cls, entries: CooMatrix, dense: Bools, width: int) -> "HybridMatrix":
        """Give every `dense` row all its columns, and the others only their entries."""
        counts = np.bincount(entries.row, minlength=len(dense))
        size = np.where(dense, width, counts)
        order = np.argsort(~dense, kind="stable")  # Dense rows come first, so they stay aligned.
        start = np.empty_like(size)
        start[order] = np.cumsum(size[order]) - size[order]
        value = aligned_zeros(padded(int(size.sum())))
        column = np.zeros(len(value), np.int16)
        column[: dense.sum() * width].reshape(-1, width)[:] = np.arange(width)
        packed = ranges(start, counts)
        places = np.where(dense[entries.row], start[entries.row] + entries.column, packed)
        value[places], column[places] = entries.value, entries.column
        return cls(np.stack([start, size], axis=1), column, value)

    def entries(self, keep: Bools) -> CooMatrix:
        """The entries at which `keep`, an array like `value`, is true."""
        start, size = self.extent.T
        kept = np.flatnonzero(keep)
        first, last = np.searchsorted(kept, [start, start + size])
        return self._at(kept[ranges(first, last - first)], last - first)

    def entries_of(self, rows: Ints) -> CooMatrix:
        """All that these rows hold, with the rows numbered from 0."""
        start, size = self.extent[rows].T
        return self._at(ranges(start, size), size)

    def take(self, rows: Ints, width: int) -> Floats:
        """These rows as an ordinary matrix."""
        entries = self.entries_of(rows)
        matrix = np.zeros((len(rows), width), np.float32)
        matrix[entries.row, entries.column] = entries.value
        return matrix

    def _at(self, places: Ints, counts: Ints) -> CooMatrix:
        row = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        return CooMatrix(row, self.column[places], self.value[places])


class Gradient(NamedTuple):
    """Sums laid out as the values of a `HybridMatrix`, and the rows that were added to."""

    value: Floats
    listed: Bools  # [height]: which rows are among `rows`
    rows: Ints
    used: Ints  # [1]: how many of `rows` are filled in

    @classmethod
    def like(cls, matrix: HybridMatrix) -> "Gradient":
        height = len(matrix.extent)
        lists = np.zeros(height, bool), np.zeros(height + 1, np.int32), np.zeros(1, np.int64)
        return cls(aligned_zeros(len(matrix.value)), *lists)


@inline
def prefetch_extent(matrix: HybridMatrix, row: int) -> None:
    prefetch(matrix.extent[unsigned(row)], 0)


@inline
def prefetch_row(matrix: HybridMatrix, row: int, values: Floats) -> None:
    """Start to load a row's part of an array that is laid out as `matrix.value` is."""
    start, size = matrix.extent[unsigned(row), 0], matrix.extent[unsigned(row), 1]
    for place in start, start + size // 2, start + size - 1:
        prefetch(values, place)
    prefetch(matrix.column, start * (size % LANES != 0))  # A dense row's columns are never read.


@inline
def add_row(out: Floats, matrix: HybridMatrix, row: int, scale: Any) -> None:
    """out += scale * matrix[row]"""
    start, size = matrix.extent[unsigned(row), 0], matrix.extent[unsigned(row), 1]
    if size == len(out):
        for j in range(0, size, LANES):
            store(out, j, load(out, j) + broadcast(scale) * load(matrix.value, start + j))
    else:
        for place in range(unsigned(start), unsigned(start + size)):
            out[unsigned(matrix.column[place])] += np.float32(scale) * matrix.value[place]


@inline
def tally_row(tally: Gradient, matrix: HybridMatrix, row: int, amounts: Floats, scale: Any) -> None:
    """tally[row] += scale * amounts, in the columns that the row has."""
    start, size = matrix.extent[unsigned(row), 0], matrix.extent[unsigned(row), 1]
    tally.rows[tally.used[0]] = row
    tally.used[0] += not tally.listed[unsigned(row)]
    tally.listed[unsigned(row)] = True
    if size == len(amounts):
        for j in range(0, size, LANES):
            more = broadcast(scale) * load(amounts, j)
            store(tally.value, start + j, load(tally.value, start + j) + more)
    else:
        for place in range(unsigned(start), unsigned(start + size)):
            tally.value[place] += np.float32(scale) * amounts[unsigned(matrix.column[place])]
