"""The terminal's words and the selector under each relation."""

import numpy as np
import pytest

import pawlak
from pawlak.sklearn import ReductSelector

LEAVES = "length,width,d\n2.0,1.0,0\n2.3,1.9,1\n3.5,2.0,1\n4.9,1.5,1\n5.0,1.55,0\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("neighborhood", "They lie close together"),
        ("fuzzy", "They are alike"),
        ("dominance --gain length,width", "at least as good"),
    ],
)
@pytest.mark.parametrize("command", ["describe", "core --explain", "reduce --explain", "check 1"])
def test_the_commands_speak_of_the_relation(saved, run, command, options, words):
    name, *rest = command.split()
    result = run(name, saved(LEAVES), *rest, "--relation", *options.split())
    printed = " ".join(result.stdout.split())
    assert words in printed
    assert not any(wrong in printed for wrong in ("equal conditions", "agree", "Both have"))


def test_a_reduct_of_one_side_does_not_claim_the_quality(saved, run):
    options = ["--relation", "dominance", "--gain", "length,width", "--preserve", "upward"]
    for words in (["reduce", saved(LEAVES)], ["check", saved(LEAVES), "width"]):
        assert "of the upward unions" in " ".join(run(*words, *options).stdout.split())


@pytest.mark.parametrize(
    "options",
    [
        {"relation": "neighborhood", "radius": 0.05},
        {"relation": "neighborhood", "metric": "euclidean", "epsilon": 0.1},
        {"relation": "fuzzy", "epsilon": 0.1},
        {"relation": "dominance", "gain": [0, 1, 3], "cost": [2]},
    ],
)
def test_the_selector(options):
    cells = np.random.default_rng(0).random((400, 4))
    cells = cells[abs(cells[:, 0] - cells[:, 2]) > 0.25]
    selector = ReductSelector(**options).fit(cells, cells[:, 0] > cells[:, 2])
    assert selector.get_support(indices=True).tolist() == [0, 2]


def test_the_selector_does_not_order_labels_by_the_alphabet():
    with pytest.raises(pawlak.PawlakError, match="order for y"):
        ReductSelector(relation="dominance", gain=[0]).fit([[1.5], [2.5]], ["low", "high"])
