"""Many runs at once, along the last axis of every array.

They follow one plan, from their own starts or with their own numbers for its parameters. Each goes as the
plain loop would take it, to rounding.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.linalg import Indices, Matrix, Stack, Vector
from gdtui.optim.methods.method import Here, silent
from gdtui.optim.methods.stage import Plan
from gdtui.optim.methods.stepper import RuleStepper
from gdtui.optim.methods.steps import Steps
from gdtui.optim.methods.tracing import parts_of, shaped_like
from gdtui.optim.progress import Progress
from gdtui.optim.runs.history import History
from gdtui.optim.runs.run import Leg, Run
from gdtui.optim.runs.scanning import BLOWN, ENDINGS, GOES_ON, STEPS, UNTIL, first_endings
from gdtui.optim.runs.stopping import LOOKS_BACK, Ending, Limits, is_in_bounds

# A value for each run, by a stage's index and a parameter's name.
Settings = Mapping[tuple[int, str], Vector]

# The numbers that one ensemble may record, which take 40 MB, and the fewest runs that are worth one.
_MOST_CELLS, _FEWEST_RUNS = 5_000_000, 16
_COPIES_OF_H = 4  # that solving holds at once
# Steps are taken in blocks with no stop test. The first are short, since Newton is soon done.
_SHORTEST_BLOCK, _LONGEST_BLOCK = 2, 24


class _Part(NamedTuple):
    """What happened in one stage."""

    steps: Steps  # row 0 is where each run entered it, and rows past a run's end mean nothing
    taken: Indices  # by each run; -1 if it never got there


@np.errstate(all="ignore")
def shares_of(model: Run, count: int, steps: int, settings: Settings) -> list[slice] | None:
    """How to split so many runs like `model` into ensembles. None if they must go one by one."""
    dimension = model.problem.dimension
    hessians = _COPIES_OF_H * dimension**2 if any(stage.is_curved for stage in model.plan) else 0
    size = _MOST_CELLS // (Steps.cells(_step_limit(model, steps) + 1, dimension) + hessians)
    if min(size, count) < _FEWEST_RUNS or not can_run_together(model):
        return None
    for index, stepper in enumerate(model.steppers):
        assert isinstance(stepper, RuleStepper)
        highest = float(np.max(settings.get((index, "lr"), stepper.lr)))
        if len(stepper.rates(1, _step_limit(model, steps), highest)) < _step_limit(model, steps):
            return None  # the schedule fails on the way
    edges = np.linspace(0, count, -(-count // size) + 1).astype(int).tolist()
    return [slice(first, last) for first, last in pairwise(edges)]


def can_run_together(model: Run) -> bool:
    is_traced = all(isinstance(each, RuleStepper) and each.trace for each in model.steppers)
    # A stage with the same method as the last would go on from each run's own t and memory.
    begins_afresh = all(one.method is not other.method for one, other in pairwise(model.plan))
    return is_traced and begins_afresh and model.problem.takes_stacks


def _step_limit(model: Run, steps: int) -> int:
    return math.ceil(min(steps, model.most_passes))  # each step is one pass


class Ensemble:
    """It is computed to its end when it is made. `starts` has a column for each run."""

    @np.errstate(all="ignore")
    def __init__(
        self, model: Run, starts: Matrix, settings: Settings, steps: int, progress: Progress
    ) -> None:
        self.model, self.starts, self._settings = model, starts, settings
        self._limit, self._progress = _step_limit(model, steps), progress
        count = starts.shape[1]
        self.last = np.zeros(count, np.intp)
        self.endings = np.full(count, GOES_ON)  # as places in ENDINGS
        self.ends = Steps.blank(1, len(starts), count)  # each run's last row
        self.first_step, self.longest_step = np.zeros(count), np.zeros(count)
        self.first_loss, g = model.problem.evaluate_stack(starts)
        self.ends.w[0], self.ends.loss[0], self.ends.grad_norm[0] = starts, self.first_loss, _lengths(g)
        self.ends.eta[0] = self.ends.step_norm[0] = np.nan
        self.can_start = is_in_bounds(np.abs(starts).max(axis=0), self.first_loss, _lengths(g))
        self._parts: list[_Part] = []
        entering = np.flatnonzero(self.can_start)
        for index in range(len(model.plan)):
            self._run_stage(index, entering)
            entering = entering[~np.isin(self.endings[entering], (GOES_ON, BLOWN))]
            if not len(entering):
                break

    def _run_stage(self, index: int, live: Indices) -> None:
        stepper = self.model.steppers[index]
        assert isinstance(stepper, RuleStepper)
        limits = Limits.of(stepper, self.model.tol, index == len(self.model.plan) - 1)
        most = self._limit - int(self.last[live].min(initial=self._limit))
        most = most if limits.steps is None else min(most, limits.steps)
        table = Steps.blank(most + 1, len(self.starts), len(self.last))
        part = _Part(table, np.full(len(self.last), -1))
        self._parts.append(part)
        table.table[0], part.taken[live] = self.ends.table[0], 0
        self.endings[live] = STEPS if limits.steps == 0 else GOES_ON
        self.endings[live[self.ends.grad_norm[0, live] < limits.until]] = UNTIL

        live = live[self._goes_on(live)]
        recent, memory, taken = Steps(table.table[:1].take(live, axis=-1)), stepper.memory, 0
        while len(live):
            count = min(max(_SHORTEST_BLOCK, taken // 4), _LONGEST_BLOCK, most - taken)
            steps, memory = self._take_block(stepper, index, live, recent, memory, taken, count)
            counts, endings = first_endings(limits, steps, len(recent), taken)
            self._record(part, live, steps.between(len(recent), len(steps)), counts, endings, taken)
            kept = np.flatnonzero(self._goes_on(live))
            recent = Steps(steps.table[-LOOKS_BACK:].take(kept, axis=-1))
            memory = shaped_like(memory, [each.take(kept, axis=-1) for each in parts_of(memory)])
            live, taken = live[kept], taken + count
            self._progress(taken / self._limit)

    def _goes_on(self, runs: Indices) -> Any:
        return (self.endings[runs] == GOES_ON) & (self.last[runs] < self._limit)

    def _take_block(
        self,
        stepper: RuleStepper,
        index: int,
        live: Indices,
        recent: Steps,
        memory: Any,
        taken: int,
        count: int,
    ) -> tuple[Steps, Any]:
        """The recent rows with so many steps after them, and the memory at their end."""
        problem = self.model.problem
        own = {name: each[live] for (stage, name), each in self._settings.items() if stage == index}
        lr, schedule = own.pop("lr", stepper.lr), stepper.values["schedule"]
        steps = Steps.blank(len(recent) + count, problem.dimension, len(live))
        steps.table[: len(recent)] = recent.table
        new = steps.between(len(recent), len(steps))
        points, losses, etas = new.w, new.loss, new.eta
        gradients, moves = np.empty_like(points), np.empty_like(points)

        def hessian(w: Matrix) -> Any:
            return Stack(problem.hessian_stack(w))

        w = recent.w[-1]
        _, g = problem.evaluate_stack(w)
        for row, t in enumerate(range(taken + 1, taken + count + 1)):
            etas[row] = eta = lr * schedule(t) if schedule else lr
            moves[row], memory = stepper.rule(Here(w, g, t, eta, hessian), memory, silent, **own)  # type: ignore[arg-type]
            w = np.add(w, moves[row], out=points[row])
            losses[row], g = problem.evaluate_stack(w)
            gradients[row] = g
        new.grad_norm[:], new.step_norm[:] = _lengths(gradients), _lengths(moves)
        return steps, memory

    def _record(
        self, part: _Part, live: Indices, new: Steps, counts: Indices, endings: Indices, taken: int
    ) -> None:
        allowed = self._limit - self.last[live]
        self.endings[live] = np.where(counts <= allowed, endings, GOES_ON)
        counts = np.minimum(counts, allowed)
        # To gather for every run, ended or not, is far quicker than to scatter for those that go on.
        sources = np.searchsorted(live, np.arange(len(self.last)))
        new.table.take(sources, axis=-1, out=part.steps.table[taken + 1 : taken + 1 + len(new)], mode="clip")
        self.ends.table[0, :, live] = new.table[counts - 1, :, np.arange(len(live))]
        self.first_step[live] = np.where(self.last[live], self.first_step[live], new.step_norm[0])
        self.longest_step[live] = np.maximum(self.longest_step[live], new.step_norm.max(axis=0))
        self.last[live] += counts
        part.taken[live] += counts

    def below_from(self, target: float) -> Indices:
        """For each run, the step after its last loss that is not below the target."""
        found, before = np.zeros_like(self.last), np.zeros_like(self.last)
        for steps, taken in self._parts:
            losses = steps.loss[: max(0, taken.max()) + 1]
            is_above = ~(losses < target) & (np.arange(len(losses))[:, None] <= taken)
            after_the_last = len(losses) - is_above[::-1].argmax(axis=0)
            found = np.where(is_above.any(axis=0), before + after_the_last, found)
            before += taken
        return found

    def run(self, index: int, plan: Plan) -> Run:
        """One of them, for a verdict or a report. `plan` is the model's, with this run's settings."""
        # For each stage that it came to: its rows there, and how many steps it took.
        stages = [
            (part.steps.table[:, :, index], int(part.taken[index]))
            for part in self._parts
            if part.taken[index] >= 0
        ]
        table = self._parts[0].steps.table[:1, :, index]  # the start
        if len(stages) == 1:  # which needs no copy
            ((rows, taken),) = stages
            table = rows[: taken + 1]
        elif stages:
            table = np.concatenate([table, *(rows[1 : taken + 1] for rows, taken in stages)])
        firsts, step = [], 0
        for _, taken in stages:
            firsts.append(step)
            step += taken
        return _Finished(self.model, plan, Steps(table), firsts, ENDINGS[self.endings[index]])


class _Finished(Run):
    """A run that was computed elsewhere. It goes no further, and cannot replay a step."""

    def __init__(
        self, model: Run, plan: Plan, steps: Steps, firsts: Sequence[int], ending: Ending | None
    ) -> None:
        self._set_up(model.problem, plan, steps.w[0].copy(), model.tol, model.seed, model.most_passes)
        self.history, self.ending = History.of(steps, model.problem.rows), ending
        self.legs = [Leg(stepper, first, 0) for stepper, first in zip(self.steppers, firsts, strict=False)]
        self.end_here()


def _lengths(vectors: Matrix) -> Vector:
    lengths: Vector = np.sqrt(np.einsum("...ir,...ir->...r", vectors, vectors))
    return lengths
