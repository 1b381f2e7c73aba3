import json

import pytest

from tests.matrix_oracle import KINDS
from tests.samples import ROOT

PAPER = ROOT / "examples" / "core-paper.csv"


def test_json(run):
    printed = json.loads(run("matrix", PAPER, "--json").stdout)
    assert (printed["kind"], printed["entries"], printed["nbytes"]) == ("sidm", 7, 56)
    assert (printed["core"], printed["function"]) == (["c1", "c2"], [["c1"], ["c2"]])
    assert {"rows": [0, 2], "attributes": ["c2"]} in printed["cells"]
    counts = json.loads(run("matrix", PAPER, "--count", "--json").stdout)["matrices"]
    assert [each["entries"] for each in counts] == [64, 64, 40, 20, 7, 64]
    simplified = json.loads(run("matrix", PAPER, "--simplified", "--json").stdout)["simplified"]
    assert simplified["c1"] == ["1", "1", "1", "0", "0"]


def test_hus_matrix_is_labelled_on_inconsistent_tables_only(run):
    assert "another question" in run("matrix", PAPER, "--kind", "hu").stdout
    assert "another question" not in run("matrix", ROOT / "examples/loans.csv", "--kind=hu").stdout


def test_files_are_written_and_the_input_is_not(run, saved, tmp_path):
    path = saved("a,d\nu,p\nv,q\n")
    run("matrix", path, "--as-is", "-o", tmp_path / "m.tex")
    assert r"x1 & \{a\} \\" in (tmp_path / "m.tex").read_text()
    run("matrix", path, "--as-is", "-o", tmp_path / "m.csv")
    assert (tmp_path / "m.csv").read_text() == "U,x2\nx1,{a}\n"
    assert "never overwritten" in run("matrix", path, "-o", path).stderr


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("text", ["a,d\nu,p\n", "a,d\nu,p\nu,q\n"])
def test_tables_with_nothing_to_tell_apart(run, saved, tmp_path, kind, text):
    result = run("matrix", saved(text), "--as-is", "--kind", kind, "-o", tmp_path / "m.csv")
    assert "no rows need telling apart" in result.stdout


def test_a_matrix_past_the_limit_is_refused(run, saved):
    path = saved("a,b,d\n" + "".join(f"u{n // 600},v{n % 600},{n % 2}\n" for n in range(360_000)))
    result = run("matrix", path, "--kind", "idm", "--memory", "4GB")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "129,600,000,000 entries in 1.04 TB, more than the limit of " in result.stderr
    assert "`pawlak core`" in result.stderr


def test_a_large_matrix_is_summed_up(run, saved):
    path = saved("a,b,d\n" + "".join(f"u{n // 10},v{n % 10},{n % 2}\n" for n in range(100)))
    printed = run("matrix", path, "--function").stdout
    assert "too many or too long to print" in printed
    assert "Function  b\n" in printed


def test_writing_is_suggested_only_for_a_matrix_that_can_be_written(run, saved, monkeypatch):
    path = saved("a,d\n" + "".join(f"v{n},{n % 2}\n" for n in range(50)))
    assert "-o matrix.csv" in run("matrix", path, "--as-is").stdout
    monkeypatch.setattr("pawlak.analysis.matrix.MOST_SPELLED_OUT", 100)
    assert "-o matrix.csv" not in run("matrix", path, "--as-is").stdout
