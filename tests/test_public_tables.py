"""Known answers for public tables, which are not part of the project."""

import json
from functools import cache

import pytest

import pawlak
from tests.samples import PUBLIC_DATA, needs_public_data

pytestmark = needs_public_data
ANSWERS = json.loads((PUBLIC_DATA / "answers.json").read_text()) if PUBLIC_DATA.exists() else {}


@cache
def public(name):
    return pawlak.read(PUBLIC_DATA / "tables" / f"{name}.csv.gz", as_is=True)


@pytest.mark.parametrize("name", ANSWERS)
def test_known_answers(name):
    table, known = public(name), ANSWERS[name]
    assert (table.n_rows, len(table.conditions)) == (known["rows"], known["attributes"])
    assert len(pawlak.regions(table).positive_region) == known["positive_region"]
    assert list(pawlak.core(table).attributes) == known["core"]
    assert list(pawlak.reduct(table, "ordered").attributes) == known["ordered_reduct"]
    for method in ("greedy", "segment-sig"):
        assert pawlak.check(table, pawlak.reduct(table, method)).is_reduct


def test_the_default_reduct_is_nearly_always_a_shortest_one():
    shortest = {name: known["shortest"] for name, known in ANSWERS.items() if "shortest" in known}
    hits = sum(len(pawlak.reduct(public(name))) == length for name, length in shortest.items())
    assert hits >= 0.9 * len(shortest)


@pytest.mark.parametrize("name", [name for name, known in ANSWERS.items() if "reducts" in known])
def test_known_counts_and_shortest_lengths(name):
    table, known = public(name), ANSWERS[name]
    assert pawlak.count_reducts(table) == known["reducts"]
    found = pawlak.reduct(table, "shortest", time_limit=600)
    assert (len(found), found.optimal) == (known["shortest"], True)


@pytest.mark.parametrize(("name", "count"), [("dermatology", 112_708), ("lung-cancer", 4_183_355)])
def test_published_counts_without_incomplete_rows(name, count):
    table = pawlak.DecisionTable(public(name).source, as_is=True, missing="drop")
    assert pawlak.count_reducts(table) == count
