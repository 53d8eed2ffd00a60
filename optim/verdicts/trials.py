"""The changes that might help a run, and how one is tried out."""

import math
from collections.abc import Iterator

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import QUICK_DENSE
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.parameters import DEFAULT_STEPS
from gdtui.optim.methods.rates import round_down
from gdtui.optim.methods.stages import WARM_START, parse_plan
from gdtui.optim.runs.run import Run
from gdtui.optim.verdicts.budget import Budget
from gdtui.optim.verdicts.remedy import MORE, OPTIMIZER, SCENE_SETTINGS, Changes
from gdtui.optim.wording import brief

# "More steps" means so many times as many.
_MORE = 10
# Setting a run up takes about so many microseconds, and so many evaluations.
_SETUP_COST, _SETUP_EVALUATIONS = 1000, 2
# A trial's cost is looked at after so many steps, and again each time that they double.
_FIRST_STEPS = 4


def other_settings(run: Run, k: int) -> Iterator[Changes]:
    """Undoes what the user chose, one thing at a time."""
    stepper, size = run.leg_into(k).stepper, run.history.step_norm[k]
    if run.problem.has_uneven_units:
        yield {"no-standardize": "", **({"lr": ""} if stepper.stage.text("lr") else {})}
    for name, _ in stepper.stage.given:
        if name not in ("lr", "batch", "sampling", "search"):
            yield {name: ""}
    if 0 < size < run.tol:
        yield {"tol": f"1e{math.floor(math.log10(size)) - 5}"}


def other_rates(run: Run, k: int, factor: float) -> Iterator[Changes]:
    """Longer steps for a factor above 1, and otherwise shorter ones. The usual η comes first."""
    stepper, usual = run.leg_into(k).stepper, 1.0
    method, batch = stepper.stage.method, stepper.values["batch"] if stepper.batches else None
    rates = []
    if isinstance(method, Method) and method.rate and stepper.search == "none":
        usual = round_down(method.rate(run.problem.scale(run.start, batch)))
        rates = [stepper.lr * factor, stepper.lr * factor**3]
    if (usual - stepper.lr) * (factor - 1) > 0:
        rates.insert(0, usual)
    steady = {"schedule": ""} if stepper.stage.text("schedule") else {}
    for rate in rates:
        yield steady | {"lr": brief(round_down(rate))}
    if factor < 1 and (batch or not run.problem.smooth):
        yield {"schedule": "1/sqrt(t)"}
    if factor < 1 and batch:  # with the same η, since a larger batch has a larger default
        yield {"batch": str(min(10 * batch, run.problem.rows)), "lr": brief(stepper.lr)}


def other_methods(run: Run, k: int) -> Iterator[Changes]:
    stepper = run.leg_into(k).stepper
    if stepper.batches:  # whoever samples rows does not want a method that reads them all
        return
    names = ["damped-newton", "lbfgs"] if run.problem.dimension <= QUICK_DENSE else ["lbfgs"]
    if stepper.is_pure_newton:
        names.insert(1, WARM_START)
    for name in [*names, "adam:schedule=1/sqrt(t)"]:
        if name != stepper.stage.method.name:
            yield {OPTIMIZER: name}


def try_out(run: Run, k: int, changes: Changes, budget: Budget) -> Run | None:
    """The changed run, as far as the budget takes it. None if that is too short a way to show anything."""
    setup = _SETUP_COST + _SETUP_EVALUATIONS * run.problem.cost
    if {"l2", "no-standardize"} & {*changes} and not run.problem.smooth:
        setup += DEFAULT_STEPS * run.problem.cost  # another loss has its default η tried anew
    is_too_dear = MORE in changes and 2 * run.cost(k) > budget.left
    if is_too_dear or not budget.buys(setup):
        return None
    try:
        trial = _changed(run, k, changes)
    except InputError:
        return None
    steps = _step_limit(run, k, changes)
    while not trial.finished and trial.last < steps:
        spent = trial.cost(trial.last)
        each = spent / trial.last if trial.last else trial.plain_step_cost
        count = min(max(_FIRST_STEPS, trial.last), steps - trial.last, int(budget.left / each))
        if count < 1:
            break
        trial.complete(trial.last + count, budget.progress)
        budget.spend(trial.cost(trial.last) - spent)
    return trial if trial.last else None


def _step_limit(run: Run, k: int, changes: Changes) -> int:
    if run.passes(k) >= run.most_passes:  # which then limit the trial too
        return run.capacity
    if MORE in changes:
        return max(_MORE * k, DEFAULT_STEPS)
    return max(k, DEFAULT_STEPS) if run.ending_at(k) else k


def _changed(run: Run, k: int, changes: Changes) -> Run:
    """The run that a user gets by making the changes."""
    problem, plan = run.problem, list(run.plan)
    if "l2" in changes:
        problem = problem.reshaped(problem.options._replace(l2=float(changes["l2"])))
    if "no-standardize" in changes:
        problem = problem.reshaped(problem.options._replace(no_standardize=False))
    if OPTIMIZER in changes:
        plan = list(parse_plan(changes[OPTIMIZER]))
    elif own := {name: value for name, value in changes.items() if name not in (MORE, *SCENE_SETTINGS)}:
        index = run.steppers.index(run.leg_into(k).stepper)
        plan[index] = plan[index].changed(own)
    start = [float(part) for part in changes["start"].split(",")] if "start" in changes else run.start
    passes = run.most_passes * (_MORE if MORE in changes else 1)
    return Run(problem, tuple(plan), start, float(changes.get("tol", run.tol)), run.seed, passes)
