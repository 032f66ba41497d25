"""Arithmetic on blocks of sixteen float32 values, inside compiled functions.

A row of scores has a few dozen tags. On so short a loop, LLVM's own vectoriser spends its time on
checks and remainders. So rows are padded to whole blocks, and loops handle a block at a time. LLVM
maps a block to the SIMD registers that the processor has: AVX-512, AVX2, SSE or NEON.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.typing.templates import infer_global, make_concrete_template
from numba.extending import intrinsic, lower_builtin, models, register_model

from tagger.core.arrays import Floats
from tagger.kernels.jit import inline

SIMD_WIDTH = 16
IMPOSSIBLE = np.float32(-1e30)
"""log 0. It is finite, so that a difference of two is never NaN."""


def padded(size: int) -> int:
    """The size, rounded up to whole blocks."""
    return -(-size // SIMD_WIDTH) * SIMD_WIDTH


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + SIMD_WIDTH, np.float32)
    skip = -memory.ctypes.data // 4 % SIMD_WIDTH
    return memory[skip : skip + size].reshape(shape)


class _BlockType(types.Type):  # type: ignore[misc]
    """numba's name for the LLVM vector."""


_block, _row = _BlockType("block"), types.float32[::1]
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_FLOAT, SIMD_WIDTH), ir.VectorType(_INT, SIMD_WIDTH)
register_model(_BlockType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _primitive(signature: Any, name: Any = None) -> Callable[[Any], Callable[..., Any]]:
    """Make a function that emits LLVM instructions callable from compiled code."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def lower(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _row else value
                for kind, value in zip(called.args, arguments, strict=True)
            ]
            return emit(builder, *values) or context.get_dummy_value()

        key = name or emit
        infer_global(key, types.Function(make_concrete_template(key.__name__, key, [signature])))
        lower_builtin(key, *signature.args)(lower)
        return emit

    return define


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, fastmath=("reassoc", "nnan") * ("reduce" in name))


def _address(builder: Any, row: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(row, [index]), _FLOATS.as_pointer())


@_primitive(_block(_row, types.intp))
def load(builder: Any, row: Any, index: Any) -> Any:
    """row[index : index + SIMD_WIDTH]"""
    return builder.load(_address(builder, row, index), align=4)


@_primitive(types.void(_row, types.intp, _block))
def store(builder: Any, row: Any, index: Any, block: Any) -> None:
    """row[index : index + SIMD_WIDTH] = block"""
    builder.store(block, _address(builder, row, index), align=4)


@_primitive(_block(types.float32))
def broadcast(builder: Any, value: Any) -> Any:
    """A block that holds one value sixteen times."""
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


@_primitive(_block(_block, _block, _block, _block))
def where_greater(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@_primitive(types.int64(_block, _block))
def at_least(builder: Any, a: Any, b: Any) -> Any:
    """Bit i is set where a[i] >= b[i]."""
    bits = builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(SIMD_WIDTH))
    return builder.zext(bits, ir.IntType(64))


@_primitive(types.int64(types.int64))
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.IntType(1)(0))


@_primitive(types.float32(_block))
def largest(builder: Any, block: Any) -> Any:
    return _call(builder, f"vector.reduce.fmax.v{SIMD_WIDTH}f32", _FLOAT, block)


@_primitive(types.float32(_block))
def total(builder: Any, block: Any) -> Any:
    return _call(builder, f"vector.reduce.fadd.v{SIMD_WIDTH}f32", _FLOAT, _FLOAT(0), block)


@_primitive(_block(_block))
def sqrt(builder: Any, block: Any) -> Any:
    return _call(builder, f"sqrt.v{SIMD_WIDTH}f32", _FLOATS, block)


@_primitive(_block(_block, _block))
def maximum(builder: Any, a: Any, b: Any) -> Any:
    return where_greater(builder, a, b, a, b)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        _call(builder, "prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, types.intp), emit


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Horner's rule, with the constant term first."""
    value = _FLOATS(coefficients[-1])
    for term in reversed(coefficients[:-1]):
        value = _call(builder, f"fmuladd.v{SIMD_WIDTH}f32", _FLOATS, value, x, _FLOATS(term))
    return value


@_primitive(_block(_block))
def exp(builder: Any, x: Any) -> Any:
    """e^x = 2^n e^r with |r| <= (log 2) / 2. Below -60 it is 0, which avoids slow subnormals."""
    floor = _FLOATS(-60.0)
    clipped = maximum(builder, x, floor)
    doublings = builder.fmul(clipped, _FLOATS(1 / math.log(2)))
    n = _call(builder, f"rint.v{SIMD_WIDTH}f32", _FLOATS, doublings)
    r = builder.fsub(clipped, builder.fmul(n, _FLOATS(math.log(2))))
    series = _polynomial(builder, r, [1 / math.factorial(k) for k in range(7)])
    exponent = builder.shl(builder.add(builder.fptosi(n, _INTS), _INTS(127)), _INTS(23))
    power = builder.fmul(series, builder.bitcast(exponent, _FLOATS))
    return where_greater(builder, x, floor, power, _FLOATS(0.0))


@_primitive(_block(_block, _block))
def log_add_exp(builder: Any, a: Any, b: Any) -> Any:
    """log(e^a + e^b) = max + log(1 + x), where log(1 + x) = 2 atanh(x / (2 + x))."""
    high, low = maximum(builder, a, b), where_greater(builder, a, b, b, a)
    x = exp(builder, builder.fsub(low, high))
    s = builder.fdiv(x, builder.fadd(x, _FLOATS(2.0)))
    series = _polynomial(builder, builder.fmul(s, s), [2 / (2 * k + 1) for k in range(6)])
    return builder.fadd(high, builder.fmul(s, series))


for _name in ("add", "sub", "mul", "truediv"):
    _emit = getattr(ir.IRBuilder, "f" + _name.removeprefix("true"))
    _primitive(_block(_block, _block), getattr(operator, _name))(_emit)


@inline
def fill(row: Floats, value: Any) -> None:
    for j in range(0, len(row), SIMD_WIDTH):
        store(row, j, broadcast(value))


@inline
def copy(row: Floats, source: Floats) -> None:
    for j in range(0, len(row), SIMD_WIDTH):
        store(row, j, load(source, j))


@inline
def add(row: Floats, other: Floats) -> None:
    for j in range(0, len(row), SIMD_WIDTH):
        store(row, j, load(row, j) + load(other, j))


@inline
def row_max(row: Floats) -> Any:
    top = load(row, 0)
    for j in range(SIMD_WIDTH, len(row), SIMD_WIDTH):
        top = maximum(top, load(row, j))
    return largest(top)


@inline
def row_min(row: Floats) -> Any:
    negated = broadcast(-math.inf)
    for j in range(0, len(row), SIMD_WIDTH):
        negated = maximum(negated, broadcast(0.0) - load(row, j))
    return -largest(negated)


@inline
def scaled_exp(row: Floats, shift: Any, scale: Any) -> Any:
    """Replace each x by scale * exp(x - shift), and return the sum of exp(x - shift)."""
    sums = broadcast(0.0)
    for j in range(0, len(row), SIMD_WIDTH):
        powers = exp(load(row, j) - broadcast(shift))
        store(row, j, broadcast(scale) * powers)
        sums = sums + powers
    return total(sums)


@inline
def position_of(row: Floats, top: Any) -> int:
    """The first index at which a row reaches its maximum, `top`."""
    position = 0
    for j in range(len(row) - SIMD_WIDTH, -1, -SIMD_WIDTH):
        bits = at_least(load(row, j), broadcast(top))
        position = j + lowest_bit(bits) if bits else position
    return position


@inline
def log_sum_exp(row: Floats) -> Any:
    top, sums = row_max(row), broadcast(0.0)
    for j in range(0, len(row), SIMD_WIDTH):
        sums = sums + exp(load(row, j) - broadcast(top))
    return top + math.log(total(sums))
