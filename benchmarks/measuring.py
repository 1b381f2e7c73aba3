"""Timing, peak memory and the tables that benchmarks print."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import pawlak

COMMAND = [sys.executable, "-m", "pawlak"]
DEPENDENCIES = "narwhals, numba, numpy, pyarrow.compute, pyarrow.csv, rich.console, typer"
BARE_IMPORT = [sys.executable, "-c", f"import {DEPENDENCIES}"]


def best_time(function, repeats=3):
    """The least seconds over some calls after one to warm up, and the last call's outcome."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        outcome = function()
        seconds.append(time.perf_counter() - start)
    return min(seconds[1:]), outcome


def run(command, **options):
    """Run a process. Give its output and its peak resident memory in MB."""
    # A child's peak starts from its parent's, so a small process stands between.
    launcher = (
        "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", launcher, *command], text=True, **options
    )
    *lines, peak = printed.splitlines()
    return "\n".join(lines), int(peak) * 1024 / 1e6


def compile_bytecode():
    compileall.compile_dir(Path(pawlak.__file__).parent, quiet=1)


def process_time(command, repeats=5, environment=None):
    """The least seconds that a whole process takes, with bytecode compiled."""
    compile_bytecode()
    options = {"capture_output": True, "check": True, "env": os.environ | (environment or {})}
    return best_time(lambda: subprocess.run(command, **options), repeats)[0]


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("| " + " | ".join(map(_shown, cells)) + " |", flush=True)


def _shown(cell):
    if not isinstance(cell, int | float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def print_ratios(what, ratios):
    print(f"\n{what}: geometric mean {geometric_mean(ratios):.3g}, least {min(ratios):.3g}")
