"""Reads the rows below a table's header, a block of lines at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from gdtui.optim.data.cells import tidy
from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import MAX_VALUE
from gdtui.optim.data.layout import Layout, Row, split_rows
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix

_BLOCK_CHARACTERS = 1 << 18
# The usual gaps, by a spelling of NaN that numpy's parser knows and that nobody writes.
_FILLED = {"+nAn": "", "-nAn": "NA"}


def by_column(rows: Sequence[Row], width: int) -> list[Sequence[str]]:
    padded = [(row.cells + [""] * width)[:width] if len(row.cells) != width else row.cells for row in rows]
    return list(zip(*padded, strict=True)) or [()] * width


def _with_gaps_filled(text: str, separator: str) -> str:
    """With NaN in each empty or NA cell."""
    text = f"\n{text}"
    for filling, gap in _FILLED.items():
        if gap not in text:
            continue
        # Between separators twice, since neighbouring gaps share one.
        for before, after in (
            ("\n", separator),
            (separator, separator),
            (separator, separator),
            (separator, "\n"),
        ):
            text = text.replace(before + gap + after, before + filling + after)
    return text[1:]


class Body:
    """The rows below the header."""

    def __init__(self, rest: Iterator[str], layout: Layout, columns: dict[int, Column]) -> None:
        self.rest, self.dialect, self.width = rest, layout.dialect, len(layout.names)
        self.separator, self.quote = layout.dialect
        self.columns = columns
        self.line = layout.lines_above
        self.characters = 0
        self._has_gaps = False  # suspected once numpy's parser has failed

    def blocks(self) -> Iterator[Matrix]:
        while lines := self._next_block():
            text = "".join(lines)
            self.characters += len(text)
            quotes_are_closed = text.count(self.quote) % 2 == 0
            quick = self._quickly(text, len(lines)) if quotes_are_closed and text.strip() else None
            yield self._carefully(lines) if quick is None else quick

    def _next_block(self) -> list[str]:
        lines, size = [], 0
        for line in self.rest:
            lines.append(line)
            size += len(line)
            if size >= _BLOCK_CHARACTERS:
                break
        return lines

    def _quickly(self, text: str, count: int) -> Matrix | None:
        """Uses numpy's parser, and gives up on anything but `count` rows of bare numbers, words and gaps."""
        separator, numeric = self.separator, [column for column in self.columns.values() if not column.words]
        marks = {column.mark if column.words is False and not column.percent else "" for column in numeric}
        commas = marks == {","} and separator != "," and "." not in text
        if not (commas or marks <= {"."}) or (separator != " " and f"{separator} {self.quote}" in text):
            return None

        def word(column: Column, cell: str) -> float:
            if separator in cell and "nAn" in cell:  # a gap may have been filled inside its quotes
                raise ValueError(cell)
            return column.code(_FILLED.get(cell, cell.replace(".", ",") if commas else cell))

        # A column with no converter is read as numbers. For an unwanted one, `len` is a quick stand-in.
        converters: dict[int | str, Callable[[str], float]] = {}
        for j in range(self.width):
            if j not in self.columns:
                converters[j] = len
            elif self.columns[j].words:
                converters[j] = partial(word, self.columns[j])
        text = text.replace(",", ".") if commas else text
        try:
            block = np.loadtxt(
                (_with_gaps_filled(text, separator) if self._has_gaps else text).split("\n"),
                delimiter=None if separator == " " else separator,
                quotechar=self.quote,
                comments=None,
                converters=converters,
                ndmin=2,
                encoding=None,
            )
        except ValueError:
            self._has_gaps = separator != " "
            return None
        if block.shape != (count, self.width):
            return None
        block = block[:, list(self.columns)]
        if (np.abs(block) > MAX_VALUE).any() or np.isnan(block).all(axis=1).any():
            return None
        self.line += count
        return np.column_stack([block, np.arange(1 - count, 1) + self.line])

    def _carefully(self, lines: list[str]) -> Matrix:
        rows, last = [], self.line + len(lines)
        # A quoted cell may run on past the block, and then takes its lines from the file.
        for row in split_rows(chain(lines, self.rest), self.dialect, self.line):
            if any(map(tidy, row.cells[self.width :])):
                raise InputError(
                    f"line {row.line} has {len(row.cells)} cells, but the table has {self.width} columns; "
                    "a cell that holds the separator needs quotes"
                )
            if row.line > self.line + 1 and any(
                cell.count(self.separator) > self.width and cell.count("\n") > 1 for cell in row.cells
            ):
                raise InputError(f"line {self.line + 1} opens a quote that takes in the rows after it")
            if any(map(tidy, row.cells)):
                rows.append(row)
            self.line = row.line
            if row.line >= last:
                break
        cells, numbers = by_column(rows, self.width), [row.line for row in rows]
        return np.column_stack(
            [*(column.convert(cells[j], numbers) for j, column in self.columns.items()), numbers]
        )
