"""Searching pairs and triples of yes-or-no tests for a parity that tells two sets of rows apart.

A test is a line of bits, one a row. The first `split` words hold one set of rows.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints, UInts
from pawlak.kernels.runtime.bits import bit_count, independent, unsigned
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.runtime.whole_arrays import highest, where

Words: TypeAlias = NDArray[np.uint64]
Scores: TypeAlias = NDArray[np.float64]


@step
def _chi_squared(tests: Words, a: Any, b: Any, c: Any, split: int, sizes: Ints) -> Any:
    """Pearson's statistic for the parity of three tests against the two sets."""
    first = second = 0
    for word in range(split):
        first += bit_count(tests[a, word] ^ tests[b, word] ^ tests[c, word])
    for word in range(split, tests.shape[1]):
        second += bit_count(tests[a, word] ^ tests[b, word] ^ tests[c, word])
    n_rows, odd = sizes[0] + sizes[1], first + second
    spread = 1.0 * (sizes[0] * sizes[1]) * odd * (n_rows - odd)
    gap = 1.0 * (first * sizes[1] - second * sizes[0])
    return n_rows * (gap * gap) / _greater(spread, 1.0)


@step
def _greater(one: Any, other: Any) -> Any:
    return where(one > other, one, other)


def best_parities(
    tests: Words, owners: Ints, split: int, sizes: Ints, n_in_triples: int
) -> tuple[Scores, Ints]:
    """For each test, its best pair and its best triple with earlier tests of other columns.

    The score is the parity's chi-squared less twice that of its best part. `owners` has each test's
    column, and `sizes` the numbers of rows in the two sets. Only the first `n_in_triples` tests
    form triples. Pairs are layer 0 of each result, and have their partner twice.
    """
    n_tests, pairs = len(tests), np.array(np.tril_indices(n_in_triples, -1), np.uint32)
    scores, partners = np.zeros((2, n_tests)), np.zeros((2, n_tests, 2), np.int64)
    numbers = np.arange(max(n_tests, pairs.shape[1]), dtype=np.uint32)
    scratch = np.zeros(n_tests), np.zeros((n_in_triples + 1, n_tests))
    padded = np.vstack([tests, np.zeros_like(tests[:1])])
    _search(padded, owners, split, sizes, pairs, numbers, *scratch, scores, partners)
    return scores, partners


@kernel
def _search(
    tests: Words,
    owners: Ints,
    split: int,
    sizes: Ints,
    pairs: UInts,
    numbers: UInts,
    alone: Scores,
    paired: Scores,
    scores: Scores,
    partners: Ints,
) -> None:
    """Fill `scores` and `partners`. The last test is blank, to stand for no test.

    `pairs` has each pair's later and earlier test, in order. `paired` gets the best score in each
    pair that can be in a triple, and has a spare last line for the other pairs.
    """
    blank, spare = unsigned(len(tests) - 1), len(paired) - 1
    for i in independent(len(alone)):
        alone[i] = _chi_squared(tests, numbers[i], blank, blank, split, sizes)
    for number in range(1, len(alone)):
        a, with_a = unsigned(number), paired[min(number, spare)]
        for i in independent(number):
            b = numbers[i]
            score = _chi_squared(tests, a, b, blank, split, sizes)
            of_part = _greater(alone[a], alone[b])
            with_a[i] = _greater(score, of_part)
            top, best = highest(where(owners[a] == owners[b], 0.0, score - 2 * of_part), b)
            if top > scores[0, a]:
                scores[0, a], partners[0, a, 0], partners[0, a, 1] = top, best, best
        if not 1 < number < spare:
            continue
        for i in independent(number * (number - 1) // 2):
            b, c = pairs[0, i], pairs[1, i]
            of_part = _greater(_greater(with_a[b], with_a[c]), paired[b, c])
            score = _chi_squared(tests, a, b, c, split, sizes) - 2 * of_part
            repeats = (owners[a] == owners[b]) | (owners[a] == owners[c]) | (owners[b] == owners[c])
            top, best = highest(where(repeats, 0.0, score), numbers[i])
            if top > scores[1, a]:
                scores[1, a] = top
                partners[1, a, 0], partners[1, a, 1] = pairs[0, best], pairs[1, best]
