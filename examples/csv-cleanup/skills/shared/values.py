"""Reads a cell as a number or a date, in each of the ways that it could be meant."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import NamedTuple

from .base import Data
from .database import fits, literal

MISSING = ["N/A", "n/a", "#N/A", "NULL", "null", "NaN"]

# Python and DuckDB both use the patterns below, so they keep to what both read alike.
_GAPS = " \u00a0\u2009\u202f"
SPACES = f"{_GAPS}\t\n\r\x1f\u3000"
CURRENCY = (
    r"[A-Z]{0,2}[$€£¥￥₹₩₽]|元|kr|zł|Kč|USD|EUR|GBP|CNY|RMB|CHF|JPY"
    r"|AUD|BRL|CAD|CZK|DKK|HKD|HUF|INR|KRW|MXN|NOK|NZD|PLN|SEK|SGD|TWD|ZAR"
)
_SIDE = "[CcDd][Rr]"
"""A statement's mark for a credit or a debit. CR1042 is a reference, so one in front needs a gap and decimals."""
AMOUNT = (
    rf"(?P<side_before>{_SIDE}[{_GAPS}]+)?[-+−]?(?P<before>(?:{CURRENCY})[{_GAPS}]?)?-?"
    rf"(?P<digits>[\d.,][\d.,'’{_GAPS}]*?)(?:[eE][-+]?\d\d?)?-?(?P<after>[{_GAPS}]?(?:%|{CURRENCY}))?"
    rf"(?P<side_after>[{_GAPS}]*(?:{_SIDE}\.?|[(]{_SIDE}[)]))?"
)
_AMOUNT = re.compile(AMOUNT, re.ASCII)
_MINUS = r"^[(]|[(][\d.,]|(^|[^eE])[-−]"
_BRACKETED = rf"((?:{CURRENCY})[{_GAPS}]?)?[(](.+)[)]"
"""Accountants bracket a negative amount, with its currency inside or in front."""
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,'’\s]\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d+)?"),
}
_CODE = r"0\d+|\d{16,}"
_PLAIN = r"-?(?:0|[1-9]\d{0,14})(?:\.\d\d?)?"
_SERIAL = r"[1-7]\d{4}(?:\.\d+)?"
_COMPACT = r"((?:19|20)\d\d)(\d\d)(\d\d)"
_TIME = r"[T ]\d\d?:\d\d[\d:.+\-Z]*(?: ?[AP]M)?"
_YEAR_FIRST = rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:{_TIME})?"
_YEAR_LAST = rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}})(?:{_TIME})?"
_NAMED = rf"(?:(\d\d?)[- ])?([A-Za-z]{{3,9}})\.?[- ](?:(\d\d?),? )?(\d{{4}})(?:{_TIME})?"
_SHORT_YEAR = rf"(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?[- ][A-Za-z]{{3}}[- ])(\d\d)(?:{_TIME})?"
"""Not 1.2.10, which is a version, or 20-11-34, which is a bank's sort code."""
_DATE_COLUMN = re.compile(
    r"(?<!to[ _-])(?<![a-z])(date|datetime|timestamp|datum|dob|birthday)(?![a-z])|[ _]at$|日期|(日|时间)$"
)
_CURRENCY_COLUMN = re.compile(r"(?i)currency( code)?|ccy|währung|devise|divisa|moneda|(交易)?币[种别]|货币")
_MONEY_COLUMN = re.compile(
    r"(?i)(?<![a-z])(amount|gross|net|fees?|price|cost|total|balance|debit|credit|tax|paid|money|refund(ed)?"
    r"|brutto|netto|gebühr|guthaben|saldo|umsatz|soll|haben|montant|brut|frais|solde|débit|crédit|import[eo]|bruto|neto)"
    r"(?![a-z])|betrag|[金余总净]额|[单总]价|费|收入|支出"
)
_ID_COLUMN = re.compile(
    r"(?<![a-z])(id|no|nr|num|number|code|zip|postcode|plz|phone|telephone|mobile|sku|ref|reference|last ?4)\.?$"
    r"|(#|nummer|referenz|号|号码|编码|代码|电话|手机|邮编)$"
)
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]


class Amount(NamedTuple):
    by_mark: dict[str, str]
    """Its bare digits under each decimal mark that fits."""
    unit: tuple[str, str]
    """What stands before and after the digits."""
    side: str
    """CR or DR for one that is marked so, + for any other above zero, or else nothing."""
    side_marks: tuple[str, str]
    """The CR or DR as it is written, before or after all the rest."""


def is_code(text: str) -> bool:
    """Digits that a number would spoil: 00123, or a card number."""
    return bool(re.fullmatch(_CODE, text))


def is_negative(amount: str) -> bool:
    return bool(re.search(_MINUS, amount))


def read_amount(text: str) -> Amount | None:
    match = _AMOUNT.fullmatch(re.sub(f"^{_BRACKETED}$", r"\1\2", text)) if len(text) <= 40 else None
    if not match or is_code(digits := match["digits"]):
        return None
    before, after = match["side_before"] or "", match["side_after"] or ""
    if before and (after or digits.isdigit()):
        return None
    by_mark = {
        mark: re.sub(rf"[^\d{mark}]", "", digits)
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }
    is_positive = bool(re.search("[1-9]", digits)) and not is_negative(text)
    side = re.sub("[^CDR]", "", (before + after).upper()) or "+" * is_positive
    unit = (match["before"] or "", match["after"] or "")
    return Amount(by_mark, unit, side, (before, after)) if by_mark else None


def signs(marks: dict[str, tuple[str, str]]) -> Data:
    """How a column with CR or DR writes each sign, given its `side_marks` by `side`.

    A debit is negative. A card's statement leaves its charges unmarked, and there a credit is the negative one.
    """
    if "DR" in marks:
        return {"negative_side": "DR", "negative": marks["DR"], "positive": marks.get("CR", ("", ""))}
    if "CR" in marks and "+" in marks:
        return {"negative_side": "CR", "negative": marks["CR"]}
    return {"positive": marks["CR"]} if "CR" in marks else {}


def number_in(cell: str, mark: str, negative_side: str) -> str:
    """SQL for the value of a cell that `read_amount` reads with that decimal mark."""
    digits = rf"regexp_replace(regexp_extract({cell}, '[\d.,].*\d|\d'), '[^-\deE{mark}]', '', 'g')"
    minus = f"{_MINUS}|(?i){negative_side}" if negative_side else _MINUS
    sign = f"if(regexp_matches({cell}, '{minus}'), -1, 1)"
    plain = cell if mark == "." else f"if(contains({cell}, '.'), NULL, {cell})"
    return f"coalesce(try_cast({plain} AS DOUBLE), {sign} * replace({digits}, ',', '.')::DOUBLE)"


def form_of(cell: str, dated: str) -> str:
    """SQL for a key that cells share if they read alike: a date's day, or an amount with ones for its digits.

    So Python reads one cell of each form, however many there are. `dated` is SQL for `names_a_date`.
    """
    day = f"regexp_replace({cell}, {literal(f'{_TIME}$')}, '')"
    zeros = f"concat(regexp_matches({cell}, '^[^1-9]*0'), regexp_matches({cell}, '[1-9]'))"
    return f"""CASE
        WHEN {dated} AND {fits(cell, f"{_SERIAL}|{_COMPACT}")} THEN split_part({cell}, '.', 1)
        WHEN {fits(cell, _CODE)} THEN 'code'
        WHEN {fits(cell, _PLAIN)} THEN concat(contains({cell}, '.'), {cell}::DOUBLE > 0)
        WHEN {fits(cell, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}|{_SHORT_YEAR}")} THEN {day}
        WHEN {fits(cell, rf"(?:(?:(?:{CURRENCY})[{_GAPS}]?)?[(])?{AMOUNT}[)]?")} THEN {zeros} || translate({cell}, '023456789', '111111111')
    END"""


def read_date(text: str) -> dict[str, str]:
    """The ISO date under each order of day and month that fits."""
    parts: dict[str, tuple[str, ...]] = {}
    if match := re.fullmatch(_SHORT_YEAR, text, re.ASCII):
        text = f"{match[1]}{20 if match[2] < '50' else 19}{match[2]}"
    if match := re.fullmatch(_YEAR_FIRST, text, re.ASCII):
        parts = dict.fromkeys(("dmy", "mdy"), match.groups())
    elif match := re.fullmatch(_YEAR_LAST, text, re.ASCII):
        parts = {"dmy": match.group(3, 2, 1), "mdy": match.group(3, 1, 2)}
    elif (match := re.fullmatch(_NAMED, text, re.ASCII)) and (day := match[1] or match[3]):
        for number, name in enumerate(_MONTHS, 1):
            if name.startswith(match[2].lower()):
                parts = dict.fromkeys(("dmy", "mdy"), (match[4], str(number), day))
    dates = {}
    for order, numbers in parts.items():
        try:
            dates[order] = date(*map(int, numbers)).isoformat()
        except ValueError:
            continue
    return dates


def may_start_with_year(column: str, text: str) -> bool:
    """East Asian files put the year first, so there 27/01/04 is not a day of 2004."""
    return max(column) >= "\u3000" and bool(re.fullmatch(_SHORT_YEAR, text))


def _words(column: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()


def names_a_date(column: str) -> bool:
    return bool(_DATE_COLUMN.search(_words(column)))


def names_an_id(column: str) -> bool:
    """The mean of telephone numbers says nothing, and a gap filled with it would be somebody else's number."""
    return bool(_ID_COLUMN.search(_words(column)))


def names_a_currency(column: str) -> bool:
    return bool(_CURRENCY_COLUMN.fullmatch(column))


def takes_rows_currency(column: str) -> bool:
    """A sum of money whose name, unlike "Amount (USD)", leaves its currency to another column."""
    return bool(_MONEY_COLUMN.search(column)) and not re.search(f"{CURRENCY}|人民币|本币", column)


def is_serial_date(text: str) -> bool:
    """A spreadsheet's count of days since 1899, from 1927 to 2119."""
    return bool(re.fullmatch(_SERIAL, text))


def read_date_or_digits(text: str) -> dict[str, str]:
    """For a column that is named as a date, where 46391 and 20270104 are dates too."""
    if is_serial_date(text):
        text = (date(1899, 12, 30) + timedelta(int(text[:5]))).isoformat()
    return read_date(re.sub(f"^{_COMPACT}$", r"\1-\2-\3", text))


def kind_of(text: str) -> str:
    if is_code(text):
        return "code"
    return "number" if read_amount(text) else "date" if read_date(text) else "text"
