"""The events that end a stage or a run, read from its history."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Vector, norm
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.runs.history import History

HUGE = 1e100
CYCLE_TOLERANCE = 1e-8
LONGEST_CYCLE = 8
# A mini-batch stage may stop only when this many steps in a row were small.
CALM_STEPS = 256


class Ending(NamedTuple):
    cause: str  # blown, stopped, cycled, steps, until, or the verdict of a Halt
    period: int = 0  # of a cycle
    reason: str = ""  # of a Halt
    timed_out: bool = False


def blown(w: Vector, loss: float, grad_norm: float) -> bool:
    """Whether a point is out of bounds or outside the domain."""
    return not (np.abs(w).max() <= HUGE and abs(loss) <= HUGE and grad_norm < math.inf)


def settled(history: History, taken: int, stepper: Stepper, tol: float) -> Ending | None:
    """Whether a stage that has taken `taken` steps has come to rest or into a cycle."""
    k = history.length - 1
    if not tol or not taken:
        return None
    w, size, eta = history.w, history.step_norm[k], history.eta[k]
    if stepper.batches:
        calm = taken % CALM_STEPS == 0 and history.step_norm[k - CALM_STEPS + 1 : k + 1].max() < tol
        return Ending("stopped") if calm and eta * norm(stepper.evaluate(w[k])[1]) < tol else None
    forgets = stepper.memory is None and stepper.replays
    # Momentum makes a zero step each time it turns round, so the gradient's step must be small too.
    push = (1.0 if math.isnan(eta) else eta) * history.grad_norm[k - 1]
    if size < tol and (forgets or push < tol):
        return Ending("stopped")
    # Only with no memory and no schedule does one return to a point prove a cycle.
    repeats = 1 if forgets and not stepper.values["schedule"] else 3
    for period in range(1, min(LONGEST_CYCLE, taken - repeats + 1) + 1):
        if all(norm(w[k - i] - w[k - i - period]) < CYCLE_TOLERANCE * size for i in range(repeats)):
            rounding = period == 1 or size <= 64 * np.spacing(np.abs(w[k]).max())
            return Ending("stopped") if rounding else Ending("cycled", period)
    return None
