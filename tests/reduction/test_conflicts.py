import json
from collections import Counter

import pytest
from hypothesis import given, strategies as st

import pawlak
from tests import oracle
from tests.samples import samples

FLIGHTS = (
    "plane,row,carrier\n"
    + "N1,a,UA\n" * 5
    + "N1,=1+1,AA\nN2,b,UA\nN2,c,AA\n,d,UA\n,e,AA\n,f,AA\nN3,g,UA\n"
)


@given(samples(), st.data())
def test_groups_equal_the_definition(sample, data):
    (rows, decisions), every = sample, range(len(sample.rows[0]))
    chosen = sorted(data.draw(st.sets(st.sampled_from(every))))
    found = pawlak.conflicts(sample.table(), chosen)
    expected = [c for c in oracle.classes(rows, chosen) if len({decisions[r] for r in c}) > 1]
    assert sorted(group.rows for group in found) == sorted(expected)
    supports = []
    for group in found:
        counts = Counter(decisions[row] for row in group.rows)
        (first, most), (_, second) = counts.most_common(2)
        assert (group.counts, group.majority) == (counts, first if most > second else None)
        assert group.dissenting == [row for row in group.rows if decisions[row] != group.majority]
        supports.append((most + 1) / (len(group.rows) + 2))
    assert supports == sorted(supports, reverse=True)
    frame = found.to_frame("pyarrow")
    assert frame["row"].to_pylist() == [row for group in found for row in group.rows]
    assert frame["d"].to_pylist() == [decisions[row] for row in frame["row"].to_pylist()]


@given(samples())
def test_with_no_decision_they_are_the_duplicates(sample):
    found = pawlak.conflicts(pawlak.DecisionTable(sample.frame, None), [0])
    assert sorted(g.rows for g in found) == sorted(
        c for c in oracle.classes(sample.rows, [0]) if c[1:]
    )
    assert all(group.dissenting == group.rows[1:] for group in found)


def test_the_command_names_the_rows_and_writes_their_cells(saved, run, tmp_path):
    printed = run("conflicts", saved(FLIGHTS), "plane", "-o", tmp_path / "o.csv").stdout
    assert [" ".join(line.split()) for line in printed.splitlines()[-3:]] == [
        "N1 UA: 5 of 6 7 (AA)",
        "N2 a tie 8 (UA), 9 (AA)",
        "(empty) AA: 2 of 3 10 (UA) has empty cells",
    ]
    lines = (tmp_path / "o.csv").read_text().replace('"', "").splitlines()
    assert lines[0] == "group_,row_,dissents_,majority_,agreement_,plane,carrier,row"
    assert lines[6] == "1,7,true,UA,exactly,N1,AA,'=1+1"
    record = json.loads(run("conflicts", saved(FLIGHTS), "plane", "--json").stdout)
    assert [group["dissenting"] for group in record["groups"]] == [[5], [6, 7], [8]]
    printed = run("conflicts", saved(FLIGHTS), "plane", "row", "-o", tmp_path / "o.xlsx").stdout
    assert "None. Rows that agree" in printed
    printed = run("conflicts", saved(FLIGHTS), "plane", "row", "--no-decision").stdout
    assert "4 rows too many" in printed


def test_an_identifier_may_be_named_and_left_out_rows_keep_their_numbers():
    frame = {"name": [*(f"p{n}" for n in range(20)), "p7"], "a": [0] * 21, "d": [None, *"pq" * 10]}
    table = pawlak.DecisionTable(frame)
    assert table.is_set_aside("name")
    assert [group.rows for group in pawlak.conflicts(table, "name")] == [[7, 20]]
    with pytest.raises(pawlak.PawlakError, match="cannot decide itself"):
        pawlak.conflicts(table, "d")


def test_rows_that_are_equal_only_as_bins_come_last():
    table = pawlak.DecisionTable({"x": [1.0, 1.5, 1.7, 8.5, 8.5], "d": [*"ppqpq"]}, cuts={"x": [5]})
    assert [(g.rows, g.agreement) for g in pawlak.conflicts(table)] == [
        ([3, 4], "exactly"),
        ([0, 1, 2], "after binning"),
    ]


def test_weights_settle_the_majority():
    (group,) = pawlak.conflicts(
        pawlak.DecisionTable({"a": [0] * 3, "d": [*"ppq"]}, weight=[1, 1, 9])
    )
    assert (group.majority, group.dissenting, group.counts) == ("q", [0, 1], {"q": 9, "p": 2})


def test_unknown_cells_pair_each_row_with_its_opponent():
    table = pawlak.DecisionTable({"a": ["x", None, "y"], "d": [*"pqq"]}, missing="any")
    assert [(g.rows, g.agreement) for g in pawlak.conflicts(table)] == [([0, 1], "by being empty")]
