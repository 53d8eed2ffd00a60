"""The part of a plane that a chart shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.charts.axes import NARROWEST, Axis, round_up, tight
from gdtui.optim.charts.planes import Plane
from gdtui.optim.linalg import Matrix, Vector, norm
from gdtui.optim.problems.objective import Objective
from gdtui.optim.wording import brief

# No window reaches further, so that its size cannot overflow.
FURTHEST = 1e200
_LONGEST = 1.5
_MOST_WIDENING = 12


class Window(NamedTuple):
    """A centre, and how far the view must reach from it each way. On a line, y repeats x."""

    x: float
    y: float
    across: float
    up: float
    is_stretched: bool = False  # each axis has a scale of its own

    @staticmethod
    def around(points: Matrix, margin: float = 1.0, least: float | Vector = 0.0) -> "Window":
        points = points[(np.abs(points) < FURTHEST).all(axis=1)]
        if not len(points):
            points = np.zeros((1, 2))
        low, high = points.min(axis=0), points.max(axis=0)
        centre, reach = (low + high) / 2, np.maximum((high - low) / 2 * margin, least)
        return Window(float(centre[0]), float(centre[-1]), float(reach[0]), float(reach[-1]))

    @staticmethod
    def union(windows: Sequence["Window"]) -> "Window":
        if len(set(windows)) == 1:
            return windows[0]
        whole = Window.around(np.vstack([window.corners for window in windows]))
        return whole._replace(is_stretched=all(window.is_stretched for window in windows))

    @property
    def corners(self) -> Matrix:
        return np.array([[self.x - self.across, self.y - self.up], [self.x + self.across, self.y + self.up]])

    @property
    def size(self) -> float:
        return max(self.across, self.up)

    @property
    def shape(self) -> float:
        """How many times as wide as tall to draw it, where that is free to choose."""
        return 1.0 if self.is_stretched else min(max(self.across / self.up, 1 / _LONGEST), _LONGEST)

    def holds(self, points: Matrix) -> NDArray[np.bool_]:
        is_abreast: NDArray[np.bool_] = np.abs(points[:, 0] - self.x) <= self.across
        is_level: NDArray[np.bool_] = np.abs(points[:, -1] - self.y) <= self.up
        return is_abreast & is_level

    def widened(self, points: Matrix) -> "Window":
        """To hold some points too, unless they are so far out that the rest would be lost."""
        if self.holds(points).all() or not self.zoomed(_MOST_WIDENING).holds(points).all():
            return self
        wider = Window.around(np.vstack([self.corners, points[:, [0, -1]]]), 1.15)
        return wider._replace(is_stretched=self.is_stretched)

    def zoomed(self, factor: float) -> "Window":
        if not 1e-9 * max(abs(self.x), abs(self.y), 1e-90) < self.size * factor < FURTHEST:
            return self
        return self._replace(across=self.across * factor, up=self.up * factor)

    def axes(self, width: float, height: float) -> tuple[Axis, Axis]:
        """For a canvas of this shape. Unless the window is stretched, a circle on them looks round."""
        across, up = self.across, self.up
        if not self.is_stretched:
            unit = max(across / width, up / height, NARROWEST * max(abs(self.x), abs(self.y)))
            across, up = unit * width, unit * height
        return tight(self.x - across, self.x + across), tight(self.y - up, self.y + up)


class Shot(NamedTuple):
    plane: Plane
    window: Window


def home_window(problem: Objective, plane: Plane, start: Vector, minima: Sequence[Vector]) -> Window:
    """What is worth showing before any step: the start, and where it might lead."""
    if problem.window is not None:
        corners = problem.window
        beyond_start = start + (start - corners.mean(axis=0)) / 10
        return Window.around(plane.project(np.vstack([corners, beyond_start])))
    points = plane.project(np.array([start, *filter(plane.holds, _nearer(minima, start, problem))]))
    spread = np.ptp(points, axis=0)
    if problem.has_uneven_units and spread.all():  # to one scale, its valley would be a hair
        return Window.around(points, 2.5)._replace(is_stretched=True)
    if problem.model and spread.any():
        return Window.around(points, 1.6, max(problem.reach(start) / 2, float(spread.max()) / 3))
    if problem.model:
        return Window.around(points, 1, round_up(2 * problem.reach(start)))
    if spread.any():
        return Window.around(points, 2.5 if len(points) == 2 else 1.5, float(spread.max()) / 2)
    return Window.around(points, 1, 2 * max(1.0, float(np.abs(points).max())))


def _nearer(minima: Sequence[Vector], start: Vector, problem: Objective) -> list[Vector]:
    """Without those that a search leapt to from afar, as it can on a periodic loss."""
    distances = [norm(minimum - start) for minimum in minima]
    furthest = _MOST_WIDENING * max(problem.reach(start), min(distances, default=0.0))
    return [minimum for minimum, distance in zip(minima, distances, strict=True) if distance <= furthest]


def stretch_note(plane: Plane, x: Axis, y: Axis, width: float, height: float) -> str:
    """Says which axis is drawn to a larger scale than the other, if one is."""
    decades = np.log10((x.high - x.low) / width) - np.log10((y.high - y.low) / height)
    if not abs(decades) > 0.05:
        return ""
    factor = brief(10 ** min(abs(decades), 300), 2 if abs(decades) < 0.5 else 1)
    return f"{plane.names[int(decades > 0)]} stretched ×{factor}"
