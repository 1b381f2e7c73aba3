from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.information import SCALE
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.kernels.scoring.disorder import conflicts_left
from pawlak.kernels.scoring.entropy import entropy_left
from pawlak.kernels.scoring.positive_region import Previewer
from pawlak.kernels.scoring.tiles import Tiles
from tests import oracle
from tests.samples import random_sample, samples


def refined(table, attributes):
    return Cascade.start(table.data.decision.codes).refine(table.data.columns.take(attributes))


def tasks_of(cascade):
    return sorted(sorted(task.tolist()) for task in cascade)


@given(samples(max_rows=40))
def test_tasks_are_the_classes_with_several_decisions(sample):
    attributes = oracle.everything(sample.rows)
    cascade = refined(sample.table(), attributes)
    assert tasks_of(cascade) == oracle.open_tasks(*sample, attributes)
    assert all((np.diff(cascade.labels[task].astype(int)) >= 0).all() for task in cascade)


@pytest.mark.parametrize(
    "sizes", [[3] * 9, [2, 300, 2, 5], [100_000, 2], [2] * 16, [100_000, 1, 1]], ids=str
)
def test_large_tables_give_the_same_tasks_on_any_number_of_threads(sizes):
    sample = random_sample(140_000, sizes, 3)
    attributes, outcomes = oracle.everything(sample.rows), []
    for threads in (1, 3):
        with thread_pool(threads):
            outcomes.append(refined(sample.table(), attributes))
    assert np.array_equal(outcomes[0].rows, outcomes[1].rows)
    assert tasks_of(outcomes[0]) == oracle.open_tasks(*sample, attributes)


@pytest.mark.parametrize("odd_one", [0, 31, 62, 63, 64, 199])
def test_a_difference_survives_keys_longer_than_a_word(odd_one):
    sample = random_sample(30, [2] * 200, 1)
    sample.rows.append(tuple(v ^ (a == odd_one) for a, v in enumerate(sample.rows[0])))
    sample.decisions.append(1)
    assert not refined(sample.table(), range(200))
    assert tasks_of(refined(sample.table(), oracle.without(range(200), odd_one))) == [[0, 30]]


SHAPES = [(30, 2), (400, 2), (3000, 3), (3000, 300)]


@pytest.mark.parametrize(("n_rows", "n_decisions"), SHAPES)
@pytest.mark.parametrize("chosen", [[], [0], [0, 1, 2]])
@pytest.mark.parametrize("sizes", [[1, 40, 1000], [1, 16, 3], [1, 70_000, 2]], ids=str)
def test_conflicts_and_entropy_left(n_rows, n_decisions, chosen, sizes):
    sample = random_sample(n_rows, [3, 4, 5, *sizes, *[2] * 31], n_decisions)
    table, candidates = sample.table(), [3, 4, 5, 6, 36]
    scored = (Tiles(table.data.columns, range(37)), refined(table, chosen))
    pairs, entropies = conflicts_left(*scored), entropy_left(*scored) / SCALE
    for a in candidates:
        assert pairs[a] == oracle.conflicting_pairs(*sample, [*chosen, a])
        tasks = oracle.open_tasks(*sample, [*chosen, a])
        counts = [
            (len(t), n) for t in tasks for n in Counter(sample.decisions[r] for r in t).values()
        ]
        assert entropies[a] == pytest.approx(sum(n * log2(size / n) for size, n in counts))


@pytest.mark.parametrize("n_labels", [1, 3, 300, 20_000])
def test_many_rows_start_in_a_stable_order_of_their_labels(n_labels):
    rng = np.random.default_rng(0)
    labels, rows = rng.integers(0, n_labels, (2, 150_000), np.uint32)[0], rng.permutation(150_000)
    with thread_pool(3):
        cascade = Cascade.start(labels, rows.astype(np.uint32))
    assert cascade.rows.tolist() == sorted(rows.tolist(), key=labels.item) * (n_labels > 1)


@pytest.mark.parametrize(("n_rows", "n_decisions"), SHAPES)
@pytest.mark.parametrize("chosen", [[], [0], [0, 1, 2]])
def test_previews(n_rows, n_decisions, chosen):
    sample = random_sample(n_rows, [3, 4, 5, 1, 40, 64, 1000, 30, 2], n_decisions)
    table, candidates = sample.table(), range(3, 9)
    previewer = Previewer(table.data.columns, candidates)
    tasks, before = oracle.open_tasks(*sample, chosen), oracle.positive_region(*sample, chosen)
    for a, seen in previewer.preview(refined(table, chosen), candidates, n_decisions).items():
        assert seen.settled == len(oracle.positive_region(*sample, [*chosen, a]) - before)
        assert seen.parts == sum(len({sample.rows[row][a] for row in task}) for task in tasks)
