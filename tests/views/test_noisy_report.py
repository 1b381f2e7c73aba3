import re
import shlex

import numpy as np
import pandas as pd
import pytest

import pawlak
from tests.views.pages import HOSTILE_NAMES, HOSTILE_VALUES, MARKUP, Page, noisy_frame


@pytest.fixture
def page(tmp_path):
    def make(frame, weight=None, **options):
        pawlak.report(pawlak.DecisionTable(frame, weight=weight), tmp_path / "r.html", **options)
        return Page((tmp_path / "r.html").read_text(encoding="utf-8"))

    return make


def test_the_first_screen_has_the_drivers_and_not_the_noise(page):
    found, frame = page(noisy_frame()), pd.DataFrame(noisy_frame())
    assert "2 of the 4 columns help" in found["top"]
    assert not re.search(r"\d (state|length)|Can go", found["top"])
    abroad = frame[frame.plan == "abroad"]
    assert f"abroad ({len(abroad)}) {(abroad.left == 'yes').mean():.0%}" in found["top"]
    assert "If plan is abroad, then “left” is yes. Right on" in found["top"]
    assert "of 500 new rows" in found["top"]
    assert "plan matters" in found["columns"]
    assert "state" in found["exact"]


def test_each_rule_is_counted_on_the_test_table(page):
    test = pd.DataFrame(noisy_frame(700, seed=1))
    top = page(noisy_frame(), test=test)["top"]
    said = (test.plan == "abroad") | (test.calls == 7)
    assert f"right on {(said == (test.left == 'yes')).mean():.0%} of 700 new rows" in top
    rest = test[~said]
    assert f"Otherwise “left” is no. Right on {(rest.left == 'no').sum()} of {len(rest)} new" in top


def test_target_k_and_weights_steer_the_page(page):
    found = page(noisy_frame(), weight=[2] * 1500, target="no", k=1)
    assert "How often “left” is no" in found["top"]
    assert "1 of the 4 columns helps" in found["top"]
    assert "of 1,000 new rows" in found["top"]
    with pytest.raises(pawlak.PawlakError, match="never 'maybe'"):
        page(noisy_frame(), target="maybe")


def test_a_leak_is_questioned_first(page):
    frame = noisy_frame()
    frame["left"] = np.where(np.random.default_rng(1).random(1500) < 0.2, "yes", frame["left"])
    top = page({"refund": frame["left"] == "yes"} | frame)["top"]
    assert "Is “refund” known before the outcome?" in top
    assert "Without it, what matters is “plan”, “calls”" in top


@pytest.mark.parametrize("make", [pawlak.rules, pawlak.tree])
def test_the_command_describes_a_saved_model(run, tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(noisy_frame()).to_csv("old.csv", index=False)
    pd.DataFrame(noisy_frame(400, seed=1)).to_csv("new.csv", index=False)
    model = make(pawlak.read("old.csv"), attributes="plan")
    model.save("m.json")
    run("report", "old.csv", "--model", "m.json", "--test", "new.csv", "-k", 2, "-o", "a.html")
    found = Page(first := (tmp_path / "a.html").read_text(encoding="utf-8"))
    accuracy = pawlak.evaluate(pawlak.read("new.csv"), model).accuracy
    assert f"were right on {accuracy:.1%}" in found["accuracy"]
    run(*shlex.split(found["reproduce"].split("with: pawlak")[1]))
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == first
    assert (
        "never overwritten" in run("report", "old.csv", "--model", "m.json", "-o", "m.json").stderr
    )


def test_names_and_values_stay_text(page):
    frame = noisy_frame()
    for name in ("plan", "left"):
        frame[name] = np.array(HOSTILE_VALUES)[np.unique(frame[name], return_inverse=True)[1]]
    found = page(
        dict(
            zip(["a", *HOSTILE_NAMES[::-1][:2], "c", HOSTILE_NAMES[0]], frame.values(), strict=True)
        )
    )
    assert MARKUP in found["top"]
    assert "img" not in found.tags
    assert found.tags.count("script") == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"relation": "neighborhood"}, "all its neighbours"),
        ({"relation": "neighborhood", "metric": "euclidean"}, "all its neighbours"),
        ({"relation": "fuzzy"}, "partly unlike"),
        ({"relation": "dominance", "gain": ["x", "y"]}, "at least as good"),
    ],
)
def test_each_relation_has_its_own_words(tmp_path, options, words):
    x, y = np.random.default_rng(0).random((2, 80))
    table = pawlak.DecisionTable({"x": x, "y": y, "d": (x + y > 1) ^ (x < 0.05) ^ 0}, **options)
    pawlak.report(table, tmp_path / "r.html")
    found = Page((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert words in found["top"]
    assert f"in {pawlak.regions(table).dependency:.1%} of the rows" in found["top"]
    assert words in found["contradictions"]
