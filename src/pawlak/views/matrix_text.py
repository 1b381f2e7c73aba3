"""Discernibility matrices for a terminal."""

import math
from collections.abc import Sequence
from string import ascii_lowercase

from pawlak.analysis.matrix import Entry, Matrix
from pawlak.analysis.regions import regions
from pawlak.analysis.textbook import textbook_names
from pawlak.kernels.runtime.memory import size_text
from pawlak.views.layout import BLANK, Blocks, footnote, grid, labelled
from pawlak.views.text import MOST_LISTED, heading
from pawlak.views.wording import counted, listing, printable, shown

TITLES = {
    "skowron": "Skowron's",
    "hu": "Hu's",
    "ye": "Ye's",
    "idm": "IDM",
    "merged-idm": "IDM′",
    "sidm": "SIDM",
}
MOST_SHOWN_ROWS = 20
MOST_IN_A_CLAUSE = 12


def is_small(matrix: Matrix) -> bool:
    """Whether the matrix fits a screen."""
    few_attributes = len(matrix.table.conditions) <= len(ascii_lowercase)
    return few_attributes and max(map(len, matrix.axes)) <= MOST_SHOWN_ROWS


def matrix_text(matrix: Matrix, *, function: bool) -> Blocks:
    """The matrix's size and core, its function if wanted, and its cells if they are few."""
    entries = f"{matrix.entries:,} {'entry' if matrix.entries == 1 else 'entries'}"
    lines = [
        ("Matrix", f"{TITLES[matrix.kind]}, storing {entries} in {size_text(matrix.nbytes)}."),
        ("Core", listing(matrix.core, MOST_LISTED) or "Empty: no entry is a single attribute."),
    ]
    if matrix.kind == "hu" and not regions(matrix.table).is_consistent:
        caution = (
            "Hu's matrix also tells inconsistent rows apart, so it answers another question "
            "as --preserve discernibility does. Its core can be larger than that of `pawlak core`."
        )
        lines.append(("Caution", caution))
    if function:
        lines.append(("Function", _function(matrix)))
    yield from heading(matrix.table)
    yield labelled(*lines)
    if matrix.entries:
        yield BLANK
        if is_small(matrix):
            yield from _cells(matrix)
        else:
            hint = "" if function else " --function sums them up."
            if math.prod(map(len, matrix.axes)) <= matrix.most_cells_written:
                hint += " -o matrix.csv holds them."
            yield footnote(f"The entries are too many or too long to print.{hint}")


def _function(matrix: Matrix) -> str:
    clauses = list(map(_clause, matrix.function[:MOST_LISTED]))
    if hidden := len(matrix.function) - len(clauses):
        clauses.append(f"{counted(hidden, 'more clause')}; --json lists them all.")
    return " and ".join(clauses) or "True: no rows need telling apart."


def _clause(entry: Entry) -> str:
    names = list(map(printable, entry[:MOST_IN_A_CLAUSE]))
    if hidden := len(entry) - len(names):
        names.append(f"{hidden:,} more")
    return f"({' or '.join(names)})" if len(names) > 1 else names[0]


def _cells(matrix: Matrix) -> Blocks:
    table, (lines, columns) = matrix.table, matrix.axes
    lettered = any(len(str(name)) > 2 for name in table.conditions)
    labels = ascii_lowercase if lettered else map(printable, table.conditions)
    short = dict(zip(table.conditions, labels, strict=False))

    def cell(line: int, column: int) -> str:
        if (entry := matrix.cells.get((line, column))) is None:
            return "-"
        return ("" if lettered else ",").join(short[name] for name in entry) or "∅"

    rows = [
        (printable(name), *(cell(line, column) for column in columns))
        for line, name in zip(lines, textbook_names(table, lines), strict=True)
    ]
    header = ["", *map(printable, textbook_names(table, columns))]
    yield grid(header, rows, "l" * len(header))
    if lettered:
        yield footnote(", ".join(f"{letter} = {printable(name)}" for name, letter in short.items()))
    if matrix.entries < len(lines) * len(columns):
        yield footnote("A dash is a pair that is not stored.")


def counts_text(matrices: Sequence[Matrix]) -> Blocks:
    """What each kind of matrix would store."""
    yield from heading(matrices[0].table)
    rows = [(each.kind, f"{each.entries:,}", size_text(each.nbytes)) for each in matrices]
    yield grid(["kind", "entries", "memory"], rows, "lrr")


def simplified_text(matrix: Matrix) -> Blocks:
    """The table with one row for each class of equal rows."""
    simplified = matrix.simplified("pyarrow")
    yield from heading(matrix.table)
    columns = [column.to_pylist() for column in simplified[:MOST_LISTED].columns]
    rows = [list(map(shown, row)) for row in zip(*columns, strict=True)]
    yield grid(list(map(printable, simplified.column_names)), rows, "l" * len(columns))
    if hidden := len(simplified) - len(rows):
        yield footnote(f"... and {counted(hidden, 'more row')}; -o table.csv holds them all.")
