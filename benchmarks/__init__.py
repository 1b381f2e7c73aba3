"""Benchmarks. Each runs as `python -m benchmarks.NAME`; docs/benchmarks.md gives the commands."""
