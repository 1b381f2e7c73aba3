import csv
import io
import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from rich.console import Console

import pawlak
from pawlak.views.models import rules_listing
from tests.models.test_compact import customers
from tests.samples import ROOT

LOANS = ROOT / "examples" / "loans.csv"


@pytest.mark.parametrize("kind", ["rules", "tree"])
def test_a_saved_model_labels_a_file(run, tmp_path, kind):
    model, labelled = tmp_path / "model.json", tmp_path / "labelled.parquet"
    assert run(kind, LOANS, "-o", model).exit_code == 0
    printed = run("predict", model, LOANS, "--explain", "--probabilities").stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    expected = [row["approved"] for row in rows]
    assert [row["predicted"] for row in rows] == expected
    assert all(row["rule"].startswith("IF ") for row in rows)
    assert all(float(row[f"probability {row['approved']}"]) == 1 for row in rows)
    assert json.loads(run("predict", model, LOANS, "--json").stdout)["predicted"] == expected
    run("predict", model, LOANS, "-o", labelled)
    assert pq.read_table(labelled)["predicted"].to_pylist() == expected
    assert run("predict", model, labelled).stdout.splitlines()[0].endswith("predicted,predicted_")


def test_rows_that_no_rule_matches_are_counted(run, saved, tmp_path):
    run("rules", LOANS, "-o", tmp_path / "m.json")
    new = saved("employed,history,income\nyes,unheard of,high\nyes,good,low\n")
    result = run("predict", tmp_path / "m.json", new, "--explain")
    assert "no rule matched" in result.stdout.splitlines()[1]
    assert "No rule matched 1 of 2 rows" in result.stderr


def test_every_form_of_output(run, tmp_path):
    table = pawlak.read(LOANS)
    rules, tree = pawlak.rules(table), pawlak.tree(table)
    assert run("rules", LOANS, "--sql").stdout == rules.to_sql() + "\n"
    assert len(json.loads(run("rules", LOANS, "--json").stdout)["rules"]) == len(rules)
    assert len(json.loads(run("tree", LOANS, "--json").stdout)["nodes"]) == tree.n_nodes
    assert f"and {len(rules) - 2} more" in run("rules", LOANS, "--top", 2).stdout
    record = json.loads(run("tree", LOANS, "--attributes", "all", "--json").stdout)
    assert record["attributes"] == list(table.conditions)
    files = {"t.dot": tree.to_dot(), "t.sql": tree.to_sql() + "\n", "t.txt": tree.to_text() + "\n"}
    for name, text in files.items():
        run("tree", LOANS, "-o", tmp_path / name)
        assert (tmp_path / name).read_text("utf-8") == text
    run("rules", LOANS, "-o", tmp_path / "r.csv")
    assert len((tmp_path / "r.csv").read_text().splitlines()) == len(rules) + 1


def test_evaluate_shows_three_accuracies(run, saved):
    record = json.loads(run("evaluate", LOANS, "--model", "tree", "--json").stdout)
    found = pawlak.evaluate(pawlak.read(LOANS), "tree")
    assert record["all_attributes"]["confusion"] == found.all_attributes.confusion.tolist()
    many = saved("a,d\n" + "".join(f"v{n % 7},c{n % 20}\n" for n in range(200)))
    assert "most frequent mistakes" in run("evaluate", many).stdout


def test_a_users_text_cannot_steer_the_terminal(run, saved):
    file = saved("a\x1b[1m,d\n\x1b[2J,[red]x\ny,z\n")
    for command in ("rules", "tree"):
        assert "\x1b" not in (printed := run(command, file).stdout)
        assert "[red]x" in printed


def test_mistakes_get_one_clear_error(run, saved, tmp_path):
    model, other = tmp_path / "m.json", saved("a,b\n1,2\n")
    run("rules", LOANS, "-o", model)
    for words, message in [
        (("predict", LOANS, LOANS), "not a pawlak model"),
        (("predict", model, other), "has no column"),
        (("predict", model, LOANS, "-o", model), "never overwritten"),
        (("rules", other, "-o", other), "never overwritten"),
        (("tree", LOANS, "-o", tmp_path / "t.csv"), "End it in"),
        (("rules", LOANS, "--no-decision"), "needs a decision"),
        (("evaluate", other), "folds"),
    ]:
        result = run(*words)
        assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


def test_a_noisy_table_says_how_its_rules_do_on_held_out_rows(run, saved):
    file = saved(customers().to_csv(index=False))
    printed = run("rules", file).stdout
    assert all(words in printed for words in ("by compact", "of held-out rows", "ELSE y=no"))
    options = ("--target", "yes", "--max-rules", 2, "--class-weight", "yes=2,no=1.5", "--json")
    record = json.loads(run("rules", file, *options).stdout)
    assert [rule["decision"] for rule in record["rules"]] == ["yes", "no"]
    assert 0.8 < record["held_out_accuracy"] < 0.95
    assert "--class-weight cannot" in run("rules", file, "--class-weight", "yes").stderr


def test_long_rules_wrap_between_their_conditions():
    table = pawlak.DecisionTable(customers().rename(columns=lambda name: f"{name}_of_last_year"))
    console = Console(width=80, file=io.StringIO())
    for block in rules_listing(table, pawlak.rules(table), 9):
        console.print(block)
    lines = [line.strip() for line in console.file.getvalue().splitlines()]
    assert "AND calls_of_last_year>=4" in lines


def test_a_noisy_tables_rules_say_that_they_do_not_use_the_bins(run, saved):
    rng = np.random.default_rng(0)
    x = rng.random(600).round(3)
    labels = (x + 0.25 * rng.normal(size=600) > 0.5) & (x < 0.9)
    path = saved("x,d\n" + "".join(f"{a},{b}\n" for a, b in zip(x, labels, strict=True)))
    printed = run("rules", path).stdout
    assert ("not from the bins" in printed, "Inconsistent" in printed) == (True, False)
    assert "not from the bins" not in run("rules", path, "--method", "lem2").stdout
    assert "this model" in run("evaluate", path).stdout
