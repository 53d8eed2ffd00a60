"""Where the way down from a point ends, and whether that is shown to be a minimum."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, Vector
from gdtui.optim.problems.design import has_lost_curvature
from gdtui.optim.progress import Progress
from gdtui.optim.runs.stopping import blown
from gdtui.optim.verdicts import enclosure
from gdtui.optim.verdicts.descent import Landing, descend
from gdtui.optim.verdicts.probe import Probe
from gdtui.optim.verdicts.quadratic import Quadratic

# How often a descent may come to rest and then be shown a way on, as at a saddle.
_ATTEMPTS = 4
# The model's step is a fair measure of what is left once it is below this many units.
_SETTLED = 1e-6
# A descent that goes this many times as far as the run did, and finds no minimum, has run off.
_FAR_OFF = 20


class Bottom(NamedTuple):
    w: Vector
    loss: float
    is_minimum: bool
    is_endless: bool = False  # the way down ran out of the range of the arithmetic, or far beyond the run's
    is_pole: bool = False


def find_bottom(origin: Probe, progress: Progress) -> Bottom:
    problem, start = origin.problem, origin.w
    for _ in range(_ATTEMPTS):
        landing = descend(origin, start, progress)
        if blown(landing.w, landing.loss, 0.0):
            return Bottom(landing.w, landing.loss, is_minimum=False, is_endless=True)
        probe = Probe(problem, landing.w, np.maximum(origin.units, np.abs(landing.w - origin.w)))
        if _is_a_bowl(probe, landing):
            return Bottom(landing.w, landing.loss, is_minimum=True)
        if (problem.convex and problem.smooth) or not enclosure.is_affordable(problem):
            return Bottom(landing.w, landing.loss, is_minimum=False)
        if probe.has_pole():
            return Bottom(landing.w, landing.loss, is_minimum=False, is_endless=True, is_pole=True)
        found = enclosure.enclose(probe, progress)
        if found.is_minimum:
            return Bottom(landing.w, landing.loss, is_minimum=True)
        if found.way_down is None:
            break
        start = found.way_down
    distance = np.abs(landing.w - origin.w).max() / max(1.0, origin.units.max(), np.abs(origin.w).max())
    return Bottom(landing.w, landing.loss, False, is_endless=distance > _FAR_OFF or probe.is_out_of_range())


def _is_a_bowl(probe: Probe, landing: Landing) -> bool:
    problem = probe.problem
    if problem.dimension > MAX_DENSE:  # there is no Hessian to ask
        return problem.convex and problem.smooth and landing.at_rest
    model = Quadratic(probe)
    return shows_a_minimum(model) and np.abs(model.jump / probe.units).max() < _SETTLED


def shows_a_minimum(model: Quadratic) -> bool:
    """Whether the model's level point is a minimum of the loss too."""
    problem = model.probe.problem
    if problem.convex and problem.smooth:
        # Any level point is one. But a step that still gains may be the first of many, as on e^-x.
        return model.gain <= model.probe.rounding and not has_lost_curvature(problem, model.rank)
    return bool((model.curvatures > 0).all() and model.firm.all())
