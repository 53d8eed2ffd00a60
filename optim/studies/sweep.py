"""Runs one optimizer at many values of one parameter, or of two."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, product, repeat
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.formula.parser import split_commas
from gdtui.optim.methods.parameters import SEED, SHARED_OPTIONS
from gdtui.optim.methods.stage import Plan, Stage, usual_name
from gdtui.optim.parameters import NUMBER, Parameter, whole
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress, part_of, unwatched
from gdtui.optim.runs.ensemble import Ensemble, Settings, shares_of
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.runs.survey import surveyed
from gdtui.optim.studies.ends import ends_of
from gdtui.optim.studies.minima import known_minima
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief, quoted

MAX_RUNS = 10_000
TARGET_MARGIN = 1e-6
# A range that spans this factor is spaced by equal ratios.
WIDE_RANGE = 20
# What can be varied besides a stage's parameters.
_OF_THE_RUN = {"l2": Parameter("l2", "", SHARED_OPTIONS["l2"].kind), "seed": SEED}
_COUNT = Parameter("the count of a range", "", whole(2, MAX_RUNS))


class Varied(NamedTuple):
    stage: int | None  # None for l2 and seed, which belong to the whole run
    name: str
    values: list[str]


class Outcome(NamedTuple):
    values: tuple[str, ...]  # one for each axis
    verdict: str
    loss: float  # the last
    target: float | None
    steps_to_target: int | None  # from which the loss stays below it
    run: Callable[[], Run]  # which may have to be put together first


def read_axes(model: Run, texts: Sequence[str], counts: Sequence[int] = ()) -> list[Varied]:
    """Reads each `lr=0.1,0.5`, `lr=1e-3..2` or `lr=1e-3..2:40`, and checks every value.

    `counts` gives the number of values in each range that does not say.
    """
    usual = 25 if len(texts) == 1 else 12
    axes = [
        _read_axis(model.plan, text, count)
        for text, count in zip(texts, chain(counts, repeat(usual)), strict=False)
    ]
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


def _read_axis(plan: Plan, text: str, count: int) -> Varied:
    name, _, given = (part.strip() for part in text.partition("="))
    # The last stage that sets it, or else the first that has it.
    setters = [i for i, stage in enumerate(plan) if usual_name(name) in map(usual_name, dict(stage.given))]
    owners = [
        i for i, stage in enumerate(plan) if usual_name(name) in map(usual_name, stage.method.parameters)
    ]
    if name in _OF_THE_RUN and not owners:
        index, parameter = None, _OF_THE_RUN[name]
    else:
        if setters:
            index = setters[-1]
        elif owners:
            index = owners[0]
        else:
            index = 0  # whose `resolve` then says that there is no such parameter
        name = plan[index].resolve(name)
        parameter = plan[index].method.parameters[name]
    values = _spread(parameter, given, count) if ".." in given else list(filter(None, split_commas(given)))
    if not values:
        raise InputError(f"{quoted(text)} has no values; write {name}=0.1,0.5 or a range, {name}=1e-3..2")
    return Varied(index, name, values)


def _spread(parameter: Parameter, text: str, count: int) -> list[str]:
    """A range in even steps, or in even ratios if it is wide."""
    ends, _, asked = text.partition(":")
    low, high = (parameter._replace(kind=NUMBER).read(end) for end in re.split(r"\.{2,3}", ends, maxsplit=1))
    count = _COUNT.read(asked) if asked else count
    ratios = low > 0 and high > 0 and max(low / high, high / low) >= WIDE_RANGE
    values = (np.geomspace if ratios else np.linspace)(low, high, count).tolist()
    if parameter.kind.whole:
        return list(dict.fromkeys(str(round(value)) for value in values))
    digits = next((n for n in range(3, 17) if len({brief(value, n) for value in values}) == count), 3)
    inner = [brief(value, digits) for value in values[1:-1]]
    return list(dict.fromkeys([brief(low, 15), *inner, brief(high, 15)]))


def varied(plan: Plan, axes: Sequence[Varied], values: Sequence[str]) -> Plan:
    """With values that `read_axes` has checked."""
    settings = [dict(stage.given) for stage in plan]
    for axis, value in zip(axes, values, strict=True):
        if axis.stage is not None:
            settings[axis.stage][axis.name] = value
    return tuple(
        Stage(stage.method, tuple(given.items())) for stage, given in zip(plan, settings, strict=True)
    )


def run_settings(axes: Sequence[Varied], values: Sequence[str]) -> dict[str, Any]:
    """The values of l2 and seed, where those are varied."""
    pairs = zip(axes, values, strict=True)
    return {axis.name: _OF_THE_RUN[axis.name].read(value) for axis, value in pairs if axis.stage is None}


def target_text(target: float) -> str:
    """With the digits that tell a default target from the best loss."""
    texts = (brief(target, digits) for digits in range(6, 18))
    return next(text for text in texts if abs(float(text) - target) <= TARGET_MARGIN / 2)


def default_target(problem: Objective, progress: Progress = unwatched) -> float | None:
    best = known_minima(problem, progress).loss
    return None if best is None else best + TARGET_MARGIN


def grid_of(axes: Sequence[Varied]) -> list[tuple[str, ...]]:
    return list(product(*(axis.values for axis in axes)))


class Sweep(NamedTuple):
    """Runs like `model` but for the varied values."""

    model: Run
    spec: ProblemSpec  # of the model's problem, which is loaded again for a seed that changes it
    axes: Sequence[Varied]
    target: float | None  # with none, each run has its own problem's default
    steps: int

    def outcomes(self, grid: Sequence[tuple[str, ...]], progress: Progress = unwatched) -> Iterator[Outcome]:
        """For these values of the axes. It ends early if a user's file times out."""
        settings = self._settings(grid)
        shares = shares_of(self.model, len(grid), self.steps, settings) if settings else None
        if shares is None:
            yield from self._one_by_one(grid, progress)
            return
        for place, share in enumerate(shares):
            yield from self._together(grid[share], part_of(progress, place, len(shares)))

    def _settings(self, grid: Sequence[tuple[str, ...]]) -> Settings:
        """Empty unless all that varies is η, or real numbers that go straight to a rule."""
        settings = {}
        for axis, texts in zip(self.axes, zip(*grid, strict=True), strict=True):
            if axis.stage is None:
                return {}
            method = self.model.plan[axis.stage].method
            parameter = method.parameters[axis.name]
            if axis.name not in ("lr", *(each.name for each in method.own)):
                return {}
            numbers = {text: parameter.read(text) for text in set(texts)}
            if not all(isinstance(number, float) for number in numbers.values()):
                return {}
            settings[axis.stage, axis.name] = np.array([numbers[text] for text in texts])
        return settings

    def _together(self, grid: Sequence[tuple[str, ...]], progress: Progress) -> Iterator[Outcome]:
        model = self.model
        starts = np.repeat(model.start[:, None], len(grid), axis=1)
        ensemble = Ensemble(model, starts, self._settings(grid), self.steps, part_of(progress, 0, 2))

        def plan_of(index: int) -> Plan:
            return varied(model.plan, self.axes, grid[index])

        def run_of(index: int) -> Run:
            return ensemble.run(index, plan_of(index))

        verdicts = ends_of(ensemble, plan_of, part_of(progress, 1, 2)).verdicts
        losses = ensemble.ends.loss[0].tolist()
        target = self._target(model.problem, progress)
        firsts = ensemble.below_from(-math.inf if target is None else target).tolist()
        for index, values in enumerate(grid):
            reached = firsts[index] if _arrives(verdicts[index], losses[index], target) else None
            yield Outcome(values, verdicts[index], losses[index], target, reached, partial(run_of, index))

    def _one_by_one(self, grid: Sequence[tuple[str, ...]], progress: Progress) -> Iterator[Outcome]:
        """Only one history is alive at a time."""
        model, spec = self.model, self.spec
        problem, table_key = model.problem, spec.table_key(model.seed)
        for place, values in enumerate(grid):
            settings, report = run_settings(self.axes, values), part_of(progress, place, len(grid))
            seed = settings.get("seed", model.seed)
            if "seed" in settings and spec.table_key(seed) != table_key:
                problem, table_key = load_problem(spec, seed), spec.table_key(seed)
            if "l2" in settings and settings["l2"] != problem.options.l2:
                problem = problem.reshaped(problem.options._replace(l2=settings["l2"]))
            plan = varied(model.plan, self.axes, values)
            run = Run(problem, plan, model.start, model.tol, seed, model.most_passes)
            run.complete(self.steps, report)
            yield _outcome(values, run, self._target(problem, report))
            report(1.0)
            if run.ending and run.ending.timed_out:  # each further run could take as long
                return

    def _target(self, problem: Objective, progress: Progress) -> float | None:
        return default_target(problem, lambda _: progress(1.0)) if self.target is None else self.target


def _outcome(values: tuple[str, ...], run: Run, target: float | None) -> Outcome:
    verdict, loss, reached = judge(run).name, run.loss(run.last), None
    if target is not None and _arrives(verdict, loss, target):
        steps = np.append(surveyed(run, 0, run.last), run.last)
        above = np.flatnonzero(~(run.measured(steps).loss < target))
        reached = int(steps[above[-1] + 1]) if len(above) else 0
    return Outcome(values, verdict, loss, target, reached, lambda: run)


def _arrives(verdict: str, last_loss: float, target: float | None) -> bool:
    return target is not None and last_loss < target and verdict not in ("diverged", "undefined")
