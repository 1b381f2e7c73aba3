import shlex
import subprocess
import sys

import matplotlib
import numpy as np
import pytest

import pawlak
from pawlak.reporting import findings
from tests.samples import PUBLIC_DATA, ROOT, needs_public_data, random_sample, typed
from tests.views.pages import HOSTILE_NAMES, MARKUP, Page, hostile_table

LOANS, DELIVERIES = ROOT / "examples" / "loans.csv", ROOT / "examples" / "deliveries.csv"


@pytest.fixture
def page(tmp_path):
    def make(table, **options):
        pawlak.report(table, tmp_path / "r.html", **{"time_limit": None} | options)
        return Page((tmp_path / "r.html").read_text(encoding="utf-8"))

    return make


def test_the_page_agrees_with_the_library(page):
    table = pawlak.read(LOANS)
    found, reduct, scores = page(table), pawlak.reduct(table), pawlak.evaluate(table)
    assert "3 of the 6 columns decide “approved” in every row" in found["top"]
    kept, spare = found["top"].split("Keep")[1].split("Can go")
    assert {name for name in table.conditions if name in kept} == set(reduct)
    assert {name for name in table.conditions if name not in spare} == set(reduct)
    for name, (one, other) in pawlak.core(table).witnesses.items():
        assert f"Row {one + 2} Row {other + 2} {name}" in found["core"]
    assert f"{len(pawlak.rules(table))} rules" in found["rules"]
    assert f"All the columns 6 {scores.all_attributes.accuracy:.1%}" in found["accuracy"]
    assert f"pawlak {pawlak.__version__}" in found["reproduce"]
    assert "The table is small" in found["top"]


def test_contradictions_have_the_files_row_numbers(page, saved):
    text = "Title\n\na,b,d\nx,p,\nx,p,yes\ny,p,no\nx,p,no\nx,p,yes\ny,q,no\n"
    found = page(pawlak.read(saved(text)))
    assert "3 rows contradict each other" in found["top"]
    assert "in 40.0% of the rows" in found["top"]
    assert "yes in rows 5, 8 no in row 7 All 3 have a=x, b=p." in found["contradictions"]
    assert "no 3 2 1 66.7%" in found["contradictions"]


def test_witnesses_say_which_cells_are_equal_only_as_ranges(page):
    frame = {"a": [*"xyx"], "b": [*"uuu"], "km": [1.5, 2.5, 9.0], "d": [*"pqq"]}
    found = page(pawlak.DecisionTable(frame, cuts={"km": [5]}))["core"]
    assert "Both have b=u. Not the same, but in the same range: km." in found


def test_long_names_that_start_alike_stay_apart(page):
    names = [
        f"How satisfied are you, all things considered, with the {x} that we gave" for x in "AB"
    ]
    frame = {names[0]: [0, 0, 1, 1], names[1]: [0, 1, 0, 1], "d": [0, 1, 1, 0]}
    found = page(pawlak.DecisionTable(frame))
    for section in ("top", "columns", "core", "rules", "tree"):
        assert all(name in found[section] for name in names)
    assert all(f"How sat…{x} that we gave" in found["importance"] for x in "AB")


def test_the_report_speaks_of_unknown_cells_in_their_own_words(page):
    frame = {"a": ["x", None, "y", "z"], "b": [0, 0, 0, 1], "d": [*"pqqp"]}
    found = page(pawlak.DecisionTable(frame, missing="any"))
    assert "given the unknown cells" in found["top"]
    assert "p in row 0 q in row 1" in found["contradictions"]


def test_columns_that_only_fit_odd_rows_are_not_said_to_matter(page):
    found = page(pawlak.read(DELIVERIES, skip_rows=244))
    assert not any(name in found["top"] for name in ("fragile", "payment", "depot"))
    assert "order set aside identifier (nearly every row has its own text)" in found["columns"]
    assert "2 bins, cut at" in found["columns"]


def test_a_perfect_fit_to_random_decisions_is_not_trusted(page):
    found = page(random_sample(200, [4] * 12, 2).table())
    assert "No column predicts “d” better than chance" in found["top"]
    assert "Do not rely on this to predict" in found["top"]
    assert "in every row" in found["exact"]


@pytest.mark.parametrize(
    ("rows", "decision", "words", "absent"),
    [
        ("00p", "d", "Every row has the same “d”", "rules"),
        ("00p 01p 10p", "d", "no column is needed", "core"),
        ("0p 0q 1p 1q", "d", "No row's “d” follows for certain", "alternatives"),
        ("00p 11q", "d", "No single column is irreplaceable", None),
        ("0p 1q", "d", "The one column decides “d” in every row", None),
        ("00p 01p 10p", None, "2 of the 3 columns tell the rows apart", "rules"),
        ("00p 00p", None, "Every row is the same", "contradictions"),
        ("00p 01q 10p", [1, "d"], "“1, d”", None),
    ],
)
def test_degenerate_tables_are_put_into_words(page, rows, decision, words, absent):
    found = page(pawlak.DecisionTable(typed(rows).frame, decision, as_is=True))
    assert words in found["top"]
    assert absent not in found


def test_alternatives_are_counted_or_marked_incomplete(page, monkeypatch):
    table = typed("000000p 110000q 001100q 000011q 111100p 110011p 001111p 111111q").table()
    assert "exactly 8" in page(table)["alternatives"]
    assert "Incomplete The search stopped at its time" in page(table, time_limit=0)["alternatives"]
    monkeypatch.setattr(findings, "MOST_REDUCTS_SOUGHT", 5)
    assert "Incomplete The search stopped at its limit" in page(table)["alternatives"]


def test_substitutes_stand_in_for_a_search_that_finds_nothing(monkeypatch):
    monkeypatch.setattr(findings, "SYSTEMATIC_SHARE", 0)
    table = random_sample(30, [3] * 12, 2).table()
    found = findings.analyse(table, findings.ReportOptions(time_limit=60)).alternatives
    assert len(set(found.reducts)) == len(found.reducts) > 1
    assert not found.complete
    assert all(pawlak.check(table, names).is_reduct for names in found.reducts)


def test_names_and_values_stay_text(page, tmp_path):
    found = page(hostile_table())
    assert not {"img", "u"} & set(found.tags)
    assert found.tags.count("script") == found.tags.count("style") == 1
    for section in ("top", "importance", "columns", "alternatives"):
        assert all(name in found[section] for name in HOSTILE_NAMES[:3])
    assert all(MARKUP in found[section] for section in ("core", "rules", "tree"))
    assert not {"\x1b", "\u202e"} & set((tmp_path / "r.html").read_text(encoding="utf-8"))


def test_the_bytes_depend_on_the_table_alone(tmp_path, saved):
    pawlak.report(pawlak.read(LOANS), tmp_path / "a.html", threads=1)
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        moved = saved(LOANS.read_bytes(), "loans.csv")
        pawlak.report(pawlak.read(moved), tmp_path / "b.html", threads=3)
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert b"http" not in (tmp_path / "a.html").read_bytes().replace(b"http-equiv", b"")


def test_a_large_table_is_cut_short_and_says_so(page, tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "MOST_MODEL_ROWS", 1500)
    monkeypatch.setattr(findings, "MOST_EVALUATED_ROWS", 300)
    rng = np.random.default_rng(0)
    frame = {f"{j} {'<' * 40}": rng.integers(0, 3, 2000) for j in range(120)}
    monkeypatch.setattr(findings, "is_noisy", lambda table: False)
    found = page(pawlak.DecisionTable(frame | {"d": rng.integers(0, 60, 2000)}), time_limit=0)
    assert "Left out: 21 more columns" in found["columns"]
    assert "Left out: 10 more outcomes" in found["contradictions"]
    for section in ("rules", "tree"):
        assert "1,500 random rows of the 2,000" in found[section]
        assert "Left out" in found[section]
    assert "300 random rows" in found["accuracy"]
    assert (tmp_path / "r.html").stat().st_size < 2e6


@needs_public_data
@pytest.mark.parametrize("name", ["fars", "kddcup99-10pct", "nci9"])
def test_public_tables_stay_small(page, tmp_path, name):
    found = page(pawlak.read(PUBLIC_DATA / "tables" / f"{name}.csv.gz"), time_limit=0.2)
    assert found["rules"]
    assert (tmp_path / "r.html").stat().st_size < 2e6


def test_the_command_on_the_page_makes_the_page_again(run, tmp_path, monkeypatch, saved):
    path = saved(DELIVERIES.read_bytes(), "my deliveries.csv")
    options = ["--skip-rows", "155,244", "--cuts", "distance_km=8", "--header", "--seed", 3]
    assert "decide “arrival”" in run("report", path, *options, "-o", tmp_path / "a.html").stdout
    first = (tmp_path / "a.html").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    run(*shlex.split(Page(first)["reproduce"].split("with: pawlak")[1]))
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == first


def test_bad_requests_are_refused_and_write_nothing(run, saved, tmp_path):
    path = saved(LOANS.read_bytes())
    assert "never overwritten" in run("report", path, "-o", path).stderr
    table, target = pawlak.read(path), tmp_path / "r.html"
    for options in ({"time_limit": -1}, {"seed": "x"}, {"preserve": "all"}):
        with pytest.raises(pawlak.PawlakError, match=next(iter(options))):
            pawlak.report(table, target, **options)
    with pytest.raises(pawlak.PawlakError, match="Expected a DecisionTable"):
        pawlak.report({"a": [1]}, target)
    assert list(tmp_path.iterdir()) == [path]


def test_without_the_extra(tmp_path):
    program = """
import sys
sys.modules.update(jinja2=None, markupsafe=None, matplotlib=None)
import pawlak
table = pawlak.DecisionTable({"a": [0, 1], "d": [0, 1]})
print(table._repr_html_())
for call in (lambda: pawlak.report(table, "r.html"), lambda: pawlak.plots.reducts([["a"]])):
    try:
        call()
    except pawlak.PawlakError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.startswith("None\n")
    assert printed.count('pip install ".[report]"') == 2


def test_only_our_own_report_is_replaced_unasked(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (page := tmp_path / "report.html").write_text("<title>My thesis</title>")
    loans = ROOT / "examples" / "loans.csv"
    assert "did not write it" in run("report", loans).stderr
    assert "thesis" in page.read_text()
    assert run("report", loans, "-o", "report.html").exit_code == 0
    assert run("report", loans, "--seed", "7").exit_code == 0
    assert "--seed=7" in page.read_text()
