"""A caller's own Python functions as an objective."""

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
        self._loss = loss
        self._gradient = gradient or (lambda w: _differences(loss, w, 6e-6))
        self._hessian = hessian or (lambda w: _differences(self._gradient, w, 6e-6 if gradient else 1e-4))
        gradient_calls = 1 if gradient else 2 * self.dimension
        self.cost = _CALL_COST * (1 + gradient_calls)
        self._hessian_calls = 1 if hessian else 2 * self.dimension * gradient_calls
        self.evaluate(self.start)  # a wrong shape shows here, under its own name

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        return float(_call("loss", self._loss, w, ())), _call("gradient", self._gradient, w, w.shape)

    def losses(self, points: Matrix) -> Vector:
        return np.array([_call("loss", self._loss, w, ()) for w in points])

    @property
    def hessian_cost(self) -> float:
        return super().hessian_cost + _CALL_COST * self._hessian_calls

    def hessian(self, w: Vector) -> Matrix:
        H = _call("Hessian", self._hessian, w, w.shape * 2)
        return (H + H.T) / 2


def _call(role: str, function: Callable[[Vector], Any], w: Vector, shape: tuple[int, ...]) -> Vector:
    # Copies in both directions, so that a function that works in place cannot change the run.
    result = numbers(f"the {role}", function(w.copy())).copy()
    if result.size != np.prod(shape):
        raise InputError(f"the {role} has shape {result.shape}; it should have shape {shape}")
    return result.reshape(shape)


def _differences(function: Callable[[Vector], Any], w: Vector, width: float) -> Vector:
    slopes = []
    for i, h in enumerate(width * (1 + np.abs(w))):
        nudge = h * (np.arange(len(w)) == i)
        slopes.append((np.array(function(w + nudge)) - np.array(function(w - nudge))) / (2 * h))
    return np.array(slopes)
