"""A user's file: its first rows, by which the layout is judged, and all of it as CSV that DuckDB can read."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from skillwinch import SkillError

from .base import Data
from .database import MAX_LINE
from .layout import Row, find_delimiter, split
from .text import csv_line, find_encoding, has_backticks, is_padded, unpadded, without_backticks
from .values import SPACES
from .workbook import merged_cells, sheet_names, sheet_rows

FIRST_LINES = 200
BLOCK = 32_000
EMPTY_LINE = "\x1f"
"""DuckDB skips empty lines, which tell where a table ends. So each is given this space character."""


class Copied(NamedTuple):
    lines: int
    spaces: set[str]
    """The space characters that occur."""


class _Padded(Exception):
    pass


class Sheet:
    delimiter = ","
    advice = "Name every column"
    counts_line_breaks = False

    def __init__(self, path: Path, params: Data) -> None:
        names = sheet_names(path)
        if not names:
            raise SkillError("CSV_EMPTY", f"{path.name} is empty.")
        name = params.get("sheet", names[0])
        if name not in names:
            raise SkillError("SHEET_NOT_FOUND", f'No sheet "{name}" has data. These do: {", ".join(names)}.')
        self.skipped: list[Data] = [{"sheet": other} for other in names if other != name]
        self._rows = partial(sheet_rows, path, name, merged_cells(path, name))
        self.first_rows = list(islice(self._rows(), FIRST_LINES))

    def copy(self, target: Path, first_line: int) -> Copied:
        rows = islice(self._rows(), first_line - 1, None)
        return _write(target, (csv_line(row.cells) + "\n" for row in rows))


class TextFile:
    counts_line_breaks = True

    def __init__(self, path: Path, params: Data) -> None:
        self._path = path
        self._encoding: str = params.get("encoding") or find_encoding(path)
        self.skipped: list[Data] = []
        with self._open() as file:
            lines = list(islice(_pieces(file, 0), FIRST_LINES))
            declared = re.fullmatch(r'"?sep=(.)"?[,;]*\s*', lines[0]) if lines else None
            if declared:
                lines[0] = "\n"
            if not any(line.strip(',;|" \t\n') for line in lines):
                raise SkillError("CSV_EMPTY", f"{path.name} is empty.")
            self.delimiter: str = params.get("delimiter") or (
                declared[1] if declared else find_delimiter(lines)
            )
            self._has_backticks = has_backticks(row.cells for row in split(lines, self.delimiter))
            self.first_rows: list[Row] = split([*map(self._bare, lines)], self.delimiter)
        self.advice = f"Quote cells that hold {self.delimiter!r}"

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self._path.open(encoding=self._encoding) as file:
                yield file
        except UnicodeError:
            raise SkillError(
                "CSV_ENCODING",
                f"{self._path.name} is not {self._encoding} text. Save it as CSV UTF-8, or set encoding: "
                "gb18030 for Chinese Excel, cp1252 for Western Excel, utf-16 for Unicode Text.",
            ) from None
        except csv.Error as error:
            raise SkillError("CSV_INVALID", f"{self._path.name} can't be read: {error}.") from None

    def _blocks(self, first_line: int) -> Iterator[str]:
        with self._open() as file:
            for _ in range(first_line - 1):
                file.readline()
            yield from map(self._bare, _pieces(file, BLOCK))

    def _bare(self, lines: str) -> str:
        return without_backticks(lines, self.delimiter) if self._has_backticks else lines

    def copy(self, target: Path, first_line: int) -> Copied:
        # Few files have padding, and looking for it is far quicker than removing it.
        with suppress(_Padded):
            return _write(target, map(self._refuse_padding, self._blocks(first_line)))
        return _write(target, unpadded(self._blocks(first_line), self.delimiter))

    def _refuse_padding(self, block: str) -> str:
        if is_padded(block, self.delimiter):
            raise _Padded
        return block


def _pieces(file: TextIO, size: int) -> Iterable[str]:
    """Whole lines, at least `size` characters at a time."""
    while piece := file.read(size) + file.readline(MAX_LINE):
        if len(piece) >= size + MAX_LINE:
            raise SkillError("CSV_TOO_LARGE", f"A line has more than {MAX_LINE:,} characters.")
        if "\0" in piece:
            raise UnicodeError
        yield piece.lstrip("\ufeff")


def _write(target: Path, blocks: Iterable[str]) -> Copied:
    lines, spaces, block = 0, set[str](), ""
    with target.open("wb") as file:
        for block in blocks:
            data = block.encode()
            # Looking for a character's first byte is far quicker, and mostly rules it out.
            spaces.update(each for each in set(SPACES) - spaces if each.encode()[0] in data and each in block)
            lines += data.count(b"\n")
            file.write(re.sub(b"\n(?=\n)", b"\n" + EMPTY_LINE.encode(), b"\n" + data)[1:])
        # A quote that the last record leaves open swallows this further line.
        ending = "\n" * (not block.endswith("\n")) + f"{EMPTY_LINE}\n"
        file.write(ending.encode())
    return Copied(lines + ending.count("\n"), spaces)
