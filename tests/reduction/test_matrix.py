import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings

import pawlak
from pawlak.kernels.sets import matrix as engine
from tests import matrix_oracle, oracle
from tests.matrix_oracle import KINDS
from tests.samples import ROOT, Sample, random_sample, samples, typed


def example(name):
    return pawlak.read(ROOT / "examples" / f"{name}.csv")


def check_against_the_definitions(sample, kind):
    table = sample.table()
    found, expected = pawlak.matrix(table, kind), matrix_oracle.matrix(*sample, kind)
    in_order = sorted if kind == "sidm" else list
    assert {tuple(in_order(pair)): entry for pair, entry in found.cells.items()} == expected
    assert found.entries == len(expected)
    assert sorted(found.function) == sorted(matrix_oracle.function(expected))
    assert found.core.attributes == pawlak.core(table, preserve=found.preserve).attributes
    for attribute, (one, other) in found.core.witnesses.items():
        assert matrix_oracle.difference(sample.rows, one, other) == (attribute,)
        assert sample.decisions[one] != sample.decisions[other]
    return found


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=80)
@given(samples())
def test_cells_function_and_core_follow_the_definitions(kind, sample):
    found = check_against_the_definitions(sample, kind)
    assert found.core.attributes == oracle.core(*sample, found.preserve)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_columns", [63, 64, 65, 200])
def test_any_number_of_attributes(kind, n_columns):
    rows, decisions = random_sample(12, [5] * n_columns, 3, seed=n_columns)
    for number, attribute in enumerate([0, 62, n_columns - 1]):
        rows.append((*rows[number][:attribute], 9, *rows[number][attribute + 1 :]))
        decisions.append(7)
    found = check_against_the_definitions(Sample([*rows, rows[2]], [*decisions, 8]), kind)
    assert {0, 62, n_columns - 1} == set(found.core)
    assert found.nbytes == found.entries * 8 * -(-n_columns // 64)


@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_does_not_depend_on_pieces_or_threads(kind, monkeypatch):
    table = random_sample(700, [2, 3, 4, 300, 3, 2, 2], 3).table()
    whole = pawlak.matrix(table, kind, threads=1)
    expected = whole.core, whole.function
    monkeypatch.setattr(engine, "WORDS_PER_CALL", 500)
    in_pieces = pawlak.matrix(table, kind, threads=3)
    assert (in_pieces.core, in_pieces.function) == expected
    assert whole.core.attributes == pawlak.core(table, preserve=whole.preserve).attributes


def test_a_matrix_of_another_kind_has_its_own_cells():
    table = typed("000 001 011 102 110").table()
    first = pawlak.matrix(table)
    assert first.cells != first.of_kind("hu").cells == pawlak.matrix(table, "hu").cells


def test_the_papers_example():
    found = [pawlak.matrix(example("core-paper"), kind) for kind in ("idm", "merged-idm", "sidm")]
    assert [each.entries for each in found] == [40, 20, 7]
    assert {each.core.attributes for each in found} == {("c1", "c2")}
    simplified = found[0].simplified("pyarrow").to_pydict()
    assert simplified["U"] == ["x1", "x3", "x6", "x7", "x8"]
    assert simplified["d"] == ["0", "?1", "0", "1", "0"]


def test_hus_core_is_too_large_on_an_inconsistent_table():
    table = example("hu-core-too-large")
    assert pawlak.matrix(table, "hu").core.attributes == ("c1", "c2")
    assert pawlak.matrix(table, "ye").core.attributes == ("c2",)


@pytest.mark.parametrize(
    ("words", "both_directions", "core"),
    [
        ("100p 110q 001p 001q", False, (1,)),
        ("011 020 200 201", True, (1,)),
        ("00p 01q", True, (1,)),
    ],
    ids=["one direction", "equal entries", "no pivot"],
)
def test_each_repair_finds_what_the_printed_algorithm_misses(words, both_directions, core):
    sample = typed(words)
    assert matrix_oracle.printed_algorithm_2(*sample, both_directions=both_directions) == ()
    assert pawlak.matrix(sample.table()).core.attributes == oracle.core(*sample) == core


def test_the_gap_in_theorem_2():
    assert pawlak.matrix(example("theorem-2-gap")).core.attributes == ("b",)


def test_a_huge_matrix_is_counted_and_refused_without_being_built():
    n = 300_000
    row = np.arange(n)
    table = pawlak.DecisionTable({"a": row // 1000, "b": row % 1000, "d": row % 2}, as_is=True)
    pawlak.matrix(table)
    tracemalloc.start()
    for kind in KINDS:
        found = pawlak.matrix(table, kind, memory="100GB")
        assert found.entries == (n * n // 4 if kind == "sidm" else n * n)
        for need in ("core", "function"):
            with pytest.raises(pawlak.PawlakError, match=r"entries in (720|180) GB.*pawlak core"):
                getattr(found, need)
        with pytest.raises(pawlak.PawlakError, match="at most 1,000,000 are written out"):
            found.to_latex()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.parametrize("options", [{"kind": "best"}, {"memory": "lots"}, {"memory": -1}])
def test_bad_options(options):
    with pytest.raises(pawlak.PawlakError, match="cannot be"):
        pawlak.matrix(example("core-paper"), **options)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_frames(library):
    frame = pawlak.matrix(example("core-paper")).to_frame(library)
    assert type(frame).__module__.startswith(library)
    assert frame.shape == (4, 3)
    assert str(frame["x3"][0]) == "{c2}"


def test_latex_keeps_names_as_text():
    table = pawlak.DecisionTable({"\\input{x}&5%\n": ["u", "v"], "d": ["p", "q"]}, as_is=True)
    latex = pawlak.matrix(table, "hu").to_latex()
    assert r"x1 & $\emptyset$ & \{\textbackslash{}input\{x\}\&5\% \} \\" in latex.splitlines()


def test_fresh_decisions_are_fresh():
    table = pawlak.DecisionTable({"a": list("uuvvw"), "d": ["p", "q", "p", "q", "?1"]}, as_is=True)
    assert pawlak.matrix(table).simplified()["d"].tolist() == ["?2", "?3", "?1"]


def test_with_no_decision_the_function_gives_the_keys():
    table = pawlak.DecisionTable({"a": list("uuv"), "b": list("pqq")}, None, as_is=True)
    found = pawlak.matrix(table)
    assert found.function == (("a",), ("b",))
    assert found.simplified().shape == (3, 3)


def test_rows_keep_their_names_and_positions_when_some_are_left_out():
    names = [f"p{number}" for number in range(29)] + ["p28"]
    frame = {"name": names, "a": ["u"] * 28 + ["v"] * 2, "d": [None, *"p" * 27, "q", "q"]}
    found = pawlak.matrix(pawlak.DecisionTable(frame), "hu")
    assert found.core.witnesses == {"a": (1, 28)}
    assert list(found.to_frame())[1:] == [*names[1:28], "p28 (x29)", "p28 (x30)"]
