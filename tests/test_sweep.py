"""A seeded sample of the sweep over real tables."""

from benchmarks.sweep import sweep, table_names


def test_real_tables_give_one_answer_from_a_frame_and_from_each_file():
    outcomes = list(map(sweep, table_names(sample=12, seed=1, most_bytes=50_000)))
    assert {each.name: each.faults for each in outcomes if each.faults} == {}
    assert sum(bool(each.refusal) for each in outcomes) <= 1
