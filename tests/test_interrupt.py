"""Ctrl-C in the middle of a long command stops it soon, quietly, and leaves no output.

Times are those of the processor, so a busy machine changes nothing.
"""

import re
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and timers")

N_ROWS, N_COLUMNS = 300_000, 24
MOST_SECONDS = 3
# The command, which gets SIGINT just after it first reports a given step. At the end it says how
# long it went on, compiling aside.
INTERRUPTED = """
import atexit, logging, signal, sys, time
from pawlak import progress
from pawlak.cli.main import main
from pawlak.kernels.runtime.compile import seconds_compiling

def say_delay(start, compiling):
    delay = time.process_time() - start - (seconds_compiling() - compiling)
    print(f"Stopped after {delay} s", file=sys.stderr)

class Trigger(logging.Handler):
    step = sys.argv.pop(1)

    def emit(self, record):
        if self.step and record.getMessage().startswith(self.step):
            self.step = None
            atexit.register(say_delay, time.process_time(), seconds_compiling())
            signal.setitimer(signal.ITIMER_PROF, 0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGPROF, lambda *_: signal.raise_signal(signal.SIGINT))
progress.logger.addHandler(Trigger())
main()
"""
CRITERIA = ",".join(f"a{n}" for n in range(N_COLUMNS))
JOBS = {
    "reduce -o out.csv": "Finding the core",
    "reducts -o out.txt": "Finding the core",
    "reduce --method shortest --time-limit 1e6 -o out.csv": "Dropping needless",
    "rules -o out.json": "Testing whether",
    "select -o out.csv": "Select",
    "bireducts -o out.csv": "Bireduct",
    "report -o out.html": "Looking for other reducts",
    "reduce --relation neighborhood --metric euclidean --radius 0.6 -o out.csv": "Comparing rows",
    "reduce --relation fuzzy -o out.csv": "Comparing rows",
    f"reduce --relation dominance --gain {CRITERIA} -o out.csv": "Comparing rows",
    "reduce --missing any -o out.csv": "Comparing rows",
}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 4, (N_COLUMNS, N_ROWS), np.int8)
    columns = {f"a{n}": each for n, each in enumerate(cells)}
    columns["gaps"] = pa.array(cells[0], mask=rng.random(N_ROWS) < 0.1)
    columns["d"] = (cells[:4].sum(axis=0) + rng.normal(size=N_ROWS) > 6).astype(np.int8)
    parquet.write_table(pa.table(columns), path := tmp_path_factory.mktemp("large") / "t.parquet")
    return path


@pytest.mark.parametrize(("job", "step"), JOBS.items(), ids=[job[:30] for job in JOBS])
def test_a_long_command_stops_soon_and_leaves_nothing(large, tmp_path, job, step):
    words = [sys.executable, "-c", INTERRUPTED, step, *job.split(), large, "--threads", "2"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=180)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (130, "", [])
    assert not re.search("Traceback|Exception|Error", done.stderr)
    assert float(re.search("Stopped after (.*) s", done.stderr)[1]) < MOST_SECONDS
