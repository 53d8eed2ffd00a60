"""Runs one optimizer at many values of one parameter, or of two."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.formula.parser import split_commas
from gdtui.optim.methods.parameters import SEED
from gdtui.optim.methods.stage import Plan, usual_name
from gdtui.optim.parameters import NUMBER, Parameter, whole
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.problems.objective import Objective
from gdtui.optim.problems.options import DECLARED
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.runs.survey import surveyed
from gdtui.optim.studies.minima import known_minima
from gdtui.optim.wording import brief, quoted

MAX_RUNS = 10_000
TARGET_MARGIN = 1e-6
# What can be varied besides a stage's parameters.
_OF_THE_RUN = {"l2": Parameter("l2", "", DECLARED["l2"].kind), "seed": SEED}
_COUNT = Parameter("the count of a range", "", whole(2, MAX_RUNS))


class Axis(NamedTuple):
    stage: int | None  # None for l2 and seed, which belong to the whole run
    name: str
    values: list[str]


class Outcome(NamedTuple):
    values: tuple[str, ...]  # one for each axis
    run: Run
    target: float | None
    steps_to_target: int | None


def read_axes(model: Run, texts: Sequence[str]) -> list[Axis]:
    """Reads each `lr=0.1,0.5`, `lr=1e-3..2` or `lr=1e-3..2:40`, and checks every value."""
    axes = [_read_axis(model.plan, text, 25 if len(texts) == 1 else 12) for text in texts]
    if not model.problem.model and any(axis.stage is None and axis.name == "l2" for axis in axes):
        raise InputError(f"{model.problem.name} has no data, so it has no l2 to vary")
    if len({axis.name for axis in axes}) != len(axes) or len(axes) > 2:
        raise InputError("vary one parameter, or two different ones")
    if math.prod(len(axis.values) for axis in axes) > MAX_RUNS:
        raise InputError(f"the sweep has more than the limit of {MAX_RUNS:,} runs")
    for axis in axes:
        for value in axis.values:
            if axis.stage is None:
                _OF_THE_RUN[axis.name].read(value)
            else:
                make_stepper(
                    model.plan[axis.stage].changed({axis.name: value}), model.problem, model.start, 0
                )
    return axes


def _read_axis(plan: Plan, text: str, count: int) -> Axis:
    name, _, given = (part.strip() for part in text.partition("="))
    # The last stage that sets it, or else the first that has it.
    setters = [i for i, stage in enumerate(plan) if usual_name(name) in map(usual_name, dict(stage.given))]
    owners = [
        i for i, stage in enumerate(plan) if usual_name(name) in map(usual_name, stage.method.parameters)
    ]
    if name in _OF_THE_RUN and not owners:
        index, parameter = None, _OF_THE_RUN[name]
    else:
        index = setters[-1] if setters else owners[0] if owners else 0
        name = plan[index].resolve(name)
        parameter = plan[index].method.parameters[name]
    values = _spread(parameter, given, count) if ".." in given else list(filter(None, split_commas(given)))
    if not values:
        raise InputError(f"{quoted(text)} has no values; write {name}=0.1,0.5 or a range, {name}=1e-3..2")
    return Axis(index, name, values)


def _spread(parameter: Parameter, text: str, count: int) -> list[str]:
    """A range in even steps, or in even ratios if it spans a factor of 20 or more."""
    ends, _, asked = text.partition(":")
    low, high = (parameter._replace(kind=NUMBER).read(end) for end in re.split(r"\.{2,3}", ends, maxsplit=1))
    count = _COUNT.read(asked) if asked else count
    ratios = low > 0 and high > 0 and max(low / high, high / low) >= 20
    values = (np.geomspace if ratios else np.linspace)(low, high, count).tolist()
    if parameter.kind.whole:
        return list(dict.fromkeys(str(round(value)) for value in values))
    digits = next((n for n in range(3, 17) if len({brief(value, n) for value in values}) == count), 3)
    inner = [brief(value, digits) for value in values[1:-1]]
    return list(dict.fromkeys([brief(low, 15), *inner, brief(high, 15)]))


def varied(plan: Plan, axes: Sequence[Axis], values: Sequence[str]) -> Plan:
    stages = list(plan)
    for axis, value in zip(axes, values, strict=True):
        if axis.stage is not None:
            stages[axis.stage] = stages[axis.stage].changed({axis.name: value})
    return tuple(stages)


def run_settings(axes: Sequence[Axis], values: Sequence[str]) -> dict[str, Any]:
    """The values of l2 and seed, where those are varied."""
    pairs = zip(axes, values, strict=True)
    return {axis.name: _OF_THE_RUN[axis.name].read(value) for axis, value in pairs if axis.stage is None}


def default_target(problem: Objective, progress: Progress = unwatched) -> float | None:
    best = known_minima(problem, progress).loss
    return None if best is None else best + TARGET_MARGIN


def sweep(
    model: Run,
    spec: ProblemSpec,
    axes: Sequence[Axis],
    target: float | None,
    steps: int,
    progress: Progress = unwatched,
) -> Iterator[Outcome]:
    """Runs like `model` but for the varied values, one at a time so that only one history is alive.

    With no `target`, each run has its own problem's default. `spec` is that of the model's problem, which is
    loaded again for a seed that changes it.
    """
    problem, table_key = model.problem, spec.table_key(model.seed)
    grid = list(itertools.product(*(axis.values for axis in axes)))
    for done, values in enumerate(grid):
        settings = run_settings(axes, values)
        plan, seed = varied(model.plan, axes, values), settings.get("seed", model.seed)
        if "seed" in settings and spec.table_key(seed) != table_key:
            problem, table_key = load_problem(spec, seed), spec.table_key(seed)
        if "l2" in settings and settings["l2"] != problem.options.l2:
            problem = problem.reshaped(problem.options._replace(l2=settings["l2"]))
        run = Run(problem, plan, model.start, model.tol, seed, model.most_passes)

        def report(share: float, done: int = done) -> None:
            progress((done + share) / len(grid))

        run.complete(steps, report)
        goal = default_target(problem, lambda _: report(1.0)) if target is None else target
        yield Outcome(values, run, goal, None if goal is None else _first_below(run, goal))
        report(1.0)
        if run.ending and run.ending.timed_out:  # each further run could take as long
            return


def _first_below(run: Run, target: float) -> int | None:
    steps = np.append(surveyed(run, 0, run.last), run.last)
    below = np.flatnonzero(run.measured(steps).loss < target)
    return int(steps[below[0]]) if len(below) else None
