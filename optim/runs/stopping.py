"""The events that end a stage or a run."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Vector, norm
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.runs.history import History

HUGE = 1e100
LONGEST_CYCLE = 8
# A point is met again if it is this near, as a share of the step.
_CYCLE_TOLERANCE = 1e-8
# With a memory or a schedule, a cycle must close this many steps in a row.
_REPEATS = 3
# A mini-batch stage may stop only when this many steps in a row were small.
_CALM_STEPS = 256
# A mini-batch stage pays for the full gradient, to test `until`, once in so many rows' worth of steps.
_UNTIL_ROWS = 10_000
# A point whose shadow is shorter than this is surely within bounds.
_SAFE_SHADOW = 1e90


class Ending(NamedTuple):
    cause: str  # blown, stopped, cycled, steps, until, or the verdict of a Halt
    period: int = 0  # of a cycle
    reason: str = ""  # of a Halt
    timed_out: bool = False


def blown(w: Vector, loss: float, grad_norm: float) -> bool:
    """Whether a point is out of bounds or outside the domain."""
    return not (np.abs(w).max() <= HUGE and abs(loss) <= HUGE and grad_norm < math.inf)


class Watch:
    """Follows one stage step by step, and says when it should end. Every stop test is here."""

    def __init__(self, stepper: Stepper, tol: float, is_last: bool, history: History, taken: int) -> None:
        """The stage has taken the last `taken` steps of `history`."""
        self._stepper, self._taken = stepper, taken
        self._steps, self._until = stepper.values["steps"], stepper.values["until"] or 0.0
        # A stage that hands over on its own terms does so whatever δ is.
        self._tol = tol if is_last or (self._steps is None and not self._until) else 0.0
        self._is_sampled = stepper.batches is not None
        self._until_stride = 1 + stepper.problem.rows // _UNTIL_ROWS if self._is_sampled else 1
        self._forgets = stepper.memory is None and stepper.replays
        # Only with no memory and no schedule does one return to a point prove a cycle.
        self._repeats = 1 if self._forgets and not stepper.values["schedule"] else _REPEATS
        # A point's shadow on any direction that is unlikely to be square to a cycle is quick to compare.
        dimension, k = stepper.problem.dimension, history.length - 1
        self._direction = np.cos(np.arange(dimension) + 0.7) / math.sqrt(dimension)
        recent = history.w[max(0, k + 1 - LONGEST_CYCLE - _REPEATS) : k + 1].copy()
        self._points: deque[Vector] = deque(recent, LONGEST_CYCLE + _REPEATS)
        self._shadows: deque[float] = deque((recent @ self._direction).tolist(), LONGEST_CYCLE)
        self._slope = float(history.grad_norm[k])
        is_small = history.step_norm[k + 1 - min(taken, _CALM_STEPS) : k + 1] < tol
        self._calm = int(np.cumprod(is_small[::-1]).sum())  # small steps in a row

    def at_start(self, w: Vector, slope: float) -> Ending | None:
        if self._until and self._is_below_until(w, slope):
            return Ending("until")
        return Ending("steps") if self._steps == 0 else None

    def after(self, w: Vector, size: float, eta: float, loss: float, slope: float) -> Ending | None:
        """After a step of length `size` to w. A mini-batch step's `loss` and `slope` are not looked at."""
        self._taken += 1
        shadow = float(w.dot(self._direction))
        if self._is_sampled:
            loss = slope = 0.0
        if not (abs(shadow) < _SAFE_SHADOW and abs(loss) <= HUGE and slope < math.inf) and blown(
            w, loss, slope
        ):
            return Ending("blown")
        if self._until and self._is_below_until(w, slope):
            return Ending("until")
        if self._tol:
            rest = (
                self._calmed(w, size, eta) if self._is_sampled else self._settled(w, shadow, size, eta, slope)
            )
            if rest:
                return rest
        return Ending("steps") if self._taken == self._steps else None

    def _is_below_until(self, w: Vector, slope: float) -> bool:
        if self._taken % self._until_stride:
            return False
        return bool((self._full_slope(w) if self._is_sampled else slope) < self._until)

    def _full_slope(self, w: Vector) -> float:
        return norm(self._stepper.problem.gradient_at(w))

    def _calmed(self, w: Vector, size: float, eta: float) -> Ending | None:
        self._calm = self._calm + 1 if size < self._tol else 0
        if self._calm < _CALM_STEPS or self._taken % _CALM_STEPS:
            return None
        return Ending("stopped") if _push(eta, self._full_slope(w)) < self._tol else None

    def _settled(self, w: Vector, shadow: float, size: float, eta: float, slope: float) -> Ending | None:
        slope_before, self._slope = self._slope, slope
        self._points.append(w)
        # Momentum makes a zero step each time it turns round, so the gradient's step must be small too.
        if size < self._tol and (self._forgets or _push(eta, slope_before) < self._tol):
            return Ending("stopped")
        near = _CYCLE_TOLERANCE * size + 1e-15 * abs(shadow)  # the second part is the shadow's rounding
        low, high, may_be_cycle = shadow - near, shadow + near, False
        for earlier in self._shadows:
            if low <= earlier <= high:
                may_be_cycle = True
        self._shadows.append(shadow)
        return self._cycle(size) if may_be_cycle else None

    def _cycle(self, size: float) -> Ending | None:
        points, repeats = self._points, self._repeats
        for period in range(1, min(LONGEST_CYCLE, self._taken - repeats + 1) + 1):
            gaps = (norm(points[-1 - i] - points[-1 - i - period]) for i in range(repeats))
            if all(gap < _CYCLE_TOLERANCE * size for gap in gaps):
                is_rounding = period == 1 or size <= 64 * np.spacing(np.abs(points[-1]).max())
                return Ending("stopped") if is_rounding else Ending("cycled", period)
        return None


def _push(eta: float, slope: float) -> float:
    """The length of a plain step along the gradient. A user's optimizer may have no η."""
    return slope if math.isnan(eta) else eta * slope
