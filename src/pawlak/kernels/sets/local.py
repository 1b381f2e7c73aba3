"""For each of many rows, its minimal difference sets with some other rows."""

import numpy as np

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.bits import NOTHING, Words, signed
from pawlak.kernels.runtime.compile import kernel


@kernel
def minimal_differences(bits: Words, rows: Ints, others: Ints, ends: Ints) -> tuple[Ints, Words]:
    """The family of each `rows[i]` against `others[: ends[i]]`: where each starts, and the sets.

    `bits` is that of `Planes`.
    """
    width, depth = bits.shape[0], bits.shape[1]
    starts, sets = np.zeros(len(rows) + 1, np.int64), np.empty((len(others) + 1, width), np.uint64)
    end = signed(0)
    for i in range(len(rows)):
        begin = end
        if end + ends[i] >= len(sets):
            sets = np.concatenate((sets, sets))
        for other in others[: ends[i]]:
            for w in range(width):
                differing = NOTHING
                for plane in range(depth):
                    differing |= bits[w, plane, rows[i]] ^ bits[w, plane, other]
                sets[end, w] = differing
            # The new set holds a known one, or else it replaces the known ones that hold it.
            is_new, kept = True, begin
            for known in range(begin, end):
                beyond = lacking = NOTHING
                for w in range(width):
                    beyond |= sets[known, w] & ~sets[end, w]
                    lacking |= sets[end, w] & ~sets[known, w]
                if not beyond:
                    is_new = False
                    # A set that absorbs one row's is likely to absorb the next, so it goes first.
                    for w in range(width):
                        sets[begin, w], sets[known, w] = sets[known, w], sets[begin, w]
                    break
                if lacking:
                    for w in range(width):
                        sets[kept, w] = sets[known, w]
                    kept += 1
            if is_new:
                for w in range(width):
                    sets[kept, w] = sets[end, w]
                end = kept + 1
        starts[i + 1] = end
    return starts, sets[:end]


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
