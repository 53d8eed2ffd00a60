"""Tries a remedy out before it is offered."""

from typing import NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.methods.parameters import DEFAULT_STEPS
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.verdicts.remedy import OPTIMIZER, SCENE_SETTINGS, Remedy
from gdtui.optim.verdicts.trend import trend

# A rehearsal is cut short after about this many microseconds, though never before its first few steps.
_MOST_COST, _FEWEST_STEPS = 150_000, 5


class Outcome(NamedTuple):
    loss: float  # where it stood at the end; infinite if it overflowed or left the domain
    is_whole: bool  # False if it was cut short
    run: Run


def followed(run: Run, k: int, remedy: Remedy) -> Run:
    """The run that a user gets by following a remedy. Raises InputError if that cannot run."""
    changes, problem, plan = remedy.changes, run.problem, list(run.plan)
    if "l2" in changes:
        problem = problem.reshaped(problem.options._replace(l2=float(changes["l2"])))
    if "no-standardize" in changes:
        problem = problem.reshaped(problem.options._replace(no_standardize=False))
    if OPTIMIZER in changes:
        plan = list(parse_plan(changes[OPTIMIZER]))
    elif own := {name: value for name, value in changes.items() if name not in SCENE_SETTINGS}:
        index = run.steppers.index(run.leg_into(k).stepper)
        plan[index] = plan[index].changed(own)
    start = [float(part) for part in changes["start"].split(",")] if "start" in changes else run.start
    return Run(problem, tuple(plan), start, float(changes.get("tol", run.tol)), run.seed)


def rehearse(run: Run, k: int, remedy: Remedy, progress: Progress) -> Outcome | None:
    """None if the changed run cannot start."""
    try:
        trial = followed(run, k, remedy)
    except InputError:
        return None
    has_ended = run.ending is not None and k == run.last
    steps = max(k, DEFAULT_STEPS) if has_ended else k
    affordable = max(_FEWEST_STEPS, int(_MOST_COST / trial.plain_step_cost))
    trial.complete(min(steps, affordable), progress=progress)
    if trial.ending is None:
        return Outcome(trend(trial, trial.last).standing, affordable >= steps, trial)
    is_sound = trial.ending.cause in ("stopped", "until", "steps")
    return Outcome(trial.loss(trial.last) if is_sound else float("inf"), True, trial)
