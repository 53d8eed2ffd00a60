"""The events that end a stage or a run. Each test takes numbers, or arrays of them for `scanning`."""

import math
from collections import deque
from typing import Any, NamedTuple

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
# How many points the stop tests look at.
LOOKS_BACK = LONGEST_CYCLE + _REPEATS
# A mini-batch stage may stop only when this many steps in a row were small.
_CALM_STEPS = 256
# A user's optimizer stops after so many small steps in a row, whatever g is, as a proximal one needs to.
_STILL_STEPS = 50
# On a table, rounding can keep Newton's step as long as this share of the largest weight.
_NEWTONS_BLUR = 1e-8
# A mini-batch stage pays for the full gradient, to test `until`, once in so many rows' worth of steps.
_UNTIL_ROWS = 10_000
# A point whose shadow is shorter than this is surely within bounds.
_SAFE_SHADOW = 1e90


class Ending(NamedTuple):
    cause: str  # blown, stopped, cycled, steps, until, or the verdict of a Halt
    period: int = 0  # of a cycle
    reason: str = ""  # of a Halt
    timed_out: bool = False

    @property
    def is_at_rest(self) -> bool:
        """Whether its steps or its gradient became small."""
        return self.cause in ("stopped", "until")


class Limits(NamedTuple):
    """What ends a stage."""

    steps: int | None
    until: float  # or 0
    tol: float  # or 0
    forgets: bool  # its rule has no memory
    repeats: int  # how many steps in a row a cycle must close
    blur: float  # the share of the largest weight below which a step may be all rounding, or 0
    direction: Vector  # unlikely to be square to a cycle, so that points' shadows on it can stand for them

    @staticmethod
    def of(stepper: Stepper, tol: float, is_last: bool) -> "Limits":
        steps, until = stepper.values["steps"], stepper.values["until"] or 0.0
        # A stage that hands over on its own terms does so whatever δ is.
        tol = tol if is_last or (steps is None and not until) else 0.0
        forgets, dimension = stepper.memory is None and stepper.replays, stepper.problem.dimension
        # Only with no memory and no schedule does one return to a point prove a cycle.
        repeats = 1 if forgets and not stepper.values["schedule"] else _REPEATS
        direction = np.cos(np.arange(dimension) + 0.7) / math.sqrt(dimension)
        blur = _NEWTONS_BLUR if stepper.stage.is_curved and stepper.problem.model else 0.0
        return Limits(steps, until, tol, forgets, repeats, blur, direction)

    def is_blurred(self, size: Any, largest_weight: Any, slope: Any, slope_before: Any) -> Any:
        """Whether a step is tiny beside w and has not lowered ‖g‖. Nearly collinear columns end so."""
        return (size < self.blur * largest_weight) & (slope >= slope_before)

    def is_spent(self, push: Any) -> Any:
        """Momentum makes a zero step each time it turns round, so the gradient's push must be short too."""
        return self.forgets or push < self.tol

    def longest_cycle(self, taken: Any) -> Any:
        """That so many steps can show."""
        return taken - self.repeats + 1


def is_in_bounds(largest_weight: Any, loss: Any, grad_norm: Any) -> Any:
    return (largest_weight <= HUGE) & (abs(loss) <= HUGE) & (grad_norm < math.inf)


def blown(w: Vector, loss: float, grad_norm: float) -> bool:
    """Whether a point is out of bounds or outside the domain."""
    return not is_in_bounds(np.abs(w).max(), loss, grad_norm)


def closes(gap: Any, size: Any) -> Any:
    """Whether a step of this size has come back to an earlier point."""
    return gap < _CYCLE_TOLERANCE * size


def nearness(size: Any, shadow: Any) -> Any:
    """The most that the shadows of two such points can differ, with their rounding."""
    return _CYCLE_TOLERANCE * size + 1e-15 * abs(shadow)


def is_lost(size: Any, largest_weight: Any) -> Any:
    """Whether a step changes only the last digits of w."""
    return size <= 64 * np.spacing(largest_weight)


class Watch:
    """Follows one stage step by step, and says when it should end."""

    def __init__(self, stepper: Stepper, limits: Limits, history: History, taken: int) -> None:
        """The stage has taken the last `taken` steps of `history`."""
        self._stepper, self._limits, self._taken = stepper, limits, taken
        self._steps, self._until, self._tol = limits.steps, limits.until, limits.tol
        self._is_sampled = stepper.batches is not None
        self._until_stride = 1 + stepper.problem.rows // _UNTIL_ROWS if self._is_sampled else 1
        self._direction, k = limits.direction, history.length - 1
        recent = history.w[max(0, k + 1 - LOOKS_BACK) : k + 1].copy()
        self._points: deque[Vector] = deque(recent, LOOKS_BACK)
        self._shadows: deque[float] = deque((recent @ self._direction).tolist(), LONGEST_CYCLE)
        self._slope = float(history.grad_norm[k])
        is_small = history.step_norm[k + 1 - min(taken, _CALM_STEPS) : k + 1] < limits.tol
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
        is_surely_sound = abs(shadow) < _SAFE_SHADOW and abs(loss) <= HUGE and slope < math.inf
        if not is_surely_sound and blown(w, loss, slope):
            return Ending("blown")
        if self._until and self._is_below_until(w, slope):
            return Ending("until")
        if self._tol:
            self._calm = self._calm + 1 if size < self._tol else 0
            rest = self._calmed(w, eta) if self._is_sampled else self._settled(w, shadow, size, eta, slope)
            if rest:
                return rest
        return Ending("steps") if self._taken == self._steps else None

    def _is_below_until(self, w: Vector, slope: float) -> bool:
        if self._taken % self._until_stride:
            return False
        return bool((self._full_slope(w) if self._is_sampled else slope) < self._until)

    def _full_slope(self, w: Vector) -> float:
        return norm(self._stepper.problem.gradient_at(w))

    def _calmed(self, w: Vector, eta: float) -> Ending | None:
        if self._calm < _CALM_STEPS or self._taken % _CALM_STEPS:
            return None
        return Ending("stopped") if _push(eta, self._full_slope(w)) < self._tol else None

    def _settled(self, w: Vector, shadow: float, size: float, eta: float, slope: float) -> Ending | None:
        slope_before, self._slope = self._slope, slope
        self._points.append(w)
        limits = self._limits
        if self._calm and limits.is_spent(_push(eta, slope_before)):
            return Ending("stopped")
        if self._calm >= _STILL_STEPS and not self._stepper.replays:
            return Ending("stopped")
        if limits.blur and limits.is_blurred(size, np.abs(w).max(), slope, slope_before):
            return Ending("stopped")
        near = nearness(size, shadow)
        low, high, may_be_cycle = shadow - near, shadow + near, False
        for earlier in self._shadows:
            if low <= earlier <= high:
                may_be_cycle = True
        self._shadows.append(shadow)
        return self._cycle(size) if may_be_cycle else None

    def _cycle(self, size: float) -> Ending | None:
        points, repeats = self._points, self._limits.repeats
        for period in range(1, min(LONGEST_CYCLE, self._limits.longest_cycle(self._taken)) + 1):
            gaps = (norm(points[-1 - i] - points[-1 - i - period]) for i in range(repeats))
            if all(closes(gap, size) for gap in gaps):
                is_rounding = period == 1 or is_lost(size, np.abs(points[-1]).max())
                return Ending("stopped") if is_rounding else Ending("cycled", period)
        return None


def _push(eta: float, slope: float) -> float:
    """The length of a plain step along the gradient. A user's optimizer may have no η."""
    return slope if math.isnan(eta) else eta * slope
