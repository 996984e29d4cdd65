"""Reads a sheet of an .xlsx workbook as rows of text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from skillwinch import SkillError

from .layout import Row
from .values import MISSING, kind_of, read_amount

COVER_ROWS = 20

Merged = dict[int, list[tuple[int, int]]]
"""By line, the cells that reach down from it: each one's column index and last line."""


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise SkillError(
            "CSV_INVALID", f"{path.name} is an .xls file or has a password. Save it as a plain .xlsx or CSV."
        )
    return start == b"PK\x03\x04"


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, closing(load_workbook(file, read_only=True, data_only=True)) as book:
            yield book
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise SkillError("CSV_INVALID", f"{path.name} can't be read as an .xlsx workbook: {error}.") from None


def sheet_names(path: Path) -> list[str]:
    """The sheets that hold anything, the visible ones first, and tables before covers."""
    with _open(path) as book:
        sheets = sorted(book.worksheets, key=lambda sheet: (sheet.sheet_state != "visible", _is_cover(sheet)))
        return [sheet.title for sheet in sheets if any(row.filled for row in _rows(sheet))]


def _is_cover(sheet: Any) -> bool:
    """A few lone lines, or labels with a value each. Unlike a column's cells, those are of several kinds."""
    start = list(islice(_rows(sheet), COVER_ROWS))
    if len(start) == COVER_ROWS or any(row.filled > 2 for row in start):
        return False
    values = [[*filter(None, row.cells)][1] for row in start if row.filled == 2]
    kinds = [kind_of(value) for value in values if value not in MISSING]
    return not kinds or len({*kinds[1:]}) > 1


def merged_cells(path: Path, name: str) -> Merged:
    """Also refuses a formula with no value. When it reads row by row, openpyxl tells of neither."""
    from xml.etree.ElementTree import iterparse

    from openpyxl.utils import range_boundaries
    from openpyxl.xml.constants import SHEET_MAIN_NS

    row, cell, formula, value, merge = (
        f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "c", "f", "v", "mergeCell")
    )
    merged: Merged = defaultdict(list)
    with _open(path) as book, book[name]._get_source() as xml:
        # Searching is far quicker than parsing, and a large export mostly has neither.
        blocks = pairwise(chain([b""], iter(lambda: xml.read(1_000_000), b"")))
        if not any(re.search(rb"[<:](f|mergeCell)\b", before[-10:] + block) for before, block in blocks):
            return merged
        xml.seek(0)
        for _, element in iterparse(xml):
            if element.tag == cell:
                if (
                    element.find(formula) is not None
                    and not element.findtext(value)
                    and element.get("t") != "str"
                ):
                    raise SkillError(
                        "CSV_INVALID",
                        f"The formula in {element.get('r', 'a cell')} of {name} was never calculated. "
                        f"Open {path.name} in a spreadsheet program and save it.",
                    )
            elif element.tag == row:
                element.clear()
            elif element.tag == merge:
                left, top, right, bottom = (each or 1 for each in range_boundaries(element.get("ref", "")))
                if left == right:
                    merged[top].append((left - 1, bottom))
    return merged


def sheet_rows(path: Path, name: str, merged: Merged) -> Iterator[Row]:
    """A name or a date that spans several rows belongs to each. An amount would be counted several times."""
    spanning: list[tuple[int, int, str]] = []
    with _open(path) as book:
        for row in _rows(book[name]):
            spanning = [(index, bottom, text) for index, bottom, text in spanning if bottom >= row.line]
            for index, _, text in spanning if row.filled else []:
                row.cells += [""] * (index + 1 - len(row.cells))
                row.cells[index] = text
            for index, bottom in merged.get(row.line, []):
                text = "".join(row.cells[index : index + 1])
                if not any(row.cells[:index]) or not read_amount(text):
                    spanning.append((index, bottom, text))
            yield Row(row.line, row.cells)


def _rows(sheet: Any) -> Iterator[Row]:
    # Some exporters state a sheet's size as one cell, which would hide the rest.
    sheet.reset_dimensions()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(line, [_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    if type(value) is int and re.fullmatch(r"0[-0\\ ]*0", cell.number_format):
        return str(value).zfill(cell.number_format.count("0"))
    # A spreadsheet keeps 15 digits, and stores a long id as 4.11111111111111E+15.
    return f"{Decimal(f'{value:.15g}'):f}" if isinstance(value, float) else str(value).strip()
