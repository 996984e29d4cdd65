"""What each column holds. A column that could be read in two ways gets no figures, only a doubt."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from .base import Data, shorten
from .table import Table
from .tally import Tally
from .values import (
    is_code,
    is_serial_date,
    may_start_with_year,
    names_a_currency,
    names_a_date,
    names_an_id,
    read_amount,
    read_date,
    read_date_or_digits,
    signs,
    takes_rows_currency,
)

CELLS_AT_ONCE = 1_000_000
COLUMNS_AT_ONCE = 50


def profile(table: Table, params: Data, indexes: list[int] | None = None) -> list[Data]:
    """Of every column, or of those given. Short columns share their queries, which cost more to plan than to run."""
    indexes = list(range(len(table.columns))) if indexes is None else indexes
    rows = table.count()
    size = min(max(CELLS_AT_ONCE // (rows or 1), 1), COLUMNS_AT_ONCE)
    batches = (indexes[start : start + size] for start in range(0, len(indexes), size))
    currencies = _currencies(table) if indexes else []
    return [column for batch in batches for column in _describe(table, batch, rows, params, currencies)]


def _currencies(table: Table) -> list[str]:
    """The first few that the table's column of currencies names."""
    for name, cell in zip(table.columns, table.cells):
        if names_a_currency(name):
            sql = f"SELECT DISTINCT upper({cell}) FROM cells WHERE NOT {table.is_missing(cell)} ORDER BY 1 LIMIT 5"
            return [code for (code,) in table.database.rows(sql)]
    return []


def _describe(table: Table, indexes: list[int], rows: int, params: Data, currencies: list[str]) -> list[Data]:
    tally = Tally(table, indexes)
    sizes, top = tally.sizes(), tally.most_frequent()
    # One code makes a column text, so a column of a million ids need not be read.
    forms = tally.forms([index for index in sizes if not any(is_code(text) for text, _ in top[index])])
    columns: dict[int, Data] = {}
    alike: dict[tuple[str, str], list[int]] = {}
    for index in indexes:
        name, (filled, distinct) = table.columns[index], sizes.get(index, (0, 0))
        columns[index] = column = {
            "name": name,
            "type": "text" if filled else "empty",
            "missing": rows - filled,
            "distinct": distinct,
            "top": [{"value": shorten(text), "count": times} for text, times in top[index]],
            **_reading(forms.get(index, []), name, params),
        }
        if column["type"] == "number" and names_an_id(name) and _are_whole(forms[index]):
            del column["style"]
            column["type"] = "text"
        elif column["type"] == "number" and len(currencies) > 1 and takes_rows_currency(name):
            del column["style"]
            column |= {"type": "text", "doubt": {"reason": "units", "value": " ".join(currencies)}}
        elif column["type"] == "number":
            style = column["style"]
            alike.setdefault((style["decimal"], style.get("negative_side", "")), []).append(index)
    for (mark, negative_side), numeric in alike.items():
        for index, figures in tally.figures(mark, negative_side, numeric).items():
            columns[index] |= figures
    return list(columns.values())


def _are_whole(forms: list[Any]) -> bool:
    """Or were, before a spreadsheet wrote a long one as 6.22202E+18."""
    return all(re.fullmatch(r"\+?[\d ]+|\d\.\d+[eE]\+\d+", text) for text, _ in forms)


class _Readings:
    """Which of two ways of reading fit all of a column, and a value on which they differ."""

    def __init__(self, ways: list[str]) -> None:
        self.ways = set(ways)
        self.count = 0
        self.differs = ""

    def add(self, text: str, times: int, readings: dict[str, str]) -> None:
        self.count += times
        if len(readings) == 1:
            self.ways &= readings.keys()
        if not self.differs and (not self.ways or len(set(readings.values())) > 1):
            self.differs = text

    def way(self) -> str | None:
        return max(self.ways) if len(self.ways) == 1 or (self.ways and not self.differs) else None


def _reading(forms: list[Any], name: str, params: Data) -> Data:
    """A column's type and manner of writing, or the doubt about them. Nothing for text."""
    filled = sum(times for _, times in forms)
    marks = _Readings([params["decimal"]] if "decimal" in params else [".", ","])
    orders = _Readings([params["date_order"]] if "date_order" in params else ["dmy", "mdy"])
    units: Counter[tuple[str, str]] = Counter()
    sides: dict[str, tuple[str, str]] = {}
    odd = serial = ""
    dated = names_a_date(name)
    for text, times in forms:
        if may_start_with_year(name, text):
            return {}
        if dated and (dates := read_date_or_digits(text)):
            orders.add(text, times, dates)
            serial = serial or (text if is_serial_date(text) else "")
        elif amount := read_amount(text):
            marks.add(text, times, amount.by_mark)
            units[amount.unit] += times
            sides.setdefault(amount.side, amount.side_marks)
        elif dates := read_date(text):
            orders.add(text, times, dates)
        elif is_code(text):
            return {}
        else:
            odd = odd or text

    kind, readings = ("number", marks) if marks.count >= orders.count else ("date", orders)
    way = readings.way()
    symbols = sorted({"".join(unit).strip() for unit in units})
    if readings.count * 2 <= filled:
        return {}
    if readings.count < filled:
        return {"doubt": {"reason": f"not_all_{kind}s", "value": shorten(odd)}}
    if way is None:
        reason = "decimal" if kind == "number" else "date_order"
        return {"doubt": {"reason": reason, "value": readings.differs}}
    if len(symbols) > 1:
        return {"doubt": {"reason": "units", "value": " ".join(symbols).strip()}}
    if kind == "date":
        days = {read_date_or_digits(text)[way] for text, _ in forms}
        span = {"min": min(days), "max": max(days)}
        return {"type": kind, **span, **({"serial": serial} if serial else {})}
    before, after = units.most_common(1)[0][0]
    style = {"decimal": way, "prefix": before, "suffix": after, **signs(sides)}
    return {"type": kind, "style": style}
