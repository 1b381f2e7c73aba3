"""After `pawlak compile`, ordinary commands need no more compiled code."""

import subprocess
import sys

from numba.core.registry import CPUDispatcher

from tests.kernels.every_job import small_table

# In a process of its own, so that other tests have loaded nothing. The disk cache may be warm.
SCRIPT = """
import gc, sys
from pawlak.cli.main import app

def loaded_after(*commands):
    for words in commands:
        assert not app(words, standalone_mode=False)
    kernels = [each for each in gc.get_objects() if type(each).__name__ == "_Kernel"]
    return {(kernel.__name__, types) for kernel in kernels for types in kernel.signatures}

ahead = loaded_after(["compile"])
commands = ["reduce", "core", "reducts", "select", "rules", "tree", "report"]
later = loaded_after(*([command, sys.argv[1]] for command in commands))
assert ahead and later == ahead, later - ahead
"""


def test_typical_commands_then_compile_nothing(tmp_path):
    small_table(1000).to_csv(path := tmp_path / "table.csv", index=False)
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, path], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_it_refuses_when_the_code_cannot_be_kept(run, monkeypatch):
    def no_folder(_):
        raise RuntimeError("no locator available")

    monkeypatch.setattr(CPUDispatcher, "enable_caching", no_folder)
    result = run("compile")
    assert (result.exit_code, "NUMBA_CACHE_DIR" in result.stderr) == (1, True)
