"""Amounts of memory: how much may be used, and how to say it."""

import os
import re
from pathlib import Path

from pawlak.errors import PawlakError

UNITS = ["B", "kB", "MB", "GB", "TB", "PB", "EB"]
ASSUMED_MEMORY = 8 * 1000**3
CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]


def memory_limit(given: int | str | None) -> int:
    """The bytes in a number, or in a size such as "2GB". By default, half of the machine's."""
    if given is None:
        return _machine_memory() // 2
    size = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([KMGT]?)B?", str(given).strip().upper())
    if not size:
        raise PawlakError(
            f"memory cannot be {given!r}. Give bytes, or a size such as 500MB or 2GB."
        )
    return int(float(size[1]) * 1000 ** ["", *"KMGT"].index(size[2]))


def size_text(nbytes: int) -> str:
    """A size to three figures, as in "56 B" and "1.25 GB"."""
    rounded = float(f"{nbytes:.3g}")
    power = min((len(f"{rounded:.0f}") - 1) // 3, len(UNITS) - 1)
    return f"{rounded / 1000**power:g} {UNITS[power]}"


def _machine_memory() -> int:
    if not hasattr(os, "sysconf"):
        return ASSUMED_MEMORY
    limits = (path.read_text().strip() for path in map(Path, CONTAINER_LIMITS) if path.exists())
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(int(limit) for limit in limits if limit.isdigit())])
