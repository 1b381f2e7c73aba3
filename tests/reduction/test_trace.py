import json

import pytest
from hypothesis import given, strategies as st

import pawlak
from tests import oracle
from tests.samples import ROOT, random_sample, samples, typed

EXAMPLES = ROOT / "examples"


def traced(name, **options):
    table = pawlak.read(EXAMPLES / f"{name}.csv")
    return pawlak.reduct(table, "segment-sig", trace=True, **options)


def test_the_papers_trace():
    found = traced("segment-paper")
    trace = found.trace
    from_one = [
        (scan.attribute, scan.kept, [[row + 1 for row in task] for task in scan.tasks])
        for scan in trace.segment
    ]
    assert from_one == [
        ("C5", True, [[1, 2, 6, 7, 8], [3, 4, 5, 9, 10, 11]]),
        ("C4", True, [[1, 2, 6], [3, 9, 10, 11]]),
        ("C3", False, [[1, 2, 6], [3, 9, 10, 11]]),
        ("C2", True, [[1, 2, 6]]),
        ("C1", False, [[1, 2, 6]]),
    ]
    assert (trace.s_reduct, trace.inconsistent) == (("C2", "C4", "C5"), [0, 1, 5])
    assert found.attributes == ("C2", "C5")


@given(samples(max_columns=8), st.randoms())
def test_every_step_follows_the_definitions(sample, random):
    order = list(oracle.everything(sample.rows))
    random.shuffle(order)
    found = pawlak.reduct(sample.table(), "segment-sig", order=order, trace=True)
    untraced = pawlak.reduct(sample.table(), "segment-sig", order=order)
    assert (found, untraced.trace) == (untraced, None)

    trace = found.trace
    assert [scan.attribute for scan in trace.segment] == order[: len(trace.segment)]
    assert [scan.attribute for scan in trace.segment if scan.kept] == oracle.segment(*sample, order)
    for done, scan in enumerate(trace.segment, 1):
        assert scan.tasks == oracle.open_tasks(*sample, order[:done])
    decided = oracle.positive_region(*sample, order)
    assert trace.inconsistent == sorted(set(range(len(sample.rows))) - decided)

    chosen = list(trace.start)
    for step in trace.sig:
        before = len(oracle.positive_region(*sample, chosen))
        assert step.significance == {
            a: len(oracle.positive_region(*sample, [*chosen, a])) - before
            for a in trace.s_reduct
            if a not in chosen
        }
        chosen.append(step.added)
    assert list(trace.backward) == [step.added for step in reversed(trace.sig)]
    for attribute, kept in trace.backward.items():
        assert kept != oracle.suffices(*sample, oracle.without(chosen, attribute))
        chosen = chosen if kept else oracle.without(chosen, attribute)
    assert found.attributes == tuple(sorted(chosen))


def test_sig_repeats_and_prunes():
    assert len(traced("sig-one-step-short").trace.sig) > 1
    assert False in traced("sig-needs-pruning").trace.backward.values()


def test_sigs_start_is_not_reported_as_the_core():
    found = pawlak.reduct(typed("000p 011q").table(), "segment-sig", trace=True)
    assert (found.trace.start, found.core.attributes) == ((2,), ())


def test_a_step_below_the_least_significance_adds_nothing():
    (step,) = traced("sig-needs-pruning", min_significance=100).trace.sig
    assert step.added is None
    assert max(step.significance.values()) < 100


def test_other_methods_have_no_trace():
    with pytest.raises(pawlak.PawlakError, match="takes no trace"):
        pawlak.reduct(random_sample(5, [2, 2], 2).table(), trace=True)


def test_the_command_prints_the_trace_as_json(run):
    words = ["reduce", EXAMPLES / "segment-paper.csv", "--method", "segment-sig", "--json"]
    trace = json.loads(run(*words, "--trace").stdout)["trace"]
    assert trace["segment"][3] == {"attribute": "C2", "kept": True, "tasks": [[0, 1, 5]]}
    assert "trace" not in json.loads(run(*words).stdout)


def test_a_long_trace_is_printed_as_counts(run, saved):
    path = saved("a,b,d\n" + "".join(f"v{n % 50},w{n % 2},{n % 3}\n" for n in range(300)))
    assert "300 rows in 50 tasks" in run("reduce", path, "--method=segment-sig", "--trace").stdout
