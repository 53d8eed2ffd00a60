"""A careful descent to the nearest bottom, which finds out what a run has left undone.

It is BFGS with a weak Wolfe search, which follows kinks as well as smooth valleys (Lewis and Overton, 2013).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, RANK_CUTOFF, Matrix, Vector, balanced, positive_definite
from gdtui.optim.methods import rules
from gdtui.optim.methods.method import Here, silent
from gdtui.optim.methods.searches import Ray, weak_wolfe
from gdtui.optim.problems.design import collinearity
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.stopping import blown
from gdtui.optim.verdicts.budget import Budget
from gdtui.optim.verdicts.probe import Probe

_RETRIES = 3
_MOST_TRIALS = 1000  # in a round
# The microseconds that a move adds to its evaluations, to each of those, and to each entry of BFGS's matrix.
_MOVE_COST, _TRIAL_COST, _ENTRY_COST = 25, 5, 0.005
# Lengths, in units. The first trial is short, so as not to leap into another basin.
_FIRST_TRIAL, _LAST_MOVE, _ASIDE = 1e-9, 1e-13, 1e-3
# A longer move is checked for what it may pass over.
_STRIDE = 1e-2
# A move that gains nothing visible counts as progress only if it is longer than this.
_IDLE_MOVE = 1e-7
# After so many such moves in a row, the descent is at rest.
_MOST_IDLE = 2


class Landing(NamedTuple):
    w: Vector
    loss: float
    at_rest: bool  # False if it ran out of budget, or out of bounds


def descend(probe: Probe, start: Vector, budget: Budget, held: int | None = None) -> Landing:
    """Goes down from `start`, with the probe's units. The weight `held` keeps its value."""
    problem = probe.problem
    units = probe.units.copy()
    if held is not None:
        units[held] = 0
    if not units.any():
        return Landing(start, problem.loss_at(start), at_rest=True)
    landing = _round(probe, start, units, budget, curved=True)
    if problem.convex and problem.smooth:
        return landing
    # On a kink the gradient is one-sided and the Hessian misleads, so it tries again from beside it.
    for number in range(1, _RETRIES + 1):
        if budget.is_spent:
            break
        beside = landing.w + _ASIDE * units * np.cos(number * (2.4 + np.arange(len(units))))
        again = _round(probe, beside, units, budget, curved=False)
        if not again.loss < landing.loss - probe.noise:
            break
        landing = again
    return landing


def _round(probe: Probe, start: Vector, units: Vector, budget: Budget, curved: bool) -> Landing:
    problem, w = probe.problem, start
    loss, g = problem.evaluate(w)
    z = np.zeros_like(w)  # the way from the start, in units
    memory: Any = ()
    is_dense = problem.dimension <= MAX_DENSE
    if curved and is_dense and budget.buys(problem.hessian_cost):
        memory = (z, g * units, _inverse_hessian(problem, w, units))
    if problem.convex:  # there is no other basin to leap into
        reach = stride = math.inf
    else:
        reach = _FIRST_TRIAL if curved else _ASIDE
        stride = _STRIDE
    move_cost = _MOVE_COST + (_ENTRY_COST * problem.dimension**2 if is_dense else 0)
    trials_left, idle = _MOST_TRIALS, 0
    while trials_left > 0 and not budget.is_spent and not blown(w, loss, 0.0):
        here = Here(z, g * units, 1, 1.0, problem.hessian)
        if is_dense:
            direction, memory = rules.bfgs(here, memory, silent)
        else:
            direction, memory = rules.lbfgs(here, memory, silent, memory=30)
        length = float(np.abs(direction).max())
        ray = Ray(problem, w, direction * units, loss, g)
        if not -math.inf < ray.origin.slope < 0:
            return Landing(w, loss, at_rest=True)
        rounding = 1e-15 * abs(loss)
        eta = weak_wolfe(ray, min(1.0, reach / length), rounding, stride / length)
        trials_left -= len(ray.trials)
        budget.spend(move_cost + len(ray.trials) * (_TRIAL_COST + problem.cost))
        before, moved = loss, eta * length
        z, w = z + eta * direction, w + eta * (direction * units)
        loss, g = problem.evaluate(w)
        reach = max(reach, 3 * moved)
        idle = idle + 1 if before - loss <= rounding and moved < _IDLE_MOVE else 0
        if moved < _LAST_MOVE or idle == _MOST_IDLE:
            return Landing(w, loss, at_rest=True)
    return Landing(w, loss, at_rest=False)


def _inverse_hessian(problem: Objective, w: Vector, units: Vector) -> Matrix | None:
    """Positive definite, in units, and zero for a weight that is held."""
    H = problem.hessian(w) * units * units[:, None]
    if not (np.isfinite(H).all() and H.any()):
        return None
    # Along collinear columns the slope is rounding error, which is not to be followed.
    scaled, scale = balanced(H if collinearity(problem).directions else positive_definite(H))
    scale = scale * (units > 0)
    inverse: Matrix = np.linalg.pinv(scaled, RANK_CUTOFF, hermitian=True) * scale * scale[:, None]
    return inverse if np.isfinite(inverse).all() else None
