"""Finds a text file's encoding, and undoes what exports put around quoted cells."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

SAMPLE_BYTES = 200_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252"]
LOOKALIKES = {"cp1250": 4, "cp1251": 4, "cp932": 8, "cp949": 8}
"""chardet takes a little Western or Chinese text for these, so each needs this many different bytes within words."""


def find_encoding(path: Path) -> str:
    """Judges by the first stretch that isn't ASCII, which may be far down the file."""
    with path.open("rb") as file:
        while sample := file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES):
            if not sample.isascii():
                # Other encodings are hardly ever valid UTF-8, and chardet is slow to load.
                with suppress(UnicodeError):
                    sample.decode()
                    break
                from chardet import detect

                # All the ASCII around them would drown a few accented names. UTF-16 can't be cut into bytes.
                cells = dict.fromkeys(re.split(rb'[\r\n,;\t"]', sample))
                telling = sample if 0 in sample else b"".join(c + b" " for c in cells if not c.isascii())
                letters = set(re.findall(rb"(?<=[A-Za-z\x80-\xff])[\x80-\xff](?=[a-z\x80-\xff])", telling))
                choices = ENCODINGS + [name for name, least in LOOKALIKES.items() if len(letters) >= least]
                return detect(telling, include_encodings=choices)["encoding"] or "utf-8"
    return "utf-8"


def csv_line(cells: Iterable[str]) -> str:
    return ",".join('"{}"'.format(c.replace('"', '""')) if re.search(r'[",\r\n]', c) else c for c in cells)


def has_backticks(rows: Iterable[list[str]]) -> bool:
    """Some payment exports put one before every cell, so that a spreadsheet keeps the digits as text."""
    return any(len(cells) > 2 and all(cell.startswith("`") for cell in cells) for cells in rows)


def without_backticks(lines: str, delimiter: str) -> str:
    return lines.removeprefix("`").replace("\n`", "\n").replace(f"{delimiter}`", delimiter)


def is_padded(text: str, delimiter: str) -> bool:
    """Whether `unpadded` may find something to remove."""
    pad, edge = "[ ]" if delimiter == "\t" else r"[ \t]", re.escape(delimiter)
    # A space before a quote within a cell, as in `the ""Ritz""`, is no padding.
    before = rf'(?<={pad}")(?<![^{edge} \t\n]{pad}")|(?<==")'
    lone = rf'(?<=[^"{edge}\n]")[^"{edge}\n]'
    return '"' in text and bool(re.search(rf'"(?:{before}|{lone}|{pad}+(?:{edge}|$))', text, re.MULTILINE))


def unpadded(pieces: Iterable[str], delimiter: str) -> Iterator[str]:
    """Payment exports write "123" and a tab, or ="123", so that a spreadsheet keeps the digits as text.

    Some banks don't double the quotes within a cell, as in "For "rent" in May". Those are mended if they come in pairs.
    """
    pad, edge = "[ ]" if delimiter == "\t" else r"[ \t]", re.escape(delimiter)
    guard = rf'=(?="[^"]*"{pad}*(?:{edge}|\r?$))'
    undoubled = rf'"((?:[^"\n]+"(?!{pad}*{edge})[^"\n]+")+[^"\n]*)"{pad}*(?={edge}|\r?$)'
    quoted = re.compile(
        rf'(?:^|(?<={edge})){pad}*(?:{guard})?(?:{undoubled}|("[^"]*(?:""[^"]*)*)(?:("){pad}*|\Z))',
        re.MULTILINE,
    )
    is_open = False

    def bare(match: re.Match[str]) -> str:
        nonlocal is_open
        within, start, end = match.groups("")
        is_open = not (within or end)
        return csv_line([within]) if within else start + end

    for lines in pieces:
        if '"' not in lines:
            yield lines
        elif is_open:
            yield quoted.sub(bare, f'"{lines}')[1:]
        else:
            yield quoted.sub(bare, lines)
