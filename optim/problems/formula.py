"""A formula as an objective."""

from functools import cached_property

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.formula.expression import Expr, gradient
from gdtui.optim.formula.parser import parse
from gdtui.optim.formula.printer import as_understood, written
from gdtui.optim.formula.tape import Tape
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Objective
from gdtui.optim.wording import counted, quoted

MAX_VARIABLES = 20
# The most variables that a heading lists in full.
_NAMED = 6
# A tape holds an array for each of its steps, so it takes points in blocks of about this many cells.
_TAPE_CELLS = 1_000_000
# A default start has a loss below the first, with room to climb, and if possible a slope above the next.
_HIGHEST_START, _LEAST_SLOPE = 1e50, 1e-9


class FormulaLoss(Objective):
    takes_stacks = True

    def __init__(self, text: str, start: Vector | None = None) -> None:
        self._root, self.weights, typed = parse(text)
        if not 1 <= self.dimension <= MAX_VARIABLES:
            raise InputError(f"{quoted(text)} has {self.dimension} variables; use 1 to {MAX_VARIABLES}")
        self.name = self.formula = " ".join(text.split())
        names = self.weights if self.dimension <= _NAMED else [*self.weights[:2], "…", self.weights[-1]]
        self.description = f"ℓ({', '.join(names)}) = {as_understood(typed)}"
        self._gradient = gradient(self._root, self.weights)
        self._value = Tape([self._root], self.weights)
        self.tape = self._first = Tape([self._root, *self._gradient], self.weights)
        self.cost = 1 + 0.15 * len(self._first)
        self.start = self._find_start() if start is None else start

    @property
    def title(self) -> str:
        return ""  # the description is the formula, as it was understood

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        if len(w) != len(self.weights):
            raise InputError(f"w needs {counted(self.dimension, 'number')}, not {len(w)}")
        loss, *g = self._first(w.tolist() if self._first.takes_floats else w)
        return float(loss), np.array(g)

    def losses(self, points: Matrix) -> Vector:
        losses: Vector = _at_each(self._value, points.T)[0]
        return losses

    def hessian(self, w: Vector) -> Matrix:
        H = np.array(self._second(w)).reshape(self.dimension, -1)
        symmetric: Matrix = (H + H.T) / 2
        return symmetric

    def evaluate_stack(self, points: Matrix) -> tuple[Vector, Matrix]:
        results = _at_each(self._first, points)
        return results[0], results[1:]

    def hessian_stack(self, points: Matrix) -> Matrix:
        H = _at_each(self._second, points).T.reshape(-1, self.dimension, self.dimension)
        symmetric: Matrix = (H + H.mT) / 2
        return symmetric

    def derivatives(self) -> list[tuple[str, str]]:
        """The gradient and the upper half of the Hessian, as named formulas."""
        names = self.weights
        first = [(f"∂ℓ/∂{name}", slope) for name, slope in zip(names, self._gradient, strict=True)]
        second = [
            (f"∂²ℓ/∂{names[i]}∂{names[j]}", self._hessian[i][j])
            for i in range(self.dimension)
            for j in range(i, self.dimension)
            if self.dimension < 4 or self._hessian[i][j].value != 0
        ]
        return [(name, written(part)) for name, part in first + second]

    @cached_property
    def _hessian(self) -> list[list[Expr]]:
        return [gradient(slope, self.weights) for slope in self._gradient]

    @cached_property
    def _second(self) -> Tape:
        return Tape([entry for row in self._hessian for entry in row], self.weights)

    @np.errstate(all="ignore")
    def _find_start(self) -> Vector:
        """(1, 1, …) if the loss is defined and sloped there, or else the first round point where it is."""
        ones, ramp = np.ones(self.dimension), np.arange(1.0, self.dimension + 1)
        shapes = [ones, ramp, ramp[::-1], (-1) ** ramp, -((-1) ** ramp)]
        sizes = [1, 2, 0.5, -1, 0.25, 3, 5, -2, -0.5, 0.1, 10, -5, 0.01, 20, -20, 100, -100, 1e3, -1e3, 1e4]
        level = None
        candidates: list[Vector] = [size * shape for size in sizes for shape in shapes]
        for w in candidates:
            loss, g = self.evaluate(w)
            if abs(loss) < _HIGHEST_START and np.isfinite(g).all():
                if np.abs(g).max() > _LEAST_SLOPE:
                    return w
                level = w if level is None else level
        return ones if level is None else level


def _at_each(tape: Tape, points: Matrix) -> Matrix:
    """A row for each of a tape's results, and a column for each column of `points`."""
    count, size = points.shape[1], 1 + _TAPE_CELLS // (1 + len(tape))
    results = np.empty((len(tape.results), count))
    for first in range(0, count, size):
        block = slice(first, first + size)
        for row, values in enumerate(tape(points[:, block])):
            results[row, block] = values
    return results
