"""The second-order model at a point, and whether the loss bears it out."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import RANK_CUTOFF, TINY, Matrix, Vector, balanced, norm, solve
from gdtui.optim.problems.design import has_lost_curvature
from gdtui.optim.verdicts.probe import Probe

# The distances, in units, at which the model is held against the loss.
_RADII = (1e-12, 1e-9, 1e-6, 1e-3)
# The model is tested this many of its own steps away, where that of x³ has the wrong sign.
_BEYOND = 4
# The share of the gradient that may lie along directions with no curvature, and still be rounding.
_UNMET = 1e-6
# A weight's term in a score is as good as 0 below this share of the largest.
_SCORES_ERROR = 1e-10


class Quadratic:
    """Where the derivatives are not finite, the model has no curvature and no level point."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        _, self.g = probe.problem.evaluate_before_hessian(probe.w)
        H = probe.problem.hessian(probe.w)
        self.H: Matrix = np.where(np.abs(H) > TINY, H, 0.0) if np.isfinite(H).all() else np.zeros_like(H)
        solution = solve(self.H, self.g)
        self.jump: Vector = -solution.x  # Newton's step
        self.unmet, self.rank = solution.unmet, solution.rank
        self.gain = abs(float(self.g @ self.jump)) / 2  # the change in the loss that it promises

    @cached_property
    def _spectrum(self) -> tuple[Vector, Matrix, Vector]:
        scaled, scale = balanced(self.H)
        values, vectors = np.linalg.eigh(scaled)
        return np.where(np.abs(values) > RANK_CUTOFF * np.abs(values).max(), values, 0.0), vectors, scale

    @property
    def curvatures(self) -> Vector:
        """Along each of the axes."""
        return self._spectrum[0]

    @property
    def axes(self) -> Matrix:
        """Columns along which the model is a sum of parabolas."""
        _, vectors, scale = self._spectrum
        return vectors * scale[:, None]

    @property
    def coordinates(self) -> Matrix:
        """Columns that give an offset's share of each curved axis."""
        values, vectors, scale = self._spectrum
        return (vectors / scale[:, None])[:, values != 0]

    @cached_property
    def _jittered(self) -> list[tuple[Vector, Vector]]:
        """Points that differ from w by rounding, as their offsets and the changes in the gradient."""
        probe = self.probe
        pairs = [
            (offset, probe.problem.gradient_at(probe.w + offset) - self.g) for offset in probe.jitters(3)
        ]
        return [(offset, change) for offset, change in pairs if np.isfinite(change).all()]

    @cached_property
    def blur(self) -> Vector:
        """How far rounding moves the model's level point, in each weight."""
        shifts = [np.abs(offset - solve(self.H, change).x) for offset, change in self._jittered]
        blur: Vector = 8 * np.max([np.zeros_like(self.g), *shifts], axis=0)
        if self.probe.problem.model:
            sizes = np.sqrt(np.abs(self.H.diagonal()))
            error = _SCORES_ERROR * (sizes * np.abs(self.probe.w)).max()
            blur += np.where(sizes > 0, error / sizes, 0.0)
        return blur

    @property
    def has_level_point(self) -> bool:
        """False if the loss slopes in a direction where nothing curves to meet it."""
        if not np.isfinite(self.jump).all():
            return False
        if not has_lost_curvature(self.probe.problem, self.rank):
            return True
        units = self.probe.units
        slope = norm(self.unmet * units)
        if slope <= _UNMET * norm(self.g * units):
            return True
        # Across a kink the gradient changes by as much as its size, which is no rounding error.
        errors = [norm(change * units) for _, change in self._jittered]
        return slope <= 8 * max(errors, default=0) and not self.probe.has_kink()

    @cached_property
    def firm(self) -> NDArray[np.bool_]:
        """For each axis, whether the loss curves both ways along it as the model says."""
        probe, firm = self.probe, np.zeros(len(self.g), bool)
        unit_lengths = 1 / np.abs(self.axes / probe.units[:, None]).max(axis=0)
        telling = max(_BEYOND**2 * self.gain, probe.clear_rise)
        shortest = np.sqrt(2 * telling / np.abs(self.curvatures))
        for radius in _RADII:
            untested = np.flatnonzero(~firm & (self.curvatures != 0))
            if not len(untested):
                break
            lengths = np.maximum(shortest, radius * unit_lengths)[untested]
            offsets = (self.axes[:, untested] * lengths).T
            promised = self.curvatures[untested] * lengths**2 / 2
            seen = np.array([probe.changes(self.jump + way * offsets) for way in (1, -1)])
            kept = (seen - self.g @ self.jump / 2) / promised
            firm[untested] = (np.abs(kept - 1) < 0.5).all(axis=0)
        return firm
