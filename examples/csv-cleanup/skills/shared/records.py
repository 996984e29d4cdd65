"""Loads a file into the table `cells`: a row for each record, empty ones too, in columns c0, c1 and so on."""

from __future__ import annotations

import csv
from contextlib import suppress

import duckdb
from skillwinch import SkillError

from .database import Database, any_of, cell_names, literal, read_csv
from .source import EMPTY_LINE, Sheet, TextFile
from .values import SPACES


class Records:
    """A record's rowid is its place in the file, from `first_line` on."""

    def __init__(self, database: Database, source: Sheet | TextFile, first_line: int, width: int) -> None:
        self._database, self._source, self._first_line, self._width = database, source, first_line, width
        self._copy = database.folder / "records.csv"

    def load(self) -> None:
        lines, spaces = self._source.copy(self._copy, self._first_line)
        rows = (row for row in self._source.first_rows if row.line >= self._first_line)
        loaded = None
        # DuckDB reads in parallel only if no cell has a line break, and passes over a quote that never closes.
        # Either leaves fewer records than lines.
        with suppress(duckdb.Error):
            loaded = self._load(max(len(row.cells) for row in rows), spaces - {"\n"}, spans_lines=False)
        if loaded != lines:
            self._load(self._check(), spaces, spans_lines=True)
        self._copy.unlink()

    def _load(self, longest: int, spaces: set[str], *, spans_lines: bool) -> int:
        """Gives the number of records, without those that have more cells than the header."""
        width = self._width
        cells = cell_names(max(width, longest))

        def trimmed(cell: str) -> str:
            text = f"replace({cell}, chr(10) || {literal(EMPTY_LINE)}, chr(10))" if spans_lines else cell
            # Asking whether a cell needs trimming is several times quicker than trimming it.
            edges = map(literal, [*spaces, EMPTY_LINE] if cell == "c0" else spaces)
            padded = any_of(f"prefix({cell}, {edge}) OR suffix({cell}, {edge})" for edge in edges)
            bare = f"trim({text}, {literal(SPACES)})"
            return f"CASE WHEN {cell} IS NULL THEN '' WHEN {padded} THEN {bare} ELSE {text} END"

        breaks = f"len(string_split(concat({', '.join(cells)}), chr(10))) - 1"
        options = f"""delim = {literal(self._source.delimiter)}, new_line = '\\n', header = false,
            null_padding = true, parallel = {not spans_lines}"""
        (count,) = self._database.row(f"""
            CREATE OR REPLACE TABLE cells AS
            SELECT {", ".join(f"{trimmed(cell)} AS {cell}" for cell in cells[:width])},
                c{width - 1} IS NULL AS is_short,
                {breaks if spans_lines and self._source.counts_line_breaks else 0} AS line_breaks
            FROM {read_csv(self._copy, len(cells), options)}
            WHERE NOT {any_of(f"{trimmed(cell)} <> ''" for cell in cells[width:])}
        """)
        return int(count)

    def _check(self) -> int:
        """Refuses the first faulty record by its line, which DuckDB doesn't know. Gives the most cells in any."""
        line, longest, source = self._first_line, 0, self._source
        with self._copy.open(encoding="utf-8", newline="") as file:
            reader = csv.reader(file, delimiter=source.delimiter, strict=True)
            try:
                for count, cells in enumerate(reader, 1):
                    if len(cells) > self._width and any(map(str.strip, cells[self._width :])):
                        fault = f"Line {line} has {len(cells)} cells, and the header has {self._width}"
                        raise SkillError("CSV_INVALID", f"{fault}. {source.advice}, or set header_line.")
                    longest = max(longest, len(cells))
                    line = self._first_line + (reader.line_num if source.counts_line_breaks else count)
            except csv.Error as error:
                fault = f"Line {line}: a quote is misplaced or open ({error})."
                raise SkillError("CSV_INVALID", fault) from None
        return longest
