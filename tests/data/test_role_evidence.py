"""Roles that rest on what a column says about other rows, from a frame and from a file."""

import sqlite3
from collections import Counter
from itertools import combinations, pairwise
from statistics import fmean, pstdev

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.data.parsing.values import Values
from pawlak.data.roles.evidence import Evidence
from pawlak.kernels.partition.columns import Column

RNG = np.random.default_rng(0)
STEPS = np.arange(30)
CODES = RNG.choice(np.arange(10_000, 99_999), 400, replace=False)
PICKS = RNG.integers(0, 400, 2000)
BY_CODE = RNG.integers(0, 2, 400)[PICKS]
AGES = np.clip(RNG.normal(400, 60, 300), 0, None).astype(int).repeat(6)


def coin(count):
    return RNG.integers(0, 2, count)


CASES = {
    "bookings": ("x", [f"B{n}" for n in [*range(150), *range(50)]], coin(200), "identifier"),
    "towns": ("x", [f"T{n}" for n in range(100)] * 3, coin(300), "category"),
    "numbers with gaps": ("x", np.flatnonzero(RNG.random(150) < 0.5)[:60], coin(60), "identifier"),
    "sparse numbers": ("x", CODES, coin(400), "continuous"),
    "invoice numbers": ("invoice_no", CODES, coin(400), "identifier"),
    "dose": ("dose", 2 * STEPS, STEPS > 15, "continuous"),
    "idle dose": ("dose", 2 * STEPS, coin(30), "continuous"),
    "year": ("x", 1995 + STEPS, STEPS > 15, "continuous"),
    "idle year": ("x", 1995 + STEPS, coin(30), "continuous"),
    "age": ("x", np.arange(18, 66), np.arange(48) > 20, "continuous"),
    "height": ("x", 150 + STEPS, STEPS > 15, "continuous"),
    "votes": ("votes_no", CODES, CODES > 50_000, "continuous"),
    "sorted rows": ("x", 1 + STEPS, STEPS > 15, "identifier"),
    "sorted ids": ("customer_id", 5000 + STEPS, STEPS > 15, "identifier"),
    "units": ("x", [f"{n} kg" for n in 100 + 3 * STEPS], STEPS > 15, "continuous"),
    "ordinals": ("x", [f"{n}{['st', 'nd', 'rd'][n % 3]}" for n in STEPS], coin(30), "identifier"),
    "padded amounts": ("x", [f"{n:05}" for n in STEPS * 121 % 997], coin(30), "continuous"),
    "padded row numbers": ("x", [f"{n:05}" for n in 1 + STEPS], coin(30), "identifier"),
    "padded codes": ("x", [f"{n:06}" for n in CODES[PICKS]], BY_CODE, "category"),
    "codes that decide": ("x", CODES[PICKS], BY_CODE, "category"),
    "named codes": ("zip_code", CODES[PICKS], coin(2000), "category"),
    "amounts that decide": ("x", CODES[PICKS], CODES[PICKS] > 40_000, "continuous"),
    "idle amounts": ("x", CODES[PICKS], coin(2000), "continuous"),
    "measured once a patient": ("x", AGES, coin(300).repeat(6), "continuous"),
    "dates": ("x", [f"2024-03-{n + 1:02}" for n in STEPS], coin(30), "continuous"),
    "money": ("x", [f"${n * 311:,}" for n in STEPS], coin(30), "continuous"),
    "none among amounts": ("x", [*map(str, STEPS[1:] / 7), "None"], coin(30), "continuous"),
}


@pytest.mark.parametrize(("name", "cells", "decision", "role"), CASES.values(), ids=CASES)
def test_a_role_is_the_same_in_any_order_and_container(tmp_path, name, cells, decision, role):
    others = np.random.default_rng(1).integers(0, 3, (2, len(cells)))
    frame = pd.DataFrame({name: cells, "a": others[0], "b": others[1], "d": decision})
    copied = pd.concat([frame, frame])
    for rows in (frame, frame[::-1], frame.sample(frac=1, random_state=0), copied):
        rows.to_csv(path := tmp_path / "table.csv", index=False)
        for table in (pawlak.read(path), *map(pawlak.DecisionTable, (rows, pl.from_pandas(rows)))):
            assert table.describe()[0].role == role


def test_repeated_rows_do_not_make_an_id_the_reduct():
    a, b = coin(300), coin(300)
    frame = pd.DataFrame({"patient": [f"P{n}" for n in range(300)], "a": a, "b": b, "y": a ^ b})
    for repeats in (60, 300):
        table = pawlak.DecisionTable(pd.concat([frame, frame[:repeats]]))
        assert pawlak.reduct(table).attributes == ("a", "b")


def test_rows_that_are_equal_by_chance_are_no_copies():
    shop = np.arange(900) % 300
    frame = {"shop": [f"S{n}" for n in shop], "open": RNG.random(900) < 0.03, "d": coin(300)[shop]}
    assert pawlak.reduct(pawlak.DecisionTable(frame)).attributes == ("shop",)


def test_a_row_number_in_step_with_the_decision_says_how_to_keep_it():
    table = pawlak.DecisionTable({"day": 1 + STEPS, "a": coin(30), "d": STEPS > 15})
    assert table.notes[-1] == "Use --roles day=continuous if day is a quantity."
    assert pawlak.reduct(table, exclude="day") == pawlak.reduct(table)


def test_types_say_what_is_a_category(tmp_path):
    numbers = RNG.integers(0, 50, 500)
    sparse = pd.arrays.SparseArray(np.where(numbers > 9, numbers / 7, 0), fill_value=0)
    frame = pd.DataFrame({"code": pd.Categorical(numbers), "amount": sparse, "d": coin(500)})
    frame.assign(amount=np.asarray(sparse)).to_parquet(path := tmp_path / "table.parquet")
    for table in (*map(pawlak.DecisionTable, (frame, dict(frame.items()))), pawlak.read(path)):
        assert [each.role for each in table.describe()] == ["category", "continuous", "decision"]


@pytest.mark.parametrize("n_strays", [1, 10, 30])
def test_stray_texts_among_numbers_get_a_question_in_a_frame_too(saved, n_strays):
    cells = [
        *(f"{n}-{n + 50}" for n in range(n_strays)),
        *map(str, 10 * RNG.integers(40, 300, 400)),
    ]
    frame = pd.DataFrame({"area": cells, "d": coin(len(cells))})
    for table in (pawlak.DecisionTable(frame), pawlak.read(saved(frame.to_csv(index=False)))):
        with pytest.raises(pawlak.PawlakError, match=r"holds numbers, but row [02] has '0-50'"):
            table.describe()


@pytest.mark.parametrize("form", ["{} kg", "{:05}", "{}°C"])
def test_a_model_reads_text_as_its_table_did(tmp_path, form):
    frame = {"x": [form.format(n) for n in 90 + 7 * STEPS], "d": (STEPS > 15).tolist()}
    pawlak.rules(pawlak.DecisionTable(frame)).save(tmp_path / "model.json")
    model = pawlak.load(tmp_path / "model.json")
    new = [form.format(5), "999", form.format(1000)]
    assert model.predict({"x": new}).tolist() == [False, True, True]
    database = sqlite3.connect(":memory:")
    query = f"SELECT {model.to_sql()} FROM (SELECT ? AS x)"
    assert [database.execute(query, [cell]).fetchone()[0] for cell in (5, 999, 1000)] == [0, 1, 1]
    database.close()


def test_none_is_a_class_beside_a_few_numbers(saved):
    table = pawlak.read(saved("a,d\n" + "x,none\ny,1\nz,2\nw,NA\n" * 3), roles={"a": "category"})
    assert table.decision_values[:3] == ["none", "1", "2"]
    assert pawlak.read(saved("a,d\nx,1\ny,2\nz,NA\n")).n_rows == 2


@pytest.mark.parametrize("codes", [["250", "250.0", "250.00"], ["10", "1E1"]])
def test_codes_that_are_one_number_are_noted(saved, codes):
    path = saved("a,d\n" + "".join(f"{code},p\n7,q\n" for code in codes))
    assert f"{' = '.join(codes)} in a. Use --as-is" in pawlak.read(path).notes[0]
    assert pawlak.read(path, as_is=True).data.columns[0].size == len(codes) + 1


def test_a_row_that_was_left_out_has_no_value():
    table = pawlak.DecisionTable(
        {"a": [*"wxyz"], "d": ["p", None, "q", None]}, roles={1: "category"}
    )
    assert [table.value("a", row) for row in (0, 2)] == ["w", "y"]
    for row in (1, 3):
        with pytest.raises(pawlak.PawlakError, match="was left out"):
            table.value("a", row)


def agrees_by_identity(numbers, decisions):
    """The definition, pair of rows by pair of rows."""
    groups = [
        [d for n, d in zip(numbers, decisions, strict=True) if n == v] for v in sorted({*numbers})
    ]
    groups = [group for group in groups if len(group) > 1]
    if len(groups) <= 20:
        return False
    equal = [fmean(a == b for a, b in combinations(group, 2)) for group in groups]

    def agreement(one, other):
        return fmean(a == b for a in one for b in other)

    close = [agreement(*pair) for pair in pairwise(groups)]
    chance = fmean(agreement(one, other) for one in groups for other in groups)
    lead = [a - b for a, b in zip(equal, close, strict=False)]
    return (
        fmean(equal) - chance > max((1 - chance) / 4, 3 * (fmean(close) - chance))
        and fmean(lead) > 3 * pstdev(lead) / len(groups) ** 0.5
    )


@given(
    st.integers(0, 2**32), st.integers(15, 45), st.sampled_from([40, 70, 200]), st.floats(0, 0.6)
)
def test_evidence_equals_its_definitions(seed, n_values, n_rows, noise):
    rng = np.random.default_rng(seed)
    numbers = rng.integers(0, n_values, n_rows)
    by_value = rng.integers(0, 3, n_values)[numbers // rng.integers(1, 3)]
    decisions = np.where(rng.random(n_rows) < noise, rng.integers(0, 3, n_rows), by_value)
    column = Evidence(Values(cells=numbers), decision=Column(decisions.astype(np.uint8), 3))
    counts = Counter(numbers.tolist())
    assert column.is_mostly_unique == (2 * list(counts.values()).count(1) > n_rows)
    expected = agrees_by_identity(numbers.tolist(), decisions.tolist())
    assert column._agrees_by_identity(slice(None)) == expected
