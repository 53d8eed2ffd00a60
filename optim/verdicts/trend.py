"""How the loss was moving when a run was cut off."""

import math
from enum import Enum
from itertools import pairwise

import numpy as np

from gdtui.optim.linalg import Vector
from gdtui.optim.runs.run import Run

# A bouncing loss is compared by the means of this many blocks in each quarter of the run.
_BLOCKS = 8
# A difference between two quarters is clear above this many standard errors, and absent below the next.
_CLEAR, _ABSENT = 3.0, 1.0
# A change below this share of the loss is rounding error.
_ROUNDING = 1e-14
# So many of the last steps are all looked at, however few of the others are.
_IN_A_ROW = 6
# Steps that have grown by this factor, and go on growing, may be running away.
RUNAWAY = 10


class Course(Enum):
    """In the words that follow "the loss is 0.5 and"."""

    FALLING = "still falling"
    SINKING = "bouncing, but lower on the whole"
    WAVERING = "bouncing"
    BOUNCING = "bouncing, no longer falling"
    RISING = "rising"
    LEVEL = "no longer falling"


def course_of(run: Run, k: int) -> Course:
    second, third, last = (_losses(run, k * quarter // 4, k * (quarter + 1) // 4) for quarter in (1, 2, 3))
    rounding = _ROUNDING * float(np.abs(last).max())
    # The last third of the run, as a slow swing must not pass for a steady fall.
    recent = np.concatenate([third[len(third) * 2 // 3 :], last])
    # A few losses that are far apart can fall steadily while those between them bounce.
    in_a_row = run.measured(np.arange(max(0, k - _IN_A_ROW), k + 1)).loss
    last_changes = np.diff(in_a_row)[-(k // 3 + 1) :]
    changes = np.append(np.diff(recent), last_changes)
    if np.ptp(recent) <= rounding:
        return Course.LEVEL
    if changes.max() <= rounding:
        return Course.FALLING
    if changes.min() >= -rounding:
        return Course.RISING
    if _fall(second, last) > _CLEAR and _fall(third, last) > _CLEAR / 2:
        return Course.SINKING
    return Course.BOUNCING if _fall(second, last) <= _ABSENT else Course.WAVERING


def _fall(earlier: Vector, later: Vector) -> float:
    """The fall in the mean, in standard errors. Infinite if each later block is below each earlier one."""
    before, after = _block_means(earlier), _block_means(later)
    if after.max() < before.min() and len(after) > 2:
        return math.inf
    error = np.sqrt(before.var() / len(before) + after.var() / len(after))
    return float((before.mean() - after.mean()) / error)


def _losses(run: Run, first: int, last: int) -> Vector:
    """Those from one step to another. On large data a mini-batch run gives a few, as each costs a pass."""
    steps = np.arange(first, last + 1)
    if run.has_batches:
        count = max(4, min(256, int(20_000 / run.problem.cost)))
        steps = np.unique(np.linspace(first, last, count).astype(np.intp))
    return run.measured(steps).loss


def _block_means(losses: Vector) -> Vector:
    count = min(_BLOCKS, len(losses))
    size, longer = divmod(len(losses), count)
    sizes = size + (np.arange(count) < longer)
    means: Vector = np.add.reduceat(losses, sizes.cumsum() - sizes) / sizes
    return means


def is_running_away(run: Run, k: int) -> bool:
    """Whether the loss moves ever faster from its start, where nothing further out would slow it.

    Further out, the loss must go on as at least the square of the distance. Then the gradient keeps pace
    with w, and each step outdoes the last by the same factor or more.
    """
    history = run.history
    if k < 4 or history.eta[k] < history.eta[k - 1]:  # a falling η may yet come into the stable range
        return False
    # The longest step of each quarter must outdo that of the one before.
    marks = [k * quarter // 4 for quarter in range(5)]
    _, second, third, fourth = (
        history.step_norm[first + 1 : last + 1].max() for first, last in pairwise(marks)
    )
    if not (second < third < fourth and fourth > RUNAWAY * history.step_norm[1]):
        return False
    stepper = run.leg_from(k - 1).stepper
    # Such a rule's steps are bounded by η, so a burst of them, as Adam makes, comes to an end.
    is_bounded = stepper.stage.adapts and history.eta[k] == history.eta[k - 1]
    if stepper.batches or is_bounded:
        return False
    change = run.loss(k) - run.loss(0)
    if not abs(change) > 2 * abs(run.loss(k // 2) - run.loss(0)):
        return False
    factors = 10.0 ** np.arange(1, 13)
    further = run.problem.losses(history.w[0] + np.outer(factors, history.w[k] - history.w[0])) - run.loss(0)
    return bool((further / change > factors**2 / 4).all())
