"""The plane through weight space that a path is drawn on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Matrix, Vector, norm
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import thinning
from gdtui.optim.studies.local import main_directions

# Beyond this, a point says nothing of the path's direction, and its square could overflow.
_FAR = 1e100
# A point counts as in a plane if it is off it by less than this share of its own size.
_IN_PLANE = 1e-6


class Plane(NamedTuple):
    origin: Vector  # square to the axes
    axes: Matrix  # one or two orthonormal rows
    names: tuple[str, ...]  # of the axes
    title: str
    notes: tuple[str, ...] = ()  # ways to say what the plane leaves out, the longest first

    @staticmethod
    def through(point: Vector, axes: Matrix, names: Sequence[str], title: str, *notes: str) -> "Plane":
        return Plane(point - (axes @ point) @ axes, axes, tuple(names), title, notes)

    @property
    def key(self) -> bytes:
        return self.origin.tobytes() + self.axes.tobytes()

    def project(self, points: Matrix) -> Matrix:
        # An overflowed weight must not turn the other coordinates into NaN.
        return np.minimum(np.maximum(points, -1e300), 1e300) @ self.axes.T

    def holds(self, point: Vector) -> bool:
        return norm(point - self.origin - (self.axes @ point) @ self.axes) <= _IN_PLANE * (1 + norm(point))

    def spots(self, points: Sequence[Vector], losses: Sequence[float]) -> list[list[float]]:
        """Where on a chart those of the points are that lie in the plane. On a line, their losses are y."""
        pairs = zip(points, losses, strict=False)
        return [[*(self.axes @ w).tolist(), loss][:2] for w, loss in pairs if self.holds(w)]


def choose_plane(run: Run, step: int, pair: Sequence[int], minima: Sequence[Vector]) -> Plane:
    """That of a `pair` of weights if one is given, and else the plane that shows the run best."""
    problem, start = run.problem, run.start
    if problem.dimension <= 2 or pair:
        return _pair_plane(problem, pair or range(problem.dimension), start, minima)
    if has_goal(start, minima):
        return plane_towards(minima[0], problem, start)
    return main_plane(run, step)


def has_goal(start: Vector, minima: Sequence[Vector]) -> bool:
    """Whether a minimum is known, apart from the start."""
    return bool(minima) and norm(minima[0] - start) > _IN_PLANE * (1 + norm(start))


def settled_step(run: Run, step: int) -> int:
    """How much of the path decides its main plane. It grows by doubling, so that the plane holds still."""
    return min(run.last, 1 << max(0, (step + 1).bit_length() - 1))


def main_plane(run: Run, step: int) -> Plane:
    """The plane in which the path spreads most."""
    known = settled_step(run, step)
    path = run.history.w[thinning(0, known)]
    path = path[np.abs(path).max(axis=1) < _FAR] if np.abs(run.start).max() < _FAR else path[:1]
    axes, share = main_directions(path)
    notes = f"they hold {share:.0%} of its spread", f"{share:.0%} of its spread", f"{share:.0%}"
    names = "main direction", "second direction"
    return Plane.through(path[-1], axes, names, "Path: main directions", *notes)


def _pair_plane(problem: Objective, pair: Sequence[int], start: Vector, minima: Sequence[Vector]) -> Plane:
    axes = (np.arange(problem.dimension) == np.array(pair)[:, None]).astype(float)
    names = [problem.weights[i] for i in pair]
    if problem.dimension == 1:
        return Plane.through(start, axes, names, f"Path: loss against {names[0]}")
    if problem.dimension == 2:
        return Plane.through(start, axes, names, f"Path: {names[1]} against {names[0]}")
    anchor, where = (minima[0], "minimum") if minima else (start, "start")
    notes = f"other weights as at the {where}", f"through the {where}", f"at the {where}"
    return Plane.through(anchor, axes, names, f"Slice: {names[1]} against {names[0]}", *notes)


def plane_towards(minimum: Vector, problem: Objective, start: Vector) -> Plane:
    """It holds the start, the minimum and the first way downhill, so distances among those are true."""
    towards = (minimum - start) / norm(minimum - start)
    downhill = -problem.gradient_at(start)
    sideways = downhill - (downhill @ towards) * towards
    if not norm(sideways) > _IN_PLANE * norm(downhill):  # the way down is straight, so any side will do
        sideways = np.where(np.arange(len(start)) == np.abs(towards).argmin(), 1.0, 0.0)
        sideways -= (sideways @ towards) * towards
    count = f"{problem.dimension:,} weights"
    return Plane.through(
        minimum,
        np.array([towards, sideways / norm(sideways)]),
        ("towards the minimum", "sideways"),
        "Path in a slice",
        f"of {count}, through start and minimum",
        "through start and minimum",
        "through the minimum",
    )
