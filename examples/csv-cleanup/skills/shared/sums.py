"""Finds a total or an average at the edge of a table by its figures, whatever it is called."""

from __future__ import annotations

import re
from itertools import islice
from math import isclose

from .database import Database
from .values import is_negative, kind_of, number_in, read_amount

_NAMES_A_SUM = re.compile(
    r"(?i).*\b(totals?|totale|summe)\b.*|all|overall|sum|全部|总数|总和|合\s*计|总\s*计"
)
_NAMES_A_MEAN = re.compile(r"(?i)(average|avg\.?|mean|平均)[:：]?")
MOST_COLUMNS = 20
TELLING_DIGITS = 4
"""Small figures add up by chance, as 1, 2 and 3 do. This many digits hardly ever do."""


def sums_the_rest(database: Database, place: int, cells: list[str]) -> bool:
    """A row with a date or several texts is a record, even a payment that settles all the others."""
    amounts = {index: amount for index, cell in enumerate(cells) if cell and (amount := read_amount(cell))}
    label, *more = [cell for index, cell in enumerate(cells) if cell and index not in amounts] or [""]
    if more or not amounts or (label and kind_of(label) != "text"):
        return False
    amounts = dict(islice(amounts.items(), MOST_COLUMNS))
    is_mean = bool(_NAMES_A_MEAN.fullmatch(label))
    readings = [
        (index, mark, digits) for index, amount in amounts.items() for mark, digits in amount.by_mark.items()
    ]
    numbers = [f"TRY({number_in(f'c{index}', mark, '')})" for index, mark, _ in readings]
    figures = ", ".join(f"[{'favg' if is_mean else 'fsum'}({x}), count_if({x} <> 0)]" for x in numbers)
    found = database.row(f"SELECT {figures} FROM cells WHERE rowid <> {place}")

    matched: dict[int, int] = {}
    for (index, mark, digits), (figure, addends) in zip(readings, found):
        whole, _, fraction = digits.partition(mark)
        value = float(f"{whole or 0}.{fraction or 0}") * (-1 if is_negative(cells[index]) else 1)
        rounding = 0.5 / 10 ** len(fraction) if is_mean or fraction else 0
        if (addends or 0) > 1 and isclose(value, figure, abs_tol=rounding):
            matched[index] = len((whole + fraction).strip("0")) if addends > 2 else 0
    if _NAMES_A_SUM.fullmatch(label):
        return bool(matched)
    # A row with a gap is still a record, and its id may well be the sum of the ids above. A total leaves its id out.
    if is_mean or not (label or cells[0]):
        return len(matched) == len(amounts)
    return sum(matched.values()) >= TELLING_DIGITS
