"""What every problem offers to an optimizer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix, Vector, norm, solve


class Scale(NamedTuple):
    """What default step sizes are made from."""

    rate: float  # an η at which gradient descent makes steady progress
    reach: float  # a distance in w over which the loss changes markedly
    trusted: bool = False  # no method is known to end uphill with these, so they need no trial


class Design(NamedTuple):
    """The table of a loss that sees w only through each row's score."""

    X: Matrix  # in the units that it came in
    y: Vector
    intercept: bool
    margins: Callable[[Vector], Vector]  # each row's score times its label, at w


class Objective(ABC):
    """A loss ℓ(w) with its derivatives. Outside its domain the values are NaN; nothing raises."""

    name: str
    description: str  # the loss in use, short enough for a heading
    weights: Sequence[str]
    start: Vector
    notes: Sequence[str] = ()  # what was left out or recoded on the way in
    rows: int = 0  # how many terms the loss sums, if it can be sampled
    cost: float = 1.0  # about how many microseconds `evaluate` takes

    # What a verdict may rely on. Each is False unless it is known to hold.
    convex: bool = False
    smooth: bool = False  # it has a second derivative everywhere
    falls_with_margin: bool = False  # strictly, in each row, and with no penalty
    has_uneven_units: bool = False  # `standardized` would change its shape markedly

    @property
    def design(self) -> Design | None:
        """None unless the loss depends on nothing but the scores of a table's rows."""
        return None

    def penalized(self, l2: float) -> "Objective":
        """This loss with (λ/2)‖w‖² added."""
        raise InputError(f"{self.name} takes no penalty")

    def standardized(self) -> "Objective":
        """This loss on standardized features."""
        raise InputError(f"{self.name} has no features to standardize")

    @property
    def title(self) -> str:
        """What a heading puts before the description, if anything."""
        return "" if self.name == self.description else self.name

    @property
    def dimension(self) -> int:
        return len(self.weights)

    @abstractmethod
    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        """The loss and its gradient."""

    @abstractmethod
    def hessian(self, w: Vector) -> Matrix: ...

    def evaluate_before_hessian(self, w: Vector) -> tuple[float, Vector]:
        """`evaluate`, for a caller that will ask for the Hessian here next."""
        return self.evaluate(w)

    def losses(self, points: Matrix) -> Vector:
        """The loss at each row of `points`."""
        return np.array([self.evaluate(w)[0] for w in points])

    def plane(self, origin: Vector, axes: Matrix) -> Callable[[Matrix], Vector]:
        """The loss at origin + c @ axes, as a function of rows of coordinates c."""
        return lambda coordinates: self.losses(origin + coordinates @ axes)

    @property
    def hessian_cost(self) -> float:
        """About how many microseconds it takes to build and factor the Hessian."""
        return 50 + self.cost * (1 + self.dimension / 10) + self.dimension**3 / 2000

    def scale(self, start: Vector, batch: int | None = None) -> Scale:
        reach, curvature = max(1.0, float(np.abs(start).max()) / 2), 0.0
        loss, g = self.evaluate(start)
        if self.dimension <= 100:
            H = self.hessian(start)
            curvature, jump = float(np.abs(H).sum(axis=1).max()), solve(H, g).x
            promised, drop = g @ jump / 2, loss - self.evaluate(start - jump)[0]
            if 0 < promised / 2 < drop <= 2 * promised:  # the model holds that far
                reach = max(reach, norm(jump) / 2)
        steepness = max(2 * curvature, 4 * norm(g) / reach)
        return Scale(self.steady(1 / steepness if 1e-200 < steepness < np.inf else 0.1, start), reach)

    def steady(self, rate: float, start: Vector) -> float:
        """`rate`, halved until following the gradient from `start` does not raise the loss."""
        for _ in range(60):
            w, (loss, g) = start, self.evaluate(start)
            for _ in range(12):
                w, before = w - rate * g, loss
                loss, g = self.evaluate(w)
                if not loss <= before + 1e-12 * abs(before):
                    break
            else:
                break
            rate /= 2
        return rate
