"""Where a table starts in a file or a sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from pawlak.errors import PawlakError
from pawlak.formats.limits import check_width
from pawlak.formats.options import Hints
from pawlak.table.numbers import MISSING_NUMBERS, is_number
from pawlak.table.source import abridge

HEAD_ROWS = 500
# How many columns, from each end, are asked whether a row is data.
JUDGES = 32
SAVED_INDEX = "Unnamed: 0"
# Old programs end a file with Ctrl-Z.
SPACES = " \t\r\n\xa0\u3000\ufeff\x1a"

# How a cell compares with the column below it.
Fit = Literal["recurs", "number", "word above numbers", "new word", "no telling"]


class Row(NamedTuple):
    """A row's number as a spreadsheet shows it, and its cells without spaces round them."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Heading:
    """The column names, empty where there is none, and how many rows stand above the data."""

    names: tuple[str, ...]
    rows_above: int
    notes: tuple[str, ...]
    has_header: bool = True
    # A format that declares its heading has no totals or footers, and its rows may end early.
    is_declared: bool = False


def find_heading(head: Sequence[Sequence[str]], hints: Hints, title: str) -> Heading:
    """Pass over titles, and decide whether the first full row holds names or data."""
    check_width(max(map(len, head), default=0), title)
    numbered = (Row(n, [cell.strip(SPACES) for cell in row]) for n, row in enumerate(head, 1))
    rows = [row for row in numbered if any(row.cells) and row.number not in hints.skip_rows]
    if not rows:
        raise PawlakError(f"Cannot find a table in {title}: it is empty. Check the file.")
    n_titles = _count_titles(rows, hints)
    titles, (first, *below) = rows[:n_titles], rows[n_titles:]
    notes = [f"Passed over {rows_named([r.number for r in titles])} above the table."] * bool(
        titles
    )

    # A repeated header must not make the names look like values.
    fits = _fits(first, [row for row in below if row.cells != first.cells])
    is_data = first.number in hints.keep_rows or _is_data(first, fits)
    if hints.header is False or (hints.header is None and is_data):
        if hints.header is None:
            if titles and len(last := titles[-1].filled) > 1 and last[0][0] not in "#%":
                raise ragged(first.number, len(first.cells), len(last), title)
            notes.append(
                f"Row {first.number} looks like data, so the columns are called column 1, "
                "column 2 and so on. If it holds their names, use --header."
            )
        return Heading(("",) * len(first.cells), first.number - 1, tuple(notes), has_header=False)

    doubt = set(fits) <= {"recurs", "number"} or ("recurs" in fits and "new word" not in fits)
    if hints.header is None and below and doubt:
        notes.append(
            f"Took row {first.number} as the column names. If it is data, use --no-header."
        )
    if below and below[0].number not in hints.keep_rows:
        _refuse_second_header(first, below, title)
    names = [" ".join(map(str.strip, name.splitlines())) for name in first.cells]
    if names[0] == "#" and below and len(below[0].cells) == len(names) - 1:
        del names[0]  # NumPy writes its header as a comment.
    elif _lacks_row_names(names, below):
        names.insert(0, "")
        notes.append("The header is one name short, so the first column holds row names.")
    return Heading(tuple(names), first.number, tuple(notes))


def rows_named(numbers: Sequence[int]) -> str:
    """As in "row 2" and "rows 2, 57"."""
    return f"row{'s' * (len(numbers) > 1)} {abridge(numbers, 5)}"


def ragged(number: int, n_cells: int, width: int, title: str) -> PawlakError:
    """The error for a row with too few or too many cells."""
    remedy = (
        "Quote values that hold the separator"
        if n_cells > width
        else f"If its last cells are missing, use --keep-rows {number}. Otherwise mend it"
    )
    return PawlakError(
        f"Row {number} of {title} has {n_cells} cell{'s' * (n_cells != 1)}, but the table has "
        f"{width} column{'s' * (width != 1)}. {remedy}, or leave it out with --skip-rows {number}."
    )


def doubtful(number: int, what: str, title: str, skip: str = "") -> PawlakError:
    """The error for a row that may not be data."""
    return PawlakError(
        f"Row {number} of {title} looks like {what}. Leave it out with --skip-rows {number}"
        f"{skip}, or use --keep-rows {number} if it is data."
    )


def _count_titles(rows: Sequence[Row], hints: Hints) -> int:
    """How many of the first rows are titles, comments or details of an export."""
    full = [row for row in rows[:100] if len(row.filled) > 1 and row.cells[0][:1] != "#"]
    if not full:
        return 0
    length = Counter(len(row.cells) for row in reversed(full)).most_common(1)[0][0]
    width = max(len(row.filled) for row in full if len(row.cells) == length)
    for count, (row, following) in enumerate(pairwise(rows)):
        filled = row.filled
        gap = following.number > row.number + 1
        apart = gap or len(following.filled) <= 2
        comment = re.match(r"[#%] |//", filled[0])
        names_last = len(row.cells) == length and row.cells[-1] and not gap
        is_title = (
            (len(filled) == 1 and (width > 2 or row.cells[0]) and not names_last)
            or (len(filled) == 2 < width - 1 and (apart or filled[0].endswith(":")))
            or len(row.cells) < width - 1
            or (gap and (len(row.cells) < width or (count and ": " in filled[0])))
            or (comment and (len(row.cells) != length or not _is_data_row(rows[count + 1 :])))
        )
        if not is_title or is_number(filled[0]) or row.number in hints.keep_rows:
            return count
    return 0


def _is_data_row(rows: Sequence[Row]) -> bool:
    return _is_data(rows[0], _fits(rows[0], rows[1:]))


def _fits(row: Row, below: Sequence[Row]) -> list[Fit]:
    others = [other.cells for other in below if len(other.cells) >= len(row.cells)]
    places = [place for place, cell in enumerate(row.cells) if not _is_missing(cell)]
    judges = places if len(places) <= 2 * JUDGES else places[:JUDGES] + places[-JUDGES:]
    return [_fit(row.cells[p], Counter(cells[p] for cells in others)) for p in judges]


def _is_missing(cell: str) -> bool:
    return cell in ("", "?") or cell.lower() in MISSING_NUMBERS


def _fit(cell: str, column: Counter[str]) -> Fit:
    values = [value for value in list(column)[:50] if not _is_missing(value)]
    if cell in column:
        # A column of "milk" and empty cells may well be called milk.
        return "recurs" if len(values) > 1 or is_number(cell) else "no telling"
    if sum(column[v] if is_number(v) else -4 * column[v] for v in values) > 0:
        return "number" if is_number(cell) else "word above numbers"
    if not values and is_number(cell):
        return "number"
    return "new word" if column and len(column) * 2 <= column.total() else "no telling"


def _is_data(row: Row, fits: list[Fit]) -> bool:
    count = Counter(fits)
    if count["word above numbers"]:
        return False
    cells = row.filled
    distinct = len(set(cells)) == len(cells)
    if numbers := [cell for cell in cells if is_number(cell)]:
        if distinct and all(re.fullmatch(r"\d{1,9}(\.\d+)?", number) for number in numbers):
            # Years, wavelengths and positions name columns too.
            steps = {float(b) - float(a) for a, b in pairwise(numbers)}
            counting = steps == {1} and len(numbers) >= (3 if count["number"] else 4)
            ordered = min(steps, default=1) > 0 or max(steps) < 0
            words = len(cells) - len(numbers)
            if (counting and count["recurs"] <= len(numbers)) or (
                ordered
                and 0 < words == count["new word"] + count["no telling"]
                and count["new word"]
            ):
                return False
        return count["recurs"] + count["number"] > count["new word"]
    if distinct and max(map(len, cells)) <= 2 and len(cells) <= 26:
        return False
    return count["recurs"] > max(2 * count["new word"], 1) and count["recurs"] * 2 >= len(fits)


def _refuse_second_header(header: Row, below: Sequence[Row], title: str) -> None:
    second, *rest = below
    count = Counter(_fits(second, rest))
    if len(second.cells) != len(header.cells) or count["recurs"] or count["number"]:
        return
    grouped = len(set(header.filled)) < len(set(second.filled)) - (not header.cells[0])
    if (
        (count["word above numbers"] and (len(rest) >= 4 or grouped))
        or count["new word"] >= (2 if grouped else max(3, 30 - 2 * len(rest)))
        or all(re.fullmatch(r"\(\D*\)|\[\D*\]|[-=:]{3,}", cell) for cell in second.filled)
    ):
        other = f" (or --skip-rows {header.number} to take the names from it)"
        raise doubtful(second.number, "a row of units or a second header row", title, other)


def _lacks_row_names(names: Sequence[str], below: Sequence[Row]) -> bool:
    """R writes no name above its row names."""
    return (
        len(below) > 1
        and all(len(row.cells) == len(names) + 1 for row in below)
        and any(row.cells[-1] for row in below)
        and len({row.cells[0] for row in below}) == len(below)
    )
