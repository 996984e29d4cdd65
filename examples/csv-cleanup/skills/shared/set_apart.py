"""Removes the rows that aren't data from `cells`. DuckDB finds the few that may not be, and `Margins` judges them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from .database import Database, any_of, cell_names, literal
from .layout import Row
from .margins import GROUP_TOTAL, MENTIONS_TOTAL, NEVER_A_NAME, Margins
from .sums import sums_the_rest

MAX_FOOTER = 20
PAGE_FOOT = 4
"""The lines that a page's number and the gaps around it may take."""


def set_apart(database: Database, margins: Margins, header: list[str], first_line: int) -> list[Row]:
    """Gives the units, totals and notes. Empty rows, ruled lines and the header's repeats go unnamed."""
    cells = cell_names(len(header))
    others_empty = " AND ".join(["true", *(f"{cell} = ''" for cell in cells[1:])])
    is_gap = f"CASE WHEN {others_empty} THEN c0 = '' OR regexp_matches(c0, '^[-=_*]{{5}}') ELSE false END"
    repeats = " AND ".join(f"{cell} = {literal(name)}" for cell, name in zip(cells, header))
    is_header = f"(rowid = 0 AND {any(header)}) OR ({len(cells) > 1} AND {repeats})"
    label = "CASE {} END".format(" ".join(f"WHEN {cell} <> '' THEN {cell}" for cell in cells))
    texts = [cell for cell, typed in zip(cells, margins.typed) if not typed]
    dated = (f"regexp_full_match({cell}, {literal(NEVER_A_NAME)})" for cell in texts if cell != "c0")
    mentions_total = any_of([f"regexp_matches({label}, {literal(MENTIONS_TOTAL)})", *dated])
    database.run(f"""
        CREATE TABLE unusual AS SELECT * FROM (
            SELECT rowid AS place, line_breaks, {is_gap} AS is_gap, {is_header} AS is_header,
                {mentions_total} AS mentions_total
            FROM cells
        ) WHERE is_gap OR is_header OR mentions_total OR line_breaks > 0
    """)
    database.run("DELETE FROM cells WHERE rowid IN (SELECT place FROM unusual WHERE is_gap OR is_header)")

    def rows_at(places: str) -> Iterator[tuple[int, list[str]]]:
        found = database.each(f"""
            SELECT rowid, is_short, {", ".join(cells)} FROM cells WHERE rowid IN ({places}) ORDER BY rowid
        """)
        return ((place, _without_empty_end(row) if is_short else row) for place, is_short, *row in found)

    first = rows_at("SELECT min(rowid) FROM cells")
    apart = {place: row for place, row in first if margins.is_units(row)}
    totals: dict[int, list[str]] = {}
    if database.rows("FROM unusual WHERE mentions_total LIMIT 1"):
        mentioning = "SELECT place FROM unusual WHERE mentions_total"
        of_groups = f"""
            SELECT rowid FROM cells WHERE rowid IN ({mentioning})
            AND nullif(regexp_extract({label}, {literal(GROUP_TOTAL)}, 1), '') IN (
                SELECT unnest([{", ".join(texts or ["c0"])}]) FROM cells
            )"""
        totals |= {place: row for place, row in rows_at(mentioning) if margins.is_certain_total(row)}
        totals |= {place: row for place, row in rows_at(of_groups) if margins.has_only_sums(row)}
    if database.rows("FROM unusual WHERE is_header AND place > 0 LIMIT 1"):
        page_tops = f"SELECT place - range FROM unusual, range({first_line + PAGE_FOOT}) WHERE is_header"
        apart |= {place: row for place, row in rows_at(page_tops) if margins.is_page_margin(row)}
    last = list(rows_at(f"SELECT rowid FROM cells ORDER BY rowid DESC LIMIT {2 * MAX_FOOTER}"))
    gaps = database.rows(
        f"SELECT place FROM unusual WHERE is_gap AND place >= {last[0][0] if last else 0} - 1"
    )
    apart |= totals | _footer(margins, last, {place for (place,) in gaps} | totals.keys())
    _remove(database, apart)
    for edge in ("max", "min"):
        for place, row in list(rows_at(f"SELECT {edge}(rowid) FROM cells")):
            if sums_the_rest(database, place, row):
                apart[place] = row
                _remove(database, [place])
    if not apart:
        return []

    lines = database.rows(f"""
        SELECT place, place + coalesce(breaks, 0) FROM ({_places(apart)}) AS apart ASOF LEFT JOIN (
            SELECT place AS above, sum(line_breaks) OVER (ORDER BY place) AS breaks FROM unusual
        ) ON apart.place > above ORDER BY place
    """)
    return [Row(first_line + line, apart[place]) for place, line in lines]


def _places(places: Collection[int]) -> str:
    return f"SELECT unnest(string_split('{','.join(map(str, places))}', ','))::BIGINT AS place"


def _remove(database: Database, places: Collection[int]) -> None:
    if places:
        database.run(f"DELETE FROM cells WHERE rowid IN ({_places(places)})")


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]


def _footer(margins: Margins, last: list[tuple[int, list[str]]], breaks: set[int]) -> dict[int, list[str]]:
    """The totals and notes that nothing but their like follows. `breaks` are the gaps and the certain totals."""
    footer: dict[int, list[str]] = {}
    for place, cells in last:
        if place in breaks:
            continue
        is_apart = bool(footer) or place - 1 in breaks
        # A summary may be a small table of its own, with its names in one row and its sums in the next.
        is_sums = 1 < len(cells) == len(footer.get(place - 1, [])) < len(margins.typed)
        if len(footer) < MAX_FOOTER and (
            is_sums or margins.is_total(cells) or margins.is_note(cells, is_apart)
        ):
            footer[place] = cells
        else:
            footer = {}
    return footer
