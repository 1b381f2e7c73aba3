"""Opening a file as a decision table."""

import os
from dataclasses import fields
from typing import Any

from pawlak.data.prepared_table import Decision, Default
from pawlak.formats.reading import read_source
from pawlak.options import FileOptions, TableOptions, documents_options
from pawlak.table.decision_table import DecisionTable


@documents_options(FileOptions, TableOptions)
def read(
    path: str | os.PathLike[str], decision: Decision = Default.LAST_COLUMN, **options: Any
) -> DecisionTable:
    r"""Read a decision table from a file.

    The format and layout are inferred from the file's content. Options override what is inferred.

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
        The table, whose `notes` say how the file was read.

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
    file_options = {
        each.name: options.pop(each.name) for each in fields(FileOptions) if each.name in options
    }
    return DecisionTable(read_source(path, **file_options), decision, **options)
