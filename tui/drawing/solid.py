"""The landscape as a solid block, seen from any side."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.optim.charts.axes import Axis
from gdtui.optim.charts.relief import Relief
from gdtui.optim.linalg import Matrix, Vector
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import Paper

# The block reaches 1 each way from its middle along y, and its top is this far above its lowest point.
_HEIGHT = 0.9
_PLINTH = 0.06
# The picture fills its pane, but is drawn out no more than this in either direction.
_MOST_DISTORTION = 1.7


class Angle(NamedTuple):
    """In degrees."""

    turn: int = 20  # about the upright
    tilt: int = 55  # 90 looks straight down

    def moved(self, right: int, up: int) -> "Angle":
        return Angle((self.turn + 10 * right) % 360, min(85, max(15, self.tilt + 10 * up)))


class Solid:
    """A place on the block is an x and a y from -1 to 1, across the relief's window."""

    def __init__(
        self, relief: Relief, length: float, angle: Angle, columns: int, rows: int, look: Look
    ) -> None:
        """The block is `length` times as long along x as along y."""
        self._relief, self._length = relief, length
        turn, tilt = map(math.radians, angle)
        self._cos, self._sin = math.cos(turn), math.sin(turn)
        self._depth_scale, self._height_scale = math.sin(tilt), _HEIGHT * math.cos(tilt)
        finite = relief.heights[np.isfinite(relief.heights)]
        self._losses = np.clip(relief.heights, finite.min(), finite.max()) if len(finite) else relief.heights
        self._heights = _heights(self._losses)
        self.x, self.y = self._axes(columns, rows)
        self.picture = Grid.blank(columns, rows, look)
        shading.paint(self.picture, self._papers(2 * columns, 2 * rows))

    def on_top(self, x: Vector, y: Vector) -> tuple[Vector, Vector]:
        """Where places on the block's top are in the picture."""
        return self._seen(x, y, _sampled(self._heights, x, y))

    def on_floor(self, x: Vector, y: Vector) -> tuple[Vector, Vector]:
        return self._seen(x, y, np.full(len(x), -_PLINTH))

    def _seen(self, x: Vector, y: Vector, height: Vector) -> tuple[Vector, Vector]:
        x = x * self._length
        depth = y * self._cos - x * self._sin
        return x * self._cos + y * self._sin, depth * self._depth_scale + height * self._height_scale

    def _axes(self, columns: int, rows: int) -> tuple[Axis, Axis]:
        x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(-1, 1, 25)] * 2))
        (across, tops), (_, floors) = self.on_top(x, y), self.on_floor(x, y)
        low, high = float(floors.min()), float(tops.max())
        # What a column stands for, and half a row, if the block just fits with a margin for the labels.
        wide, tall = 2 * float(across.max()) / max(1, columns - 2), (high - low) / max(1, 2 * rows - 1)
        wide, tall = max(wide, tall / _MOST_DISTORTION), max(tall, wide / _MOST_DISTORTION)
        middle = (low + high) / 2
        return Axis(-wide * columns / 2, wide * columns / 2), Axis(middle - tall * rows, middle + tall * rows)

    def _papers(self, columns: int, rows: int) -> Matrix:
        """Walks along each column from front to back. A place shows if it rises above all before it."""
        across = self.x.low + (np.arange(columns) + 0.5) / columns * (self.x.high - self.x.low)
        ups = self.y.high - (np.arange(rows) + 0.5) / rows * (self.y.high - self.y.low)
        front, back = self._depths(across)
        count = 3 * rows
        depth = front[:, None] + np.linspace(0, 1, count) * (back - front)[:, None]
        x = (across[:, None] * self._cos - depth * self._sin) / self._length
        y = across[:, None] * self._sin + depth * self._cos
        tops = depth * self._depth_scale + _sampled(self._heights, x, y) * self._height_scale
        skylines = np.maximum.accumulate(tops, axis=1)
        hits = np.array([np.searchsorted(skyline, ups) for skyline in skylines])
        place = np.arange(columns)[:, None], np.minimum(hits, count - 1)
        papers = shading.bands_of(self._relief, _sampled(self._losses, x[place], y[place]))
        papers[hits == 0] = Paper.WALL
        floor = front * self._depth_scale - _PLINTH * self._height_scale
        papers[(hits == count) | (ups < floor[:, None]) | (back <= front)[:, None]] = Paper.PLAIN
        return papers.T

    def _depths(self, across: Vector) -> tuple[Vector, Vector]:
        """Where each column's line of sight enters the block, and where it leaves."""
        cos, sin, sides = self._cos or 1e-12, self._sin or 1e-12, np.array([[-1], [1]])
        by_x = np.sort((across * cos - sides * self._length) / sin, axis=0)
        by_y = np.sort((sides - across * sin) / cos, axis=0)
        return np.maximum(by_x[0], by_y[0]), np.minimum(by_x[1], by_y[1])


def _heights(losses: Matrix) -> Matrix:
    """From 0 to 1. Above the median it is logarithmic, so that a steep wall leaves the floor a shape."""
    if np.isnan(losses).all():
        return np.zeros(losses.shape)
    above = np.nan_to_num(losses / 2 - np.nanmin(losses) / 2)  # halved, so that it cannot overflow
    if not above.any():
        return above
    heights: Matrix = np.log1p(np.minimum(above / np.median(above[above > 0]), 1e100))
    heights /= heights.max()
    return heights


def _sampled(values: Matrix, x: Vector, y: Vector) -> Vector:
    """Interpolates between the nearest four. Beyond an edge, the edge's values go on."""
    rows, columns = values.shape
    across = np.clip(np.nan_to_num((x + 1) / 2 * columns - 0.5), 0, columns - 1.001)
    down = np.clip(np.nan_to_num((1 - y) / 2 * rows - 0.5), 0, rows - 1.001)
    left, top = across.astype(int), down.astype(int)
    across, down, first, flat = across - left, down - top, top * columns + left, values.ravel()
    upper = flat[first] * (1 - across) + flat[first + 1] * across
    lower = flat[first + columns] * (1 - across) + flat[first + columns + 1] * across
    found: Vector = upper * (1 - down) + lower * down
    return found
