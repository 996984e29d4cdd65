"""Loads the table of a user's file into `cells`, without what stands around it."""

from __future__ import annotations

from pathlib import Path

from skillwinch import SkillError

from .base import Data, shorten
from .database import Database
from .layout import Row, column_names, find_header
from .margins import Margins
from .records import Records
from .set_apart import set_apart
from .source import Sheet, TextFile
from .workbook import is_workbook

MAX_COLUMNS = 2000


def load_export(database: Database, path: Path, params: Data) -> tuple[list[str], list[Data]]:
    """Gives the columns' names, and the sheets and lines that were left out."""
    source = Sheet(path, params) if is_workbook(path) else TextFile(path, params)
    rows = source.first_rows
    head = [_header_at(rows, params["header_line"])] if "header_line" in params else find_header(rows)
    header = head[-1]
    if len(header.cells) > MAX_COLUMNS and any(header.cells[MAX_COLUMNS:]):
        raise SkillError("CSV_TOO_LARGE", f"The table has more than {MAX_COLUMNS} columns.")
    above = [row for row in rows if row.line < header.line and row.filled]
    body = [row for row in rows if row.line > header.line and row.filled]
    columns = column_names(head, body)
    width, first_line = len(columns), header.line or body[0].line
    Records(database, source, first_line, width).load()
    names = [*header.cells, *[""] * width][:width]
    apart = set_apart(database, Margins(width, above, body), names, first_line)
    titles = [row for row in above if row.line < head[0].line]
    return columns, [*source.skipped, *map(_skip, [*titles, *apart])]


def _header_at(rows: list[Row], line: int) -> Row:
    if line == 0:
        return Row(0, [""] * max(len(row.cells) for row in rows))
    header = next((row for row in rows if row.line == line and row.filled), None)
    if not header:
        raise SkillError("CSV_INVALID", f"Line {line} has no column names.")
    return header


def _skip(row: Row) -> Data:
    return {"line": row.line, "text": shorten(" ".join(filter(None, row.cells)))}
