"""Computes runs up to a step, in slices, so that they keep abreast and the work can stop at any time."""

import math
from collections.abc import Sequence

from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed

_SLICE_STEPS, _SLICE_SECONDS = 256, 0.002


def is_whole(run: Run) -> bool:
    return run.finished and run.surveyed == run.last


def lagging(runs: Sequence[Run], step: int) -> Run | None:
    """The run that is furthest from being shown at this step. Explaining its move takes one more."""
    behind = [run for run in runs if run.surveyed <= step and not is_whole(run)]
    return min(behind, key=lambda run: run.surveyed, default=None)


def work_a_slice(run: Run, step: int) -> None:
    done = run.surveyed
    goal = min(step + 1, max(run.last, done + _SLICE_STEPS))
    run.advance(goal, seconds=_SLICE_SECONDS)
    goal = min(goal, run.last)
    run.measured(surveyed(run, done, goal))
    run.surveyed = max(run.surveyed, goal)


def travel(runs: Sequence[Run], step: int, progress: Progress) -> None:
    while run := lagging(runs, step):
        work_a_slice(run, step)
        progress(run.surveyed / (step + 1))


def step_cost(run: Run, replay: bool = False) -> float:
    """About how many microseconds the run's dearest kind of step takes. A user's file may take any time."""
    is_known = not run.problem.is_users_code and (replay or all(stepper.replays for stepper in run.steppers))
    return max(stepper.cost for stepper in run.steppers) if is_known else math.inf
