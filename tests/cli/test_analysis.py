import json
import subprocess
import sys

import pytest

from tests.samples import ROOT

LOANS = ROOT / "examples" / "loans.csv"


def test_reduce_as_json(run):
    printed = json.loads(run("reduce", LOANS, "--json").stdout)
    assert (printed["rows"], printed["positive_region"], printed["notes"]) == (16, 16, [])
    assert printed["core"] == printed["reduct"] == ["income", "history", "employed"]
    assert printed["significance"]["employed"] == 4 / 16


def test_explain_numbers_rows_as_a_spreadsheet_does(run, saved):
    printed = run("core", saved("a,b,d\nx,u,p\nx,u,p\ny,u,q\n"), "--explain").stdout
    assert "2  x  p\n" in printed
    assert "4  y  q\n  Both have b=u." in printed


def test_empty_results_say_what_they_mean(run, saved):
    assert "valid result: no single" in run("reduce", saved("a,b,d\nx,x,x\ny,y,y\n")).stdout
    assert "every row has the same decision" in run("reduce", saved("a,d\nx,p\ny,p\n")).stdout


def test_check_takes_names_apart_or_with_commas(run):
    verdict = json.loads(
        run("check", LOANS, "income,history", "employed", "region", "--json").stdout
    )
    assert (verdict["is_sufficient"], verdict["redundant"]) == (True, ["region"])
    assert "must be told apart" in run("check", LOANS, "income").stdout


def test_describe_names_the_contradictory_rows(run, saved):
    path = saved("a,d\nx,p\ny,p\nx,q\n")
    assert "different decisions:\n  2, 4" in run("describe", path).stdout
    assert json.loads(run("describe", path, "--json").stdout)["inconsistent_groups"] == [[0, 2]]


def test_several_decisions_or_none(run, saved):
    path = saved("a,b,c\nx,u,p\ny,u,p\nx,v,p\n")
    assert json.loads(run("reduce", path, "--no-decision", "--json").stdout)["reduct"] == ["a", "b"]
    assert json.loads(run("core", path, "-d", "b,c", "--json").stdout)["decision"] == ["b", "c"]


def test_output_is_the_reduced_table(run, tmp_path):
    run("reduce", LOANS, "-o", tmp_path / "small.csv")
    lines = (tmp_path / "small.csv").read_text().splitlines()
    assert (len(lines), *lines[:2]) == (17, "income,history,employed,approved", "high,good,yes,yes")


@pytest.mark.parametrize("words", [["reduce", "--explain"], ["describe"], ["core", "-d", "z"]])
def test_names_and_values_stay_text(run, saved, words):
    path = saved("[bold]a\x1b[2J,d\n:smile:\x07,p\n[/x],q\n[/x],q\n")
    printed = run(words[0], path, *words[1:]).output
    assert "[bold]a\\x1b[2J" in printed
    assert not set(printed) & {"\x1b", "\x07"}


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (None, [], "There is no file"),
        ("a,d\n", [], "has no rows"),
        ("a,d\nx,p\nx,p,q\ny,q\n", [], "Row 3 "),
        ("a,d\nx,p\n", ["-d", "3"], "a position from 1 to 2"),
        ("a,d\nx,p\n", ["-d", "z"], "no column 'z'"),
        ("a,d\nx,p\n", ["-o", "out.doc"], "End it in"),
    ],
)
def test_bad_input_gets_one_line(run, saved, text, words, message):
    result = run("reduce", saved(text) if text else "absent.csv", *words)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]


def test_every_column_option_takes_a_position(run, saved):
    path = saved("p,1.5,x,u\nq,2.5,x,v\np,3.5,y,u\nq,4.5,y,v\n")
    options = ["-d", "1", "--roles", "-1=ignore", "--cuts", "2=2,3,4", "--json"]
    found = json.loads(run("reduce", path, *options, "--require", "3", "--exclude", "4").stdout)
    assert (found["decision"], found["reduct"]) == (["column 1"], ["column 2", "column 3"])
    assert json.loads(run("check", path, "2", *options).stdout)["is_reduct"]


def test_a_number_is_only_a_name_where_columns_are_named_by_numbers(run, saved):
    path = saved("0,1,class\nx,u,p\ny,u,q\n")
    assert json.loads(run("core", path, "--header", "-d", "1", "--json").stdout)["decision"] == [
        "1"
    ]
    assert "no column '3'" in run("core", path, "--header", "-d", "3").stderr


@pytest.mark.parametrize("words", [["reduce"], ["reducts"], ["check", "order,line"]])
def test_equal_rows_leave_no_unique_key(run, saved, words):
    text = "order,line\n1,1\n1,2\n2,2\n"
    unique = run(words[0], saved(text), *words[1:], "--no-decision").output
    repeating = run(words[0], saved(text + "2,2\n"), *words[1:], "--no-decision").output
    assert "No unique key" not in unique
    assert "No unique key: 1 row repeating another in every column (such as rows 4, 5)" in repeating
    assert "minimal keys" not in repeating


def test_reducts_says_that_a_table_is_inconsistent(run, saved):
    assert "Inconsistent: 2 rows" in run("reducts", saved("a,d\nx,p\nx,q\ny,q\n")).stderr


def test_bins_that_lose_the_decision_are_no_valid_result(run, saved):
    sides = [-2.3, -1.1, -0.4, 0.6, 1.2, 2.7]
    rows = (f"{a + b / 1000},{b + a / 1000},{a * b > 0}\n" for a in sides for b in sides)
    printed = run("reduce", path := saved("".join(["a,b,d\n", *rows])), "--bins", "mdl").stdout
    assert "bins may have lost the decision. Use --bins md " in printed
    assert "valid result" not in printed
    assert "deciding 100%" in run("reduce", path, "--bins", "mdl", "--bins", "md").stdout


def imported_by(*words):
    command = [sys.executable, "-X", "importtime", "-m", "pawlak", *words]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in report.splitlines()}


def test_help_loads_no_numeric_library():
    assert imported_by("--help") & {"numpy", "numba", "pyarrow", "typer"} == {"typer"}


def test_a_reduct_loads_no_optional_library():
    optional = {"pandas.core", "polars", "sklearn", "matplotlib", "jinja2", "pyspark"}
    assert imported_by("reduce", LOANS) & {"numba", *optional} == {"numba"}


def test_doubtful_first_and_last_rows_are_never_silent(run, saved):
    def printed(text):
        return run("reduce", saved(text)).output

    assert "decision approved" in printed(",,approved\nx,p,y\ny,q,n\ny,p,y\n")
    assert "--no-header" in printed("sunny,hot,no\nrain,mild,yes\nfog,cool,yes\nrain,cool,no\n")
    assert "totals row" in printed("area,kind,n,won\nN,a,1,1\nS,b,2,0\nE,a,3,1\nTotal (3),,6,2\n")


def test_shared_bins_are_written_as_conditions(run, saved):
    printed = run("check", saved("a,b,d\n5,x,p\n6,y,q\n1,x,q\n"), "a", "--cuts", "a=2").stdout
    assert "Both have a>2." in printed


def test_the_list_of_commands_is_not_cut_short(run):
    assert "..." not in run("--help").stdout.partition("Commands:")[2]
