"""Opening a file as a decision table."""

import os
from dataclasses import fields
from typing import Any

from pawlak.data.prepared_table import Decision, Default
from pawlak.formats.reading import read_source
from pawlak.options import FileOptions, TableOptions, documenting
from pawlak.table.decision_table import DecisionTable


@documenting(FileOptions, TableOptions)
def read(
    path: str | os.PathLike[str], decision: Decision = Default.LAST_COLUMN, **options: Any
) -> DecisionTable:
    r"""Read a decision table from a file.

    The file's content settles its format and layout, and the options overrule that.

    Parameters
    ----------
    path : str or path
        A CSV, workbook, Parquet, MATLAB, ARFF, KEEL, RSES, Rseslib, Orange, ISF or LERS file, or
        "-" for standard input.
    decision : column, list of columns or None, default the last column
        What to explain, by name or by position from 1. A file may declare its own. With None,
        reducts are minimal keys.
    {options}

    Returns
    -------
    DecisionTable

    Raises
    ------
    PawlakError
        If the file cannot be read, or can be read in two ways. The message gives the remedy.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("days.csv").write_text("wind,sail,days\nlow,no,4\nhigh,yes,9\n")
    >>> table = read("days.csv", weight="days")
    >>> table.conditions, table.decision, table.total_weight
    (('wind',), ('sail',), 13)
    """
    of_file = {
        each.name: options.pop(each.name) for each in fields(FileOptions) if each.name in options
    }
    return DecisionTable(read_source(path, **of_file), decision, **options)
