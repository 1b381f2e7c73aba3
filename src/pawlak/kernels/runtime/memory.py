"""Amounts of memory: measuring what is used and free, and parsing and printing sizes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from pawlak.errors import PawlakError

UNITS = ["B", "kB", "MB", "GB", "TB", "PB", "EB"]
OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def parse_size(given: int | str) -> int:
    """The bytes in a number, or in a size such as "600MB" or "2GiB"."""
    size = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([KMGT]?)(I?)B?", str(given).strip().upper())
    if not size:
        raise PawlakError(f"memory cannot be {given!r}. Give a size such as 600MB or 2GB.")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** ["", *"KMGT"].index(size[2]))


def size_text(nbytes: int) -> str:
    """A size to three figures, as in "56 B" and "1.25 GB"."""
    rounded = float(f"{nbytes:.3g}")
    power = min((len(f"{rounded:.0f}") - 1) // 3, len(UNITS) - 1)
    return f"{rounded / 1000**power:g} {UNITS[power]}"


def resident_memory() -> int:
    """The bytes of memory that this process holds now."""
    return int(psutil.Process().memory_info().rss)


def available_memory() -> int:
    """The bytes that this process could still take, within any control group's limit."""
    contained = (limit - resident_memory() for limit in _cgroup_limits())
    return min([psutil.virtual_memory().available, *contained])


def _cgroup_limits() -> Iterator[int]:
    """Yield the memory limits of the process's control group and of the groups above it.

    Containers, Slurm and systemd set these.
    """
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    for _, controllers, group in (line.split(":", 2) for line in lines):
        # Version 2 names no controller. Version 1 has a tree for each.
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # An unlimited group says "max".
                yield int((CGROUP_ROOT / controllers / folder / name).read_text())
