from __future__ import annotations

from pathlib import Path

from shared.base import Data, markdown
from shared.database import any_of
from shared.table import Table, open_table
from shared.words import skipped_lines
from skillwinch import Context

SAMPLE_ROWS = 10_000
SAMPLE_COLUMNS = 8


def _compared(table: Table, params: Data) -> list[str]:
    """SQL for the values that two rows share if they are duplicates."""
    keys = [table.cells[table.index(name)] for name in params["keys"]]
    # Two customers with no email address are still two customers, so all their cells are compared.
    lacks_key = any_of(map(table.is_missing, keys))

    def value(cell: str) -> str:
        text = f"nfc_normalize({cell})"
        folded = f"replace(lower(upper({text})), 'ß', 'ss')" if params["ignore_case"] else text
        present = f"if({table.is_missing(cell)}, '', {folded})"
        return f"if({lacks_key}, {present}, '')" if keys and cell not in keys else present

    return [value(cell) for cell in table.cells]


def _telling(table: Table, values: list[str]) -> str:
    """SQL for what to hash: an id, if one of the first values looks like one in the first rows, or else all."""
    first = values[:SAMPLE_COLUMNS]
    counts = ", ".join(f"list_unique(list(hash({each})))" for each in [", ".join(first), *first])
    rows, together, *alone = table.database.row(
        f"SELECT count(*), {counts} FROM cells WHERE rowid < {SAMPLE_ROWS}"
    )
    has_id = rows and together in alone and together > 0.8 * rows
    return first[alone.index(together)] if has_id else ", ".join(values)


def run(params: Data, context: Context) -> Data:
    path = Path(context.output_dir, "deduplicated.csv")
    with open_table(params) as table:
        compared = _compared(table, params)
        values, telling = ", ".join(compared), _telling(table, compared)
        # Hashes rule most rows out cheaply. The cells themselves decide about the rest.
        (removed,) = table.database.row(f"""
            CREATE TABLE hashes AS SELECT rowid AS place, hash({telling}) AS digest FROM cells;
            CREATE TABLE shared AS SELECT digest FROM hashes GROUP BY digest HAVING count(*) > 1;
            CREATE TABLE alike AS SELECT rowid AS place, * FROM cells
                WHERE rowid IN (SELECT place FROM hashes SEMI JOIN shared USING (digest));
            DELETE FROM cells WHERE rowid IN (
                SELECT place FROM alike EXCEPT SELECT min(place) FROM alike GROUP BY {values}
            )
        """)
        return {"file": str(path), "rows": table.write(path), "removed": removed, "skipped": table.skipped}


def summarize_result(data: Data) -> str:
    return f"Duplicate rows removed: {data['removed']}. Rows left: {data['rows']}, in {data['file']}."


def render(data: Data, language: str) -> str:
    pattern = (
        "删除重复行 {removed:,} 行，剩余 {rows:,} 行。"
        if language == "zh"
        else "Duplicate rows removed: {removed:,}. Rows left: {rows:,}."
    )
    return "\n\n".join([pattern.format(**data), *map(markdown, skipped_lines(data["skipped"], language))])
