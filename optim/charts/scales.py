"""What a chart of the loss has on each axis, and how far its axes reach."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.charts.axes import Axis, linear, logarithmic
from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.runs.run import Run

# In a race, a run that falls further than this many powers of ten may leave the chart. One of the gradient's
# norm is there to count digits, so it shows more of them.
_LOSS_DECADES, _GRADIENT_DECADES = 6, 12
# But the chart always reaches this many times further down than its middle run does.
_BEYOND_THE_MIDDLE = 2.5
# A run whose loss grows by more than this has exploded. In a race, the chart follows it only so far.
_EXPLODED, _FOLLOWED = 1e4, 100


class Extent(NamedTuple):
    """Of the finite values of a line."""

    low: float = math.inf
    high: float = -math.inf
    least_positive: float = math.inf

    @staticmethod
    def of(values: Vector) -> "Extent":
        finite = values[np.isfinite(values)]
        if not len(finite):
            return Extent()
        least_positive = finite[finite > 0].min(initial=math.inf)
        return Extent(float(finite.min()), float(finite.max()), float(least_positive))

    def __or__(self, other: "Extent") -> "Extent":
        least_positive = min(self.least_positive, other.least_positive)
        return Extent(min(self.low, other.low), max(self.high, other.high), least_positive)


class LossChart(NamedTuple):
    mode: str  # auto, linear, log, gap or gradient
    across: str  # steps, passes or time
    best: float | None  # the best known loss

    @staticmethod
    def asked(mode: str, across: str, best: float | None) -> "LossChart":
        """With no best loss there is no gap to it, and the chart shows the loss."""
        return LossChart("linear" if mode == "gap" and best is None else mode, across, best)

    @property
    def title(self) -> str:
        return {"gap": "Loss above the best", "gradient": "Gradient norm"}.get(self.mode, "Loss")

    @property
    def unit(self) -> str:
        return "ms" if self.across == "time" else self.across

    def shows_held_out(self, run: Run) -> bool:
        return "test_loss" in run.problem.measures and self.mode not in ("gap", "gradient")

    def points(self, run: Run, steps: Indices) -> tuple[Vector, Vector]:
        loss, grad_norm = run.measured(steps)
        floor = self.best if self.mode == "gap" and self.best else 0.0
        return spent(run, steps, self.across), grad_norm if self.mode == "gradient" else loss - floor

    def y_axis(self, run: Run, extents: Sequence[Extent], held_out: Extent) -> Axis:
        """For the lines of a race, of which `run` is any one."""
        _, (first,) = self.points(run, np.array([0]))
        size, whole = abs(first) or 1.0, reduce(Extent.__or__, extents)
        tame = [each for each in extents if max(each.high, -each.low) < _EXPLODED * size] or extents
        extent = reduce(Extent.__or__, tame) | held_out
        extent = extent._replace(high=max(extent.high, min(whole.high, _FOLLOWED * size)))
        if not self._is_logarithmic(run, extent):
            return linear(extent.low if self.best is None else min(extent.low, self.best), extent.high)
        lowest = min(self._floor(tame, extent.high), held_out.least_positive, extent.high / 2)
        return logarithmic(lowest, extent.high)

    def _is_logarithmic(self, run: Run, extent: Extent) -> bool:
        if self.mode != "auto":
            return self.mode != "linear"
        # Powers of ten best show a loss that heads for 0 or explodes, and keep a held-out curve apart.
        to_zero = self.best is not None and abs(self.best) < 1e-12 and not run.problem.rows
        explodes = extent.high > 1e3 * run.loss(0)
        return extent.low >= 0 and extent.high > 0 and (to_zero or explodes or self.shows_held_out(run))

    def _floor(self, extents: Sequence[Extent], top: float) -> float:
        """The least value to show. A run that lands exactly must not squash the others into a line."""
        leasts = sorted(each.least_positive for each in extents if each.least_positive <= top)
        if not leasts:
            return math.inf
        middle_depth = math.log10(top) - math.log10(leasts[len(leasts) // 2])
        usual = _GRADIENT_DECADES if self.mode == "gradient" else _LOSS_DECADES
        return max(leasts[0], float(10 ** (math.log10(top) - max(usual, _BEYOND_THE_MIDDLE * middle_depth))))


def spent(run: Run, steps: Any, across: str) -> Any:
    """The steps, passes or milliseconds that it took to reach a step, or each of several."""
    if across == "time":
        return run.history.seconds[steps] * np.float64(1e3)
    return run.passes(steps) if across == "passes" else steps


def off_scale_note(ends: Sequence[float], y: Axis) -> str:
    """Says which runs, by their numbers, have their last values out of a chart."""
    tests: dict[str, Callable[[float], bool]] = {
        "above": lambda end: end > y.limit(top=True),
        "below": lambda end: 0 < end < y.limit(top=False) or (end < y.low and not y.log),
        "undefined": math.isnan,
    }
    found = {side: [str(i) for i, end in enumerate(ends, 1) if test(end)] for side, test in tests.items()}
    sides = " and ".join(f"{','.join(found[side])} {side}" for side in ("above", "below") if found[side])
    undefined = f"{','.join(found['undefined'])} undefined" if found["undefined"] else ""
    return "; ".join(filter(None, [sides and f"{sides} the chart", undefined]))
