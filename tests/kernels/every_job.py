"""Every public job on one small table. Run as a script, this prints uncompiled answers as JSON."""

import json
import math

import numpy as np
import pandas as pd

import pawlak
from pawlak.kernels.runtime import compile as compiling
from pawlak.views.selection import selection_record


def small_table(n_rows=120):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(-1, 2, n_rows) for name in "abcde"})
    frame["word"] = random.choice(["fig", "pomegranate", "a fruit with a very long name"], n_rows)
    frame["far"] = random.choice([-400, 0, 900], n_rows)
    frame["size"] = random.normal(size=n_rows)
    noise = random.random(n_rows) < 0.05
    frame["class"] = (frame["a"] > frame["b"]) * 1 + (frame["size"] > 0.3) + noise
    return frame


def model_answers(model, table):
    return [
        model.to_text(),
        model.predict(table).tolist(),
        model.predict_proba(table).round(9).tolist(),
    ]


def reduct_and_rule_answers(table):
    yield "core", pawlak.core(table).attributes
    yield "regions", str(pawlak.regions(table, ["a", "b"]))
    yield "check", str(pawlak.check(table, ["a", "b"]))
    yield "reducts", list(pawlak.reducts(table))
    for method in ("greedy", "ordered", "shortest"):
        yield method, pawlak.reduct(table, method).attributes
    for method in ("value-reduction", "lem2"):
        yield method, model_answers(pawlak.rules(table, method), table)


def equality_answers(table):
    yield from reduct_and_rule_answers(table)
    yield "segment-sig", pawlak.reduct(table, "segment-sig").attributes
    for epsilon in (0.1, "auto"):
        yield f"epsilon {epsilon}", pawlak.reduct(table, epsilon=epsilon).attributes
    yield "rank", str(pawlak.rank(table, trials=3))
    yield "classes", model_answers(pawlak.rules(table, "classes"), table)
    for method in ("segment", "id3", "binary"):
        yield f"{method} tree", model_answers(pawlak.tree(table, method), table)


def noisy_table_answers(table):
    yield "tuned tree", model_answers(pawlak.tree(table), table)
    yield "select", selection_record(pawlak.select(table))


def relation_answers(frame):
    for relation, options in {
        "neighborhood": {},
        "fuzzy": {},
        "dominance": {"gain": ["a", "size"], "cost": ["b"]},
    }.items():
        table = pawlak.DecisionTable(frame, "class", relation=relation, **options)
        yield relation, [pawlak.reduct(table).attributes, str(pawlak.regions(table, ["a", "size"]))]


def answers():
    """The answers by the job's name, in the types that JSON has."""
    frame = small_table()
    counts = np.arange(len(frame)) % 3 + 1
    found = {}
    for name, weight in {"plain": None, "counts": counts, "fractions": counts / 4}.items():
        table = pawlak.DecisionTable(frame, "class", weight=weight)
        found |= {f"{name}: {job}": answer for job, answer in equality_answers(table)}
        for bins in ("equal-width", "equal-frequency", "mdl", "md"):
            binned = pawlak.DecisionTable(frame, "class", weight=weight, bins=bins)
            found[f"{name}: {bins}"] = binned.attribute("size").cuts
    for kind in ("hu", "ye", "idm", "merged-idm", "sidm"):
        matrix = pawlak.matrix(pawlak.DecisionTable(frame[:30], "class"), kind)
        found[kind] = [matrix.core.attributes, sorted(matrix.cells.items())]
    found |= noisy_table_answers(pawlak.DecisionTable(frame[["a", "b", "size", "class"]], "class"))
    tiny = pawlak.DecisionTable(frame.assign(high=frame["a"] > 0)[["a", "b", "high"]][:30], "high")
    found["compact"] = model_answers(pawlak.rules(tiny, "compact"), tiny)
    found |= relation_answers(frame[:60])
    frame["c"] = frame["c"].mask(counts == 1)
    table = pawlak.DecisionTable(frame, "class", missing="any")
    found |= {f"any: {job}": answer for job, answer in reduct_and_rule_answers(table)}
    return json.loads(json.dumps(found))


if __name__ == "__main__":
    compiling.SECONDS_PER_BYTE = compiling.LONGEST_UNCOMPILED_AXIS = math.inf
    print(json.dumps(answers()))
