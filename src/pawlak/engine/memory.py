"""Amounts of memory: how much is used and free, and how to say it."""

import re
from pathlib import Path

import psutil

from pawlak.errors import PawlakError

UNITS = ["B", "kB", "MB", "GB", "TB", "PB", "EB"]
CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]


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
    """What this process holds now."""
    return int(psutil.Process().memory_info().rss)


def available_memory() -> int:
    """What this process could still take, on the machine and within its container's limit."""
    limits = (path.read_text().strip() for path in map(Path, CONTAINER_LIMITS) if path.exists())
    contained = (int(limit) - resident_memory() for limit in limits if limit.isdigit())
    return min([psutil.virtual_memory().available, *contained])
