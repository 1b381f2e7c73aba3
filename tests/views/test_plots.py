import io

import matplotlib
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

import pawlak
from pawlak import plots
from tests.samples import ROOT


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture
def loans():
    return pawlak.read(ROOT / "examples" / "loans.csv")


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_dependency_has_a_bar_a_step(ax, loans):
    reduct = pawlak.reduct(loans)
    assert plots.dependency(reduct, ax) is ax
    assert [bar.get_width() for bar in ax.containers[-1]] == list(reduct.steps.values())
    assert [label.removeprefix("+ ") for label in labels(ax)] == list(reduct.steps)


def test_the_last_steps_share_a_bar(ax, loans):
    plots.dependency(pawlak.reduct(loans), ax, most=1)
    assert (labels(ax)[1:], ax.containers[-1][1].get_width()) == (["+ 2 more"], 1)


def test_ranking_says_what_it_leaves_out(ax, loans):
    ranking = pawlak.rank(loans)
    plots.ranking(ranking, ax, most=2)
    assert [bar.get_width() for bar in ax.patches] == [each.gain for each in ranking[:2]]
    assert "best 2 of 6" in ax.get_xlabel()


def test_reducts_have_a_dot_for_each_member(ax):
    plots.reducts(iter([("a", "b"), ("b", "c"), ("d",)]), ax, most=2)
    absent, in_some, in_all = (
        {(x, labels(ax)[int(y)]) for x, y in dots.get_offsets()} for dots in ax.collections
    )
    assert (in_all, in_some) == ({(1, "b"), (2, "b")}, {(1, "a"), (2, "c")})
    assert absent == {(1, "c"), (2, "a")}


def test_axes_are_made_if_none_are_given():
    matplotlib.use("agg")
    from matplotlib import pyplot

    figure = plots.dependency(pawlak.reduct(pawlak.DecisionTable({"a": [0], "d": [0]}))).figure
    assert figure is pyplot.gcf()
    pyplot.close(figure)


def test_dollar_signs_are_not_mathematics(ax):
    plots.reducts([["$x^{2$", "\x1b[0m"]], ax).figure.savefig(io.BytesIO(), format="png")
    assert labels(ax) == ["$x^{2$", "\\x1b[0m"]


def test_chinese_names_are_drawn_without_a_warning(ax):
    paths = {f.fname for f in font_manager.fontManager.ttflist if "LastResort" not in f.fname}
    if not any(font_manager.get_font(path).get_char_index(ord("收")) for path in paths):
        pytest.skip("Matplotlib knows no font with Chinese characters")
    plots.reducts([["收入", "age"]], ax).figure.savefig(io.BytesIO(), format="png")
    assert len(ax.get_yticklabels()[0].get_fontfamily()) == 2


def test_the_wrong_result_is_refused(ax, loans):
    with pytest.raises(pawlak.PawlakError, match=r"pawlak\.rank\(table\)"):
        plots.ranking(loans, ax)
    with pytest.raises(pawlak.PawlakError, match="most"):
        plots.reducts([], ax, most=0)
