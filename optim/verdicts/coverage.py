"""The ground that a run has covered, against which whatever is left is weighed.

Only shares of it are compared, so the units and the origin of a weight or of the loss decide nothing.
"""

import numpy as np

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.runs.run import Run

# What is left is little if it is below these shares: of each weight's range, and of the loss's.
NEAR_SHARE = 1e-2
LITTLE_SHARE = 1e-3
# Within this share of each range, a run is at a point and not only near it.
AT_SHARE = 1e-4
# A long run's range is taken from its first steps, and from as many again that are spread over the rest.
_MOST_POINTS = 1000
# A difference of this many units in the last place is rounding.
_LAST_PLACES = 64
# A range below this share of a weight says nothing about its scale.
_HARDLY = 1e-8


class Coverage:
    def __init__(self, run: Run, k: int) -> None:
        steps = np.arange(min(k + 1, _MOST_POINTS))
        if k >= _MOST_POINTS:
            steps = np.append(steps, np.linspace(_MOST_POINTS, k, _MOST_POINTS).astype(np.intp))
        first, last = run.loss(0), run.loss(k)
        # An excursion above or below both ends covers ground without coming any nearer.
        losses = run.history.loss[steps]
        strayed = (losses > max(first, last)) | (losses < min(first, last))
        self.w: Vector = run.history.w[k].copy()
        self._path = run.history.w[steps[~strayed]] - self.w
        self.ranges: Vector = np.ptp(self._path, axis=0)
        self.loss_range = max(first, last) - float(np.fmin.reduce(losses))
        self.rounding: Vector = _LAST_PLACES * np.spacing(np.abs(self.w))

    @property
    def units(self) -> Vector:
        """A telling distance for each weight: its range or, if it has hardly moved, its size."""
        # A weight that belongs at 0 still drifts, by the rounding error of the others.
        drift = _LAST_PLACES * np.spacing(self.ranges.max())
        sizes = np.where(np.abs(self.w) > drift, np.abs(self.w), 1.0)
        has_moved = self.ranges > np.maximum(_HARDLY * np.abs(self.w), drift)
        return np.where(has_moved, self.ranges, sizes)

    def shortfall(self, left: Vector, blur: Vector | float = 0.0) -> Vector:
        """What is left of each weight's way, as a share of its range. `blur` is what rounding hides."""
        return _shares(np.abs(left) - self.rounding - blur, self.ranges)

    def shortfall_along(self, directions: Matrix, left: Vector, blur: Vector | float = 0.0) -> Vector:
        """The same along each column of `directions`, which catches a valley that is tilted."""
        hidden = (self.rounding + blur) @ np.abs(directions)
        return _shares(np.abs(left @ directions) - hidden, np.ptp(self._path @ directions, axis=0))

    def is_steep(self, g: Vector) -> bool:
        """Whether this slope would change the loss markedly over a distance that counts as near."""
        return not self.is_little(float(np.abs(g) @ self.ranges) * NEAR_SHARE, 0.0)

    def is_little(self, gain: float, noise: float) -> bool:
        return gain <= LITTLE_SHARE * self.loss_range + noise


def _shares(parts: Vector, wholes: Vector) -> Vector:
    return np.where(parts <= 0, 0.0, parts / wholes)
