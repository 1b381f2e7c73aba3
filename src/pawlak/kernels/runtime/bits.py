"""Operations on 64-bit words and short vectors that compile to single instructions.

Each public function has a plain Python body, which defines it and runs in uncompiled kernels, and
an overload at the end of the file, which kernels use.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Words: TypeAlias = NDArray[np.uint64]

# The bits in a word, and the items in a vector.
WORD = 64
VECTOR_LENGTH = 32


def _wrap_to_unsigned(number: Any) -> Any:
    """Cast as compiled code does. NumPy itself refuses a negative Python integer."""
    if type(number) is np.ndarray:
        return number.astype(np.uint64, copy=False)
    return np.uint64(int(number) & 0xFFFF_FFFF_FFFF_FFFF)


# An unsigned index spares a kernel the test for a negative one. Add `ONE` to it, not a plain 1,
# since mixing signed and unsigned integers can give a float.
signed: Any = np.int64
unsigned: Any = _wrap_to_unsigned if config.DISABLE_JIT else np.uint64
NOTHING, ONE, ALL = unsigned(0), unsigned(1), unsigned(2**64 - 1)
# Multiplying by this spreads neighbouring numbers over all 64 bits.
GOLDEN_RATIO = unsigned(0x9E3779B97F4A7C15)

# `range` and `min`, for a loop without branches whose turns do not depend on each other.
# Uncompiled, it has one turn with a slice for its index, and so runs at NumPy's speed.
independent: Any = range
lesser: Any = min
# What these names mean in a kernel that runs uncompiled.
UNCOMPILED_NAMES = {
    "unsigned": _wrap_to_unsigned,
    "independent": lambda count: (slice(count),),
    "lesser": np.minimum,
}


def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit, from 0. The word must not be 0."""
    return (int(word) & -int(word)).bit_length() - 1


def bit_count(word: Any) -> Any:
    """How many bits are set, in a word or in each word of a loop over `independent`."""
    if type(word) is np.ndarray:
        return np.bitwise_count(word).astype(np.int64)
    return int(word).bit_count()


def load_word(data: NDArray[np.uint8], offset: int) -> Any:
    """Read the 8 bytes at an offset, which need not be aligned, as a little-endian word."""
    return unsigned(int.from_bytes(data[offset : offset + 8].tobytes(), "little"))


def add_equal(
    counts: NDArray[np.uint8], at: int, ones: Any, one: int, others: Any, other: int
) -> None:
    """Add 1 to `counts[at + i]` where `ones.flat[one + i] == others.flat[other + i]`.

    This is done for each i below `VECTOR_LENGTH`. Compiled, it does not check bounds.
    """
    counts[at : at + VECTOR_LENGTH] += (
        ones.flat[one : one + VECTOR_LENGTH] == others.flat[other : other + VECTOR_LENGTH]
    )


def prefetch(array: Any, offset: int) -> None:
    """Start to fetch the item at a flat offset into the cache."""


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, to: Any) -> Any:
    """Emit a pointer, of type `to`, to the item at a flat offset of an array."""
    first = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(first, [offset]), to.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _load(context: Any, data: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        place = _address(context, builder, data, given[0], given[1], ir.IntType(WORD))
        return builder.load(place, align=1)

    return types.uint64(data, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _add_equal(
    context: Any, counts: Any, at: Any, ones: Any, one: Any, others: Any, other: Any
) -> Any:
    # Spelled out, since the compiler does not vectorise a loop this short.
    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        places = []
        kinds = (counts, ones, others)
        for kind, array, offset in zip(kinds, given[::2], given[1::2], strict=True):
            vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), VECTOR_LENGTH)
            places.append(_address(context, builder, kind, array, offset, vector))
        before, left, right = (builder.load(place, align=1) for place in places)
        equal = builder.zext(builder.icmp_unsigned("==", left, right), before.type)
        builder.store(builder.add(before, equal), places[0], align=1)

    return types.void(counts, types.int64, ones, types.int64, others, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(context: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        place = _address(context, builder, array, given[0], given[1], ir.IntType(8))
        # For reading, into every level of the cache, as data.
        arguments = [place, *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        instruction = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(instruction, arguments)

    return types.void(array, types.int64), emit


def _compile_as(function: Any, emit: Any) -> None:
    """Make kernels compile a function of one word to the instruction that `emit` builds."""

    def typed(context: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, words: emit(builder, words[0])

    instruction = intrinsic(typed)
    overload(function, inline="always")(lambda word: lambda word: instruction(word))


_compile_as(lowest_bit, lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
_compile_as(bit_count, lambda builder, word: builder.ctpop(word))
overload(load_word, inline="always")(lambda data, offset: lambda data, offset: _load(data, offset))
overload(prefetch, inline="always")(
    lambda array, offset: lambda array, offset: _prefetch(array, offset)
)
overload(add_equal, inline="always")(
    lambda counts, at, ones, one, others, other: (
        lambda counts, at, ones, one, others, other: _add_equal(
            counts, at, ones, one, others, other
        )
    )
)
