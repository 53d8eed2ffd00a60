"""Line searches. Each picks η along a direction d, and gives 0 if it finds no decrease."""

import math
from typing import NamedTuple

from gdtui.optim.linalg import Vector
from gdtui.optim.problems.objective import Objective

MAX_TRIALS = 100
# Two losses that differ by less than this share are the same but for rounding.
_ROUNDING = 1e-14


class Trial(NamedTuple):
    eta: float
    loss: float
    slope: float  # of the loss along d


class Ray:
    """The loss along w + η d, with a record of each η tried."""

    def __init__(self, problem: Objective, w: Vector, d: Vector, loss: float, g: Vector) -> None:
        self._problem, self._w, self._d = problem, w, d
        self.origin = Trial(0.0, loss, float(g @ d))
        self.trials: list[Trial] = []

    def at(self, eta: float) -> Trial:
        loss, g = self._problem.evaluate(self._w + eta * self._d)
        slope = float(g @ self._d)
        # Outside the domain counts as too far.
        self.trials.append(Trial(eta, loss if math.isfinite(loss + slope) else math.inf, slope))
        return self.trials[-1]

    def drops(self, trial: Trial, c: float) -> bool:
        """Armijo's test: the loss fell by at least the share c of what the slope promised."""
        return trial.loss <= self.origin.loss + c * trial.eta * self.origin.slope

    def tells_apart(self, eta: float, other: float) -> bool:
        """Whether the two give different points, in floating point."""
        return bool((self._w + eta * self._d != self._w + other * self._d).any())


def backtracking(ray: Ray, eta: float, c: float, shrink: float) -> float:
    """Shrink η until the loss drops enough."""
    for _ in range(100 * MAX_TRIALS):
        if not ray.tells_apart(eta, 0):
            break
        if ray.drops(ray.at(eta), c):
            return eta
        eta *= shrink
    return 0.0


def wolfe(ray: Ray, eta: float, c: float, flatness: float) -> float:
    """Find a drop where at most the share `flatness` of the slope is left (Nocedal and Wright, 3.5).

    `low` is the best trial so far. Once a minimum is known to lie between it and `high`, that gap narrows.
    """
    low, high = ray.origin, None
    for _ in range(MAX_TRIALS):
        trial = ray.at(eta)
        # Near the minimum the losses differ by rounding alone, and only the slopes can guide.
        if not ray.drops(trial, c) or trial.loss > low.loss + _ROUNDING * abs(low.loss):
            high = trial
        elif abs(trial.slope) <= -flatness * ray.origin.slope:
            return eta
        else:
            towards_high = 1 if high is None else high.eta - low.eta
            if trial.slope * towards_high >= 0:  # uphill that way, so the minimum lies back towards `low`
                high = low
            low = trial
        eta = 4 * eta if high is None else _between(low, high)
        if high is not None and not (ray.tells_apart(eta, low.eta) and ray.tells_apart(eta, high.eta)):
            break
    return low.eta


def weak_wolfe(ray: Ray, eta: float, rounding: float, stride: float) -> float:
    """Find a drop where the slope has eased or turned. It steps over a kink, on which `wolfe` would land.

    Where losses differ by no more than `rounding`, only the slopes guide. It takes no step longer than
    `stride` that seems to pass over a ridge or a pole.
    """
    short, long, steepest = ray.origin, math.inf, ray.origin.slope
    for _ in range(2 * MAX_TRIALS):
        trial = ray.at(eta)
        change = trial.loss - ray.origin.loss
        if change > rounding or (change >= -rounding and trial.slope > -steepest / 2):
            long = eta
        elif eta - short.eta > stride and _hides_something(ray, short, trial, rounding):
            if short.eta:
                break
            long = eta
        elif trial.slope < steepest / 2:
            short = trial
        else:
            return eta
        if long == math.inf:  # no trial has been too long yet
            eta = 3 * eta
        elif short.eta:
            eta = (short.eta + long) / 2
        else:  # every trial has been too long
            eta = long / 4
        if long < math.inf and not (ray.tells_apart(eta, short.eta) and ray.tells_apart(eta, long)):
            break
    return short.eta


def _hides_something(ray: Ray, first: Trial, last: Trial, rounding: float) -> bool:
    """Whether the mean slope over either half of a stretch lies outside the slopes at that half's ends."""
    middle = ray.at((first.eta + last.eta) / 2)
    for a, b in ((first, middle), (middle, last)):
        width = b.eta - a.eta
        least, most = sorted([a.slope * width, b.slope * width])
        slack = 100 * rounding + 1e-3 * (most - least) + 1e-9 * abs(least)
        if not least - slack <= b.loss - a.loss <= most + slack:
            return True
    return False


def exact(ray: Ray, eta: float) -> float:
    """Go to a minimum along the line, where no slope is left."""
    return wolfe(ray, eta, 0.0, 1e-10)


def _between(a: Trial, b: Trial) -> float:
    """The minimum of the cubic through two trials, kept off their ends."""
    width = b.eta - a.eta
    mean = a.slope + b.slope - 3 * (b.loss - a.loss) / width
    square = mean * mean - a.slope * b.slope
    if not 0 <= square < math.inf:
        return a.eta + width / (2 if math.isfinite(b.loss) else 10)
    root = math.copysign(math.sqrt(square), width)
    share = 1 - (b.slope + root - mean) / (b.slope - a.slope + 2 * root or math.inf)
    return a.eta + width * min(0.95, max(0.02, share))
