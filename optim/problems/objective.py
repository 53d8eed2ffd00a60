"""What a problem offers. Everything else asks this, and never for a problem's class."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.formula.tape import Tape
from gdtui.optim.linalg import Indices, Matrix, Vector, norm, solve
from gdtui.optim.problems.model import Model
from gdtui.optim.problems.options import LossOptions

# Above this many weights, a default step size is found without the Hessian.
_FEW_WEIGHTS = 100
# Where the loss is less steep than this, or infinitely so, the start suggests no η, and the other is used.
_LEVEL, _FALLBACK_RATE = 1e-200, 0.1
# A steady η is halved at most so many times, and each is tried for so many steps.
_MOST_HALVINGS, _TRIAL_STEPS = 60, 12
# A rise below this share of the loss is rounding error.
_ROUNDING = 1e-12


class Scale(NamedTuple):
    """What default step sizes are made from."""

    rate: float  # an η at which gradient descent makes steady progress
    reach: float  # a distance in w over which the loss changes markedly
    trusted: bool = False  # no method is known to end uphill with these, so they need no trial


class Failure(InputError):
    """The user's own code, which the problem runs, has raised or timed out."""

    timed_out = False


class Objective(ABC):
    """A loss ℓ(w) with its derivatives. Outside its domain the values are NaN."""

    name: str
    description: str  # the loss in use, short enough for a heading
    weights: Sequence[str]
    start: Vector
    notes: Sequence[str] = ()  # what was left out or recoded on the way in
    warning: str = ""  # a sentence that every verdict on it should carry
    formula: str = ""  # as it was typed, if it is one
    cost: float = 1.0  # about how many microseconds `evaluate` takes
    is_users_code: bool = False  # then it may take any time, whatever the cost, and raise Failure

    tape: Tape | None = None  # of the loss and the gradient, if it is a formula
    takes_stacks: bool = False  # it has `evaluate_stack` and `hessian_stack`, and they save time

    rows: int = 0  # how many terms the loss sums, if it offers batches
    model: Model | None = None  # if it sees w only through the scores of a table's rows
    options: LossOptions = LossOptions()  # which `reshaped` can change, if it has a model
    measures: Sequence[str] = ()  # the names that `measure` takes
    window: Matrix | None = None  # two corners of the part of its plane that is worth showing

    # What a verdict may rely on. Each is False unless it is known to hold.
    convex: bool = False
    smooth: bool = False  # it has a second derivative everywhere
    is_quadratic: bool = False  # and convex, so that its second-order model is the loss itself
    is_penalized: bool = False
    falls_with_margin: bool = False  # strictly, in each row, and with no penalty
    has_uneven_units: bool = False  # standardizing would change its shape markedly

    @property
    def title(self) -> str:
        """What a heading puts before the description, if anything."""
        return "" if self.name == self.description else self.name

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.description}" if self.title else self.description

    @property
    def dimension(self) -> int:
        return len(self.weights)

    @abstractmethod
    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        """The loss and its gradient."""

    @abstractmethod
    def hessian(self, w: Vector) -> Matrix: ...

    def loss_at(self, w: Vector) -> float:
        loss, _ = self.evaluate(w)
        return loss

    def gradient_at(self, w: Vector) -> Vector:
        _, g = self.evaluate(w)
        return g

    def evaluate_before_hessian(self, w: Vector) -> tuple[float, Vector]:
        """`evaluate`, for a caller that will ask for the Hessian here next."""
        return self.evaluate(w)

    def evaluate_stack(self, points: Matrix) -> tuple[Vector, Matrix]:
        """The loss at each column of `points`, and a column for each gradient."""
        raise NotImplementedError

    def hessian_stack(self, points: Matrix) -> Matrix:
        """A Hessian for each column of `points`, along the first axis."""
        raise NotImplementedError

    def losses(self, points: Matrix) -> Vector:
        """The loss at each row of `points`."""
        return np.array([self.loss_at(w) for w in points])

    def losses_and_slopes(self, points: Matrix) -> tuple[Vector, Vector]:
        """The loss and the gradient's norm at each."""
        found = [self.evaluate(w) for w in points]
        return np.array([loss for loss, _ in found]), np.array([norm(g) for _, g in found])

    def plane(self, origin: Vector, axes: Matrix) -> Callable[[Matrix], Vector]:
        """The loss at origin + c @ axes, as a function of rows of coordinates c."""
        return lambda coordinates: self.losses(origin + coordinates @ axes)

    def batch_gradient(self, w: Vector, rows: Indices) -> Vector:
        """An unbiased estimate of the gradient from some of its `rows`."""
        raise InputError(f"{self.name} has rows, but gives no batch_gradient(w, rows) to sample them with")

    def thinned(self, most: int) -> Objective:
        """An estimate of this loss from at most `most` rows, for its rough shape only."""
        return self

    def reshaped(self, options: LossOptions) -> Objective:
        """The loss on the same table with other options."""
        raise InputError(f"{self.name} has no data, so options such as --l2 do not apply")

    def measure(self, name: str, points: Matrix) -> Vector:
        """One of its `measures`, at each row of `points`."""
        raise KeyError(name)

    def coefficients(self, w: Vector) -> dict[str, float]:
        """w by name, in the units that the user thinks in."""
        return dict(zip(self.weights, w.tolist(), strict=True))

    def derivatives(self) -> list[tuple[str, str]]:
        """As named formulas, if it has any."""
        return []

    def search_starts(self) -> list[Vector]:
        """Points from which to look for its minima."""
        start = self.start
        turns = np.cos(np.outer([1.1, 2.3, 4.0, 5.2], np.arange(1, self.dimension + 1)))
        return [start, -start, *(start + 2 * (1 + np.abs(start)) * turns)]

    @property
    def hessian_cost(self) -> float:
        """About how many microseconds it takes to build and factor the Hessian."""
        return 50 + self.cost * (1 + self.dimension / 10) + self.dimension**3 / 2000

    def reach(self, start: Vector) -> float:
        """A guess, which costs nothing, at a distance over which the loss changes markedly."""
        return max(1.0, float(np.abs(start).max()) / 2)

    def scale(self, start: Vector, batch: int | None = None) -> Scale:
        reach, curvature = self.reach(start), 0.0
        loss, g = self.evaluate(start)
        if self.dimension <= _FEW_WEIGHTS:
            H = self.hessian(start)
            curvature, jump = float(np.abs(H).sum(axis=1).max()), solve(H, g).x
            promised, drop = g @ jump / 2, loss - self.loss_at(start - jump)
            if 0 < promised / 2 < drop <= 2 * promised:  # the model holds that far
                reach = max(reach, norm(jump) / 2)
        steepness = max(2 * curvature, 4 * norm(g) / reach)
        rate = 1 / steepness if _LEVEL < steepness < np.inf else _FALLBACK_RATE
        return Scale(self.steady(rate, start), reach)

    def steady(self, rate: float, start: Vector) -> float:
        """`rate`, halved until following the gradient from `start` does not raise the loss."""
        for _ in range(_MOST_HALVINGS):
            if self._descends(rate, start):
                break
            rate /= 2
        return rate

    def _descends(self, rate: float, w: Vector) -> bool:
        loss, g = self.evaluate(w)
        for _ in range(_TRIAL_STEPS):
            before = loss
            w = w - rate * g
            loss, g = self.evaluate(w)
            if not loss <= before + _ROUNDING * abs(before):
                return False
        return True
