"""A caller's own Python functions as an objective."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Objective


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
        self.start = np.array(start, float).ravel()
        if not self.start.size:
            raise InputError("the start needs at least one number")
        self.name = self.description = getattr(loss, "__name__", "function")
        self.weights = [f"w{i + 1}" for i in range(len(self.start))]
        self._loss = loss
        self._gradient = gradient or (lambda w: _differences(loss, w, 6e-6))
        self._hessian = hessian or (lambda w: _differences(self._gradient, w, 6e-6 if gradient else 1e-4))
        self.evaluate(self.start)  # a wrong shape shows here, under its own name

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        return float(_call("loss", self._loss, w, ())), _call("gradient", self._gradient, w, w.shape)

    def hessian(self, w: Vector) -> Matrix:
        H = _call("Hessian", self._hessian, w, w.shape * 2)
        return (H + H.T) / 2


def _call(role: str, function: Callable[[Vector], Any], w: Vector, shape: tuple[int, ...]) -> Vector:
    # Copies in both directions, so that a function that works in place cannot change the run.
    result = np.array(function(w.copy()), float)
    if result.size != np.prod(shape):
        raise InputError(f"the {role} has shape {result.shape}; it should have shape {shape}")
    return result.reshape(shape)


def _differences(function: Callable[[Vector], Any], w: Vector, width: float) -> Vector:
    slopes = []
    for i, h in enumerate(width * (1 + np.abs(w))):
        nudge = h * (np.arange(len(w)) == i)
        slopes.append((np.array(function(w + nudge)) - np.array(function(w - nudge))) / (2 * h))
    return np.array(slopes)
