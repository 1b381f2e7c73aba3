"""For each of many rows, its minimal difference sets with some other rows."""

from collections.abc import Callable

import numpy as np

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.bits import NOTHING, Words, bit_count, independent, signed, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.whole_arrays import append_if, highest

# A kernel call returns once it has looked at this many sets.
SETS_PER_CALL = 1 << 25


def minimal_differences(
    bits: Words, rows: Ints, others: Words, ends: Ints, on_step: Callable[[], None]
) -> tuple[Ints, Words]:
    """The family of each `rows[i]` against `ends[i]` others: where each starts, and the sets.

    `bits` and `others` are those of `Planes`. `on_step` may raise to stop the work.
    """
    width, most = len(bits), others.shape[2]
    starts, sets = np.zeros(len(rows) + 1, np.int64), np.empty((ends.sum(), width), np.uint64)
    pool, scratch = np.empty((width, most + 1), np.uint64), np.empty(most, np.uint64)
    number, n_left, numbers = 0, 0, np.arange(most)
    while number < len(rows):
        on_step()
        number, n_left = _absorb(
            bits, rows, others, ends, starts, sets, pool, scratch, numbers, number, n_left
        )
    return starts, sets[: starts[-1]]


@kernel
def _absorb(
    bits: Words,
    rows: Ints,
    others: Words,
    ends: Ints,
    starts: Ints,
    sets: Words,
    pool: Words,
    scratch: Words,
    numbers: Ints,
    number: int,
    n_left: int,
) -> tuple[int, int]:
    """Keep a row's smallest difference set and drop those that hold it, until none is left.

    Work goes on from the `n_left` sets in `pool` of row `number`. Return how far it came.
    """
    work = 0
    while number < len(rows) and work < SETS_PER_CALL:
        if not n_left:
            n_left, starts[number + 1] = ends[number], starts[number]
            for word in range(len(pool)):
                for plane in range(bits.shape[1]):
                    own, carried = bits[word, plane, rows[number]], unsigned(-1 if plane else 0)
                    for i in independent(n_left):
                        pool[word, i] = pool[word, i] & carried | own ^ others[word, plane, i]
        if n_left:
            work += n_left
            n_left = _take_smallest(pool, n_left, scratch, numbers, sets[starts[number + 1]])
            starts[number + 1] += 1
        number += n_left == 0
    return number, n_left


@kernel
def _take_smallest(pool: Words, count: int, scratch: Words, numbers: Ints, taken: Words) -> int:
    """Copy the smallest set to `taken`, and keep those that do not hold it. Return their number."""
    for word in range(len(pool)):
        carried = unsigned(-1 if word else 0)
        for i in independent(count):
            scratch[i] = (scratch[i] & carried) + unsigned(bit_count(pool[word, i]))
    most, smallest = -(1 << 62), 0
    for i in independent(count):
        top, place = highest(-signed(scratch[i]), numbers[i])
        if top > most:
            most, smallest = top, place
    for word in range(len(pool)):
        taken[word] = wanted = pool[word, smallest]
        carried = unsigned(-1 if word else 0)
        for i in independent(count):
            scratch[i] = scratch[i] & carried | wanted & ~pool[word, i]
    n_kept = 0
    for word in range(len(pool)):
        line, n_kept = pool[word], 0
        for i in independent(count):
            n_kept = append_if(line, n_kept, line[i], scratch[i] != NOTHING)
    return n_kept


@kernel
def hit_all(sets: Words, owners: Ints, starts: Ints, families: Words) -> Ints:
    """The numbers of the sets that meet every set of their owner's family."""
    hitting, count = np.empty(len(sets), np.int64), 0
    for number in range(len(sets)):
        hits = True
        for member in range(starts[owners[number]], starts[owners[number] + 1]):
            common = NOTHING
            for w in range(sets.shape[1]):
                common |= sets[number, w] & families[member, w]
            if not common:
                hits = False
                break
        hitting[count] = number
        count += hits
    return hitting[:count]
