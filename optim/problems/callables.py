"""A caller's own Python functions as an objective."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.arguments import numbers, shown
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Objective

# A guess at the microseconds that one of the caller's functions takes.
_CALL_COST = 10
# The widths of central differences, as shares of 1 + |w|. Differences of differences need the wider.
_WIDTH, _SECOND_WIDTH = 6e-6, 1e-4


class FunctionLoss(Objective):
    """A loss given as functions of the vector w. Central differences stand in for a missing derivative."""

    def __init__(
        self,
        loss: Callable[[Vector], float],
        gradient: Callable[[Vector], ArrayLike] | None = None,
        hessian: Callable[[Vector], ArrayLike] | None = None,
        *,
        start: ArrayLike,
    ) -> None:
        self.start = numbers("the start", start).flatten()
        if not self.start.size:
            raise InputError("the start needs at least one number")
        for role, function in (("loss", loss), ("gradient", gradient), ("hessian", hessian)):
            if not callable(function) and (function is not None or role == "loss"):
                raise InputError(f"{role} must be a function of w, not {shown(function)}")
        self.name = self.description = getattr(loss, "__name__", "function")
        self.weights = [f"w{i + 1}" for i in range(len(self.start))]
        self._functions: dict[str, Callable[[Vector], Any] | None] = {
            "loss": loss,
            "gradient": gradient,
            "Hessian": hessian,
        }
        gradient_calls = 1 if gradient else 2 * self.dimension
        self.cost = _CALL_COST * (1 + gradient_calls)
        self._hessian_calls = 1 if hessian else 2 * self.dimension * gradient_calls
        # At the start an error is the caller's own to see. Elsewhere it may only mark the domain's edge.
        self._tolerated: tuple[type[Exception], ...] = ()
        self._loss(self.start)
        if gradient:
            self._gradient(self.start)
        self._tolerated = (ArithmeticError, ValueError)

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        return float(self._loss(w)), self._gradient(w)

    def has(self, role: str) -> bool:
        """Whether the caller gave the "gradient" or the "Hessian"."""
        return self._functions[role] is not None

    def marks_an_edge(self, error: Exception) -> bool:
        """Whether a ValueError or an ArithmeticError means that w is outside the loss's domain."""
        return True

    def loss_at(self, w: Vector) -> float:
        return float(self._loss(w))

    def losses(self, points: Matrix) -> Vector:
        return np.array([self._loss(w) for w in points])

    @property
    def hessian_cost(self) -> float:
        return super().hessian_cost + _CALL_COST * self._hessian_calls

    def hessian(self, w: Vector) -> Matrix:
        if self._functions["Hessian"]:
            H = self._call("Hessian", w, w.shape * 2)
        else:
            H = _differences(self._gradient, w, _WIDTH if self.has("gradient") else _SECOND_WIDTH)
        return (H + H.T) / 2

    def _loss(self, w: Vector) -> Vector:
        return self._call("loss", w, ())

    def _gradient(self, w: Vector) -> Vector:
        if self._functions["gradient"]:
            return self._call("gradient", w, w.shape)
        return _differences(self._loss, w, _WIDTH)

    def _call(self, role: str, w: Vector, shape: tuple[int, ...]) -> Vector:
        function = self._functions[role]
        assert function
        try:
            # Copies in both directions, so that a function that works in place cannot change the run.
            value = function(w.copy())
        except self._tolerated as error:
            if not self.marks_an_edge(error):
                raise
            return np.full(shape, np.inf if isinstance(error, OverflowError) else np.nan)
        if self._tolerated and np.iscomplexobj(value):  # as a root of a negative float is
            return np.full(shape, np.nan)
        if value is None:
            raise InputError(f"the {role} returned None; it needs a return statement")
        result = numbers(f"the {role}", value).copy()
        if result.size != math.prod(shape):
            raise InputError(f"the {role} has shape {result.shape}; it should have shape {shape}")
        return result.reshape(shape)


def _differences(function: Callable[[Vector], Vector], w: Vector, width: float) -> Vector:
    slopes = []
    for i, size in enumerate(np.abs(w)):
        # Near 0, the first width may reach over the domain's edge.
        for h in (width * (1 + size), width * (size or 1.0)):
            nudge = h * (np.arange(len(w)) == i)
            slope = (function(w + nudge) - function(w - nudge)) / (2 * h)
            if np.isfinite(slope).all():
                break
        slopes.append(slope)
    return np.array(slopes)
