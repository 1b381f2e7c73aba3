"""Pairs and triples of attributes that tell the decision together, though no part of them does."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.bits import WORD
from pawlak.kernels.scoring.parity import Words, best_parities
from pawlak.reduction.selection.sample import OTHER, Sample

MOST_GROUPS = 4
MOST_TARGET_CLASSES = 3
MOST_TESTED_VALUES = 4
# A test that few rows pass or fail would show its part in a parity by itself.
LEAST_SHARE = 0.15
MOST_TESTS, MOST_TESTS_IN_TRIPLES = 4000, 250
# Where there are many combinations, fewer rows are used, to stay near this many word operations.
WORK = 20_000_000
FEWEST_WORDS = 2


def interacting_groups(
    sample: Sample, attributes: Ints, rng: np.random.Generator
) -> list[tuple[int, ...]]:
    """The few groups whose parity tells a large class from the rest better than chance would.

    `attributes` come best first: on a wide table, the last are left out.
    """
    tests, owners = [], []
    for attribute in attributes.tolist():
        for test in _tests(sample, attribute):
            tests.append(test)
            owners.append(attribute)
        if len(tests) >= MOST_TESTS:
            break
    sizes = np.diff(sample.starts)
    if len(tests) < 2 or len(sizes) < 2:
        return []
    targets = (-sizes).argsort(kind="stable")[: 1 if len(sizes) == 2 else MOST_TARGET_CLASSES]
    n_in_triples = min(len(tests), MOST_TESTS_IN_TRIPLES)
    n_groups = math.comb(len(tests), 2), math.comb(n_in_triples, 3)
    most_rows = WORD * max(FEWEST_WORDS, WORK // (2 * len(targets) * sum(n_groups)))
    passes, found = np.array(tests), dict[tuple[int, ...], float]()
    for target in targets:
        is_target = sample.labels == target
        sides = [rng.permutation(np.flatnonzero(s))[:most_rows] for s in (is_target, ~is_target)]
        words = [_packed(passes.take(rows, axis=1)) for rows in sides]
        scores, partners = best_parities(
            np.hstack(words),
            np.array(owners),
            words[0].shape[1],
            np.array([len(rows) for rows in sides]),
            n_in_triples,
        )
        # The best of n chi-squared values is near 2 log n by chance.
        excess = scores - 2 * np.log1p(n_groups)[:, None]
        for size, last in np.argwhere(excess > 0).tolist():
            group = tuple(sorted({owners[each] for each in (last, *partners[size, last])}))
            found[group] = max(found.get(group, 0), excess[size, last] / len(group))
    groups: list[tuple[int, ...]] = []
    for group in sorted(found, key=lambda group: -found[group]):
        if len(groups) < MOST_GROUPS and not set(group) <= set().union(*groups):
            groups.append(group)
    return groups


def _tests(sample: Sample, attribute: int) -> Iterator[NDArray[np.bool_]]:
    """Yes-or-no questions about an attribute: is it this value, or is it in the lower half?"""
    codes, n_values = sample.codes[attribute], sample.n_values[attribute]
    shares = np.bincount(codes, minlength=OTHER + 1) / len(codes)
    if sample.ordered[attribute] and n_values > MOST_TESTED_VALUES:
        tests = [codes <= np.abs(shares.cumsum() - 0.5).argmin()]
    elif n_values > 2 * MOST_TESTED_VALUES:
        return
    else:
        frequent = (-shares).argsort(kind="stable")[: 1 if n_values == 2 else MOST_TESTED_VALUES]
        tests = [codes == code for code in frequent]
    yield from (test for test in tests if LEAST_SHARE <= test.mean() <= 1 - LEAST_SHARE)


def _packed(bits: NDArray[np.bool_]) -> Words:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % WORD)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
