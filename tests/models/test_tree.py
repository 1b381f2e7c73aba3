import shutil
import subprocess
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, strategies as st

import pawlak
from tests.models import model_oracle as oracle
from tests.samples import SEGMENT_PAPER, random_sample, samples, typed

METHODS = ["segment", "id3", "binary"]


def leaves(tree):
    return [tree.rule(node) for node in range(tree.n_nodes) if not tree.children(node)]


@given(samples())
def test_segment_tree_follows_the_splitting_of_the_tasks(sample):
    reduct = pawlak.reduct(sample.table()).attributes
    reduct = reduct or pawlak.reduct(sample.table(), preserve="distribution").attributes
    tree = pawlak.tree(sample.table())
    paths = {frozenset((c.attribute, c.value) for c in leaf.conditions) for leaf in leaves(tree)}
    assert paths == oracle.segment_leaves(*sample, range(len(sample.rows)), reduct)
    assert tree.n_leaves == len(paths)


@given(samples(max_rows=40), st.sampled_from(["id3", "binary"]))
def test_each_split_leaves_the_least_entropy(sample, method):
    tree = pawlak.tree(sample.table(), method, attributes="all")
    members = [oracle.matching(tree.rule(n).conditions, sample.rows) for n in range(tree.n_nodes)]
    for node, rows in enumerate(members):
        assert tree.rule(node).counts == Counter(sample.decisions[row] for row in rows)
        if children := tree.children(node):
            least = oracle.least_entropy(*sample, rows, binary=method == "binary")
            left = oracle.entropy(sample.decisions, [members[child] for child in children])
            assert left == pytest.approx(least, abs=1e-6)


@given(samples(), st.sampled_from(METHODS), st.sampled_from([None, "all"]))
def test_consistent_rows_get_their_own_decision(sample, method, attributes):
    predicted = pawlak.tree(sample.table(), method, attributes=attributes).predict(sample.frame)
    assert all(predicted[row] == sample.decisions[row] for row in oracle.consistent(*sample))


def test_the_papers_tree_keeps_the_counts_of_inconsistent_rows():
    tree = pawlak.tree(SEGMENT_PAPER.table())
    assert tree.attributes == (1, 4)
    assert {"0": 2, "1": 1} in [leaf.counts for leaf in leaves(tree)]


def test_a_row_with_no_branch_stops_at_its_last_node():
    tree = pawlak.tree(typed("00p 00p 10q 01r 11r 01r").table())
    new = {0: ["9", "0", None], 1: ["0", "9", "1"]}
    assert tree.predict(new).tolist() == ["p", "r", "r"]
    assert [len(path.conditions) for path in tree.explain(new)] == [1, 0, 1]
    assert tree.predict_proba(new)[0].tolist() == pytest.approx([2 / 3, 1 / 3, 0])


def test_a_binary_tree_cuts_ordered_columns_and_sets_missing_values_apart():
    frame = {"x": [1.0, 2.0, 3.0, 4.0, None], "d": list("ppqqr")}
    tree = pawlak.tree(pawlak.DecisionTable(frame, cuts={"x": [1.5, 2.5, 3.5]}), "binary")
    assert str(tree).splitlines()[1:] == [
        "├─ x<=2.5: p (2)",
        "├─ x>2.5: q (2)",
        "└─ x is missing: r (1)",
    ]


@given(samples(max_rows=60), st.sampled_from(METHODS))
def test_pruning_keeps_the_subtree_with_the_fewest_pessimistic_errors(sample, method):
    whole = pawlak.tree(sample.table(), method)

    def best(node):
        rule = whole.rule(node)
        own = (oracle.pessimistic_errors(rule.matched, rule.correct, z=1), {str(rule)})
        below = [best(child) for child in whole.children(node)]
        errors = sum(each for each, _ in below)
        return (errors, set().union(*(b for _, b in below))) if 0 < errors < own[0] else own

    assert set(map(str, leaves(pawlak.tree(sample.table(), method, pruning=1)))) == best(0)[1]


def test_limits_are_obeyed_and_checked():
    table = random_sample(300, [3] * 6, 3).table()
    assert pawlak.tree(table, "segment", max_depth=2).depth == 2
    tree = pawlak.tree(table, "id3", min_split=20)
    assert all(tree.rule(n).matched >= 20 for n in range(tree.n_nodes) if tree.children(n))
    for bad in ({"max_depth": -1}, {"min_split": 1.5}, {"method": "c5"}, {"attributes": ["z"]}):
        with pytest.raises(pawlak.PawlakError):
            pawlak.tree(table, **bad)


@pytest.mark.parametrize("method", METHODS)
def test_a_large_tree_is_the_same_on_any_threads_and_short_on_screen(method):
    sample = random_sample(60_000, [300, 2, 3, 4, 40, 5], 3)
    table = sample.table()
    one, three = (pawlak.tree(table, method, max_depth=40, threads=n) for n in (1, 3))
    assert np.array_equal(one.nodes.low, three.nodes.low)
    assert np.array_equal(one.predict(table), three.predict(table))
    assert len(repr(one).splitlines()) == 21


@given(samples(max_rows=80), st.sampled_from(["segment", "id3", "binary"]))
def test_gathering_each_nodes_rows_changes_nothing(sample, method):
    def models():
        return pawlak.tree(sample.table(), method).to_text(), list(pawlak.rules(sample.table()))

    expected = models()
    with mock.patch.multiple("pawlak.kernels.trees.growing", FEWEST_GATHERED_ROWS=0, SMALL_NODE=12):
        assert models() == expected


def test_dot_keeps_a_users_text_as_text():
    values = ['a"]; evil [x"', "b\\", "&lt;\n"]
    dot = pawlak.tree(pawlak.DecisionTable({"k": values, "d": [1, 2, 3]}, as_is=True)).to_dot()
    assert '[label="k=a\\"]; evil [x\\""];' in dot
    assert '[label="k=b\\\\"];' in dot
    if shutil.which("dot"):
        plain = subprocess.check_output(["dot", "-Tplain"], input=dot, text=True)
        assert plain.count("\nnode ") == 4


def test_only_a_large_noisy_tables_tree_stops_peeling_off_values(monkeypatch):
    rng = np.random.default_rng(0)
    codes = rng.integers(300, size=30_000)
    frame = {"code": codes, "d": (codes % 2 == 0) ^ (rng.random(len(codes)) < 0.05)}
    table = pawlak.DecisionTable(frame, as_is=True)
    assert pawlak.tree(table).depth >= 150
    monkeypatch.setattr("pawlak.models.tree.MOST_CELLS_READ", 1)
    assert pawlak.tree(table).depth == 100
    assert pawlak.tree(table, max_depth=1000).depth >= 150
