"""A DuckDB database for one step. What doesn't fit in its memory goes to temporary files."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from skillwinch import SkillError

MEMORY_MB = 400
MAX_THREADS = 4
MAX_LINE = 4_000_000
BUFFER_BYTES = 8 * MAX_LINE
"""With less, each thread reads too few rows at a time for a block of the table, and DuckDB copies them twice."""

csv.field_size_limit(MAX_LINE)


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self._connection = connection
        self.folder = folder

    def run(self, sql: str) -> None:
        self._connection.execute(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def each(self, sql: str) -> Iterator[tuple[Any, ...]]:
        """For a result of any size. No other query may run until it is used up."""
        return iter(self._connection.execute(sql).fetchone, None)

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]


@contextmanager
def scratch_database() -> Iterator[Database]:
    with TemporaryDirectory() as folder:
        config: dict[str, Any] = {
            "memory_limit": f"{MEMORY_MB}MB",
            "temp_directory": folder,
            "threads": min(MAX_THREADS, os.cpu_count() or 1),
            "autoinstall_known_extensions": False,
            # It would turn each column's test for missing values into a join, which is slower and reorders rows.
            "disabled_optimizers": "in_clause",
        }
        try:
            with duckdb.connect(config=config) as connection:
                connection.execute("SET enable_progress_bar = false")
                yield Database(connection, Path(folder))
        except duckdb.InvalidInputException as error:
            raise SkillError("CSV_INVALID", f"The file can't be read. {str(error).splitlines()[0]}") from None
        except duckdb.OutOfMemoryException:
            raise SkillError(
                "CSV_TOO_LARGE", f"The rows are too wide to work on in {MEMORY_MB} MB of memory."
            ) from None


def literal(text: object) -> str:
    """Text as an SQL string. Columns are named c0, c1 and so on, so no other text of a user's enters a query."""
    return "'{}'".format(str(text).replace("'", "''"))


def any_of(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"


def fits(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {literal(pattern)})"


def cell_names(width: int) -> list[str]:
    return [f"c{index}" for index in range(width)]


def read_csv(path: Path, width: int, options: str) -> str:
    """No type is guessed, so 00123 stays 00123. An empty cell is '', and only one that a record lacks is NULL."""
    columns = ", ".join(f"{cell}: 'VARCHAR'" for cell in cell_names(width))
    # DuckDB takes a path as a pattern.
    pattern = "".join(f"[{char}]" if char in "*?[" else char for char in str(path))
    return f"""read_csv({literal(pattern)}, columns = {{{columns}}}, auto_detect = false, quote = '"',
        escape = '"', compression = 'none', nullstr = chr(0), max_line_size = {MAX_LINE},
        buffer_size = {BUFFER_BYTES}, {options})"""
