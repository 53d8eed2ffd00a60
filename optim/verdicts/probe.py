"""Looks at the loss along straight lines through a point."""

from enum import Enum
from functools import cached_property

import numpy as np

from gdtui.optim.linalg import TINY, Matrix, Vector
from gdtui.optim.problems.objective import Objective

# How far a line is followed, in units.
_RADII = np.array([1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.3, 1, 3])
# A rise must be this many times the rounding error. Less may be a pole, where that error is vast.
_CLEARLY = 300
# The two distances, in units, at which a kink is looked for. From the far one to the near one, a smooth bend
# shrinks to 1e-4 of itself and a kink's to 1e-2. The share that tells them apart lies between.
_KINK_RADII, _KINK_SHARE = (1e-6, 1e-4), 3e-3
# The distances, in units, by which a pole is approached, and the share of its last gain that each must match.
_POLE_RADII, _POLE_SHARE = (1e-4, 1e-6, 1e-8, 1e-10), 0.99
_LAST_PLACE = float(np.finfo(float).eps)


class Side(Enum):
    """What the loss first does on the way out from a point."""

    RISES = "rises"
    FALLS = "falls"
    LEVEL = "level"
    UNDEFINED = "undefined"


class Probe:
    def __init__(self, problem: Objective, w: Vector, units: Vector) -> None:
        self.problem, self.w, self.units = problem, w, units
        self.loss = problem.loss_at(w)

    @property
    def rounding(self) -> float:
        """The error in the loss if no terms cancel, which costs nothing to know."""
        return 4 * _LAST_PLACE * abs(self.loss) + TINY

    @cached_property
    def noise(self) -> float:
        """The error in the loss, measured, because its terms may cancel."""
        changes = np.abs(self.changes(self.jitters(4 if self.problem.convex else 16)))
        return self.rounding + 2 * float(changes[np.isfinite(changes)].max(initial=0))

    @property
    def clear_rise(self) -> float:
        return _CLEARLY * self.noise

    def jitters(self, count: int) -> Matrix:
        """Offsets that alter only the last digits of w."""
        sizes = 4 * _LAST_PLACE * np.maximum(np.abs(self.w), self.units)
        return sizes * np.cos(np.outer(np.arange(1, count + 1), 2.4 + np.arange(len(self.w))))

    def changes(self, offsets: Matrix) -> Vector:
        return self.problem.losses(self.w + offsets) - self.loss

    def side_of(self, change: float, least_rise: float = 0.0) -> Side:
        if np.isnan(change):
            return Side.UNDEFINED
        if change < -self.noise:
            return Side.FALLS
        return Side.RISES if change > max(self.clear_rise, least_rise) else Side.LEVEL

    def sized(self, direction: Vector) -> Vector:
        """The direction at a length of one unit."""
        scaled: Vector = direction / np.abs(direction / self.units).max()
        return scaled

    def side(self, direction: Vector, least_rise: float = 0.0, nearest: float = 0.0) -> Side:
        """The first thing that the loss does in a direction, no nearer than `nearest` units."""
        radii = np.maximum(_RADII, nearest)
        sides = (
            self.side_of(change, least_rise)
            for change in self.changes(np.outer(radii, self.sized(direction)))
        )
        return next((side for side in sides if side is not Side.LEVEL), Side.LEVEL)

    def has_kink(self) -> bool:
        """Whether the slope jumps here. A smooth bend shrinks as the square of the distance."""
        axes = np.diag(self.units)
        near, far = (np.abs(self.changes(r * axes) + self.changes(-r * axes)) for r in _KINK_RADII)
        return bool(((near > self.clear_rise) & (near > _KINK_SHARE * far)).any())

    def has_pole(self) -> bool:
        """Whether the loss drops without limit here, as log|x| does: each step nearer gains no less."""
        for axis in np.vstack([np.diag(self.units), -np.diag(self.units)]):
            losses = self.problem.losses(self.w + np.outer(_POLE_RADII, axis))
            gains = -np.diff(losses)
            is_real = gains[0] > _CLEARLY * _LAST_PLACE * abs(losses[0])
            if is_real and (gains[1:] > _POLE_SHARE * gains[:-1]).all():
                return True
        return False

    def is_out_of_range(self) -> bool:
        """Whether the arithmetic underflows or overflows here, so that a level loss means nothing."""
        try:
            with np.errstate(under="raise", over="raise"):
                self.problem.losses(self.w[None])
        except FloatingPointError:
            return True
        return 0 < abs(self.loss) < _CLEARLY * TINY
