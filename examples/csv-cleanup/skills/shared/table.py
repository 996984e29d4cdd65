"""The table in a CSV or .xlsx file, held in DuckDB as `cells`. Cells stay text, so 00123 stays 00123."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from skillwinch import SkillError

from .base import Data, shorten
from .database import Database, cell_names, fits, literal, read_csv, scratch_database
from .text import csv_line
from .values import AMOUNT, MISSING


@contextmanager
def open_table(params: Data) -> Iterator[Table]:
    with scratch_database() as database:
        yield Table(database, params)


class Table:
    def __init__(self, database: Database, params: Data) -> None:
        self.database = database
        self._missing = ", ".join(map(literal, ["", *params.get("missing_values", MISSING)]))
        self.columns: list[str] = []
        self.skipped: list[Data] = []
        """The titles, totals and notes around the table."""
        path = Path(params["file"])
        if params.get("plain"):
            self._load_plain(path)
        else:
            # Compiling the rules for layouts takes as long as the whole work on a small plain file.
            from .export import load_export

            self.columns, self.skipped = load_export(database, path, params)
        self.cells = cell_names(len(self.columns))

    def _load_plain(self, path: Path) -> None:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            self.columns = next(csv.reader(file), [""])
        rows = read_csv(path, len(self.columns), "header = true, new_line = '\\r\\n'")
        self.database.run(f"CREATE TABLE cells AS FROM {rows}")

    def count(self) -> int:
        return int(self.database.row("SELECT count(*) FROM cells")[0])

    def is_missing(self, cell: str) -> str:
        return f"({cell} IN ({self._missing}))"

    def write(self, path: Path, query: str = "cells") -> int:
        """Gives the number of rows. Excel needs the byte-order mark."""
        listed = ", ".join(map(literal, self.columns))
        (names,) = self.database.row(f"SELECT [{_as_text('name')} FOR name IN [{listed}]]")
        header = f"\ufeff{csv_line(names)}\r\n"
        signed = self.database.row(
            f"SELECT {', '.join(f'bool_or({_is_signed(c)})' for c in self.cells)} FROM {query}"
        )
        cells = ", ".join(
            f"{_as_text(cell) if is_signed else cell} AS {cell}"
            for cell, is_signed in zip(self.cells, signed)
        )
        (count,) = self.database.row(f"""
            COPY (SELECT {cells} FROM {query}) TO {literal(path)} (FORMAT csv, HEADER false, NEW_LINE '\\r\\n',
                PREFIX {literal(header)}, SUFFIX e'\\r\\n', NULLSTR chr(0), USE_TMP_FILE false)
        """)
        if count == 0:
            path.write_bytes(header.encode())
        return int(count)

    def index(self, name: str) -> int:
        if name in self.columns:
            return self.columns.index(name)
        near = get_close_matches(name, self.columns, 1)
        hint = (
            f'Did you mean "{near[0]}"?'
            if near
            else f"The columns are: {shorten(', '.join(self.columns), 300)}."
        )
        raise SkillError("COLUMN_NOT_FOUND", f'There is no column "{name}". {hint}')


def _is_signed(cell: str) -> str:
    """Far quicker to test than a pattern."""
    return f"unicode({cell}) IN {tuple(map(ord, '+-=@'))}"


def _as_text(cell: str) -> str:
    """SQL that puts an apostrophe before what a spreadsheet would run as a formula."""
    formula = fits(cell, r"(?s)[=@].+|[-+].*[^\d\s.,()%/-].*")
    return f"if({_is_signed(cell)} AND {formula} AND NOT {fits(cell, AMOUNT)}, chr(39) || {cell}, {cell})"
