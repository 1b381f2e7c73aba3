"""Unkind surroundings: each gives the right answer or one clear error, and damages no file."""

import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numba
import numpy as np
import pyarrow as pa
import pytest
from numba.experimental import jitclass
from pyarrow import csv

import pawlak
from pawlak import progress
from pawlak.kernels.runtime.threads import thread_pool
from tests.samples import ROOT, random_sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses forks, signals and limits")
LOANS = ROOT / "examples" / "loans.csv"
COMMAND = [sys.executable, "-m", "pawlak"]


def start(*words, **environment):
    return subprocess.Popen(
        [*COMMAND, *map(str, words)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: [
            signal.signal(s, signal.SIG_DFL) for s in (signal.SIGINT, signal.SIGHUP)
        ],
    )


def answer(table):
    return (
        pawlak.reduct(table).witnesses,
        pawlak.count_reducts(table),
        pawlak.core(table).attributes,
    )


def large_table():
    return random_sample(70_000, [4, 300, 7, 90, 2, 5, 1000], 3).table()


def test_several_threads_can_share_a_new_table():
    shared = large_table()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, [shared] * 4)) == [answer(large_table())] * 4


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_the_same_answer():
    expected = answer(large_table())
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(answer, [large_table()]).get(120) == expected


def test_two_processes_share_a_cold_cache_and_say_why_they_wait(tmp_path):
    both = [start("core", LOANS, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    outputs = [process.communicate() for process in both]
    assert all(b"income, history, employed" in printed for printed, _ in outputs)
    assert any(b"Compiling" in said for _, said in outputs)
    assert start("core", LOANS, NUMBA_CACHE_DIR=str(tmp_path)).communicate() == (outputs[0][0], b"")


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    copy = shutil.copytree(
        Path(pawlak.__file__).parent, tmp_path / "pawlak", ignore=lambda *_: ["__pycache__"]
    )
    # A plain file in a folder's place stops even root.
    for module in list(copy.rglob("__init__.py")):
        (blocked := module.with_name("__pycache__")).touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    printed, said = start("core", LOANS, PYTHONPATH=str(tmp_path), **nowhere).communicate()
    assert b"income, history, employed" in printed
    assert b"Compiling" in said


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    """A table with more reducts than anyone could wait for."""
    path = tmp_path_factory.mktemp("endless") / "t.csv"
    cells = np.random.default_rng(0).integers(0, 2, (150, 150))
    csv.write_csv(pa.table({f"a{j}": column for j, column in enumerate(cells)}), path)
    return path


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGTERM", -15), ("SIGHUP", -1)])
def test_a_signal_stops_a_search_and_leaves_no_file(endless, tmp_path, stop, status):
    process = start("reducts", endless, "-o", tmp_path / "all.txt")
    while not any(path.stat().st_size for path in tmp_path.iterdir()):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.05)
    process.send_signal(getattr(signal, stop))
    _, said = process.communicate(timeout=60)
    assert (process.returncode, b"Traceback" in said) == (status, False)
    assert not list(tmp_path.iterdir())


LONG_JOBS = {
    "reading": lambda table, _: pawlak.read(table.source.path),
    "binning": lambda table, _: pawlak.DecisionTable(table.source, bins="md").conditions,
    "core": lambda table, _: pawlak.core(table),
    "greedy": lambda table, _: pawlak.reduct(table),
    "segment-sig": lambda table, _: pawlak.reduct(table, "segment-sig"),
    "ordered": lambda table, _: pawlak.reduct(table, "ordered"),
    "shortest": lambda table, _: pawlak.reduct(table, "shortest"),
    "epsilon": lambda table, _: pawlak.reduct(table, epsilon=0.1),
    "auto": lambda table, _: pawlak.reduct(table, epsilon="auto"),
    "check": lambda table, _: pawlak.check(table, table.conditions),
    "counting": lambda table, _: pawlak.count_reducts(table),
    "rank": lambda table, _: pawlak.rank(table, trials=40),
    "matrix": lambda table, _: pawlak.matrix(table).function,
    "rules": lambda table, _: pawlak.rules(table),
    "lem2": lambda table, _: pawlak.rules(table, "lem2"),
    "tree": lambda table, _: pawlak.tree(table),
    "evaluate": lambda table, _: pawlak.evaluate(table, folds=2),
    "writing": lambda table, folder: pawlak.reduct(table).write(folder / "out.xlsx"),
    "report": lambda table, folder: pawlak.report(table, folder / "out.html"),
}


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    path = tmp_path_factory.mktemp("noisy") / "t.csv"
    cells = np.random.default_rng(0).random((14, 1500)).round(3)
    columns = {f"a{j}": column for j, column in enumerate(cells)}
    csv.write_csv(pa.table(columns | {"d": (cells[:6].sum(axis=0) > 3).astype(int)}), path)
    return path


@pytest.mark.parametrize("job", LONG_JOBS.values(), ids=LONG_JOBS)
def test_every_long_job_shows_progress_and_stops_cleanly_on_ctrl_c(job, noisy, tmp_path):
    table, steps = pawlak.read(noisy), []
    expected = pawlak.reduct(table)
    with patch.object(progress, "report", steps.append):
        job(table, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert steps

    for last in {1, len(steps) // 2 + 1, len(steps)}:
        left = list(range(last))

        def interrupt(_, left=left):
            if left and not left.pop():
                raise KeyboardInterrupt

        with (
            pytest.raises(KeyboardInterrupt),
            patch.object(progress, "report", interrupt),
            thread_pool(3),
        ):
            job(table, tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert not any(thread.name.startswith("pawlak") for thread in threading.enumerate())
    assert pawlak.reduct(table) == expected


def test_a_closed_pipe_ends_quietly(endless):
    with start("reducts", endless) as process:
        assert process.stdout.readline().startswith(b"a")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


def test_a_full_disk_under_standard_output_gives_one_error():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*COMMAND, "core", LOANS], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr.count("No space left")) == (1, 1)


@pytest.mark.parametrize(
    "locale",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"PYTHONIOENCODING": "cp1252"},
    ],
)
def test_redirected_output_is_utf_8_in_any_locale(saved, tmp_path, locale):
    path, model = saved("温度,d\n高,冷\n低,热\n高,冷\n", "温度.csv"), tmp_path / "model.json"
    assert "'高'" in start("rules", path, "--sql", "-o", model, **locale).communicate()[0].decode()
    assert "低,热,热" in start("predict", model, path, **locale).communicate()[0].decode()


def test_redirected_input_is_never_overwritten(tmp_path):
    path = Path(shutil.copy(LOANS, tmp_path))
    with path.open() as given:
        done = subprocess.run([*COMMAND, "reduce", "-", "-o", path], stdin=given, stderr=-1)
    assert (b"is the input" in done.stderr, path.read_text()) == (True, LOANS.read_text())


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.parquet", "out.arff"])
@pytest.mark.parametrize("limit", [1000, 30_000])
def test_a_file_size_limit_gives_one_error_and_leaves_nothing(noisy, tmp_path, name, limit):
    script = (
        "import resource, sys; from pawlak.cli.main import main; import pawlak;"
        "pawlak.reduct(pawlak.read(sys.argv[2], 'd', as_is=True)).significance;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit})); main()"
    )
    words = [
        "reduce",
        noisy,
        "--as-is",
        "--require",
        "a0,a1,a2,a3,a4,a5,a6,a7,a8",
        "-o",
        tmp_path / name,
    ]
    options = {"capture_output": True, "text": True, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    done = subprocess.run([sys.executable, "-c", script, *words], **options)
    assert re.fullmatch("Error: Cannot write .* too large.*\n", done.stderr)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])


def test_other_code_that_uses_numba_is_untouched():
    answer(random_sample(9, [2], 2).table())

    @jitclass([("count", numba.int64)])
    class Counter:
        def __init__(self):
            self.count = 3

    assert Counter().count == 3


def test_a_bug_gives_one_line_and_on_request_a_traceback(run, monkeypatch):
    monkeypatch.setattr(pawlak, "core", lambda *_, **__: [][0], raising=False)
    with pytest.raises(IndexError):
        run("core", LOANS)
    monkeypatch.delenv("PAWLAK_TRACEBACK")
    result = run("core", LOANS)
    assert (result.exit_code, result.stderr.count("\n")) == (70, 1)
    assert re.search("bug in pawlak.*IndexError.*PAWLAK_TRACEBACK=1", result.stderr)


def test_counts_past_32_bits():
    rows = np.arange(200_000)
    table = pawlak.DecisionTable({"a": rows % 2, "b": rows % 3, "d": rows % 6}, as_is=True)
    # Of the 16,666,666,666 conflicting pairs, b alone tells apart 13,333,333,333.
    found = pawlak.reduct(table, epsilon=0.25, measure="conflicts")
    assert (found.attributes, found.kept) == (("b",), pytest.approx(0.8))
