"""What kind of point a run stopped at."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, Vector
from gdtui.optim.problems.objective import Objective
from gdtui.optim.verdicts.bottom import Bottom, find_bottom, shows_a_minimum
from gdtui.optim.verdicts.budget import Budget
from gdtui.optim.verdicts.coverage import AT_SHARE, NEAR_SHARE, Coverage
from gdtui.optim.verdicts.probe import Probe, Side
from gdtui.optim.verdicts.quadratic import Quadratic

# A fall below this share of 1 + |loss| is never called marked, so a run that began at the minimum, as
# nearly as anyone would type it, has not stalled.
_UNREMARKABLE = 1e-12
# Where a weight is this far short, as a share of its range, a far smaller share of the loss's is marked.
_FAR_SHARE, _SLIGHT_SHARE = 0.1, 1e-10
# A fit by least squares must end at its least loss, unless that is below this share of the loss's range.
_EXACT = 1e-9
# The share of the budget that finding the bottom may take. The rest is for a remedy.
_SHARE = 0.75


class Site(NamedTuple):
    kind: str  # converged, stalled, saddle, maximum or flat
    bottom: Bottom | None = None  # where the way down ends, if that was looked for
    point: Vector | None = None  # the minimum, saddle or maximum that it is at


def classify(problem: Objective, covered: Coverage, budget: Budget) -> Site:
    probe = Probe(problem, covered.w, covered.units)
    model = Quadratic(probe) if problem.dimension <= MAX_DENSE else None
    is_stationary = False
    if model and model.has_level_point and _is_close(covered, model, model.jump, model.gain):
        # Newton's step is short at a pole or a cusp too, where the loss is anything but level.
        is_stationary = not covered.is_steep(model.g)
        if shows_a_minimum(model):
            bottom = Bottom(covered.w + model.jump, probe.loss - model.gain, is_minimum=True)
            return Site("converged", bottom, bottom.w)
        if not problem.convex and (kind := _kind_that_curves_down(model)):
            return Site(kind, None, covered.w + model.jump)

    bottom = find_bottom(probe, budget.part(_SHARE))
    left, gain = bottom.w - covered.w, probe.loss - bottom.loss
    if bottom.is_minimum:
        if model and _is_close(covered, model, left, gain):
            return Site("converged", bottom, bottom.w)
        if not model and covered.shortfall(left).max() <= NEAR_SHARE and covered.is_little(gain, probe.noise):
            return Site("converged", bottom, bottom.w)
    if bottom.is_endless and not is_stationary:
        return Site("stalled", bottom)
    is_far = bottom.is_minimum and covered.shortfall(left).max() > _FAR_SHARE
    is_marked = not covered.is_little(gain, 0.0) or (is_far and gain > _SLIGHT_SHARE * covered.loss_range)
    is_real = gain > max(probe.noise, _UNREMARKABLE * (1 + abs(probe.loss)))
    return Site("stalled" if is_marked and is_real and not is_stationary else "flat", bottom)


def _is_close(covered: Coverage, model: Quadratic, left: Vector, gain: float) -> bool:
    """Whether little is left of the range: in each weight, along each curved axis, and in the loss."""

    def is_near(blur: Vector | float) -> bool:
        shortfall = covered.shortfall(left, blur).max()
        if not AT_SHARE < shortfall <= NEAR_SHARE:
            return bool(shortfall <= AT_SHARE)
        return bool((covered.shortfall_along(model.coordinates, left, blur) <= NEAR_SHARE).all())

    least = model.probe.loss - gain
    if model.probe.problem.is_quadratic and least > _EXACT * covered.loss_range and gain > AT_SHARE * least:
        return False
    # Measuring the rounding error takes passes over the data, so it is done only where it could decide.
    is_little = covered.is_little(gain, 0.0) or covered.is_little(gain, model.probe.noise)
    return is_little and (is_near(0.0) or is_near(model.blur))


def _kind_that_curves_down(model: Quadratic) -> str:
    """A maximum or a saddle, or "" if the loss is shown to be neither."""
    down = model.firm & (model.curvatures < 0)
    if down.all():
        return "maximum"
    if not down.any():
        return ""
    if (model.firm & ~down).any():
        return "saddle"
    probe = model.probe
    beyond = 20 * float(np.abs(model.jump / probe.units).max())
    for axis in model.axes.T[~down]:
        if all(probe.side(way * axis, 4 * model.gain, beyond) is Side.RISES for way in (1, -1)):
            return "saddle"
    return ""
