"""Single processor instructions on 64-bit words, for use inside kernels."""

from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Words: TypeAlias = NDArray[np.uint64]

WORD = 64
# Unsigned indices spare a kernel the test for negative ones, but mix with a plain 1 into a float.
signed: Any = np.int64
unsigned: Any = np.uint64
ONE = unsigned(1)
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


def _load(context: Any, data: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        word = context.get_value_type(types.uint64).as_pointer()
        return builder.load(builder.bitcast(builder.gep(first, [arguments[1]]), word), align=1)

    return types.uint64(data, types.int64), emit


def _compile_as(function: Any, emit: Any) -> None:
    def typed(context: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, words: emit(builder, words[0])

    instruction = intrinsic(typed)
    overload(function, inline="always")(lambda word: lambda word: instruction(word))


_compile_as(lowest_bit, lambda builder, word: builder.cttz(word, cgutils.false_bit))
_compile_as(bit_count, lambda builder, word: builder.ctpop(word))
_load_instruction = intrinsic(_load)
overload(load_word, inline="always")(
    lambda data, offset: lambda data, offset: _load_instruction(data, offset)
)
