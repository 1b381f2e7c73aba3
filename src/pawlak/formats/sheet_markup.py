"""Facts read from a sheet's XML because Calamine, the workbook library, does not give them.

Calamine allocates every cell between a sheet's corners, however few are filled. It also gives a
formula that was never computed as an empty cell, and knows no merged cells in OpenDocument.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from pawlak.errors import PawlakError

# A row and a column, both from 0.
Place: TypeAlias = tuple[int, int]

# A sheet may span this many cells, and this many more for each that is filled.
FREE_AREA, AREA_PER_CELL = 1_000_000, 100

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_CELL = rb'<(?:\w+:)?c(?=\s)(?=[^>]*?\sr="([A-Z]{1,3})(\d{1,7})")([^>]*+)(?<!/)>'
_FORMULA = _CELL + rb"\s*<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*+<[^>]*+>)\s*(?:<(?:\w+:)?v>([^<]*))?"


@dataclass
class Markup:
    """A sheet's merged ranges, where the library lacks them, and its formulas with no value."""

    merged: list[tuple[Place, Place]] = field(default_factory=list)
    uncomputed: list[Place] = field(default_factory=list)


def cell_name(place: Place) -> str:
    """A place as a spreadsheet calls it, such as B7."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    return str(xl_rowcol_to_cell(*place))


def xlsx_markup(archive: ZipFile, sheet: str, title: str) -> Markup:
    """Find an xlsx sheet's uncomputed formulas. Raise if a stray cell makes the sheet huge."""
    book = archive.read("xl/workbook.xml")
    xml = archive.read(_xlsx_part(archive, book, sheet))
    n_cells, stated = xml.count(b"c>"), _DIMENSION.search(xml, 0, 4096)
    row, column = _place(*stated.groups()) if stated else (0, 0)
    if not n_cells <= (row + 1) * (column + 1) <= FREE_AREA + AREA_PER_CELL * n_cells:
        cells = [_place(letters, digits) for letters, digits, _ in re.findall(_CELL, xml)]
        _refuse_far_cells(cells, len(cells), title)
    formulas = re.findall(_FORMULA, xml) if re.search(rb"[<:]f[ >]", xml) else []
    # Libraries store no value, or else 0 throughout with a request to compute it on opening.
    zeros = b'fullCalcOnLoad="1"' in book and all(value == b"0" for *_, value in formulas)
    return Markup(
        uncomputed=[
            _place(letters, digits)
            for letters, digits, attributes, value in formulas
            if zeros or not (value or b't="str"' in attributes)
        ]
    )


def _xlsx_part(archive: ZipFile, book: bytes, sheet: str) -> str:
    """The name of the archive member that holds a sheet."""
    listed = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    about = {each.get("name"): each.attrib for each in listed}[sheet]
    link = {key.rpartition("}")[2]: value for key, value in about.items()}["id"]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.get("Target", "") for each in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _place(letters: bytes, digits: bytes) -> Place:
    column = 0
    for letter in letters:
        column = 26 * column + letter - ord("A") + 1
    return int(digits) - 1, column - 1


def ods_markup(archive: ZipFile, title: str) -> dict[str, Markup]:
    """Find the merged cells of each ods sheet. Raise if a stray cell makes any sheet huge."""
    tags: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: tags.append((tag, attributes))

    def elements() -> Iterator[tuple[str, dict[str, str]]]:
        with archive.open("content.xml") as stream:
            while block := stream.read(1 << 16):
                parser.Parse(block)
                yield from tags
                tags.clear()

    sheets: dict[str, Markup] = {}
    markup, filled, n_cells = Markup(), list[Place](), 0
    row = next_row = column = 0
    for tag, attributes in elements():
        if tag == "table:table":
            _refuse_far_cells(filled, n_cells, title)
            markup = sheets[attributes.get("table:name", "")] = Markup()
            filled, n_cells, next_row = [], 0, 0
        elif tag == "table:table-row":
            row, column = next_row, 0
            next_row += _count(attributes, "rows-repeated")
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            here, width = (row, column), _count(attributes, "columns-repeated")
            column += width
            if "office:value-type" in attributes:
                filled.append((next_row - 1, column - 1))
                n_cells += width * (next_row - row)
            spans = [_count(attributes, f"{way}-spanned") for way in ("rows", "columns")]
            if spans != [1, 1]:
                markup.merged.append((here, (row + spans[0] - 1, here[1] + spans[1] - 1)))
    _refuse_far_cells(filled, n_cells, title)
    return sheets


def _count(attributes: dict[str, str], what: str) -> int:
    return int(attributes.get(f"table:number-{what}", 1))


def _refuse_far_cells(filled: list[Place], n_cells: int, title: str) -> None:
    """Raise if the filled cells span an area far larger than their number."""
    height, width = (max((place[axis] + 1 for place in filled), default=0) for axis in (0, 1))
    if height * width > FREE_AREA + AREA_PER_CELL * n_cells:
        farthest = max(filled, key=lambda place: (place[0] + 1) * (place[1] + 1))
        raise PawlakError(
            f"Cell {cell_name(farthest)} of {title} is far outside the table, and is not empty. "
            "Delete it, or copy the table to a new sheet."
        )
