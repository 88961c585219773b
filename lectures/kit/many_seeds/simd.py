"""`Lanes`: 32 float64s that compiled code treats as one number.

Each lane is rounded just as a lone float would be. So the compiler can use the widest registers that
the processor has, and the result is the same on all of them. This file only teaches numba the type.
An `intrinsic` writes its own machine code, and its first argument is numba's.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from throw_sim.jit import compiled, inlined

intrinsic: Any = extending.intrinsic  # whose own annotations do not allow for calling the result
LANES = 32
Lanes = Any  # it exists only inside compiled code
FLOATS = ir.VectorType(ir.DoubleType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(64), LANES)
SHORTER = ir.VectorType(ir.IntType(32), LANES)


class LanesType(types.Type):
    pass


lanes = LanesType("Lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(places))(places))


def on_lanes(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A numba code generator that calls `emit(builder, *vectors)`. A lone number fills every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def widened(value: Any, kind: Any) -> Any:
            if kind == lanes:
                return value
            number = context.cast(builder, value, kind, types.float64)
            return pick(
                builder, builder.insert_element(FLOATS(None), number, cgutils.int32_t(0)), [0] * LANES
            )

        return emit(builder, *map(widened, arguments, signature.args))

    return generate


for name, emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for operation in [getattr(operator, name), getattr(operator, f"i{name}")]:
        type_callable(operation)(lambda _: lambda a, b: lanes if lanes in (a, b) else None)
        for pair in [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]:
            lower_builtin(operation, *pair)(on_lanes(getattr(ir.IRBuilder, emit)))


@intrinsic
def filled(_: Any, number: Any) -> Any:
    return lanes(number), on_lanes(lambda builder, vector: vector)


@intrinsic
def if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a > b else otherwise`, lane by lane."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return lanes(a, b, then, otherwise), on_lanes(emit)


@intrinsic
def added_up(_: Any, x: Any) -> Any:
    """The sum of the lanes, by adding one half to the other until one is left."""

    def emit(builder: Any, x: Any) -> Any:
        while (half := x.type.count // 2) > 0:
            x = builder.fadd(pick(builder, x, [*range(half)]), pick(builder, x, [*range(half, 2 * half)]))
        return builder.extract_element(x, cgutils.int32_t(0))

    return types.float64(x), on_lanes(emit)


@intrinsic
def exponent(_: Any, x: Any) -> Any:
    """floor(log2(x)) for positive x, read from its bits."""

    def emit(builder: Any, x: Any) -> Any:
        bits = builder.lshr(builder.bitcast(x, INTEGERS), INTEGERS([52] * LANES))
        return builder.fsub(builder.sitofp(builder.trunc(bits, SHORTER), FLOATS), FLOATS([1023] * LANES))

    return lanes(x), on_lanes(emit)


@intrinsic
def power_of_two(_: Any, n: Any) -> Any:
    """2**n for whole n, written as bits. Adding 2**52 leaves a whole number in a float's last bits."""

    def emit(builder: Any, n: Any) -> Any:
        bits = builder.bitcast(builder.fadd(n, FLOATS([2**52 + 1023] * LANES)), INTEGERS)
        return builder.bitcast(builder.shl(bits, INTEGERS([52] * LANES)), FLOATS)

    return lanes(n), on_lanes(emit)


def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], array, arguments[1:3])
    return builder.bitcast(pointer, FLOATS.as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + LANES]`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, signature, arguments), align=8)

    return lanes(table, types.intp, types.intp), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, x: Any) -> Any:
    """`table[row, column : column + LANES] = x`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], address(context, builder, signature, arguments), align=8)

    return types.void(table, types.intp, types.intp, lanes), generate


@inlined
def whole_lanes(count: int) -> int:
    return -(-count // LANES) * LANES


@compiled
def table(rows: int, columns: int) -> np.ndarray:
    """Zeros for `load` and `store`: whole lanes to a row, starting on a cache line."""
    columns = whole_lanes(columns)
    memory = np.zeros(rows * columns + 8)
    start = -np.int64(memory.ctypes.data // 8) % 8
    return memory[start : start + rows * columns].reshape(rows, columns)
