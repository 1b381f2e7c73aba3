import pytest

import pawlak
from tests.samples import SEGMENT_PAPER, random_sample, typed
from tests.views.pages import Page, hostile_table

MAKERS = {
    "table": lambda table: table,
    **{
        name: getattr(pawlak, name)
        for name in ("core", "reduct", "regions", "rank", "matrix", "rules", "tree")
    },
}


def text_of(result):
    return Page(result._repr_html_())["top"]


@pytest.mark.parametrize("kind", MAKERS)
def test_a_display_is_inert_and_shows_the_users_text(kind):
    page = Page(MAKERS[kind](hostile_table())._repr_html_())
    assert not {"script", "img", "u"} & set(page.tags)
    assert ("<img src=x" if kind == "regions" else "收入水平") in page["top"]


@pytest.mark.parametrize("kind", MAKERS)
def test_a_display_is_short_for_any_table(kind):
    for sample in (typed("0p"), typed("0p 0q"), random_sample(600, [3] * 80, 5)):
        result = MAKERS[kind](sample.table())
        assert 0 < len(result._repr_html_()) < 60_000
        assert len(repr(result)) < 4_000


def test_displays_carry_the_results():
    table = pawlak.DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    assert "Row 0 Row 1 b 0 1 d no yes Both have a=0." in text_of(pawlak.core(table))
    assert "1 of 2 attributes, deciding 100% of the rows" in text_of(pawlak.reduct(table))
    assert "x2 x3 x1 b a, b" in text_of(pawlak.matrix(table))
    assert "1 b=1 yes 2 100% 100% 1.5" in text_of(pawlak.rules(table))
    assert "b=0 → no 100% of 1 row" in text_of(pawlak.tree(table))
    scores = pawlak.evaluate(SEGMENT_PAPER.table())
    assert f"The commonest outcome 0 {scores.majority.accuracy:.1%}" in text_of(scores)


def test_a_result_with_no_display_falls_back():
    assert pawlak.bireducts(SEGMENT_PAPER.table(), 1)._repr_html_() is None


def test_a_check_and_conflicts_show_their_rows():
    table = SEGMENT_PAPER.table()
    assert "rows 2 and 8 must be told apart" in pawlak.check(table, [0])._repr_html_()
    assert "1 in row 5" in Page(pawlak.conflicts(table)._repr_html_())["top"]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_every_result_gives_a_frame(library):
    table = SEGMENT_PAPER.table()
    lengths = {
        pawlak.core: len(pawlak.core(table)),
        pawlak.reduct: len(pawlak.reduct(table)),
        pawlak.reducts: pawlak.count_reducts(table),
        pawlak.regions: 2,
        pawlak.rank: 5,
        pawlak.significance: 5,
        pawlak.bireducts: 100,
        pawlak.minimal_rules: len(pawlak.rules(table, "all")),
        pawlak.tree: pawlak.tree(table).n_leaves,
        lambda table: pawlak.check(table, [0, 1]): 2,
    }
    for analysis, length in lengths.items():
        assert len(analysis(table).to_frame(library)) == length
