"""Columns of text on a grid."""

from collections.abc import Sequence
from typing import NamedTuple

from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink


class Row(NamedTuple):
    cells: Sequence[str]
    ink: int = Ink.TEXT


def figure(value: float, room: int = 9) -> str:
    """A number to four significant digits, or fewer if that is what fits."""
    return next((text for digits in (4, 3, 2) if len(text := brief(value, digits)) <= room), brief(value, 1))


def _widths(grid: Grid, rows: Sequence[Row], least: int) -> list[int]:
    count = max(len(row.cells) for row in rows)
    widths = [max(grid.measure(row.cells[j]) for row in rows if j < len(row.cells)) for j in range(count)]
    widths[1:] = [max(least, width) + 2 for width in widths[1:]]
    while len(widths) > 1 and sum(widths) > grid.width:
        widths.pop()
    return widths


def table_width(grid: Grid, rows: Sequence[Row], least: int = 0) -> int:
    return sum(_widths(grid, rows, least))


def draw_table(grid: Grid, y: int, rows: Sequence[Row], least: int = 0) -> int:
    """The first column to the left and the rest to the right. Those that do not fit are left off."""
    widths = _widths(grid, rows, least)
    for line, row in enumerate(rows, y):
        pads = [" " * (width - grid.measure(cell)) for cell, width in zip(row.cells, widths, strict=False)]
        rest = "".join(pad + cell for pad, cell in zip(pads[1:], row.cells[1:], strict=False))
        grid.write(0, line, row.cells[0] + pads[0] + rest, row.ink)
    return y + len(rows)
