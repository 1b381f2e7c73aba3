"""Opening a file as a decision table."""

import os
from typing import Any

from pawlak.formats.options import FileOptions
from pawlak.formats.reading import read_source
from pawlak.table.decision_table import Decision, DecisionTable, Default


def read(
    path: str | os.PathLike[str], decision: Decision = Default.LAST_COLUMN, **options: Any
) -> DecisionTable:
    """Read a table from a file, or from standard input if the path is `-`."""
    of_file = {name: options.pop(name) for name in FileOptions.__annotations__ if name in options}
    return DecisionTable(read_source(path, **of_file), decision, **options)
