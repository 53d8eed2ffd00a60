"""The loss near one step, beside its Taylor models."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Matrix, Vector, norm
from gdtui.optim.problems.objective import Objective

# Above this many weights, differences of the gradient are cheaper than the Hessian.
_MANY_WEIGHTS = 100


class Profile(NamedTuple):
    """Along w + α s."""

    alpha: Vector
    loss: Vector
    first_order: Vector
    second_order: Vector


def curvature_within(problem: Objective, w: Vector, axes: Matrix) -> Matrix:
    """The Hessian as seen along the rows of `axes`."""
    if problem.dimension <= _MANY_WEIGHTS:
        return axes @ problem.hessian(w) @ axes.T
    rows = []
    for axis in axes:
        h = 1e-5 * (1 + norm(w)) / (norm(axis) or 1.0)
        rows.append(axes @ (problem.gradient_at(w + h * axis) - problem.gradient_at(w - h * axis)) / (2 * h))
    return np.array(rows)


def profile(problem: Objective, w: Vector, s: Vector, alpha: Vector) -> Profile:
    loss, g = problem.evaluate(w)
    line = loss + alpha * (g @ s)
    bend = curvature_within(problem, w, s[None])[0, 0]
    return Profile(alpha, problem.plane(w, s[None])(alpha[:, None]), line, line + alpha**2 * bend / 2)


def model_ellipse(g: Vector, H: Matrix, points: int = 97) -> Matrix | None:
    """Offsets from w to the quadratic model's contour through w, in two dimensions. None unless H > 0."""
    if not np.isfinite(H).all():
        return None
    values, vectors = np.linalg.eigh(H)
    if values[0] <= 0:
        return None
    # In coordinates that make the model round, its contour is a circle through the origin.
    centre = -(g @ vectors) / np.sqrt(values)
    angles = np.arctan2(-centre[1], -centre[0]) + np.linspace(0, 2 * np.pi, points)
    circle = centre + norm(centre) * np.column_stack([np.cos(angles), np.sin(angles)])
    offsets: Matrix = (circle / np.sqrt(values)) @ vectors.T
    return offsets


def main_directions(path: Matrix) -> tuple[Matrix, float]:
    """The two orthonormal rows along which a path spreads most, and their share of its spread."""
    centred = path - path.mean(axis=0)
    centred = centred / (np.abs(centred).max() or 1.0)
    # The faint axes settle the plane while the path is still a point or a line.
    _, sizes, rows = np.linalg.svd(
        np.vstack([centred, np.eye(2, path.shape[1]) * [[2e-9], [1e-9]]]), full_matrices=False
    )
    axes = rows[:2] * np.where(rows[:2] @ (path[-1] - path[0]) < 0, -1, 1)[:, None]
    return axes, float((sizes[:2] ** 2).sum() / (sizes**2).sum())
