"""Turns any floats at all into the few whole-dot segments that plotext can safely draw."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.charts.axes import Axis
from gdtui.optim.linalg import Matrix, Vector
from gdtui.tui.drawing.gate import Dots, draw_segments
from gdtui.tui.drawing.grid import Bytes
from gdtui.tui.drawing.strokes import DOT_BITS

# A tangle of more segments than this is drawn as all its points and a sample of its lines.
MAX_SEGMENTS = 300
_FAR = 1e9


class Viewport(NamedTuple):
    """A canvas of cells, each 2 dots wide and 4 tall, and the ranges that it shows."""

    x: Axis
    y: Axis
    columns: int
    rows: int

    def blank(self) -> Bytes:
        return np.zeros((self.rows, self.columns), np.uint8)

    @property
    def corner(self) -> Vector:
        return np.array([2 * self.columns - 1e-6, 4 * self.rows - 1e-6])

    def dots(self, x: Vector, y: Vector) -> Matrix:
        """Places in dots from the top left. Far ones are brought nearer along their bearing."""
        shares = np.empty((len(x), 2), order="F")  # numpy is slow along an axis of two
        shares[:, 0], shares[:, 1] = self.x.shares(x), 1 - self.y.shares(y)
        if not np.abs(shares).max(initial=0) < _FAR:
            shares = np.clip(shares, -1e305, 1e305)
            shares /= np.maximum(1, np.abs(shares).max(axis=1, keepdims=True) / _FAR)
        return self._in_dots(shares)

    def _in_dots(self, shares: Matrix) -> Matrix:
        # The margin keeps a value on an axis's very end inside, whatever the rounding.
        return shares * (self.corner - 2e-4) + 1e-4

    def inside(self, dots: Matrix) -> NDArray[np.bool_]:
        within = (dots >= 0) & (dots <= self.corner)
        return within[:, 0] & within[:, 1]

    def cells(self, dots: Matrix) -> tuple[Dots, Dots]:
        """The rows and columns of those dots that are inside."""
        inside = self.inside(dots)
        return dots[:, 1][inside].astype(np.int64) >> 2, dots[:, 0][inside].astype(np.int64) >> 1

    def nearest_cell(self, x: float, y: float) -> tuple[int, int, bool]:
        """Its column and row, and whether the point is in it. What is undefined counts as high up."""
        shares = np.array([self.x.shares(x), 1 - self.y.shares(y)])
        across, down = self._in_dots(np.clip(np.nan_to_num(shares), 0, 1)).astype(np.int64).tolist()
        return across // 2, down // 4, bool((np.abs(shares - 0.5) <= 0.5 + 1e-9).all())


def point_patterns(view: Viewport, dots: Matrix) -> Bytes:
    """The braille patterns of those dots that are inside."""
    canvas, (x, y) = view.blank(), dots[view.inside(dots)].astype(np.int64).T
    np.bitwise_or.at(canvas, (y >> 2, x >> 1), DOT_BITS[y & 3, x & 1])
    return canvas


def line_patterns(view: Viewport, dots: Matrix) -> Bytes:
    """The braille patterns of a line through `dots`. It breaks at NaN, and is clipped at the edges."""
    inside = view.inside(dots)
    series = len(dots) > 8 and bool(inside.all() and (np.diff(dots[:, 0]) >= 0).all())
    if series:
        dots = _extremes(dots.astype(np.int64)).astype(float)
        inside = np.ones(len(dots), bool)
    x, y = (np.where(inside, each, -2).astype(np.int64) for each in dots.T)
    canvas = point_patterns(view, dots)

    within = inside[:-1] & inside[1:]
    # Between neighbouring dots there is nothing more to draw.
    wanted = within & ((np.abs(x[1:] - x[:-1]) > 1) | (np.abs(y[1:] - y[:-1]) > 1))
    if not within.all():
        wanted |= ~within & _may_cross(view, dots)
    firsts = np.flatnonzero(wanted)
    if len(firsts) > MAX_SEGMENTS and not series:
        # In a dense cloud the points are the picture, and a few lines do.
        firsts = firsts[:: 1 + len(firsts) // (MAX_SEGMENTS if len(dots) < 1000 else MAX_SEGMENTS // 4)]
    whole, cut = firsts[within[firsts]], firsts[~within[firsts]]
    segments = np.array([x[whole], y[whole], x[whole + 1], y[whole + 1]]).T
    if len(cut):
        segments = np.concatenate([segments, _clipped(view, dots[cut], dots[cut + 1])])
    if len(segments):
        draw_segments(canvas, segments)
    return canvas


def _may_cross(view: Viewport, dots: Matrix) -> NDArray[np.bool_]:
    """For each segment: its ends are not both beyond one edge, and one of them is near the canvas.

    A diverging run crosses from far on one side to far on the other, and would paint everything over.
    """
    x, y = dots[:, 0] / view.corner[0] - 0.5, dots[:, 1] / view.corner[1] - 0.5
    near = (np.abs(x) < 2) & (np.abs(y) < 2)
    possible: NDArray[np.bool_] = near[:-1] | near[1:]
    for beyond in (x < -0.5, x > 0.5, y < -0.5, y > 0.5):
        possible &= ~(beyond[:-1] & beyond[1:])
    return possible


def _extremes(dots: Dots) -> Dots:
    """The first, lowest, highest and last dot of each column, which draw the same line, spikes and all."""
    firsts = np.flatnonzero(np.diff(dots[:, 0], prepend=-1))
    y = dots[:, 1]
    lasts = np.append(firsts[1:], len(y)) - 1
    heights = np.column_stack(
        [y[firsts], np.minimum.reduceat(y, firsts), np.maximum.reduceat(y, firsts), y[lasts]]
    )
    return np.column_stack([np.repeat(dots[firsts, 0], 4), heights.ravel()])


def _clipped(view: Viewport, starts: Matrix, ends: Matrix) -> Dots:
    """The parts of segments that lie on the canvas (Liang and Barsky, 1984)."""
    moves = ends - starts
    moves[moves == 0] = 1e-30
    near, far = -starts / moves, (view.corner - starts) / moves
    enter = np.maximum(0, np.minimum(near, far).max(axis=1, keepdims=True))
    leave = np.minimum(1, np.maximum(near, far).min(axis=1, keepdims=True))
    parts = np.concatenate([starts + enter * moves, starts + leave * moves], axis=1)[(enter <= leave)[:, 0]]
    whole: Dots = np.clip(parts, 0, np.tile(view.corner, 2)).astype(np.int64)
    return whole
