import json

import numpy as np
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.reduction.bireducts import by_ordering
from tests import research_oracle as oracle
from tests.oracle import everything
from tests.samples import PUBLIC_DATA, ROOT, needs_public_data, random_sample, samples


@given(samples(), st.sampled_from([None, 0, 0.1, 0.25, 0.5, 1]), st.integers(0, 9))
def test_each_is_a_true_bireduct(sample, epsilon, seed):
    least = oracle.disorder(*sample, everything(sample.rows), "accuracy")
    if epsilon is not None and least > epsilon + 1e-9:
        with pytest.raises(pawlak.PawlakError, match="--epsilon"):
            pawlak.bireducts(sample.table(), epsilon=epsilon)
        return
    for each in pawlak.bireducts(sample.table(), 3, epsilon=epsilon, seed=seed):
        assert oracle.is_bireduct(*sample, each.attributes, each.rows.tolist())
        assert each.coverage == len(each.rows) / len(sample.rows)
        assert epsilon is None or each.coverage >= 1 - epsilon - 1e-9


@given(samples(), st.data())
def test_the_ordering_algorithm_equals_its_definition(sample, data):
    order = data.draw(st.permutations(range(-len(sample.rows[0]), len(sample.rows))))
    attributes, left_out = by_ordering(sample.table().relation, np.array(order))
    rows = sorted(set(range(len(sample.rows))) - set(left_out.tolist()))
    assert (attributes, rows) == oracle.bireduct_by_ordering(*sample, order)


@needs_public_data
def test_the_draws_on_golf_are_among_the_published_69():
    folder = PUBLIC_DATA / "extensions"
    published = json.loads((folder / "answers.json").read_text())["golf"]["bireducts"]["value"]
    for epsilon in (None, 0.3):
        for each in pawlak.bireducts(pawlak.read(folder / "golf.csv"), 200, epsilon=epsilon):
            letters = "".join(name[0].upper() for name in each.attributes) or "-"
            assert (each.rows + 1).tolist() in published[letters]


def test_the_seed_alone_fixes_the_draws():
    table = random_sample(20_000, [4] * 12, 2).table()
    one, other, third = (
        [
            (b.attributes, b.rows.sum())
            for b in pawlak.bireducts(table, 4, seed=seed, threads=threads)
        ]
        for seed, threads in [(0, 1), (0, 3), (1, 1)]
    )
    assert one == other != third


def test_the_command(run, tmp_path):
    loans = ROOT / "examples" / "loans.csv"
    assert "5 drawn" in run("bireducts", loans, "-n", 5, "-o", tmp_path / "b.csv").stdout
    assert len((tmp_path / "b.csv").read_text().splitlines()) == 6
    drawn = json.loads(run("bireducts", loans, "-n", 1, "--json").stdout)["bireducts"]
    assert drawn[0]["rows"] == pawlak.bireducts(pawlak.read(loans), 1)[0].rows.tolist()
