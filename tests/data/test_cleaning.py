import datetime as dt

import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.data.encoder import UNSEEN
from pawlak.data.source import Source


def typed_in(texts, separator=",", **fields):
    columns = [pa.chunked_array([texts], pa.string()), pa.chunked_array([["p"] * len(texts)])]
    return Source(
        ("a", "d"), len(texts), columns.__getitem__, raw_text=True, separator=separator, **fields
    )


def meanings(texts, separator=",", **fields):
    table = pawlak.DecisionTable(typed_in(texts, separator, **fields), roles={"a": "category"})
    return [table.value("a", row) for row in range(len(texts))]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1", "1.0", " 1 ", "+1", "1e0"], [1] * 5),
        (["1", "", "?", "NA", "n/a", "NaN", "#N/A"], [1, *[None] * 6]),
        (["EU", "NA", "none", "", "?"], ["EU", "NA", "none", None, None]),
        (["1,5", "1.234,5", "2"], [1.5, 1234.5, 2]),
        (
            ["1,234.5", "1,234,567", "12,34,567", "1 234", "1'234"],
            [1234.5, 1234567, 1234567, 1234, 1234],
        ),
        (["$1,200.50", "-$3", "($4)", "−5"], [1200.5, -3, -4, -5]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["$5", "€5"], ["$5", "€5"]),
        (["007", "7"], ["007", "7"]),
        (["7", "0x7"], ["7", "0x7"]),
        (
            ["9007199254740993", "9007199254740992", "1.0"],
            ["9007199254740993", "9007199254740992", "1.0"],
        ),
        (["2", "2", "2.0", "5more"], ["2", "2", "2", "5more"]),
        (
            ["Yes", "Yes", "YES", " yes\u00a0", "\uff39\uff45\uff53", "No", "No", "NO"],
            ["Yes"] * 5 + ["No"] * 3,
        ),
        (["y", "y", "Y", "n"], ["y", "y", "y", "n"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["AaBb", "AABB", "aabb"], ["AaBb", "AABB", "aabb"]),
        (["\uff11\uff13\uff0e\uff15", "2"], [13.5, 2]),
        ([">50K", ">50K", ">50K.", "..."], [">50K", ">50K", ">50K", "..."]),
        (["Straße", "Straße", "STRASSE", "e\u0301té", "été", "été"], ["Straße"] * 3 + ["été"] * 3),
        (["y", "Y", "n", "z"], ["y", "Y", "n", "z"]),
        (["m²", "m2"], ["m²", "m2"]),
        (["2024-01-31", "NA"], [dt.date(2024, 1, 31), None]),
        (["31/01/2024", "1/2/2024"], [dt.date(2024, 1, 31), dt.date(2024, 2, 1)]),
        (["01/31/24", "1/2/24"], [dt.date(2024, 1, 31), dt.date(2024, 1, 2)]),
        (["31.01.2024 09:30"], [dt.datetime(2024, 1, 31, 9, 30)]),
        (["5 Mar 2024"], [dt.date(2024, 3, 5)]),
        (["9:30", "14:05"], [dt.time(9, 30), dt.time(14, 5)]),
        (["10-14", "0-4", "1.2.3"], ["10-14", "0-4", "1.2.3"]),
    ],
)
def test_what_typed_cells_mean(texts, expected):
    assert meanings(texts) == expected


def test_a_mark_that_reads_both_ways_follows_the_file():
    assert meanings(["1,234", "5"]) == [1234, 5]
    assert meanings(["1.234", "5"]) == [1.234, 5]
    assert meanings(["1.234", "5"], ";", decimal=",") == [1234, 5]


@pytest.mark.parametrize(
    ("texts", "separator", "message"),
    [
        (["1.234", "987", "2.500", "31"], ";", "--decimal"),
        (["1.5", "2,5", "3.25", "4"], ";", "one decimal mark"),
        ([f"0{day}/02/2024" for day in range(1, 9)], ",", "--date-format"),
        ([f"{n}.5" for n in range(19)] + ["<5"], ",", "row 19 has '<5'"),
        ([f"2024-03-{n:02}" for n in range(1, 29)] * 2 + ["unknown"], ",", "dates.*'unknown'"),
        ([f"2024-02-{n:02}" for n in range(1, 31)], ",", "dates.*'2024-02-30'"),
        ([f"{n}/03/2024" for n in range(13, 25)] + ["25/03/24"], ",", "dates.*'25/03/24'"),
        ([f"25/03/{n}" for n in range(45, 99)], ",", "either century"),
        (["5%", "0.1", "15%", "20%"], ",", "percentages and '0.1'"),
        ([f"{n}.5" for n in range(40)] + ["12.3x"], ",", "row 40 has '12.3x'"),
    ],
)
def test_doubt_about_a_quantity_names_the_cause(texts, separator, message):
    with pytest.raises(pawlak.PawlakError, match=f"Column 'a'.*{message}"):
        pawlak.core(pawlak.DecisionTable(typed_in(texts, separator)))


def test_the_named_remedies_work():
    dates = typed_in([f"0{day}/02/2024" for day in range(1, 9)])
    table = pawlak.DecisionTable(dates, date_format="%d/%m/%Y", cuts={"a": ["2024-02-03"]})
    assert table.data.columns[0].codes.tolist() == [0] * 3 + [1] * 5
    table = pawlak.DecisionTable(typed_in(["1.5", "x", "2.5"]), cuts={"a": [2]})
    assert table.data.columns[0].codes.tolist() == [0, 2, 1]


@pytest.mark.parametrize("form", ["{}", " {} ", "{:,}", "{:,.2f}", "{:.6e}"])
def test_long_columns_read_like_short_ones(form):
    texts = [form.format(n * 7) for n in range(5000)] + ["NA"]
    table = pawlak.DecisionTable(typed_in(texts), cuts={"a": [7 * 2500]})
    assert table.data.columns[0].codes.tolist() == [0] * 2501 + [1] * 2499 + [2]


def test_the_notes_say_what_happened_to_letter_case():
    notes = pawlak.DecisionTable(typed_in(["Yes", "Yes", "YES", "AA", "Aa"] * 3)).notes
    assert "Yes = YES in a" in notes[0]
    assert "Kept apart" in notes[1]
    assert "AA / Aa in a" in notes[1]


def test_fractions_that_merge_in_a_category_are_noted():
    assert "3.1 = 3.10 in a" in pawlak.DecisionTable(typed_in(["3.1", "3.10", "3.2"] * 3)).notes[0]


def test_a_frames_text_is_cleaned_only_where_that_changes_which_rows_are_equal():
    def values(cells, **options):
        table = pawlak.DecisionTable({"a": cells, "d": [0] * len(cells)}, **options)
        return table.attribute("a").values

    untidy = ["Yes", "Yes", "YES", " Yes", "?", "no"] * 3
    assert values(untidy) == list(dict.fromkeys(meanings(untidy))) == ["Yes", None, "no"]
    assert len(values(untidy, as_is=True)) == len(values(pa.array(untidy).dictionary_encode())) == 5
    assert values(["1", " 2"] * 3) == ["1", " 2"]


@given(st.lists(st.text("0123456789.,-+/: e%$()aAN?", max_size=10), min_size=1, max_size=30))
def test_any_cells_give_a_table_that_recodes_to_itself_or_a_clear_error(texts):
    source = typed_in(texts, ";")
    try:
        table = pawlak.DecisionTable(source)
        attribute = table.attribute("a")
    except pawlak.PawlakError:
        return
    assert attribute.encoder.encode(source).tolist() == table.data.columns[0].codes.tolist()


def test_new_data_is_cleaned_as_the_old_was():
    def recoded(old, new, **options):
        attribute = pawlak.DecisionTable(old, **options).attribute("a")
        codes = attribute.encoder.encode(
            new if isinstance(new, Source) else pawlak.DecisionTable(new).source
        )
        return ["unseen" if code == UNSEEN else attribute.values[code] for code in codes]

    words = typed_in(["Yes", "No", "", "AA"] * 3)
    assert recoded(words, typed_in([" YES", "?", "aa"])) == ["Yes", None, "unseen"]
    assert recoded(typed_in(["1", "2"]), {"a": [2.0, 3.0, None], "d": [0] * 3}) == [
        2,
        "unseen",
        "unseen",
    ]
    assert recoded({"a": [1, None], "d": [0, 0]}, typed_in(["1.0", "NA", "7"])) == [
        1,
        None,
        "unseen",
    ]
    long = ["99999999999999999", "99999999999999998"]
    assert recoded(typed_in(long), typed_in(long)) == list(map(int, long))
    assert recoded({"a": [True, False], "d": [0, 0]}, typed_in(["FALSE"])) == [False]
    bins = recoded(
        {"a": [1.5, 3.5], "d": [0, 1]}, typed_in(["2,4", "1.000,5", ""]), cuts={"a": [2.5]}
    )
    assert list(map(str, bins)) == ["<=2.5", ">2.5", "unseen"]
