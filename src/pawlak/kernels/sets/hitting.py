"""Minimal hitting sets by MMCS (Murakami and Uno), in short kernel calls on several threads.

A node stands for the hitting sets that hold its chosen attributes and otherwise only its
candidates. One call, a turn, searches a stack of nodes until its budget of work is spent and
returns what is left as new nodes. So a search can stop, resume and be divided among threads.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints, UInts
from pawlak.kernels.runtime.bits import (
    ALL,
    NOTHING,
    ONE,
    WORD,
    Words,
    bit_count,
    lowest_bit,
    signed,
    unsigned,
)
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.sets.differences import from_flags

Costs: TypeAlias = NDArray[np.float64]

# A lane is a stack of nodes that one thread searches. Their number is fixed, so that the order of
# the results does not depend on the number of threads.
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
    costs: Costs,
    *,
    chosen: Words | None = None,
    limit: float = math.inf,
    keep: bool = True,
) -> Iterator[Turn]:
    """Yield the minimal sets that meet every set of the family, a turn at a time.

    They hold `chosen`, which alone must not be a hitting set, and cost at most `limit`. There is a
    cost for each attribute. With `keep=False` they are only counted.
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


def hitting_sets_of_each(
    starts: Ints, families: Words, n_attributes: int, limit: float
) -> Iterator[tuple[Ints, Words]]:
    """Batches of the minimal hitting sets of many families, with the number of each one's family.

    Family f is `families[starts[f]:starts[f + 1]]`, and is not empty.
    """
    costs, width, number = np.ones(n_attributes), families.shape[1], 0
    wide, room = None if width == 1 else width, 8 * (WORDS_FOUND_PER_TURN // width + n_attributes)
    root = np.array([np.zeros(width, np.uint64), from_flags(np.ones(n_attributes, np.bool_))])
    while number < len(starts) - 1:
        found, counts = np.empty((room, width), np.uint64), np.zeros(len(starts), np.int64)
        stop = _search_each(
            families, starts, number, costs, float(limit), root, found, counts, wide
        )
        yield np.arange(len(starts)).repeat(counts), found[: counts.sum()]
        if stop == number:
            # This family needs more than one turn.
            for turn in hitting_sets(families[starts[stop] : starts[stop + 1]], costs, limit=limit):
                yield np.full(turn.found, number), turn.sets
        number = max(stop, number + 1)


@kernel
def _search_each(
    families: Words,
    starts: Ints,
    first: int,
    costs: Costs,
    limit: float,
    root: Words,
    found: Words,
    counts: Ints,
    wide: int | None,
) -> int:
    """Give each family from `first` one turn, and stop at one that it does not finish."""
    stack, total = np.empty((len(costs) + 2, 2, root.shape[1]), np.uint64), 0
    for number in range(first, len(starts) - 1):
        if total + 2 * len(costs) > len(found):
            return number
        for w in range(root.shape[1]):
            stack[0, 0, w], stack[0, 1, w] = root[0, w], root[1, w]
        edges = families[starts[number] : starts[number + 1]]
        one, budget = signed(1), LARGEST_BUDGET
        left, count = _search(edges, costs, limit, stack, one, found[total:], signed(budget), wide)
        if left:
            return number
        counts[number], total = count, total + count
    return len(starts) - 1


class SearchPath(NamedTuple):
    """The state at each depth of a search, which permutes `edges`, the sets to hit, in place.

    The first `unhit[depth]` are hit by nothing chosen. Those that only the k-th choice hits,
    `critical[depth, k]` of them, start at `unhit[k + 1]`. `branch` has the choices still to try.
    """

    edges: Words
    unhit: Words
    critical: UInts
    chosen: Words
    candidates: Words
    branch: Words


@kernel
def _search(
    edges: Words,
    costs: Costs,
    limit: float,
    stack: Words,
    n_nodes: int,
    found: Words,
    budget: int,
    wide: int | None,
) -> tuple[int, int]:
    """Search the top `n_nodes` of the stack until `budget` is spent or `found` is full.

    Return the number of nodes left on the stack and the number of sets found. If `found` has no
    rows, the sets are only counted.
    """
    # With `wide` as None this compiles to code for one word, which has no loops over words.
    width = 1 if wide is None else wide
    levels = min(len(costs), len(edges)) + 2
    unhit, critical = np.empty(levels, np.uint64), np.empty((levels, levels), np.uint32)
    chosen, spent = np.zeros((levels, width), np.uint64), np.zeros(levels, np.float64)
    candidates, branch = np.empty((levels, width), np.uint64), np.empty((levels, width), np.uint64)
    given, scratch = np.empty(width, np.uint64), np.empty(width, np.uint64)
    path = SearchPath(edges, unhit, critical, chosen, candidates, branch)
    cheapest, dearest = math.inf, 0.0
    for cost in costs:
        cheapest, dearest = min(cheapest, cost), max(dearest, cost)
    count, work, unhit[0] = 0, 0, len(edges)

    while n_nodes and not (work > budget or 0 < len(found) < count + len(costs)):
        # A node's own attributes are chosen first. Branching begins below them.
        n_nodes -= 1
        depth, root_depth, arrived, stepped = 0, 0, True, False
        for w in range(width):
            given[w], candidates[0, w] = stack[n_nodes, 0, w], stack[n_nodes, 1, w]
            root_depth += bit_count(given[w])
        while True:
            if depth >= root_depth and arrived:
                arrived, allowance = False, limit - spent[depth]
                _drop_useless(path, depth, width, costs, dearest, allowance)
                count = _take_last_choices(path, depth, width, found, count)
                fewest, narrowest = _narrowest_unhit(path, depth, width)
                needed = 2 * cheapest
                if fewest and limit < math.inf:
                    needed = max(needed, _least_cost(path, depth, width, costs, cheapest, scratch))
                for w in range(width):
                    options = edges[narrowest, w] & candidates[depth, w]
                    branch[depth, w] = options if needed <= allowance else NOTHING
            if stepped and (work > budget or 0 < len(found) < count + len(costs)):
                return _push_unfinished(path, root_depth, depth, width, stack, n_nodes), count

            word, bit = NOTHING, NOTHING
            for w in range(width):
                options = given[w] & ~chosen[depth, w] if depth < root_depth else branch[depth, w]
                if options and not bit:
                    word, bit = unsigned(w), options & (~options + ONE)
            if not bit:
                if depth == root_depth:
                    break
                depth -= 1
                continue
            stepped = depth >= root_depth
            branch[depth, word] &= ~bit
            candidates[depth, word] &= ~bit
            spent[depth + 1] = spent[depth] + costs[signed(word) * WORD + lowest_bit(bit)]
            # Where only one more attribute is affordable, look for it before sorting any set.
            if stepped and spent[depth + 1] + 2 * cheapest > limit:
                work += 16 * width
                if not _one_more_suffices(path, depth, width, word, bit):
                    continue
            work += _choose(path, depth, width, word, bit)
            depth, arrived = depth + 1, True
    return n_nodes, count


@step
def _intersection(edges: Words, begin: int, end: int, w: int, common: np.uint64) -> np.uint64:
    """The bits of `common` that are in word w of every set in `edges[begin:end]`."""
    for e in range(begin, end):
        common &= edges[e, w]
        if not common:
            break
    return common


@step
def _drop_useless(
    path: SearchPath, depth: int, width: int, costs: Costs, dearest: float, allowance: float
) -> None:
    """Drop the candidates that cost too much, or that would make an earlier choice needless."""
    for w in range(width):
        usable = path.candidates[depth, w]
        for k in range(depth):
            begin = path.unhit[k + 1]
            usable &= ~_intersection(path.edges, begin, begin + path.critical[depth, k], w, usable)
        untested = usable if dearest > allowance else NOTHING
        while untested:
            if costs[w * WORD + lowest_bit(untested)] > allowance:
                usable &= ~(ONE << unsigned(lowest_bit(untested)))
            untested &= untested - ONE
        path.candidates[depth, w] = usable


@step
def _take_last_choices(path: SearchPath, depth: int, width: int, found: Words, count: int) -> int:
    """Record a hitting set for each candidate that is in every unhit set. Return the new count.

    These candidates are removed, since no longer minimal set can hold them.
    """
    for w in range(width):
        last = _intersection(path.edges, NOTHING, path.unhit[depth], w, path.candidates[depth, w])
        path.candidates[depth, w] &= ~last
        while last and len(found):
            for v in range(width):
                found[count, v] = path.chosen[depth, v]
            found[count, w] |= ONE << unsigned(lowest_bit(last))
            last, count = last & (last - ONE), count + 1
        count += bit_count(last)
    return count


@step
def _narrowest_unhit(path: SearchPath, depth: int, width: int) -> tuple[int, int]:
    """Find the unhit set with the fewest candidates. Return their number and its position."""
    fewest, narrowest = width * WORD + 1, NOTHING
    for e in range(path.unhit[depth]):
        size = 0
        for w in range(width):
            size += bit_count(path.edges[e, w] & path.candidates[depth, w])
        narrowest = e if size < fewest else narrowest
        fewest = min(size, fewest)
    return fewest, narrowest


@step
def _least_cost(
    path: SearchPath, depth: int, width: int, costs: Costs, cheapest: float, taken: Words
) -> float:
    """A lower bound on the cost still to pay, from unhit sets that share no candidate."""
    needed = 0.0
    for w in range(width):
        taken[w] = 0
    for e in range(path.unhit[depth]):
        overlap, least = NOTHING, math.inf
        for w in range(width):
            overlap |= path.edges[e, w] & taken[w]
        if overlap:
            continue
        for w in range(width):
            untested = path.edges[e, w] & path.candidates[depth, w]
            taken[w] |= untested
            while untested and least > cheapest:
                least = min(least, costs[w * WORD + lowest_bit(untested)])
                untested &= untested - ONE
        needed += least
    return needed


@step
def _one_more_suffices(path: SearchPath, depth: int, width: int, word: int, bit: np.uint64) -> bool:
    """Whether some candidate is in all the unhit sets that this attribute misses."""
    common = NOTHING
    for w in range(width):
        common = path.candidates[depth, w]
        for e in range(path.unhit[depth]):
            common &= path.edges[e, w] | (ALL if path.edges[e, word] & bit else NOTHING)
            if not common:
                break
        if common:
            break
    return bool(common)


@step
def _choose(path: SearchPath, depth: int, width: int, word: int, bit: np.uint64) -> int:
    """Choose an attribute and fill in the next depth of the path. Return the work done.

    The sets that the attribute misses move to the front of each list.
    """
    edges, unhit, critical, chosen, candidates, _ = path
    work = 0
    for k in range(-1, depth):
        begin = NOTHING if k < 0 else unhit[k + 1]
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
        chosen[depth + 1, w], candidates[depth + 1, w] = chosen[depth, w], candidates[depth, w]
    chosen[depth + 1, word] |= bit
    return work


@step
def _push_unfinished(
    path: SearchPath, root_depth: int, depth: int, width: int, stack: Words, n_nodes: int
) -> int:
    """Push a node for each depth that has choices left. Return the new number of nodes."""
    for level in range(root_depth, depth + 1):
        left = NOTHING
        for w in range(width):
            stack[n_nodes, 0, w] = path.chosen[level, w]
            stack[n_nodes, 1, w] = path.candidates[level, w]
            left |= path.branch[level, w]
        n_nodes += left != 0
    return n_nodes
