"""Single processor instructions on 64-bit words and on vectors, for use inside kernels."""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Words: TypeAlias = NDArray[np.uint64]

WORD = 64
LANES = 32
# Unsigned indices spare a kernel the test for negative ones, but mix with a plain 1 into a float.
signed: Any = np.int64
unsigned: Any = np.uint64
NOTHING, ONE, ALL = unsigned(0), unsigned(1), unsigned(2**64 - 1)
# Multiplying by this spreads neighbouring numbers over all 64 bits.
GOLDEN_RATIO = unsigned(0x9E3779B97F4A7C15)


def lowest_bit(word: Any) -> int:
    """The number of the lowest set bit."""
    return (int(word) & -int(word)).bit_length() - 1


def bit_count(word: Any) -> int:
    """How many bits are set."""
    return int(word).bit_count()


def load_word(data: NDArray[np.uint8], offset: int) -> Any:
    """The 8 bytes from an offset, which need not be aligned, with the first as the lowest."""
    return unsigned(int.from_bytes(data[offset : offset + 8].tobytes(), "little"))


def add_equal(
    tally: NDArray[np.uint8], at: int, ones: Any, one: int, others: Any, other: int
) -> None:
    """Compare `LANES` items of two arrays, from flat offsets, and add 1 where they are equal."""
    tally[at : at + LANES] += ones.flat[one : one + LANES] == others.flat[other : other + LANES]


def prefetch(array: Any, offset: int) -> None:
    """Start to fetch the item at a flat offset into the cache."""


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, to: Any) -> Any:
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
    context: Any, tally: Any, at: Any, ones: Any, one: Any, others: Any, other: Any
) -> Any:
    # Spelled out, since the compiler does not vectorise a loop this short.
    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        places = []
        for kind, array, offset in zip((tally, ones, others), given[::2], given[1::2], strict=True):
            vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), LANES)
            places.append(_address(context, builder, kind, array, offset, vector))
        counts, left, right = (builder.load(place, align=1) for place in places)
        equal = builder.zext(builder.icmp_unsigned("==", left, right), counts.type)
        builder.store(builder.add(counts, equal), places[0], align=1)

    return types.void(tally, types.int64, ones, types.int64, others, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(context: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        place = _address(context, builder, array, given[0], given[1], ir.IntType(8))
        # For reading, into every level of the cache, as data.
        arguments = [place, *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(instruction, arguments)

    return types.void(array, types.int64), emit


def _compile_as(function: Any, emit: Any) -> None:
    def typed(context: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, words: emit(builder, words[0])

    instruction = intrinsic(typed)
    overload(function, inline="always")(lambda word: lambda word: instruction(word))


_compile_as(lowest_bit, lambda builder, word: builder.cttz(word, cgutils.false_bit))
_compile_as(bit_count, lambda builder, word: builder.ctpop(word))
overload(load_word, inline="always")(lambda data, offset: lambda data, offset: _load(data, offset))
overload(prefetch, inline="always")(
    lambda array, offset: lambda array, offset: _prefetch(array, offset)
)
overload(add_equal, inline="always")(
    lambda tally, at, ones, one, others, other: (
        lambda tally, at, ones, one, others, other: _add_equal(tally, at, ones, one, others, other)
    )
)
