"""A matrix whose rows are each dense or sparse, so that rare features do not cost a row of tags."""

from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Floats, Index, Ints, bounds_from, ranges
from tagger.kernels.hash_table import numbered
from tagger.kernels.jit import inline, unsigned
from tagger.kernels.simd import SIMD_WIDTH, aligned_zeros, broadcast, load, padded, prefetch, store


class CooMatrix(NamedTuple):
    """A matrix as its non-zero entries, sorted by row and then by column."""

    row: Ints
    column: Ints
    value: Floats

    def where(self, keep: Bools) -> "CooMatrix":
        return CooMatrix(self.row[keep], self.column[keep], self.value[keep])

    def column_at(self, rows: Ints, column: Index) -> Floats:
        """matrix[rows, column]"""
        first, last = self.row.searchsorted(np.array([rows, rows + 1], self.row.dtype))
        places, which = ranges(first, last - first), np.repeat(np.arange(len(rows)), last - first)
        values = self.value[places] * (self.column[places] == column)
        return np.bincount(which, values, len(rows)).astype(np.float64)

    @classmethod
    def of(cls, matrix: Floats, first_row: int = 0) -> "CooMatrix":
        """The non-zero entries of an ordinary matrix."""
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
        places, which = numbered(row.astype(np.int64) << 16 | column)
        sums = np.bincount(which, value, len(places)).astype(np.float32)
        return cls((places >> 16).astype(np.int32), (places & 0xFFFF).astype(np.int16), sums)


class HybridMatrix(NamedTuple):
    """Row r is `value[start : start + size]`, where `start, size = extent[r]`.

    A row that is as long as the matrix is wide is dense; `column` places the values of the others.
    Row 0 is always empty, and stands for every feature that has no row.

    `value` holds a row of zeros, then the sparse rows, then the dense ones. In training, a dense
    row may share those zeros until the optimizer first changes it, which many rows never need.
    """

    extent: Ints
    column: Ints
    value: Floats

    @classmethod
    def lay_out(
        cls, entries: CooMatrix, dense: Bools, width: int, share_zeros: bool = False
    ) -> "HybridMatrix":
        """Give every `dense` row all its columns, and the others only their entries."""
        counts = np.bincount(entries.row, minlength=len(dense))
        size = np.where(dense, width, counts)
        sparse_ends = width + np.cumsum(counts * ~dense)
        first_dense = padded(int(sparse_ends[-1]))
        placed = dense & (counts > 0) if share_zeros else dense
        dense_starts = placed * (first_dense + width * (np.cumsum(placed) - 1))
        start = np.where(dense, dense_starts, sparse_ends - counts)
        value = aligned_zeros(first_dense + width * int(dense.sum()) + SIMD_WIDTH)
        column, is_sparse = np.zeros(first_dense, np.int16), ~dense[entries.row]
        column[width : sparse_ends[-1]] = entries.column[is_sparse]
        places = start[entries.row] + entries.column
        places[is_sparse] = np.arange(width, sparse_ends[-1])
        value[places] = entries.value
        return cls(np.stack([start, size], axis=1).astype(np.int32), column, value)

    @property
    def used(self) -> Floats:
        """The part of `value` that belongs to some row. The rest is room for more dense rows."""
        start, size = self.extent.T
        return self.value[: padded(int((start + size).max()))]

    def entries(self, keep: Bools) -> CooMatrix:
        """The entries at which `keep`, an array like `used`, is true."""
        start, size = self.extent.T
        kept = np.flatnonzero(keep)
        first, last = _count_before(keep, np.array([start, start + size]))
        return self._at(kept[ranges(first, last - first)], start, last - first)

    def entries_of(self, rows: Ints) -> CooMatrix:
        """All that these rows hold, with the rows numbered from 0."""
        start, size = self.extent[rows].T
        return self._at(ranges(start, size), start, size)

    def take(self, rows: Ints, width: int) -> Floats:
        """These rows as an ordinary matrix."""
        entries, matrix = self.entries_of(rows), aligned_zeros(len(rows), width)
        matrix[entries.row, entries.column] = entries.value
        return matrix

    def _at(self, places: Ints, start: Ints, counts: Ints) -> CooMatrix:
        row = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        column = (places - start[row]).astype(np.int16)
        is_sparse = ((start > 0) & (start < len(self.column)))[row]
        column[is_sparse] = self.column[places[is_sparse]]
        return CooMatrix(row, column, self.value[places])


def _count_before(flags: Bools, places: Ints) -> Ints:
    """`flags[:place].sum()` for each place. Counting by bytes saves time and memory."""
    packed = np.append(np.packbits(flags, bitorder="little"), np.uint8(0))
    byte, earlier_bits = places >> 3, ((1 << (places & 7)) - 1).astype(np.uint8)
    whole_bytes = bounds_from(np.bitwise_count(packed)).take(byte)
    counts: Ints = whole_bytes + np.bitwise_count(packed.take(byte) & earlier_bits)
    return counts


class Gradient(NamedTuple):
    """The gradient in the few rows of a `HybridMatrix` that one sentence touches."""

    rows: Ints  # The rows that have a gradient.
    start: Ints  # [height]: where in `value` each row's gradient is, or 0 if it has none
    value: Floats
    filled: Ints  # [2]: how much of `rows` and of `value` is in use

    @classmethod
    def like(cls, matrix: HybridMatrix) -> "Gradient":
        height = len(matrix.extent)
        rows, start = np.zeros(height + 1, np.int32), np.zeros(height, np.int32)
        value = aligned_zeros(len(matrix.value) + height * SIMD_WIDTH)
        return cls(rows, start, value, np.array([0, SIMD_WIDTH]))


@inline
def prefetch_extent(matrix: HybridMatrix, row: int) -> None:
    prefetch(matrix.extent[unsigned(row)], 0)


@inline
def prefetch_row(matrix: HybridMatrix, row: int, values: Floats) -> None:
    """Start to load a row's part of an array that is laid out as `matrix.value` is."""
    start, size = matrix.extent[unsigned(row), 0], matrix.extent[unsigned(row), 1]
    prefetch(values, start)
    prefetch(values, start + (size >> 1))
    prefetch(values, start + size - 1)
    prefetch(matrix.column, start * (start < len(matrix.column)))


@inline
def add_row(out: Floats, matrix: HybridMatrix, row: int, scale: Any) -> None:
    """out += scale * matrix[row]"""
    start, size = matrix.extent[unsigned(row), 0], matrix.extent[unsigned(row), 1]
    if size == len(out):
        for j in range(0, size, SIMD_WIDTH):
            store(out, j, load(out, j) + broadcast(scale) * load(matrix.value, start + j))
    else:
        for place in range(unsigned(start), unsigned(start + size)):
            out[unsigned(matrix.column[place])] += np.float32(scale) * matrix.value[place]


@inline
def add_gradient(
    gradient: Gradient, matrix: HybridMatrix, row: int, amounts: Floats, scale: Any
) -> None:
    """gradient[row] += scale * amounts, in the columns that the matrix has in that row."""
    start, size = matrix.extent[unsigned(row), 0], matrix.extent[unsigned(row), 1]
    # Whether the row is new cannot be predicted, so it is multiplied in rather than tested.
    is_new = gradient.start[unsigned(row)] == 0
    own = gradient.start[unsigned(row)] + is_new * gradient.filled[1]
    gradient.start[unsigned(row)], gradient.rows[unsigned(gradient.filled[0])] = own, row
    gradient.filled[0] += is_new
    gradient.filled[1] += is_new * (size + SIMD_WIDTH - 1 & -SIMD_WIDTH)
    if size == len(amounts):
        for j in range(0, size, SIMD_WIDTH):
            more = broadcast(scale) * load(amounts, j)
            store(gradient.value, own + j, load(gradient.value, own + j) + more)
    else:
        for i in range(size):
            amount = amounts[unsigned(matrix.column[unsigned(start + i)])]
            gradient.value[unsigned(own + i)] += np.float32(scale) * amount
