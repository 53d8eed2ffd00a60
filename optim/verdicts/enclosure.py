"""Whether a point is a minimum, where curvature cannot tell: at a kink, on a level floor, or in x⁴.

Any way down has to leave a small box around the point through one of its faces. So each weight in turn is
held a little to one side while the others descend. That follows a curved valley, which no straight line does.
"""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import TINY, Vector
from gdtui.optim.verdicts.budget import Budget
from gdtui.optim.verdicts.coverage import NEAR_SHARE
from gdtui.optim.verdicts.descent import descend
from gdtui.optim.verdicts.probe import Probe, Side

# Half the width of each box that is tried, in units.
_RADII = (1e-6, 1e-4, NEAR_SHARE)
# A face's lowest point is found only so well, as a share of how far the descent to it came down.
_PRECISION = 1e-9
# A face takes at least about so many evaluations.
_EVALUATIONS = 50


class Face(NamedTuple):
    side: Side
    lowest: Vector
    least_rise: float


class Enclosure(NamedTuple):
    is_minimum: bool
    way_down: Vector | None = None  # a lower point, if one was found


def enclose(probe: Probe, budget: Budget) -> Enclosure:
    problem = probe.problem
    least_cost = 2 * problem.dimension * (problem.hessian_cost + _EVALUATIONS * problem.cost)
    for radius in _RADII:
        if least_cost > budget.left:
            return Enclosure(False)
        faces = [_face(probe, i, way * radius, budget) for i in range(len(probe.w)) for way in (1, -1)]
        sides = [face.side for face in faces]
        if Side.FALLS in sides:
            return Enclosure(False, faces[sides.index(Side.FALLS)].lowest)
        if budget.is_spent:  # a face may go lower than was seen
            return Enclosure(False)
        # The edge of the domain is a wall if it bounds one weight. Along any other, there may be a way down.
        if sides.count(Side.UNDEFINED) > 1:
            return Enclosure(False)
        if Side.LEVEL not in sides:
            return Enclosure(Side.UNDEFINED not in sides or not probe.is_out_of_range())
    return Enclosure(_is_a_floor_of_minima(probe, faces))


def _face(probe: Probe, weight: int, offset: float, budget: Budget) -> Face:
    centre = probe.w.copy()
    centre[weight] += offset * probe.units[weight]
    height = probe.problem.loss_at(centre) - probe.loss
    if not np.isfinite(height):
        return Face(probe.side_of(height), centre, 0.0)
    landing = descend(probe, centre, budget, held=weight)
    least_rise = _PRECISION * height
    return Face(probe.side_of(landing.loss - probe.loss, least_rise), landing.w, least_rise)


def _is_a_floor_of_minima(probe: Probe, faces: list[Face]) -> bool:
    """A level floor is one, as that of (x + y)², if it is alike both ways. A plateau slopes on one side."""
    if probe.is_out_of_range():
        return False
    axes = np.eye(len(probe.w))
    for axis in axes:  # a steep weight's rounding error must not hide the slope along another
        alone = Probe(probe.problem, probe.w, probe.units * axis + TINY)
        if Side.FALLS in (alone.side(axis), alone.side(-axis)):
            return False
        # The gradient still shows a slope that is too gentle for the loss's last digit.
        offset = NEAR_SHARE * probe.units * axis
        before, after = (probe.problem.gradient_at(probe.w + way * offset) @ axis for way in (-1, 1))
        if np.sign(before) == np.sign(after) != 0:
            return False
    lines = [(axis, 0.0) for axis in axes]
    lines += [(face.lowest - probe.w, face.least_rise) for face in faces if face.side is Side.LEVEL]
    seen = {(probe.side(line, least_rise), probe.side(-line, least_rise)) for line, least_rise in lines}
    return seen - {(Side.LEVEL, Side.LEVEL)} == {(Side.RISES, Side.RISES)}
