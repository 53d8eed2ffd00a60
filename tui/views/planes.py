"""The plane through weight space that a path chart shows, and the window on it."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Matrix, Vector
from gdtui.tui.drawing.axes import Axis, tight


class Plane(NamedTuple):
    origin: Vector  # square to the axes
    axes: Matrix  # one or two orthonormal rows
    title: str
    notes: tuple[str, ...] = ()  # ways to say what the plane leaves out, the longest first

    @staticmethod
    def through(point: Vector, axes: Matrix, title: str, notes: tuple[str, ...] = ()) -> "Plane":
        return Plane(point - (axes @ point) @ axes, axes, title, notes)

    @property
    def key(self) -> bytes:
        return self.origin.tobytes() + self.axes.tobytes()

    def project(self, points: Matrix) -> Matrix:
        # An overflowed weight must not turn the other coordinates into NaN.
        return np.minimum(np.maximum(points, -1e300), 1e300) @ self.axes.T


class Window(NamedTuple):
    """A centre, and how far the view must reach from it each way."""

    x: float
    y: float
    across: float
    up: float

    @staticmethod
    def around(points: Matrix, margin: float, least: float) -> "Window":
        points = points[(np.abs(points) < 1e100).all(axis=1)]
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(2),) * 2
        centre, reach = (low + high) / 2, np.maximum((high - low) / 2 * margin, least)
        return Window(float(centre[0]), float(centre[-1]), float(reach[0]), float(reach[-1]))

    def zoomed(self, factor: float) -> "Window":
        size = max(self.across, self.up) * factor
        if not 1e-9 * max(abs(self.x), abs(self.y), 1e-90) < size < 1e101:
            return self
        return self._replace(across=self.across * factor, up=self.up * factor)

    def axes(self, columns: int, rows: int) -> tuple[Axis, Axis]:
        """Axes on which a circle looks round: a cell is twice as tall as it is wide."""
        cell = max(self.across / columns, self.up / (2 * rows), 1e-11 * max(abs(self.x), abs(self.y)))
        across, up = cell * columns, cell * 2 * rows
        return tight(self.x - across, self.x + across), tight(self.y - up, self.y + up)
