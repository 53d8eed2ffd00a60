"""A line that grows with the cursor. Only its newest piece is drawn anew, so long runs cost no more."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gdtui.optim.charts.scales import Extent
from gdtui.optim.linalg import Vector
from gdtui.tui.drawing.grid import Bytes
from gdtui.tui.drawing.raster import Viewport, line_patterns, point_patterns

T = TypeVar("T")
# The x and y of the line from one step to another, both included.
Points = Callable[[int, int], tuple[Vector, Vector]]

_WAYPOINTS = (4096, 256, 16)
_LONGEST_PART = 1 << 16
_REMEMBERED = 48
_CLEAR_GAP = 5  # dots from the iterate before, at which one stands clear


class Prefix(Generic[T]):
    """A summary of steps 0 to k, built from the nearest one that is remembered.

    On a long jump it also keeps waypoints just before k, so that stepping back finds one close by.
    """

    def __init__(self, part: Callable[[int, int], T], join: Callable[[T, T], T]) -> None:
        self._part, self._join = part, join
        self._known: dict[int, T] = {}

    def upto(self, k: int) -> T:
        known = self._known
        done = max((j for j in known if j <= k), default=-1)
        total = known.get(done)
        stops = {*range(_LONGEST_PART, k, _LONGEST_PART), *(k - k % size for size in _WAYPOINTS), k}
        for stop in sorted(stop for stop in stops if stop > done):
            part = self._part(max(0, done), stop)
            total = known[stop] = part if total is None else self._join(total, part)
            done = stop
        if len(known) > _REMEMBERED:
            # The most useless is far from k and not round: j & -j is the largest power of 2 that divides j.
            del known[max(known, key=lambda j: abs(k - j) / ((j & -j) or math.inf))]
        assert total is not None
        return total


class Layer(NamedTuple):
    patterns: Bytes
    iterates: Bytes  # those that stand clear of the one before

    def __or__(self, other: "Layer") -> "Layer":
        return Layer(self.patterns | other.patterns, self.iterates | other.iterates)


class Trace:
    def __init__(self, points: Points, series: bool) -> None:
        """A series runs from left to right. Its iterates stand clear only if they do so sideways."""
        self.points, self._series = points, series
        self._heights = Prefix(lambda a, b: Extent.of(points(a, b)[1]), Extent.__or__)
        self._layers: dict[Viewport, Prefix[Layer]] = {}

    def extent(self, k: int) -> Extent:
        return self._heights.upto(k)

    def layer(self, view: Viewport, k: int) -> Layer:
        if view not in self._layers:
            if len(self._layers) > 2:
                del self._layers[next(iter(self._layers))]
            self._layers[view] = Prefix(partial(_draw, self.points, self._series, view), Layer.__or__)
        return self._layers[view].upto(k)


def _draw(points: Points, is_series: bool, view: Viewport, first: int, last: int) -> Layer:
    dots = view.dots(*points(first, last))
    gaps = np.abs(dots[1:] - dots[:-1])
    distances = gaps[:, 0] if is_series else gaps.max(axis=1)
    clear = distances >= _CLEAR_GAP
    return Layer(line_patterns(view, dots), point_patterns(view, dots[1:][clear]))


class Traces:
    """A view's traces. Those that a frame does not ask for are let go, with the runs that they hold."""

    def __init__(self) -> None:
        self._old: dict[Hashable, Trace] = {}
        self._new: dict[Hashable, Trace] = {}

    def begin_frame(self) -> None:
        self._old, self._new = self._new, {}

    def get(self, key: Hashable, points: Points, series: bool = True) -> Trace:
        """`key` must hold all that `points` depends on."""
        self._new[key] = self._new.get(key) or self._old.get(key) or Trace(points, series)
        return self._new[key]
