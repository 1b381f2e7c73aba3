"""Benchmarks. Each runs as `python -m benchmarks.NAME`; docs/benchmarks.md gives the commands."""

import os

# Benchmarks time compiled code, in this process and in those that it starts.
os.environ["PAWLAK_ALWAYS_COMPILE"] = "1"
