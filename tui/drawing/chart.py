"""A framed canvas with axes, and the marks that can go on it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdtui.optim.linalg import Vector
from gdtui.tui.drawing import gate
from gdtui.tui.drawing.axes import Axis, Ticks, ticks
from gdtui.tui.drawing.glyphs import Glyphs, stroke
from gdtui.tui.drawing.grid import Bytes, Codes, Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.raster import Viewport, line_patterns
from gdtui.tui.drawing.trace import Trace

# The axes, given the canvas's columns and rows.
Fit = Callable[[int, int], tuple[Axis, Axis]]


class TooSmall(Exception):
    def __init__(self) -> None:
        super().__init__("This needs a larger window.")


class Chart:
    def __init__(self, pane: Grid, title: str, fit: Fit, *, x_labels: bool = True, gutter: int = 4) -> None:
        rows = pane.height - 2 - x_labels
        while True:  # the labels take room from the canvas, and the canvas decides the labels
            columns = pane.width - gutter - 2
            if rows < 1 or columns < 4:
                raise TooSmall
            x, y = fit(columns, rows)
            y_ticks = ticks(y, max(2, rows // 3))
            needed = max((len(label) for _, label in y_ticks), default=0)
            if needed <= gutter:
                break
            gutter = needed
        x_ticks = ticks(x, max(2, columns // 8)) if x_labels else ()
        pane.paste(_frame(pane.width, pane.height, columns, rows, gutter, x_ticks, y_ticks, pane.glyphs))
        self._top = pane.part(gutter + 1, 0, columns, 1)
        self._title_end = self._top.write(0, 0, f" {title} ", Ink.BOLD) if title else 0
        self.canvas = pane.part(gutter + 1, 1, columns, rows)
        self.view = Viewport(x, y, columns, rows)

    def subtitle(self, *choices: str) -> None:
        """Puts the first of these that fits at the right of the top edge."""
        top = self._top
        fitting = [text for text in choices if text and top.measure(text) + 2 <= top.width - self._title_end]
        if fitting:
            top.write_right(top.width, 0, f" {fitting[0]} ", Ink.DIM)

    def lay(self, patterns: Bytes, ink: int) -> None:
        lit = patterns != 0
        self.canvas.chars[lit], self.canvas.inks[lit] = _strokes(self.canvas.glyphs)[patterns[lit]], ink

    def line(self, x: ArrayLike, y: ArrayLike, ink: int) -> None:
        self.lay(line_patterns(self.view, self.view.dots(np.asarray(x, float), np.asarray(y, float))), ink)

    def marks(self, x: ArrayLike, y: ArrayLike, glyph: str, ink: int) -> bool:
        """Puts a character of the glyph set at each point, and says whether any was in view."""
        cells = self.view.cells(self.view.dots(np.array(x, float, ndmin=1), np.array(y, float, ndmin=1)))
        self.canvas.chars[cells], self.canvas.inks[cells] = ord(glyph), ink
        return bool(len(cells[0]))

    def scatter(self, x: Vector, y: Vector, codes: NDArray[Any], inks: NDArray[Any]) -> None:
        """`marks`, with a character and an ink for each point."""
        dots = self.view.dots(x, y)
        cells, inside = self.view.cells(dots), self.view.inside(dots)
        self.canvas.chars[cells], self.canvas.inks[cells] = codes[inside], inks[inside]

    def label(self, x: float, y: float, text: str, ink: int, leftwards: bool = False) -> None:
        """Writes beside a point, on the other side if there is no room."""
        for row, column in zip(*self.view.cells(self.view.dots(np.array([x]), np.array([y]))), strict=True):
            size = self.canvas.measure(text)
            left = column >= size if leftwards else column + 1 + size > self.canvas.width
            self.canvas.write(max(0, column - size) if left else column + 1, row, text, ink)

    def trace(self, trace: Trace, k: int, index: int, tagged: bool = False) -> None:
        """Draws a line in the colour and marker of a run. Tags tell dense lines apart without colour."""
        patterns, marked = trace.layer(self.view, k)
        self.lay(patterns, Ink.RUN + index)
        marker = ord(self.canvas.glyphs.markers[index])
        self.canvas.chars[marked != 0] = marker
        if tagged and not marked.any():
            columns = np.arange(2 + 3 * index % 8, self.view.columns, 8)
            columns = columns[patterns[:, columns].any(axis=0)]
            self.canvas.chars[(patterns[:, columns] != 0).argmax(axis=0), columns] = marker

    def head(self, x: float, y: float, index: int) -> bool:
        """Marks a run's current iterate with its number."""
        return self.marks(x, y, str(index + 1), Ink.HEAD + index)

    def switch(self, x: float, y: float, index: int) -> None:
        """Marks where a run changed to another stage."""
        self.marks(x, y, ">", Ink.HEAD + index)

    def value_at(self, column: int, row: int) -> tuple[float, float]:
        """What a cell of the whole screen, on the canvas, stands for."""
        box = self.canvas.box
        across, down = (column - box.x + 0.5) / box.width, (row - box.y + 0.5) / box.height
        return self.view.x.value(across), self.view.y.value(1 - down)


def halves(area: Grid) -> tuple[Grid, Grid, bool]:
    """Room for two charts with the same x axis, and whether they are side by side or stacked."""
    if area.width >= 70 and area.height < 20:
        split = area.width // 2
        return area.part(0, 0, split, area.height), area.part(split, 0, area.width, area.height), True
    split = (area.height - 1) // 2
    return area.part(0, 0, area.width, split), area.part(0, split, area.width, area.height), False


def fixed(x: Axis, y: Axis) -> Fit:
    return lambda columns, rows: (x, y)


@lru_cache(maxsize=8)
def _strokes(glyphs: Glyphs) -> Codes:
    return np.array([ord(stroke(pattern, glyphs)) for pattern in range(256)], np.uint32)


@lru_cache(maxsize=32)
def _frame(
    width: int, height: int, columns: int, rows: int, gutter: int, x: Ticks, y: Ticks, glyphs: Glyphs
) -> Grid:
    grid = Grid.blank(width, height, glyphs)
    for row, line in enumerate(gate.frame(columns, rows, gutter, x, y)):
        grid.write(0, row, line, Ink.DIM)
    grid.inks[: rows + 2, gutter:] = Ink.FRAME
    return grid
