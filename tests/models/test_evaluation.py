import numpy as np
import pytest

import pawlak
from tests.samples import random_sample


@pytest.mark.parametrize("model", ["rules", "tree"])
def test_a_true_pattern_is_found_and_every_row_is_held_out_once(model):
    sample = random_sample(200, [3, 3, 2, 2], 1)
    labels = ["same" if row[0] == row[1] else "other" for row in sample.rows]
    found = pawlak.evaluate(pawlak.DecisionTable(sample.frame | {"d": labels}), model)
    assert (found.reduct.accuracy, found.reduct.attributes) == (1, 2)
    assert found.all_attributes.attributes == 4
    assert found.majority.accuracy == max(map(labels.count, labels)) / 200
    for score in (found.reduct, found.all_attributes, found.majority):
        assert score.confusion.sum(axis=1).tolist() == list(map(labels.count, found.classes))


def test_nothing_leaks_from_the_held_out_rows():
    # Bins or a reduct chosen on all the rows would fit this noise.
    rng = np.random.default_rng(0)
    frame = {n: rng.random(60) for n in range(300)} | {"d": np.arange(60) % 2}
    assert pawlak.evaluate(pawlak.DecisionTable(frame, bins="md")).reduct.accuracy < 0.68


def test_binned_missing_and_joint_decisions():
    x = np.arange(60) % 3
    frame = {"x": x, "e": x > 0, "d": [None, *(x[1:] * 10 + np.arange(59) / 100)]}
    found = pawlak.evaluate(pawlak.DecisionTable(frame, ["d", "e"], cuts={"d": [5, 15]}))
    assert found.reduct.confusion.trace() == 59
    assert len(found.classes) == 3


@pytest.mark.parametrize("bad", [{"folds": 1}, {"folds": 21}, {"model": "x"}, {"method": "id3"}])
def test_bad_options_are_refused(bad):
    with pytest.raises(pawlak.PawlakError):
        pawlak.evaluate(random_sample(20, [3], 2).table(), **bad)
