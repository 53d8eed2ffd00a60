"""A pane with a canvas and its axes, and the lines and marks that can go on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdtui.optim.charts.axes import Axis, Ticks, ticks
from gdtui.optim.linalg import Vector
from gdtui.tui.drawing import strokes
from gdtui.tui.drawing.grid import Bytes, Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.raster import Viewport, line_patterns
from gdtui.tui.drawing.trace import Layer

# The axes, given the canvas's columns and rows.
Fit = Callable[[int, int], tuple[Axis, Axis]]
_TAG_SPACING = 8
# A line that crosses itself in more cells than this is a tangle.
_TANGLE = 20
_SWITCH = ">"
# Lines are two dots thick if they have this many rows of room, and are no more than so many.
_BOLD_ROWS, _BOLD_LINES = 18, 4
# Where a run's number goes if its own cell is taken, the nearest first: columns to the right, and rows down.
_BESIDE = sorted(product(range(-7, 8), range(-3, 4)), key=lambda move: math.hypot(move[0], 2.1 * move[1]))


class TooSmall(Exception):
    def __init__(self) -> None:
        super().__init__("This needs a larger window.")


class Line(NamedTuple):
    patterns: Bytes
    ink: int
    tag: str = ""  # a character that tells it from other lines where there is no colour
    iterates: Bytes | None = None  # the dots on it that are to stand out
    is_bold: bool = False


class Canvas:
    """Cells with a scale."""

    def __init__(self, cells: Grid, x: Axis, y: Axis) -> None:
        self.cells, self.view = cells, Viewport(x, y, cells.width, cells.height)

    def patterns(self, x: ArrayLike, y: ArrayLike) -> Bytes:
        return line_patterns(self.view, self.view.dots(np.asarray(x, float), np.asarray(y, float)))

    def line(self, x: ArrayLike, y: ArrayLike, ink: int) -> None:
        self.weave([Line(self.patterns(x, y), ink)])

    @property
    def has_room_for_bold(self) -> bool:
        return self.view.rows >= _BOLD_ROWS

    def run_lines(self, layers: Sequence[Layer]) -> list[Line]:
        """One for each run, in order."""
        markers, is_bold = self.cells.glyphs.markers, self.has_room_for_bold and len(layers) <= _BOLD_LINES
        return [
            Line(layer.patterns, Ink.RUN + index, markers[index], layer.iterates, is_bold)
            for index, layer in enumerate(layers)
        ]

    def weave(self, lines: Sequence[Line]) -> None:
        """Draws lines so that none hides another: those that share cells take turns in them."""
        cells = self.cells
        shapes = np.array([self._shape(line) for line in lines])
        rows, columns = np.nonzero(shapes.any(axis=0))
        if not cells.glyphs.has_fine_dots and not cells.look.palette.has_colour:
            self._clear_ground_beside(rows, columns)
        counts = (shapes[:, rows, columns] != 0).cumsum(axis=0)
        turns = (counts[-1] > 1).cumsum() % counts[-1]
        owners = (counts > turns).argmax(axis=0)
        cells.chars[rows, columns] = strokes.characters(cells.glyphs)[shapes[owners, rows, columns]]
        cells.inks[rows, columns] = np.array([line.ink for line in lines])[owners]
        needs_tags = len(lines) > 1 and not cells.look.palette.has_colour
        for place, line in enumerate(lines):
            if line.tag and line.iterates is not None and not cells.glyphs.has_fine_dots:
                cells.chars[(line.iterates != 0) & (cells.inks == line.ink)] = ord(line.tag)
            if line.tag and needs_tags:
                own = np.flatnonzero(owners == place)
                tagged = own[np.argsort(columns[own], kind="stable")][2::_TAG_SPACING]
                cells.chars[rows[tagged], columns[tagged]] = ord(line.tag)

    def _clear_ground_beside(self, rows: NDArray[Any], columns: NDArray[Any]) -> None:
        """Strokes are lost among the dots of a texture, unless they have some room."""
        cells = self.cells
        for right in (-2, -1, 1, 2):
            near = rows, np.clip(columns + right, 0, cells.width - 1)
            is_ground = (cells.inks[near] >= Ink.FILL) & (cells.inks[near] < Ink.CHOSEN)
            cells.chars[near] = np.where(is_ground, ord(" "), cells.chars[near])

    def _shape(self, line: Line) -> Bytes:
        shape, iterates = line.patterns, line.iterates
        if not self.cells.glyphs.has_fine_dots:
            return (
                strokes.thinned(shape)
                if iterates is None
                else np.bitwise_or(strokes.thinned(shape), iterates)
            )
        if np.count_nonzero(np.bitwise_count(shape) > 4) > _TANGLE:  # bolder, it would be a blot
            return shape
        if iterates is not None and iterates.any():
            shape = np.bitwise_or(
                shape, strokes.beaded(iterates) if line.is_bold else strokes.thickened(iterates)
            )
        return strokes.thickened(shape) if line.is_bold else shape

    def marks(self, x: ArrayLike, y: ArrayLike, glyph: str, ink: int) -> bool:
        """Puts a character of the glyph set at each point, and says whether any was in view."""
        cells = self.view.cells(self.view.dots(np.array(x, float, ndmin=1), np.array(y, float, ndmin=1)))
        self.cells.chars[cells], self.cells.inks[cells] = ord(glyph), ink
        return bool(len(cells[0]))

    def scatter(
        self, x: Vector, y: Vector, codes: NDArray[Any], inks: NDArray[Any], papers: NDArray[Any] | None
    ) -> None:
        """`marks`, with a character, an ink and perhaps a paper for each point."""
        dots = self.view.dots(x, y)
        cells, inside = self.view.cells(dots), self.view.inside(dots)
        self.cells.chars[cells], self.cells.inks[cells] = codes[inside], inks[inside]
        if papers is not None:
            self.cells.papers[cells] = papers[inside]

    def label(self, x: float, y: float, text: str, ink: int, leftwards: bool = False) -> None:
        """Writes beside a point, on the other side if there is no room."""
        column, row, is_inside = self.view.nearest_cell(x, y)
        if is_inside:
            size = self.cells.measure(text)
            left = column >= size if leftwards else column + 1 + size > self.cells.width
            self.cells.write(max(0, column - size) if left else column + 1, row, text, ink)

    def head(self, x: float, y: float, index: int) -> bool:
        """Marks a run's iterate with its number, at the edge if need be. Says whether it is in view."""
        column, row, is_inside = self.view.nearest_cell(x, y)
        cells = self.cells
        for right, down in _BESIDE:
            x, y = column + right, row + down
            if 0 <= y < cells.height and 0 <= x < cells.width:
                near = y, slice(max(0, x - 1), x + 2)  # side by side, 1 and 2 would read as 12
                if not ((cells.inks[near] >= Ink.HEAD) & (cells.chars[near] != ord(_SWITCH))).any():
                    cells.chars[y, x], cells.inks[y, x] = ord(str(index + 1)), Ink.HEAD + index
                    break
        return is_inside

    def switch(self, x: float, y: float, index: int) -> None:
        """Marks where a run changed to another stage."""
        self.marks(x, y, _SWITCH, Ink.HEAD + index)

    def value_at(self, column: int, row: int) -> tuple[float, float]:
        """What a cell of the whole picture stands for. Beyond the canvas, that is its edge."""
        box = self.cells.box
        across, down = (column - box.x + 0.5) / box.width, (row - box.y + 0.5) / box.height
        return self.view.x.value(min(max(across, 0), 1)), self.view.y.value(1 - min(max(down, 0), 1))


class Chart(Canvas):
    """Its frame is the pane's, so that panes line up. Below the x labels there may be rows for notes.

    With no `gutter`, y has no labels.
    """

    def __init__(
        self,
        pane: Grid,
        title: str,
        fit: Fit,
        *,
        notes: int = 0,
        x_ticks: Ticks | None = None,
        y_ticks: Ticks | None = None,
        gutter: int = 4,
    ) -> None:
        rows = pane.height - 2 - notes - (x_ticks != ())
        while True:  # the labels take room from the canvas, and the canvas decides the labels
            columns = pane.width - gutter - 4
            if rows < 1 or columns < 4:
                raise TooSmall
            x, y = fit(columns, rows)
            y_labels = y_ticks or (ticks(y, max(3, min(8, rows // 2))) if gutter else ())
            needed = max((len(label) for _, label in y_labels), default=0)
            if needed <= gutter:
                break
            gutter = needed
        x_ticks = ticks(x, max(2, min(10, columns // 7))) if x_ticks is None else x_ticks
        pane.paste(_frame(pane.width, pane.height, title, rows, gutter, x_ticks, y_labels, pane.look))
        super().__init__(pane.part(gutter + 2, 1, columns, rows), x, y)
        self.pane, self._title = pane, title
        self.said = ""  # the subtitle that fitted
        self.notes = pane.part(2, pane.height - 1 - notes, pane.width - 3, notes)

    def subtitle(self, *choices: str) -> None:
        self.said = self.pane.subtitle(self._title, choices)


def draw_legend(pane: Grid, entries: Sequence[tuple[str, int]]) -> None:
    """Puts texts, each in its ink, in the pane's bottom edge. Those that do not fit are left out."""
    edge, x = pane.bottom_edge(), 0
    gap = "  " if sum(edge.measure(text) + 2 for text, _ in entries) <= edge.width else " "
    for text, ink in entries:
        lead = gap[1:] if x else " "
        if x + edge.measure(lead + text) < edge.width:
            x = edge.write(x, 0, f"{lead}{text} ", ink)


def halves(area: Grid, notes: int = 0) -> tuple[Grid, Grid, bool]:
    """Room for two charts with the same x axis, and whether they are side by side or stacked."""
    if area.width >= 70 and area.height < 20:
        split = area.width // 2
        return area.part(0, 0, split, area.height), area.part(split, 0, area.width, area.height), True
    split = (area.height - 1 - notes) // 2
    return area.part(0, 0, area.width, split), area.part(0, split, area.width, area.height), False


def fixed(x: Axis, y: Axis) -> Fit:
    return lambda columns, rows: (x, y)


@lru_cache(maxsize=6)
def _frame(
    width: int, height: int, title: str, rows: int, gutter: int, x: Ticks, y: Ticks, look: Look
) -> Grid:
    grid = Grid.blank(width, height, look)
    grid.framed(title)
    by_row = {rows - min(rows - 1, int(share * rows)): label for share, label in y}
    for row, label in by_row.items():
        grid.write_right(gutter + 1, row, label, Ink.DIM)
    columns, free = width - gutter - 4, 1
    for share, label in x:
        centred = gutter + 2 + min(columns - 1, int(share * columns)) - len(label) // 2
        begin = min(centred, width - 1 - len(label))
        if begin >= free:
            free = grid.write(begin, rows + 1, label, Ink.DIM) + 1
    return grid
