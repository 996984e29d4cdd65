"""Tells the rows that aren't data: units under the header, and totals and notes."""

from __future__ import annotations

import re

from .layout import Row, usual_kind
from .values import CURRENCY, SPACES, kind_of, read_amount, read_date

_BALANCE = (
    "(opening|beginning|starting|previous|closing|ending) balance|balance [bc]/f"
    "|(balance )?(brought|carried) forward|balance forward|(anfangs|schluss|end)saldo"
    "|(期初|期末|年初|上期)余额|上[期年]结转|承前页|过次页"
)
_TOTAL = re.compile(
    r"((grand|sub|page|net)[ -]?)?(totals?|sum|\w*(summe|total)|gesamt(ergebnis)?)"
    rf"( (amount|debits?|credits?|{CURRENCY}))?|{_BALANCE}|available balance|kontostand|\w*saldo"
    r"|(sub)?total (for|of) .+|.+ subtotal|.{0,10}(合\s*计|总\s*计|小\s*计|累\s*计|合計|總計)(金额|笔数)?|汇总|总额"
    r"|平均[分值数]|最[高低]分|最[大小]值|中位数|标准差",
    re.IGNORECASE,
)
MENTIONS_TOTAL = (
    rf"(?i)\b((sub)?totals?|zwischensumme|ergebnis)\b|[合总小累][{SPACES}]*计|汇总|^共[{SPACES}]*\d+"
    f"|^({_BALANCE})$"
)
_MENTIONS_TOTAL = re.compile(MENTIONS_TOTAL)
NEVER_A_NAME = rf"(?i)(sub|grand )total|zwischensumme|{_BALANCE}|.{{0,10}}[合总小累][{SPACES}]*计"
_NEVER_A_NAME = re.compile(NEVER_A_NAME)
GROUP_TOTAL = r"(?i)^(.+?)(?: total| ergebnis| ?汇总)$"
"""How a spreadsheet labels a subtotal. "East Total" is one where East is in the table, and "Colgate Total" is none."""
_PAGE_NUMBER = re.compile(r"(?i)(page|seite) \d+( (of|von|/) \d+)?|([第共]\s*\d+\s*页[\s,，/]*)+")
_STATISTIC = re.compile(r"(?i)(average|avg\.?|mean|median|max(imum)?|min(imum)?|count|平均|最高|最低)[:：]?")
"""These may also be a name or a grade, so they count only below a total or a gap."""
_AFTER_LABEL = re.compile(r"\s*([(（][^()（）]*[)）])?\s*[:：]?$")
_BESIDE_SUM = re.compile(rf"[-—/]+|{CURRENCY}|人民币|共?\s*\d+\s*([笔条项]|rows|items|transactions)")
_MEASURE = (
    rf"{CURRENCY}|[kmcdnµμu]?(g|m|l|s|mol|w|wh|v|a|pa|hz|j|n)[23²³]?|°[cf]?|[℃%‰]|h|hrs?|min|sec|t|lbs?|oz|ft|in"
    r"|mph|rpm|ppm|bpm|mmhg|hpa|bar|psi|[kmgt]b|kcal|pcs|units?|count|each|(hour|day|week|month|year)s?"
    r"|[ymd]{2,4}([-/.][ymd]{2,4})+|[万千亿美]?元|[个件台人次笔天岁吨米克升年月]|千克|公斤|公里|厘米|平方米|小时|分钟|单位"
)
_UNIT = re.compile(rf"[(（\[]\D*[)）\]]|({_MEASURE})(/({_MEASURE}))*[:：]?", re.IGNORECASE)
_NO_UNIT = re.compile(r"[-‐‑–—−－/]{1,4}")
_SHORT_WORD = re.compile(r"\D{1,12}|\D+/\D+[23]")


class Margins:
    def __init__(self, width: int, above: list[Row], body: list[Row]) -> None:
        self.titles = {_without_digits(row.cells) for row in above}
        """What stands above the header, and so may stand above it on each page."""
        self.typed = [usual_kind(body, index) != "text" for index in range(width)]
        """Whether each column holds numbers, dates or codes, among which words stand out."""
        data = [row.cells for row in body if row.filled > 1 and not _MENTIONS_TOTAL.search(_label(row.cells))]
        self._usually_filled = [
            index
            for index in range(width)
            if sum(any(cells[index : index + 1]) for cells in data) * 2 > len(data)
        ]

    def is_units(self, cells: list[str]) -> bool:
        """Known units, with a dash where there is none. Among dashes, a short word in place of a number is one too."""
        said = [(typed, c) for typed, c in zip(self.typed, cells) if c and not _NO_UNIT.fullmatch(c)]
        has_dash = any(map(_NO_UNIT.fullmatch, cells))
        has_unit = any(typed and _UNIT.fullmatch(cell) for typed, cell in said)
        # Without a known unit, the m in a column of text may be data whose figures are missing.
        is_bare = has_dash and any(self.typed) and all(typed for typed, _ in said)
        return (has_unit or is_bare) and all(
            _UNIT.fullmatch(cell) or (has_dash and typed and _SHORT_WORD.fullmatch(cell))
            for typed, cell in said
        )

    def is_total(self, cells: list[str]) -> bool:
        """A label such as Total with nothing but sums beside it. "Total Energies" may be a customer."""
        label = _label(cells)
        if (label[0].isdigit() and label[-1].isdigit()) or len(label) > 60 or len(self.typed) < 2:
            return False
        if not self._stands_out(cells, label) and not _TOTAL.fullmatch(_AFTER_LABEL.sub("", label, 1)):
            return False
        return self.has_only_sums(cells)

    def has_only_sums(self, cells: list[str]) -> bool:
        """After the label. A balance has its date too, which a label in a column of dates has pushed aside."""
        index = cells.index(_label(cells))
        return all(
            read_amount(cell)
            or _BESIDE_SUM.fullmatch(cell)
            or _MENTIONS_TOTAL.search(cell)
            or (self.typed[index] and read_date(cell))
            for cell in cells[index + 1 :]
            if cell
        )

    def is_page_margin(self, cells: list[str]) -> bool:
        """For a row just above a repeat of the header."""
        return _without_digits(cells) in self.titles or bool(_PAGE_NUMBER.fullmatch(" ".join(cells).strip()))

    def is_certain_total(self, cells: list[str]) -> bool:
        """A total that is no data even in mid-table: by its label's place or words, or by the cells that it lacks."""
        label = _label(cells)
        lacks_cells = not all(any(cells[index : index + 1]) for index in self._usually_filled)
        has_sum = any(read_amount(cell) for cell in cells if cell)
        return self.is_total(cells) and (
            self._stands_out(cells, label)
            or (has_sum and (lacks_cells or bool(_NEVER_A_NAME.fullmatch(label))))
        )

    def _stands_out(self, cells: list[str], label: str) -> bool:
        """The label stands where data has a number or a date."""
        index = cells.index(label)
        return any(self.typed[index : index + 1]) and bool(_MENTIONS_TOTAL.search(label))

    def is_note(self, cells: list[str], apart: bool) -> bool:
        """`apart` is whether a gap, a total or another note stands above it."""
        width, first = len(self.typed), cells[0]
        label, *rest = [cell for cell in cells if cell] or [""]
        is_statistic = _STATISTIC.fullmatch(label) and all(map(read_amount, rest))
        # Who made and who checked a ledger stand side by side below it.
        is_signed = all(re.fullmatch(r"[^\d:：]{2,12}[:：](?!//).*", cell) for cell in [label, *rest])
        if apart and width > 1 and (is_statistic or is_signed):
            return True
        if width < 2 or (len(cells) * 2 > width and any(cells[1:])) or not first:
            return False
        if first == "```" or (apart and not any(cells[1:])):
            return True
        labelled = ":" in first or "：" in first
        out_of_place = self.typed[0] and (labelled or apart or len(cells) < width)
        return (out_of_place or (apart and labelled)) and kind_of(first) == "text"


def _without_digits(cells: list[str]) -> str:
    return re.sub(r"\d+", "0", "\t".join(cells).rstrip())


def _label(cells: list[str]) -> str:
    """The first filled cell. A ledger dates its totals, but a dated "Total" is a petrol station."""
    first, *rest = *filter(None, cells), ""
    return first if kind_of(first) == "text" else next(filter(_NEVER_A_NAME.fullmatch, rest), first)
