"""Columns of text: the one layout of every table, on a grid or in lines."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gdtui.optim.wording import brief
from gdtui.tui.drawing.glyphs import Glyphs, width
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink


class TableRow(NamedTuple):
    cells: Sequence[str]
    ink: int = Ink.TEXT


def figure(value: float, room: int = 9) -> str:
    """A number to four significant digits, or fewer if that is what fits."""
    for digits in (4, 3, 2):
        if len(text := brief(value, digits)) <= room:
            return text
    return brief(value, 1)


def figure_or_dash(value: float, room: int = 9) -> str:
    return "-" if math.isnan(value) else figure(value, room)


class Columns(NamedTuple):
    glyphs: Glyphs
    widths: Sequence[int]
    left: int = 1  # so many are aligned to the left, and the rest to the right
    gap: int = 2

    @staticmethod
    def fitting(rows: Sequence[Sequence[str]], glyphs: Glyphs, left: int = 1, least: int = 0) -> "Columns":
        """As wide as their cells. Those that are aligned to the right are at least `least` wide."""
        widths = [0 if j < left else least for j in range(max(map(len, rows)))]
        for row in rows:
            for j, cell in enumerate(row):
                widths[j] = max(widths[j], width(glyphs.spell(cell)))
        return Columns(glyphs, widths, left)

    @property
    def width(self) -> int:
        return sum(self.widths) + self.gap * (len(self.widths) - 1)

    def within(self, room: int) -> "Columns":
        """Without the last columns, if they do not fit."""
        columns = self
        while len(columns.widths) > 1 and columns.width > room:
            columns = columns._replace(widths=columns.widths[:-1])
        return columns

    def line(self, cells: Sequence[str]) -> str:
        parts = []
        for j, (cell, size) in enumerate(zip(map(self.glyphs.spell, cells), self.widths, strict=False)):
            padding = " " * (size - width(cell))
            parts.append(cell + padding if j < self.left else padding + cell)
        return (" " * self.gap).join(parts)


def draw_table(grid: Grid, y: int, rows: Sequence[TableRow], least: int = 0, gap: int = 2) -> int:
    """Returns how wide it is. Columns that do not fit are left off."""
    columns = Columns.fitting([row.cells for row in rows], grid.glyphs, least=least)
    columns = columns._replace(gap=gap).within(grid.width)
    for line, row in enumerate(rows, y):
        grid.write(0, line, columns.line(row.cells), row.ink)
    return columns.width
