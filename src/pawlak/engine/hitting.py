"""Minimal hitting sets by MMCS (Murakami and Uno), in short turns that share the threads.

A node stands for the hitting sets that hold its chosen attributes and otherwise only its
candidates. A turn works through nodes until its budget is spent and hands back what is left as
new nodes, so a search can stop, resume and be divided between turns.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.bits import ONE, WORD, Words, bit_count, lowest_bit, signed, unsigned
from pawlak.engine.compile import kernel
from pawlak.engine.differences import from_flags
from pawlak.engine.threads import parallel_map

# Fixed, so that the order of the results does not depend on the number of threads.
LANES = 16
# Work is counted in words read. The first turns are short, so the first results come at once.
FIRST_BUDGET = 1 << 17
LARGEST_BUDGET = 1 << 22
WORDS_FOUND_PER_TURN = 1 << 13


class Turn(NamedTuple):
    """How many hitting sets a turn found, and those sets if they were wanted."""

    found: int
    sets: Words


def hitting_sets(
    family: Words,
    costs: NDArray[np.float64],
    *,
    chosen: Words | None = None,
    limit: float = math.inf,
    keep: bool = True,
) -> Iterator[Turn]:
    """The minimal sets that meet every set of the family, hold `chosen` and cost at most `limit`.

    There is a cost for each attribute. `chosen` alone must not be a hitting set.
    """
    width = family.shape[1]
    chosen = np.zeros(width, np.uint64) if chosen is None else chosen
    lanes = [np.array([[chosen, from_flags(np.ones(len(costs), np.bool_)) & ~chosen]])]
    room = WORDS_FOUND_PER_TURN // width + len(costs) if keep else 0
    budget = FIRST_BUDGET

    def take_turn(nodes: Words) -> tuple[Words, Turn]:
        stack = np.empty((len(nodes) + min(len(costs), len(family)) + 1, 2, width), np.uint64)
        stack[: len(nodes)] = nodes
        found = np.empty((room, width), np.uint64)
        wide = None if width == 1 else width
        left, count = _search(family.copy(), costs, limit, stack, len(nodes), found, budget, wide)
        return stack[:left], Turn(count, found[:count])

    while lanes:
        outcomes = parallel_map(take_turn, lanes, cells=budget)
        yield from (turn for _, turn in outcomes)
        lanes = [nodes for nodes, _ in outcomes if len(nodes)]
        while 0 < len(lanes) < LANES and len(fullest := max(lanes, key=len)) > 1:
            lanes = [*(lane for lane in lanes if lane is not fullest), fullest[::2], fullest[1::2]]
        budget = min(2 * budget, LARGEST_BUDGET)


@kernel
def _search(
    edges: Words,
    costs: NDArray[np.float64],
    limit: float,
    stack: Words,
    n_nodes: int,
    found: Words,
    budget: int,
    wide: int | None,
) -> tuple[int, int]:
    """Search nodes from the stack. Give how many nodes are left and how many sets were found.

    `edges` is permuted in place. At a depth, the first `unhit[depth]` are hit by nothing chosen,
    and those that only the k-th choice hits, `critical[depth, k]` of them, start at `unhit[k + 1]`.
    """
    # With `wide` as None this compiles to code for one word, which has no loops over words.
    width = 1 if wide is None else wide
    levels = min(len(costs), len(edges)) + 2
    unhit, critical = np.empty(levels, np.uint64), np.empty((levels, levels), np.uint32)
    chosen, spent = np.zeros((levels, width), np.uint64), np.zeros(levels, np.float64)
    candidates, branch = np.empty((levels, width), np.uint64), np.empty((levels, width), np.uint64)
    given, packed = np.empty(width, np.uint64), np.empty(width, np.uint64)
    cheapest, dearest = math.inf, 0.0
    for cost in costs:
        cheapest, dearest = min(cheapest, cost), max(dearest, cost)
    count, work, unhit[0] = 0, 0, len(edges)

    while n_nodes:
        n_nodes -= 1
        depth, floor, arrived, stepped = 0, 0, True, False
        for w in range(width):
            given[w], candidates[0, w] = stack[n_nodes, 0, w], stack[n_nodes, 1, w]
            floor += bit_count(given[w])

        while True:
            if depth >= floor and arrived:
                arrived, allowance, n_unhit = False, limit - spent[depth], unhit[depth]
                for w in range(width):
                    usable = candidates[depth, w]
                    # An attribute in all of a choice's critical sets would make that one needless.
                    for k in range(depth):
                        common = usable
                        for e in range(unhit[k + 1], unhit[k + 1] + critical[depth, k]):
                            common &= edges[e, w]
                            if not common:
                                break
                        usable &= ~common
                    untested = usable if dearest > allowance else unsigned(0)
                    while untested:
                        if costs[w * WORD + lowest_bit(untested)] > allowance:
                            usable &= ~(ONE << unsigned(lowest_bit(untested)))
                        untested &= untested - ONE
                    # One that is in every unhit set ends a hitting set, and is in no longer one.
                    common = usable
                    for e in range(n_unhit):
                        common &= edges[e, w]
                        if not common:
                            break
                    candidates[depth, w], branch[depth, w], packed[w] = usable & ~common, 0, 0
                    while common and len(found):
                        for v in range(width):
                            found[count, v] = chosen[depth, v]
                        found[count, w] |= ONE << unsigned(lowest_bit(common))
                        common, count = common & (common - ONE), count + 1
                    count += bit_count(common)

                # Branch on the unhit set with the fewest candidates. Disjoint sets bound the cost.
                fewest, narrowest, needed = len(costs) + 1, unsigned(0), 0.0
                for e in range(n_unhit):
                    size = 0
                    for w in range(width):
                        size += bit_count(edges[e, w] & candidates[depth, w])
                    narrowest = e if size < fewest else narrowest
                    fewest = min(size, fewest)
                for e in range(n_unhit if fewest and limit < math.inf else unsigned(0)):
                    overlap, least = unsigned(0), dearest
                    for w in range(width):
                        overlap |= edges[e, w] & packed[w]
                    for w in range(0 if overlap else width):
                        untested = edges[e, w] & candidates[depth, w]
                        packed[w] |= untested
                        while untested and least > cheapest:
                            least = min(least, costs[w * WORD + lowest_bit(untested)])
                            untested &= untested - ONE
                    needed += 0.0 if overlap else least
                for w in range(width if max(needed, 2 * cheapest) <= allowance else 0):
                    branch[depth, w] = edges[narrowest, w] & candidates[depth, w]

            if stepped and (work > budget or 0 < len(found) < count + len(costs)):
                for level in range(floor, depth + 1):
                    open_ = unsigned(0)
                    for w in range(width):
                        stack[n_nodes, 0, w], stack[n_nodes, 1, w] = (
                            chosen[level, w],
                            candidates[level, w],
                        )
                        open_ |= branch[level, w]
                    n_nodes += open_ != 0
                return n_nodes, count

            word, bit = unsigned(0), unsigned(0)
            for w in range(width):
                options = given[w] & ~chosen[depth, w] if depth < floor else branch[depth, w]
                if options and not bit:
                    word, bit = unsigned(w), options & (~options + ONE)
            if not bit:
                if depth == floor:
                    break
                depth -= 1
                continue
            stepped = depth >= floor
            branch[depth, word] &= ~bit
            candidates[depth, word] &= ~bit
            spent[depth + 1] = spent[depth] + costs[signed(word) * WORD + lowest_bit(bit)]

            # Where only one more attribute is affordable, look for it before sorting any set.
            if stepped and spent[depth + 1] + 2 * cheapest > limit:
                common = unsigned(0)
                for w in range(width):
                    common, work = candidates[depth, w], work + 16
                    for e in range(unhit[depth]):
                        common &= edges[e, w] | (
                            unsigned(-1) if edges[e, word] & bit else unsigned(0)
                        )
                        if not common:
                            break
                    if common:
                        break
                if not common:
                    continue

            # Move the sets that the new attribute misses to the front of each list.
            for k in range(-1, depth):
                begin = unsigned(0) if k < 0 else unhit[k + 1]
                end = unhit[depth] if k < 0 else begin + critical[depth, k]
                front = begin
                for e in range(begin, end):
                    missed = edges[e, word] & bit == 0
                    for w in range(width):
                        edges[e, w], edges[front, w] = edges[front, w], edges[e, w]
                    front += unsigned(missed)
                if k < 0:
                    unhit[depth + 1], critical[depth + 1, depth] = front, end - front
                else:
                    critical[depth + 1, k] = front - begin
                work += signed(end - begin) * width + 4
            for w in range(width):
                chosen[depth + 1, w], candidates[depth + 1, w] = (
                    chosen[depth, w],
                    candidates[depth, w],
                )
            chosen[depth + 1, word] |= bit
            depth, arrived = depth + 1, True
        if work > budget or 0 < len(found) < count + len(costs):
            break
    return n_nodes, count
