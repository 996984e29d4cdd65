"""Finds the delimiter and the header from a file's first lines."""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from skillwinch import SkillError

from .text import unpadded
from .values import MISSING, kind_of

DELIMITERS = ",;\t|"
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass
class Row:
    line: int
    cells: list[str]

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def split(lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader(unpadded(lines, delimiter), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        rows.append(Row(line, [cell.strip() for cell in cells]))
        line = reader.line_num + 1
    return rows


def find_delimiter(lines: list[str]) -> str:
    """The one that gives the most rows of one width."""
    # A tab beside another delimiter only pads a cell.
    padding = re.compile(r"\t(?=[,;|])|(?<=[,;|])\t")
    lines = [padding.sub("", line).rstrip() + "\n" if padding.search(line) else line for line in lines]
    scores = {}
    for delimiter in DELIMITERS:
        rows = [row for row in split(lines, delimiter) if row.filled]
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        # A lone column may hold a stray comma, but a table's rows mostly split.
        under_titles = any(width > 2 and count > 2 for width, count in widths.items())
        if sum(widths.values()) * 2 > len(rows) or len(rows[0].cells) > 1 or under_titles:
            cut_quotes = sum(cell.count('"') % 2 for row in rows for cell in row.cells)
            scores[delimiter] = sum(widths.values()) + max(widths.values()) - cut_quotes
    best = [delimiter for delimiter, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        choices = " or ".join(map(repr, best))
        raise SkillError("CSV_AMBIGUOUS", f"The columns could be separated by {choices}. Set delimiter.")
    return best[0] if best else ","


def find_header(rows: list[Row]) -> list[Row]:
    """The first row that is about as wide as the table, or two where the upper groups the columns."""
    width = max(row.filled for row in rows)
    for index, row in enumerate(rows):
        below = rows[index + 1 :]
        if below and _groups_columns(row, below[0], below[1:], width):
            return [row, below[0]]
        apart = bool(below) and not below[0].filled
        is_note = row.filled < width and (apart or (row.cells[:1] and row.cells[0].endswith((":", "："))))
        if row.filled * 2 > width and not is_note and not row.cells[0].startswith("# "):
            if _is_preamble(row, below):
                continue
            if _looks_like_data(row, below):
                break
            return [row]
    raise SkillError(
        "CSV_AMBIGUOUS",
        f"Line {row.line} looks like data, not column names. Set header_line to the header's line, or to 0.",
    )


def _groups_columns(upper: Row, lower: Row, below: list[Row], width: int) -> bool:
    """As Q1 spans Units and Sales. A title spans columns too, but the names under a title do without it."""
    are_names = all(kind_of(cell) == "text" or _YEAR.fullmatch(cell) for cell in lower.cells if cell)
    if upper.filled < 2 or not are_names or any(re.search("[:：]", cell) for cell in upper.cells):
        return False
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    spanned = (index for index, (group, name) in enumerate(pairs) if name and not group)
    repeats_a_name = len({*lower.cells} - {""}) < lower.filled
    return (
        sum(map(any, pairs)) >= width
        and (repeats_a_name or any(group and name in ("", group) for group, name in pairs))
        and any(usual_kind(below, index) != "text" for index in spanned)
    )


def _is_preamble(row: Row, below: list[Row]) -> bool:
    """Details such as an account's number, with a row of names under them that is at least as wide."""
    labelled = any(re.match(r"[^\d:：]+[:：]", cell) for cell in row.cells)
    for index, other in enumerate(below[:30]):
        if other.filled > row.filled or (labelled and other.filled == row.filled):
            if _all_words(other) and any(
                usual_kind(below[index + 1 :], i) != "text" for i in range(other.filled)
            ):
                # A first record that only has words for its figures mostly repeats them, as in "absent, absent".
                is_title = (
                    index == 0 and row.cells[0] and len({*other.cells} - {"", *MISSING}) == other.filled
                )
                return bool(labelled or is_title) or len(row.cells) < len(other.cells) or not _all_words(row)
            if not labelled:
                break
        if other.filled >= row.filled and any(kind_of(cell) == "date" for cell in other.cells[:1] if cell):
            break
    return False


def _all_words(row: Row) -> bool:
    return all(kind_of(cell) == "text" for cell in row.cells if cell)


def usual_kind(rows: list[Row], index: int) -> str:
    """What a column mostly holds, by its first rows. Lone cells are notes, unless there are no others."""
    sample = [row for row in rows[:20] if row.filled > 1] or rows[:20]
    kinds = Counter(kind_of(cell) for row in sample for cell in row.cells[index : index + 1] if cell)
    words = kinds.pop("text", 0)
    return kinds.most_common(1)[0][0] if kinds and sum(kinds.values()) >= words else "text"


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    alike = []
    for index, cell in enumerate(row.cells):
        usual = usual_kind(below, index)
        if cell and usual != "text":
            alike.append(kind_of(cell) == usual and not _YEAR.fullmatch(cell))
    return sum(alike) * 2 > len(alike)


def _joined(upper: Row, lower: Row) -> list[str]:
    names, group = [], ""
    for above, name in zip_longest(upper.cells, lower.cells, fillvalue=""):
        group = above or (group if name else "")
        names.append(name if name == group else f"{group} {name}".strip())
    return names


def column_names(head: list[Row], rows: list[Row]) -> list[str]:
    """Drops the empty columns at the right, and gives every other column a name of its own."""
    header = _joined(*head) if len(head) > 1 else head[0].cells
    last = [
        max((i + 1 for i, cell in enumerate(row.cells) if cell), default=0) for row in [Row(0, header), *rows]
    ]
    width = min(max(last), len(header))
    names: dict[str, None] = {}
    for index, cell in enumerate(header[:width], 1):
        name = " ".join(cell.split()) or f"column_{index}"
        while name in names:
            name = f"{name}_{index}"
        names[name] = None
    return list(names)
