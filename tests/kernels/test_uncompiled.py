"""Kernels run uncompiled while that is cheaper, and give the compiled answers."""

import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from pawlak.kernels.runtime import compile as compiling
from pawlak.kernels.runtime.bits import signed, unsigned
from pawlak.kernels.runtime.threads import available_cores
from tests.kernels import every_job
from tests.samples import ROOT

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is ever compiled")


def first_run(folder, *arguments):
    run = subprocess.run(
        [sys.executable, "-W", "error", *map(str, arguments)],
        env=os.environ | {compiling.ALWAYS_COMPILE: "", "NUMBA_CACHE_DIR": str(folder)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert not list(folder.rglob("*.nbi")), "These kernels were compiled"
    return run.stdout


def test_every_job_gives_the_compiled_answer(tmp_path):
    assert json.loads(first_run(tmp_path, every_job.__file__)) == every_job.answers()


def test_a_first_small_reduct_compiles_nothing(tmp_path):
    printed = first_run(tmp_path, "-m", "pawlak", "reduce", ROOT / "examples" / "loans.csv")
    assert "income, history, employed" in printed


@pytest.mark.skipif(available_cores() < 2, reason="needs a second core")
def test_a_second_process_compiles_the_scoring_of_a_large_table(tmp_path):
    script = """
import numpy as np, pawlak
from pawlak.kernels.scoring.disorder import KERNELS
table = pawlak.DecisionTable(np.random.default_rng(0).integers(3, size=(20_000, 40)))
assert pawlak.reduct(table).attributes
assert all(each.stats.cache_hits and not each.stats.cache_misses for each in KERNELS)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-W", "error", "-c", script], env=environment, check=True)


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    """Make kernels that have an empty cache, and the given seconds to run uncompiled."""
    monkeypatch.delenv(compiling.ALWAYS_COMPILE)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def make(function, seconds=math.inf):
        made = compiling.kernel(function)
        made.seconds_to_compile = seconds
        return made

    return make


def arithmetic(small, wide):
    total = small[0]
    total += small[0]
    wrapped = signed(unsigned(-3) * unsigned(wide[0]))
    flags = (small[0] > 0) + (small[1] > 0)
    return total, small[0] + 1, small[0] << 4, wide[0] - 8, wrapped, flags, small[0] / 2, total > 0


def count_up(counts, n_turns):
    state = 1
    for _ in range(n_turns):
        counts[0] += 1
        for _ in range(10):
            state = (5 * state + 1) % 1024
    return state


def fill(cells, first, step):
    for place in range(first, len(cells), step):
        cells[place] = place


def copy_forward(source, target):
    for place in range(len(target)):
        target[place] = source[place]


def inverse(number):
    return 1.0 / number


def test_narrow_integers_and_result_types_are_as_compiled(kernel):
    arguments = np.array([255, 1], np.uint8), np.array([7], np.uint32)
    made = kernel(arithmetic)
    expected = (510, 256, 4080, -1, -21, 2, 127.5, True)
    assert repr(made(*arguments)) == repr(kernel(arithmetic, 0)(*arguments)) == repr(expected)
    assert not made.signatures


def test_a_long_call_is_given_up_without_a_trace_and_then_cached(kernel):
    made, counts = kernel(count_up, 0.01), np.zeros(1, np.int64)
    made(counts, 10**7)
    assert (counts[0], len(made.signatures)) == (10**7, 1)
    in_a_later_process = kernel(count_up)
    in_a_later_process(counts, 1)
    assert in_a_later_process.stats.cache_hits


def test_short_runs_add_up_across_processes(kernel):
    for _ in range(20):
        made = kernel(count_up, 0.2)
        before = made._time_spent.seconds
        while made._time_spent.seconds < before + 0.02 and not made.signatures:
            made(np.zeros(1, np.int64), 100)
    assert made.stats.cache_hits


def test_a_cache_that_names_a_type_that_is_gone_is_replaced(kernel, tmp_path):
    kernel(inverse, 0)(2.0)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes().replace(b"Float", b"Fleet"))
    assert kernel(inverse, 0)(2.0) == kernel(inverse)(2.0) == 0.5


def test_large_arguments_are_compiled_for_at_once(kernel):
    made = kernel(fill)
    made(np.zeros(10**6), 0, 10**6)
    assert made.signatures


def test_threads_can_fill_one_array(kernel):
    made, cells = kernel(fill), np.zeros(8000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda first: made(cells, first, 4), range(4)))
    assert (cells.tolist(), made.signatures) == (list(range(8000)), [])


def test_overlapping_arguments_see_each_others_writes(kernel):
    cells = np.arange(1, 5)
    kernel(copy_forward)(cells[:-1], cells[1:])
    assert cells.tolist() == [1, 1, 1, 1]


def test_what_python_refuses_is_left_to_compiled_code(kernel):
    assert kernel(inverse)(0.0) == math.inf
