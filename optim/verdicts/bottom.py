"""Where the way down from a point ends, and whether that is shown to be a minimum."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, Matrix, Vector
from gdtui.optim.problems.design import collinearity, has_lost_curvature, least_squares
from gdtui.optim.runs.stopping import blown
from gdtui.optim.verdicts.budget import Budget
from gdtui.optim.verdicts.descent import descend
from gdtui.optim.verdicts.enclosure import enclose
from gdtui.optim.verdicts.probe import Probe
from gdtui.optim.verdicts.quadratic import Quadratic

# How often a descent may come to rest and then be shown a way on, as at a saddle.
_ATTEMPTS = 4
# The model's step is a fair measure of what is left once it is below this many units.
_SETTLED = 1e-6
# The share of the budget that a descent may take, so that some is left to test where it ends.
_DESCENT_SHARE = 0.7


class Bottom(NamedTuple):
    w: Vector
    loss: float
    is_minimum: bool
    is_endless: bool = False  # the way down passed the bounds of any run, or led to a pole
    H: Matrix | None = None  # if it is the curvature that shows it to be a minimum

    def seen_from(self, origin: Vector) -> Vector:
        """Its w, with 0 for a weight that is as good as 0 from that far away."""
        return np.where(np.abs(self.w) > 1e-6 * np.abs(self.w - origin), self.w, 0.0)


def find_bottom(origin: Probe, budget: Budget) -> Bottom:
    problem, start = origin.problem, origin.w
    is_a_bowl = problem.convex and problem.smooth
    for _ in range(_ATTEMPTS):
        w, loss, at_rest = descend(origin, start, budget.part(_DESCENT_SHARE))
        if blown(w, loss, 0.0):
            return Bottom(w, loss, is_minimum=False, is_endless=True)
        probe = Probe(problem, w, np.maximum(origin.units, np.abs(w - origin.w)))
        if problem.dimension > MAX_DENSE:  # there is no Hessian to ask
            return Bottom(w, loss, is_minimum=is_a_bowl and at_rest)
        if not budget.buys(problem.hessian_cost):
            break
        model = Quadratic(probe)
        is_settled = (at_rest and problem.is_quadratic) or np.abs(model.jump / probe.units).max() < _SETTLED
        if is_settled and shows_a_minimum(model):
            return Bottom(w, loss, is_minimum=True, H=model.H)
        if problem.is_quadratic and problem.model and collinearity(problem).nearly:
            w = min(w, least_squares(problem.model), key=problem.loss_at)
            return Bottom(w, problem.loss_at(w), is_minimum=False)
        if is_a_bowl:
            break
        if not problem.convex and probe.has_pole():
            return Bottom(w, loss, is_minimum=False, is_endless=True)
        found = enclose(probe, budget)
        if found.way_down is None:
            return Bottom(w, loss, found.is_minimum)
        start = found.way_down
    return Bottom(w, loss, is_minimum=False)


def shows_a_minimum(model: Quadratic) -> bool:
    """Whether the model's level point is a minimum of the loss too."""
    problem = model.probe.problem
    if problem.convex and problem.smooth:
        # Any level point is one. But a step that still gains may be the first of many, as on e^-x.
        is_level = problem.is_quadratic or model.gain <= model.probe.rounding
        return is_level and not has_lost_curvature(problem, model.rank)
    return bool((model.curvatures > 0).all() and model.firm.all())
