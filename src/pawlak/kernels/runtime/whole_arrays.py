"""Operations that let a kernel's loops run on whole arrays when it is not compiled.

Uncompiled, a loop over `independent` has one turn, in which its variables are arrays. Each
operation here is a NumPy call on those arrays, with the code for one item beside it for compiled
kernels. Sums are added up in the same order either way, so they are equal to the last bit.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numba import config
from numba.extending import overload
from numpy.typing import NDArray

from pawlak.kernels.runtime.bits import unsigned

Function = TypeVar("Function", bound=Callable[..., Any])
Array = NDArray[Any]


def _compiled_as(by_item: Callable[..., Any]) -> Callable[[Function], Function]:
    """Make compiled kernels inline `by_item` where they call the decorated function."""

    def decorate(function: Function) -> Function:
        if config.DISABLE_JIT:
            return cast(Function, by_item)
        options = {"forceinline": True, "_nrt": False}
        overload(function, jit_options=options)(wraps(by_item)(lambda *_: by_item))
        return function

    return decorate


@_compiled_as(lambda condition: condition)
def for_any(condition: Any) -> bool:
    """Whether a condition holds for some item. It guards work that the others can do without."""
    return bool(np.count_nonzero(condition))


@_compiled_as(lambda condition, value, otherwise: value if condition else otherwise)
def where(condition: Any, value: Any, otherwise: Any) -> Any:
    """`value` for the items that meet the condition, and `otherwise` for the rest."""
    return np.where(condition, value, otherwise)


@_compiled_as(lambda value: value)
def for_inner_loop(value: Any) -> Any:
    """An outer loop's value, for use with the items of a loop over `independent` inside it."""
    return value[:, None]


@_compiled_as(lambda total, amount: total + amount)
def running_sum(total: Any, amount: Any) -> Any:
    """The sum of the amounts up to each item. `total` is the previous turn's, and starts at 0."""
    return np.add.accumulate(amount)


@_compiled_as(lambda score, item: (score, item))
def highest(score: Any, item: Any) -> tuple[Any, Any]:
    """The highest score in this turn, and the first item that has it."""
    first = score.argmax()
    return score[first], item[first]


def _add_one(target: Array, place: Any, amount: Any) -> None:
    target[unsigned(place)] += amount


@_compiled_as(_add_one)
def add_at(target: Array, place: Any, amount: Any) -> None:
    """Add each item's amount at its place, which several items may share."""
    np.add.at(target, place, amount)


def _append_one(target: Array, count: int, item: Any, condition: Any) -> Any:
    target[unsigned(count)] = item
    return count + condition


@_compiled_as(_append_one)
def append_if(target: Array, count: int, item: Any, condition: Any) -> int:
    """Write the items that meet a condition from `target[count]` on, and return the new count."""
    kept = item[condition]
    target[count : count + len(kept)] = kept
    return count + len(kept)


def _count_by_row(
    codes: Array, offsets: Array, rows: Array, kinds: Array, weights: Array, counts: Array
) -> None:
    counts[:] = 0
    for row in rows:
        kind, weight = kinds[row], weights[row]
        for column in range(codes.shape[1]):
            counts[unsigned(offsets[column]) + codes[row, column], kind] += weight


@_compiled_as(_count_by_row)
def count_codes(
    codes: Array, offsets: Array, rows: Array, kinds: Array, weights: Array, counts: Array
) -> None:
    """Set `counts[offsets[column] + code, kind]` to the weight of such rows among `rows`."""
    cells = (codes.take(rows, axis=0) + offsets[:-1]) * counts.shape[1] + kinds.take(rows)[:, None]
    each = weights.take(rows).repeat(codes.shape[1])
    counts.ravel()[:] = np.bincount(cells.ravel(), each, counts.size)


def _shell_sort(groups: Array, keys: Array, items: Array) -> None:
    begin, is_sorted = 0, True
    for end in range(1, len(items) + 1):
        if end < len(items) and groups[end] == groups[begin]:
            is_sorted &= keys[end - 1] <= keys[end]
            continue
        gap = 1 if is_sorted else end - begin
        while gap > 1:
            gap = gap * 2 // 5 | 1
            for last in range(begin + gap, end):
                for place in range(last - gap, begin - 1, -gap):
                    if (keys[place], items[place]) < (keys[place + gap], items[place + gap]):
                        break
                    keys[place], keys[place + gap] = keys[place + gap], keys[place]
                    items[place], items[place + gap] = items[place + gap], items[place]
        begin, is_sorted = end, True


@_compiled_as(_shell_sort)
def sort_within(groups: Array, keys: Array, items: Array) -> None:
    """Sort each group's items by their keys. Groups and items must ascend. `keys` is spoilt."""
    items[:] = items[np.lexsort((keys, groups))]
