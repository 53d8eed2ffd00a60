"""The stop tests of `Watch`, made afterwards on a whole block of steps, for any number of runs."""

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import Indices, Matrix
from gdtui.optim.methods.steps import Steps
from gdtui.optim.runs.stopping import LONGEST_CYCLE, Ending, Limits, closes, is_in_bounds, is_lost, nearness

# A code for each way to end is its place here. 0 is for a run that goes on.
ENDINGS: list[Ending | None] = [None, *map(Ending, ("blown", "until", "stopped", "steps"))]
ENDINGS += [Ending("cycled", period) for period in range(2, LONGEST_CYCLE + 1)]
GOES_ON, BLOWN, UNTIL, STOPPED, STEPS, CYCLED = range(6)


def first_endings(limits: Limits, steps: Steps, known: int, taken: int) -> tuple[Indices, Indices]:
    """How many of the new steps each run takes, and the code of its ending.

    `steps` begins with `known` rows, which end at step `taken` of the stage. They reach back to the stage's
    start, or for LOOKS_BACK rows.
    """
    new = steps.between(known, len(steps))
    codes, largest_weights = np.zeros(new.loss.shape, np.intp), np.abs(new.w).max(axis=1)
    # Each test overrules those above it.
    if taken + len(new) == limits.steps:
        codes[-1] = STEPS
    if limits.tol:
        _mark_cycles(codes, limits, steps, known, taken)
        is_short, slopes_before = new.step_norm < limits.tol, steps.grad_norm[known - 1 : -1]
        if is_short.any():
            codes[is_short & limits.is_spent(new.eta * slopes_before)] = STOPPED
        if limits.blur:
            codes[limits.is_blurred(new.step_norm, largest_weights, new.grad_norm, slopes_before)] = STOPPED
    if limits.until:
        codes[new.grad_norm < limits.until] = UNTIL
    codes[~is_in_bounds(largest_weights, new.loss, new.grad_norm)] = BLOWN

    counts, endings = np.full_like(codes[0], len(new)), np.full_like(codes[0], GOES_ON)
    ended = np.flatnonzero(codes.any(axis=0))
    rows = (codes[:, ended] != GOES_ON).argmax(axis=0)
    counts[ended], endings[ended] = rows + 1, codes[rows, ended]
    return counts, endings


def _mark_cycles(codes: Indices, limits: Limits, steps: Steps, known: int, taken: int) -> None:
    rows, runs = np.nonzero(_may_be_cycles(limits, steps, known))
    if not len(rows):
        return
    sizes = steps.step_norm[known + rows, runs]

    def point(back: int) -> Matrix:
        return steps.w[np.maximum(known + rows - back, 0), :, runs]

    points = [point(back) for back in range(LONGEST_CYCLE + limits.repeats)]
    is_rounding = is_lost(sizes, np.abs(points[0]).max(axis=1))
    for period in range(LONGEST_CYCLE, 0, -1):  # the shortest overrules the rest
        found = period <= limits.longest_cycle(taken + rows + 1)
        for back in range(limits.repeats):
            found &= closes(np.linalg.norm(points[back] - points[back + period], axis=1), sizes)
        cycled = STOPPED if period == 1 else CYCLED + period - 2
        codes[rows[found], runs[found]] = np.where(is_rounding[found], STOPPED, cycled)


def _may_be_cycles(limits: Limits, steps: Steps, known: int) -> NDArray[np.bool_]:
    """Whether each new point's shadow is very near one of those before it."""
    shadows = np.einsum("kir,i->kr", steps.w, limits.direction)
    padded = np.concatenate([np.full((LONGEST_CYCLE, shadows.shape[1]), np.inf), shadows])
    new = shadows[known:]
    nearest, gap = np.full(new.shape, np.inf), np.empty(new.shape)
    for period in range(1, LONGEST_CYCLE + 1):
        np.subtract(new, padded[LONGEST_CYCLE + known - period : -period], out=gap)
        np.minimum(nearest, np.abs(gap, out=gap), out=nearest)
    is_near: NDArray[np.bool_] = nearest <= nearness(steps.step_norm[known:], new)
    return is_near
