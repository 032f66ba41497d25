"""Arithmetic on sixteen float32 values at a time, inside compiled functions.

A row of scores has a few dozen tags. On so short a loop LLVM's own vectoriser spends its time on
checks and remainders, so rows are padded to whole lanes and the loops say what they mean. LLVM
maps the lanes to whatever the processor has: AVX-512, AVX2, SSE or NEON.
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

LANES = 16
IMPOSSIBLE = np.float32(-1e30)
"""log 0. It is finite, so that a difference of two is never NaN."""


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES, np.float32)
    skip = -memory.ctypes.data // 4 % LANES
    return memory[skip : skip + size].reshape(shape)


class _LanesType(types.Type):  # type: ignore[misc]
    """numba's name for the LLVM vector."""


_lanes, _row = _LanesType("lanes"), types.float32[::1]
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT, LANES)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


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


@_primitive(_lanes(_row, types.intp))
def load(builder: Any, row: Any, index: Any) -> Any:
    """row[index : index + LANES]"""
    return builder.load(_address(builder, row, index), align=4)


@_primitive(types.void(_row, types.intp, _lanes))
def store(builder: Any, row: Any, index: Any, lanes: Any) -> None:
    """row[index : index + LANES] = lanes"""
    builder.store(lanes, _address(builder, row, index), align=4)


@_primitive(_lanes(types.float32))
def broadcast(builder: Any, value: Any) -> Any:
    """The same value in every lane."""
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


@_primitive(_lanes(_lanes, _lanes, _lanes, _lanes))
def where_greater(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@_primitive(types.int64(_lanes, _lanes))
def at_least(builder: Any, a: Any, b: Any) -> Any:
    """Bit i is set where a[i] >= b[i]."""
    bits = builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@_primitive(types.int64(types.int64))
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.IntType(1)(0))


@_primitive(types.float32(_lanes))
def largest(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"vector.reduce.fmax.v{LANES}f32", _FLOAT, lanes)


@_primitive(types.float32(_lanes))
def total(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"vector.reduce.fadd.v{LANES}f32", _FLOAT, _FLOAT(0), lanes)


@_primitive(_lanes(_lanes))
def sqrt(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"sqrt.v{LANES}f32", _FLOATS, lanes)


@_primitive(_lanes(_lanes, _lanes))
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
        value = _call(builder, f"fmuladd.v{LANES}f32", _FLOATS, value, x, _FLOATS(term))
    return value


@_primitive(_lanes(_lanes))
def exp(builder: Any, x: Any) -> Any:
    """e^x = 2^n e^r with |r| <= (log 2) / 2. Below -60 it is 0, which avoids slow subnormals."""
    floor = _FLOATS(-60.0)
    clipped = maximum(builder, x, floor)
    doublings = builder.fmul(clipped, _FLOATS(1 / math.log(2)))
    n = _call(builder, f"rint.v{LANES}f32", _FLOATS, doublings)
    r = builder.fsub(clipped, builder.fmul(n, _FLOATS(math.log(2))))
    series = _polynomial(builder, r, [1 / math.factorial(k) for k in range(7)])
    exponent = builder.shl(builder.add(builder.fptosi(n, _INTS), _INTS(127)), _INTS(23))
    power = builder.fmul(series, builder.bitcast(exponent, _FLOATS))
    return where_greater(builder, x, floor, power, _FLOATS(0.0))


@_primitive(_lanes(_lanes, _lanes))
def log_add_exp(builder: Any, a: Any, b: Any) -> Any:
    """log(e^a + e^b) = max + log(1 + x), where log(1 + x) = 2 atanh(x / (2 + x))."""
    high, low = maximum(builder, a, b), where_greater(builder, a, b, b, a)
    x = exp(builder, builder.fsub(low, high))
    s = builder.fdiv(x, builder.fadd(x, _FLOATS(2.0)))
    series = _polynomial(builder, builder.fmul(s, s), [2 / (2 * k + 1) for k in range(6)])
    return builder.fadd(high, builder.fmul(s, series))


for _name in ("add", "sub", "mul", "truediv"):
    _emit = getattr(ir.IRBuilder, "f" + _name.removeprefix("true"))
    _primitive(_lanes(_lanes, _lanes), getattr(operator, _name))(_emit)


@inline
def fill(row: Floats, value: Any) -> None:
    for j in range(0, len(row), LANES):
        store(row, j, broadcast(value))


@inline
def copy(row: Floats, source: Floats) -> None:
    for j in range(0, len(row), LANES):
        store(row, j, load(source, j))


@inline
def add(row: Floats, other: Floats) -> None:
    for j in range(0, len(row), LANES):
        store(row, j, load(row, j) + load(other, j))


@inline
def row_max(row: Floats) -> Any:
    top = load(row, 0)
    for j in range(LANES, len(row), LANES):
        top = maximum(top, load(row, j))
    return largest(top)


@inline
def position_of(row: Floats, top: Any) -> int:
    """The first index at which a row reaches its maximum, `top`."""
    position = 0
    for j in range(len(row) - LANES, -1, -LANES):
        bits = at_least(load(row, j), broadcast(top))
        position = j + lowest_bit(bits) if bits else position
    return position


@inline
def log_sum_exp(row: Floats) -> Any:
    top, sums = row_max(row), broadcast(0.0)
    for j in range(0, len(row), LANES):
        sums = sums + exp(load(row, j) - broadcast(top))
    return top + math.log(total(sums))
