"""How often each value occurs in some columns. All that a profile says is worked out from these counts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from math import floor, log10
from typing import Any

from .base import Data
from .table import Table
from .values import form_of, names_a_date, number_in

BINS = 12
TOP = 5
_PLAIN_DIGITS = """if(strlen(cell) > length(cell) AND regexp_matches(cell, '[０-９]'),
    translate(cell, '０１２３４５６７８９．，－', '0123456789.,-'), cell)"""
"""A cell with the full-width digits of Chinese keyboards as plain ones."""


class Tally:
    """Each answer is by column index, and has nothing for a column with no values."""

    def __init__(self, table: Table, indexes: list[int]) -> None:
        self._database, self._indexes = table.database, indexes
        self._dated = [index for index in indexes if names_a_date(table.columns[index])]
        counts = " UNION ALL ".join(
            f"SELECT {index} AS col, c{index} AS cell, count(*) AS times FROM cells GROUP BY c{index}"
            for index in indexes
        )
        # The test of `times` keeps DuckDB from moving the other one before the count, where it sees every row.
        self._database.run(f"""
            CREATE OR REPLACE TABLE tally AS FROM ({counts}) WHERE times = 0 OR NOT {table.is_missing("cell")}
        """)

    def sizes(self) -> dict[int, tuple[int, int]]:
        """The numbers of filled cells and of distinct values."""
        found = self._database.rows("SELECT col, sum(times), count(*) FROM tally GROUP BY col")
        return {index: (filled, distinct) for index, filled, distinct in found}

    def most_frequent(self) -> dict[int, list[Any]]:
        """Pairs of a value and its count."""
        tops = " UNION ALL ".join(
            f"(FROM tally WHERE col = {index} ORDER BY times DESC, cell LIMIT {TOP})"
            for index in self._indexes
        )
        return self._by_column(f"FROM ({tops}) ORDER BY times DESC, cell")

    def forms(self, indexes: list[int]) -> dict[int, list[Any]]:
        """Pairs of one cell of each form, and the number of cells of that form."""
        form = form_of("cell", _among(self._dated))
        sql = f"SELECT col, min(cell), sum(times) FROM {_readable(indexes)} GROUP BY col, {form} ORDER BY 2"
        return self._by_column(sql) if indexes else {}

    def figures(self, mark: str, negative_side: str, indexes: list[int]) -> dict[int, Data]:
        """For columns of nothing but amounts that are written alike."""
        self._database.run(f"""
            CREATE OR REPLACE TABLE numbers AS
            SELECT col, {number_in("cell", mark, negative_side)} AS x, times FROM {_readable(indexes)};
            CREATE OR REPLACE TABLE spans AS
            SELECT col, min(x) AS low, max(x) AS high, sum(times)::BIGINT AS filled, fsum(x * times) AS total,
                sum(abs(x) * times) AS size
            FROM numbers GROUP BY col
        """)
        bins = self._by_column(f"""
            SELECT col, least(floor((x - low) / if(high > low, high - low, 1) * {BINS}), {BINS - 1}), sum(times)
            FROM numbers JOIN spans USING (col) GROUP BY ALL
        """)
        found = self._database.rows("""
            FROM spans JOIN (
                SELECT col, min(x) FILTER (2 * seen >= filled) + min(x) FILTER (2 * seen > filled)
                FROM (
                    SELECT col, x,
                        (sum(times) OVER (PARTITION BY col ORDER BY x ROWS UNBOUNDED PRECEDING))::BIGINT AS seen
                    FROM numbers
                ) JOIN spans USING (col) GROUP BY col
            ) USING (col)
        """)
        figures = {}
        for index, low, high, filled, total, size, middle_two in found:
            counts = dict(bins[index])
            histogram = [counts.get(place, 0) for place in range(BINS if high > low else 1)]
            # Past 15 digits of the amounts' size, a sum holds only the error of binary fractions: 0.1 + 0.2 - 0.3 is 0.
            total = round(total, 14 - floor(log10(size or 1))) + 0.0
            mean, median = (float(f"{each:.15g}") for each in (total / filled, middle_two / 2))
            figures[index] = {"min": low, "max": high, "mean": mean, "median": median, "histogram": histogram}
        return figures

    def _by_column(self, sql: str) -> dict[int, list[Any]]:
        found = defaultdict(list)
        for index, *rest in self._database.rows(sql):
            found[index].append(rest)
        return found


def _among(indexes: Iterable[int]) -> str:
    listed = ", ".join(map(str, indexes))
    return f"col IN ({listed})" if listed else "false"


def _readable(indexes: list[int]) -> str:
    return f"(SELECT col, {_PLAIN_DIGITS} AS cell, times FROM tally WHERE {_among(indexes)})"
