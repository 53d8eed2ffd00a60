"""Looks around a stationary point that curvature cannot class."""

import numpy as np

from gdtui.optim.linalg import Matrix, Vector, norm
from gdtui.optim.problems.objective import Objective

_RADII = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)  # as shares of 1 + ‖w‖


class Probe:
    def __init__(self, problem: Objective, w: Vector, nearest: float = 0, slack: float = 0) -> None:
        """It looks no nearer than `nearest`, and takes a change within `slack` for none."""
        self._problem, self._w, self._loss = problem, w, problem.evaluate(w)[0]
        self._radii = sorted({max(nearest, share * (1 + norm(w))) for share in _RADII})
        # Terms of the loss may cancel, so its rounding error is measured.
        jitter = 1e-11 * np.abs(w) * np.random.default_rng(0).standard_normal((30, len(w)))
        self._noise = (
            slack + 1e-14 * abs(self._loss) + 4 * float(np.nanmax(np.abs(self._changes(jitter)), initial=0))
        )

    def _changes(self, offsets: Matrix) -> Vector:
        return self._problem.losses(self._w + offsets) - self._loss

    def rises(self, axes: Matrix) -> bool:
        """Whether the loss rises in the span of these columns, as near as rounding lets that be seen.

        It may stay level both ways along a line, as (x + y)² does, but not one way only, as exp(x) does.
        """
        directions, up = _directions(axes, 200), np.zeros(2, bool)
        for radius in self._radii:
            changes = self._changes(radius * directions)
            if (changes < -self._noise).any():
                return False
            if (up := ~(changes <= self._noise)).all():
                break
        forth, back = np.split(up, 2)
        return bool(up.any() and (forth == back).all())

    def falls_along_floor(self, soft: Matrix, inverse: Matrix) -> bool:
        """Whether a curved valley leads down. `inverse` is that of the Hessian across the soft axes."""
        for direction in _directions(soft, 4):
            for radius in self._radii:
                point = self._w + radius * direction
                for _ in range(3):
                    point = point - inverse @ self._problem.evaluate(point)[1]
                change = self._problem.evaluate(point)[0] - self._loss
                if change < -self._noise:
                    return True
                if change > self._noise:
                    break
        return False

    def is_gentler_around(self, g: Vector) -> bool:
        """Whether the slope is much less a little way off. Around a stationary point it is more."""
        offsets = self._radii[0] * _directions(np.eye(len(g)), 0)
        return all(norm(self._problem.evaluate(self._w + offset)[1]) < norm(g) / 2 for offset in offsets)


def _directions(axes: Matrix, mixtures: int) -> Matrix:
    """Unit vectors along each axis and along some mixtures of them, and then the same reversed."""
    units = (axes / np.linalg.norm(axes, axis=0)).T
    mixed = np.random.default_rng(0).standard_normal((mixtures, len(units))) @ units
    both = np.vstack([units, mixed / np.linalg.norm(mixed, axis=1)[:, None]])
    return np.vstack([both, -both])
