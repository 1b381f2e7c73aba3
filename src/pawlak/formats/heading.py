"""Where a table starts in a file or a sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pawlak.data.parsing.numbers import is_number
from pawlak.data.source import abridge
from pawlak.errors import PawlakError
from pawlak.formats.first_row import compare_with_columns, odds_of_names
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

HEAD_ROWS = 500
# Between these odds of a header, the user is asked.
SURELY_DATA, SURELY_NAMES = 0.12, 10
SAVED_INDEX = "Unnamed: 0"
# Old programs end a file with Ctrl-Z.
SPACES = " \t\r\n\xa0\u3000\ufeff\x1a"


@dataclass
class NumberedRow:
    """A row's number as a spreadsheet shows it, and its cells without spaces round them."""

    number: int
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return list(filter(None, self.cells))


@dataclass(frozen=True)
class Heading:
    """The column names, empty where there is none, and how many rows stand above the data."""

    names: tuple[str, ...]
    rows_above: int
    notes: tuple[str, ...]
    has_header: bool = True
    # A format that declares its heading has no totals or footers, and its rows may end early.
    is_declared: bool = False


def find_heading(head: Sequence[Sequence[str]], options: FileOptions, title: str) -> Heading:
    """Find the header among a file's first rows, below any titles. It may have none."""
    check_width(max(map(len, head), default=0), title)
    numbered = (
        NumberedRow(n, [cell.strip(SPACES) for cell in row]) for n, row in enumerate(head, 1)
    )
    rows = [row for row in numbered if any(row.cells) and row.number not in options.skip_rows]
    if not rows:
        raise PawlakError(f"Cannot find a table in {title}: it is empty. Check the file.")
    n_titles = _count_titles(rows, options)
    titles, (first, *below) = rows[:n_titles], rows[n_titles:]
    notes = []
    if titles:
        notes.append(
            f"Passed over {describe_rows([row.number for row in titles])} above the table."
        )

    has_header = options.header
    if has_header is None:
        has_header = first.number not in options.keep_rows and _holds_names(
            first, below, title, notes
        )
    if not has_header:
        if options.header is None:
            if titles and len(titles[-1].filled) > 1 and titles[-1].filled[0][0] not in "#%":
                raise _short_header_error(titles[-1], len(first.cells), title)
            notes.append(
                f"Row {first.number} looks like data, so the columns are called column 1, "
                "column 2 and so on. Use --header if it holds their names."
            )
        return Heading(("",) * len(first.cells), first.number - 1, tuple(notes), has_header=False)

    if below and below[0].number not in options.keep_rows:
        _refuse_second_header(first, below, title)
    names = [
        n if n.isprintable() else " ".join(map(str.strip, n.splitlines())) for n in first.cells
    ]
    if names[0] == "#" and below and len(below[0].cells) == len(names) - 1:
        del names[0]  # NumPy writes its header as a comment.
    elif _lacks_row_names(names, below):
        names.insert(0, "")
        notes.append("The header is one name short, so the first column holds row names.")
    return Heading(tuple(names), first.number, tuple(notes))


def distinct_names(names: Sequence[str], notes: list[str]) -> tuple[str, ...]:
    """Add a suffix to each repeated name, as pandas does, and if so append to `notes`."""
    taken, seen, result, renamed = set(names), Counter[str](), [], []
    if len(taken) == len(names):
        return tuple(names)
    for name in names:
        new = name
        while seen[name] and new in taken:
            new = f"{name}.{seen[name]}"
            seen[name] += 1
        seen[name] = seen[name] or 1
        taken.add(new)
        result.append(new)
        if new != name:
            renamed.append(repr(new))
    notes.append(f"Gave a suffix to names that repeat: {abridge(renamed)}.")
    return tuple(result)


def describe_rows(numbers: Sequence[int]) -> str:
    """Row numbers for a message, as in "row 2" or "rows 2, 57"."""
    return f"{'rows' if len(numbers) > 1 else 'row'} {abridge(numbers, 5)}"


def ragged_row_error(number: int, n_cells: int, width: int, title: str) -> PawlakError:
    """The error for a row with too few or too many cells."""
    remedy = (
        "Quote values that hold the separator"
        if n_cells > width
        else f"Use --keep-rows {number} if its last cells are missing"
    )
    cells, columns = "cell" if n_cells == 1 else "cells", "column" if width == 1 else "columns"
    return PawlakError(
        f"Row {number} of {title} has {n_cells} {cells}, but the table has {width} {columns}. "
        f"{remedy}, or use --skip-rows {number} to leave it out."
    )


def doubtful_row_error(number: int, what: str, title: str, other_remedy: str = "") -> PawlakError:
    """The error for a row that may not be data."""
    return PawlakError(
        f"Row {number} of {title} looks like {what}. Leave it out with --skip-rows {number}"
        f"{other_remedy}, or use --keep-rows {number} if it is data."
    )


def _short_header_error(row: NumberedRow, width: int, title: str) -> PawlakError:
    return PawlakError(
        f"Row {row.number} of {title} has {len(row.filled)} cells, but the rows below have "
        f"{width}. Name every column in it, or use --skip-rows {row.number} if it is no header."
    )


def _holds_names(
    first: NumberedRow, below: Sequence[NumberedRow], title: str, notes: list[str]
) -> bool:
    """Whether the first row is a header. Raise if the evidence is too weak either way.

    Append to `notes` if it is taken as one although no cell of it stands out from its column.
    """
    # A header that comes again on each page must not make the names look like values.
    others = [row.cells for row in below if row.cells != first.cells]
    n_equal = len(below) - len(others)
    if n_equal > 1 and (below[0].cells == first.cells or n_equal > len(others) // 2):
        others = [row.cells for row in below]
    odds = odds_of_names(cells := compare_with_columns(first.cells, others))
    if SURELY_DATA < odds < SURELY_NAMES:
        raise PawlakError(
            f"Row {first.number} of {title} ({abridge(first.filled, 5)}) could be data or the "
            "columns' names. Use --no-header if it is data, or --header if it holds names."
        )
    if odds > 1 and below and not any(cell.stands_out for cell in cells):
        notes.append(f"Took row {first.number} as the column names. Use --no-header if it is data.")
    return odds > 1


def _count_titles(rows: Sequence[NumberedRow], options: FileOptions) -> int:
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
            or (comment and (len(row.cells) != length or not _starts_with_data(rows[count + 1 :])))
        )
        if not is_title or is_number(filled[0]) or row.number in options.keep_rows:
            return count
    return 0


def _starts_with_data(rows: Sequence[NumberedRow]) -> bool:
    return odds_of_names(compare_with_columns(rows[0].cells, [row.cells for row in rows[1:]])) < 1


def _refuse_second_header(header: NumberedRow, below: Sequence[NumberedRow], title: str) -> None:
    """Raise if the row below the header looks like units or more names."""
    second, *rest = below
    count = Counter(
        cell.fit for cell in compare_with_columns(second.cells, [row.cells for row in rest])
    )
    if len(second.cells) != len(header.cells) or count["recurs"] or count["number"]:
        return
    grouped = len(set(header.filled)) < len(set(second.filled)) - (not header.cells[0])
    if (
        (count["word above numbers"] and (len(rest) >= 4 or grouped))
        or count["new word"] >= (2 if grouped else max(3, 30 - 2 * len(rest)))
        or all(re.fullmatch(r"\(\D*\)|\[\D*\]|[-=:]{3,}", cell) for cell in second.filled)
    ):
        other = f" (or --skip-rows {header.number} to take the names from it)"
        raise doubtful_row_error(
            second.number, "a row of units or a second header row", title, other
        )


def _lacks_row_names(names: Sequence[str], below: Sequence[NumberedRow]) -> bool:
    """Whether the first column holds row names and has no name itself, as R writes it."""
    return (
        len(below) > 1
        and all(len(row.cells) == len(names) + 1 for row in below)
        and any(row.cells[-1] for row in below)
        and len({row.cells[0] for row in below}) == len(below)
    )
