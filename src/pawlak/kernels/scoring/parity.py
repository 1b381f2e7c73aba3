"""Searching pairs and triples of yes-or-no tests for a parity that tells two sets of rows apart.

A test is a line of bits, one a row. The first `split` words hold one set of rows.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.bits import bit_count
from pawlak.kernels.runtime.compile import kernel, step

Words: TypeAlias = NDArray[np.uint64]
Scores: TypeAlias = NDArray[np.float64]


@step
def _chi_squared(one: Words, tests: Words, other: int, split: int, sizes: Ints) -> float:
    """Pearson's statistic for the parity of two tests against the two sets."""
    first = second = 0
    for word in range(split):
        first += bit_count(one[word] ^ tests[other, word])
    for word in range(split, len(one)):
        second += bit_count(one[word] ^ tests[other, word])
    n_rows, odd = sizes[0] + sizes[1], first + second
    spread = float(sizes[0] * sizes[1]) * odd * (n_rows - odd)
    return float(n_rows * float(first * sizes[1] - second * sizes[0]) ** 2 / max(spread, 1.0))


@kernel
def best_parities(
    tests: Words, owners: Ints, split: int, sizes: Ints, n_in_triples: int
) -> tuple[Scores, Ints]:
    """For each test, its best pair and its best triple with earlier tests of other columns.

    The score is the parity's chi-squared less twice that of its best part. `owners` has each test's
    column, and `sizes` the numbers of rows in the two sets. Only the first `n_in_triples` tests
    form triples. Pairs are layer 0 of each result, and have their partner twice.
    """
    n_tests, n_words = tests.shape
    scores, partners = np.zeros((2, n_tests)), np.zeros((2, n_tests, 2), np.int64)
    alone, paired = np.zeros(n_tests), np.zeros((n_in_triples, n_in_triples))
    both = np.zeros(n_words, np.uint64)
    for a in range(n_tests):
        alone[a] = _chi_squared(both, tests, a, split, sizes)
    for a in range(n_tests):
        test = tests[a]
        for b in range(a):
            if owners[a] == owners[b]:
                continue
            score, of_part = _chi_squared(test, tests, b, split, sizes), max(alone[a], alone[b])
            if score - 2 * of_part > scores[0, a]:
                scores[0, a], partners[0, a] = score - 2 * of_part, b
            if a >= n_in_triples:
                continue
            paired[a, b] = max(score, of_part)
            for word in range(n_words):
                both[word] = test[word] ^ tests[b, word]
            for c in range(b):
                if owners[c] != owners[a] and owners[c] != owners[b]:
                    score = _chi_squared(both, tests, c, split, sizes)
                    score -= 2 * max(paired[a, b], paired[a, c], paired[b, c])
                    if score > scores[1, a]:
                        scores[1, a], partners[1, a, 0], partners[1, a, 1] = score, b, c
    return scores, partners
