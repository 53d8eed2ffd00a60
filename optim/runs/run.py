"""A run. It owns iteration, hand-overs, stopping and counting."""

from __future__ import annotations

import math
import threading
from bisect import bisect_left, bisect_right
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.arguments import numbers
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Vector, norm
from gdtui.optim.methods.method import Method, silent
from gdtui.optim.methods.parameters import DEFAULT_STEPS, DEFAULT_TOL, MAX_STEPS
from gdtui.optim.methods.stage import Plan, Stage
from gdtui.optim.methods.stepper import USUAL_TRIALS, Halt, RuleStepper, Stepper, Work
from gdtui.optim.methods.steps import Steps
from gdtui.optim.problems.objective import Failure, Objective
from gdtui.optim.progress import Progress, cancelled_by, unwatched
from gdtui.optim.runs.history import History, Record
from gdtui.optim.runs.scanning import ENDINGS, first_endings
from gdtui.optim.runs.stopping import HUGE, LOOKS_BACK, Ending, Limits, Watch, blown
from gdtui.optim.wording import brief, counted, listed, point

# Replaying a step from its checkpoint costs at most about this many steps, or this many seconds.
_CHECKPOINT_STEPS, _CHECKPOINT_SECONDS = 256, 0.02
_REPORT_SECONDS = 0.003
# The microseconds that the plain loop adds to a step's own cost, and a line search to each of its trials.
_LOOP_COST, _SEARCH_COST = 10, 20
# Fewer steps at a time than this are as quick on the plain loop.
_WORTH_COMPILING = 32
# A d × d memory is kept seldom enough to take no more room than this many copies of the path.
_PATH_COPIES = 8


class Leg(NamedTuple):
    """A stage as it was run."""

    stepper: Stepper
    first: int  # the step at which it took over
    t: int  # the count that it took over with


class Measured(NamedTuple):
    loss: Vector
    grad_norm: Vector


class Checkpoint(NamedTuple):
    step: int
    memory: Any


class Run:
    """An optimizer on a problem. It is computed as far as `advance` is asked to go, and never changes."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        problem: Objective,
        plan: Plan,
        start: ArrayLike | None = None,
        tol: float = DEFAULT_TOL,
        seed: int = 0,
        passes: float = math.inf,
    ) -> None:
        """It ends once it has made `passes` over the data, if not before."""
        if passes < math.inf and not problem.rows:
            raise InputError(f"passes count trips over data, and {problem.name} has none; use --steps")
        self._set_up(problem, plan, checked_start(problem, start), tol, seed, passes)
        self.history = History(problem.dimension, bool(problem.rows))
        self.legs: list[Leg] = []
        self.checkpoints: list[Checkpoint] = []
        self.ending: Ending | None = None
        self.capacity = min(MAX_STEPS, self.history.most_steps)
        self._memory: Any = None
        self._watch: Watch | None = None  # it is made anew after steps that it did not see
        self._loss, self._g = self.steppers[0].evaluate(self.start)
        if blown(self.start, self._loss, norm(self._g)):
            fault = "gradient is not finite" if abs(self._loss) <= HUGE else f"loss is {brief(self._loss)}"
            raise InputError(f"the {fault} at the start {point(self.start)}; choose another with --start")
        self.history.append(
            [(self.start, self._loss, norm(self._g), math.nan, math.nan, 0.0, Work(0, 0, 0, 0))]
        )
        self.surveyed = 0  # the step up to which the losses that a chart needs are known
        self._settle(self._hand_over())

    def _set_up(
        self, problem: Objective, plan: Plan, start: Vector, tol: float, seed: int, passes: float
    ) -> None:
        self.problem, self.plan, self.start, self.tol, self.seed = problem, plan, start, tol, seed
        self.most_passes, self._most_rows = passes, passes * max(1, problem.rows)
        self.steppers = [make_stepper(stage, problem, start, seed) for stage in plan]
        self._measures: dict[str, dict[int, float]] = {name: {} for name in problem.measures}
        self._lock = threading.Lock()

    @property
    def last(self) -> int:
        """The last step computed so far."""
        return self.history.length - 1

    @property
    def finished(self) -> bool:
        is_spent = self.last >= self.capacity or self.history.rows[self.last] >= self._most_rows
        return self.ending is not None or bool(is_spent)

    @property
    def replays(self) -> bool:
        """Whether every step can be taken again, as that of a user's file cannot."""
        return all(stepper.replays for stepper in self.steppers)

    @property
    def has_batches(self) -> bool:
        """Whether a stage samples rows, so that its full losses are not known until they are asked for."""
        return any(stepper.batches for stepper in self.steppers)

    @property
    def plain_step_cost(self) -> float:
        """About how many microseconds its dearest stage takes for a step on the plain loop."""
        return max(map(_step_cost, self.steppers))

    def cost(self, step: int) -> float:
        """About how many microseconds it takes to reach a step. The work is counted, and not timed."""
        total, ends = 0.0, [*(leg.first for leg in self.legs[1:]), step]
        for (stepper, first, _), end in zip(self.legs, ends, strict=True):
            first, end = min(first, step), min(end, step)
            total += (end - first) * _step_cost(stepper)
            if stepper.search != "none":  # whose trials are seldom as many as its cost allows for
                trials = int(self.history.counts[end, 0]) - int(self.history.counts[first, 0])
                total += trials * _SEARCH_COST + (trials - USUAL_TRIALS * (end - first)) * self.problem.cost
        return total

    def ending_at(self, step: int) -> Ending | None:
        """How it ended, if it did so at this step."""
        return self.ending if step == self.last else None

    def leg_from(self, step: int) -> Leg:
        """The stage that takes the step that begins at `step`."""
        return self.legs[bisect_right(self.legs, step, key=lambda leg: leg.first) - 1]

    def leg_into(self, step: int) -> Leg:
        """The stage that took the step that ends at `step`. At the start, the one that takes the first."""
        return self.leg_from(max(0, step - 1))

    def passes(self, steps: Any) -> Any:
        """The passes over the data that it took to reach a step, or each of several."""
        return self.history.rows[steps] / max(1, self.problem.rows)

    @np.errstate(all="ignore")
    def measured(self, steps: Indices) -> Measured:
        """The full loss and ‖g‖ at these steps. For mini-batch steps they are computed on first use."""
        history = self.history
        loss, grad_norm = history.loss[steps], history.grad_norm[steps]
        missing = np.isnan(loss) | np.isnan(grad_norm)
        if self.problem.rows and missing.any():
            fresh = steps[missing]
            found = self.problem.losses_and_slopes(history.w[fresh])
            loss[missing], grad_norm[missing] = found
            history.loss[fresh], history.grad_norm[fresh] = found
        return Measured(loss, grad_norm)

    @np.errstate(all="ignore")
    def measure(self, name: str, steps: Indices) -> Vector:
        """One of the problem's measures at these steps. Each is computed once."""
        known = self._measures[name]
        if fresh := self.unmeasured(name, steps):
            known.update(zip(fresh, self.problem.measure(name, self.history.w[fresh]).tolist(), strict=True))
        return np.array([known[step] for step in steps.tolist()])

    def unmeasured(self, name: str, steps: Indices) -> list[int]:
        return [step for step in steps.tolist() if step not in self._measures[name]]

    def loss(self, step: int) -> float:
        known = float(self.history.loss[step])
        return float(self.measured(np.array([step])).loss[0]) if math.isnan(known) else known

    def step_limit(self, steps: int | None) -> int:
        """The step to go to, where the user may have limited the steps, the passes, both or neither."""
        if steps is not None:
            return steps
        return self.capacity if self.most_passes < math.inf else DEFAULT_STEPS

    def end_here(self) -> None:
        """Lets the run go no further, as at a limit."""
        self.capacity = self.last

    def complete(self, steps: int, progress: Progress = unwatched) -> None:
        """`advance`, with reports on the way."""
        while not self.advance(steps, _REPORT_SECONDS):
            progress(max(self.last / steps, self.passes(self.last) / self.most_passes))

    @np.errstate(all="ignore")
    def advance(self, steps: int, seconds: float = math.inf) -> bool:
        """Computes up to step `steps`. False if the time ran out first."""
        deadline = perf_counter() + seconds
        # A step is never given up halfway, since a user's optimizer cannot take it again.
        with self._lock, cancelled_by(None):
            while not self.finished and self.last < steps:
                if perf_counter() > deadline:
                    return False
                to_next_stop = _CHECKPOINT_STEPS - (self.last - self.legs[-1].first) % _CHECKPOINT_STEPS
                count = min(min(steps, self.capacity) - self.last, to_next_stop)
                before = self.last
                event = self._sprint(count) if count >= _WORTH_COMPILING else None
                if not event and self.last < before + count:
                    rows = self._most_rows - self.history.rows[self.last]
                    event = self._walk(before + count - self.last, rows, deadline)
                self._keep_checkpoint()
                self._settle(event)
        return True

    def _sprint(self, count: int) -> Ending | None:
        """As `_walk`, on a compiled loop. It takes no step if there is none, and fewer if that gives up."""
        stepper, first, t_before = self.legs[-1]
        history = self.history
        if not isinstance(stepper, RuleStepper) or stepper.loop is None:
            return None
        taken, began = self.last - first, perf_counter()
        if self._limits.steps is not None:
            count = min(count, self._limits.steps - taken)
        first_t = t_before + taken + 1
        take = partial(stepper.loop.take, history.w[self.last], self._g, self._memory, first_t)
        etas = stepper.rates(first_t, count)
        stretch = take(etas)
        if stretch is None:
            return None
        recent = history.recent(min(taken + 1, LOOKS_BACK))
        joined = Steps(np.concatenate([recent.table, stretch.steps.table])[..., None])
        (kept,), (ending,) = first_endings(self._limits, joined, len(recent), taken)
        seconds_each = (perf_counter() - began) / len(stretch.steps)
        if kept < len(stretch.steps):  # the memory must be that at the ending
            stretch = take(etas[:kept]) or stretch
        counts = np.arange(1, kept + 1)
        history.extend(stretch.steps, seconds_each * counts, np.outer(counts, stepper.work))
        self._loss, self._g, self._memory = float(stretch.steps.loss[-1]), stretch.g, stretch.memory
        self._watch = None
        return ENDINGS[int(ending)]

    def _walk(self, count: int, rows: float, deadline: float) -> Ending | None:
        """Takes up to `count` steps of the current stage, and returns the event that ended it, if one did."""
        stepper, first, t_before = self.legs[-1]
        # Local names, as this is the hot loop.
        step, evaluate, watch, sqrt = stepper.step, stepper.evaluate, self._watching().after, math.sqrt
        is_sampled = stepper.batches is not None
        w, loss, g, memory = self.history.w[self.last].copy(), self._loss, self._g, self._memory
        slope, event = math.nan, None
        records: list[Record] = []
        first_t, began = t_before + self.last - first + 1, perf_counter()
        try:
            for t in range(first_t, first_t + count):
                w, s, eta, memory, work = step(w, loss, g, t, memory, silent)
                size = sqrt(s.dot(s))
                if is_sampled:
                    loss = math.nan
                else:
                    loss, g = evaluate(w)
                    slope = sqrt(g.dot(g))
                event = watch(w, size, eta, loss, slope)
                now, rows = perf_counter(), rows - work.rows
                records.append((w, loss, slope, eta, size, now - began, work))
                if event or rows <= 0 or now > deadline:
                    break
        except Halt as halt:
            event = Ending(halt.verdict, reason=str(halt), timed_out=halt.timed_out)
        except Failure as failure:
            event = Ending("failed", reason=f"{failure} (at t = {t}).", timed_out=failure.timed_out)
        self._loss, self._g, self._memory = loss, g, memory
        self.history.append(records)
        return event

    def _settle(self, event: Ending | None) -> None:
        """Hands over to the next stage, or ends the run, where an event calls for it."""
        while event:
            if event.cause == "blown" or event.reason or len(self.legs) == len(self.plan):
                self.ending = event
                return
            event = self._hand_over()

    def _hand_over(self) -> Ending | None:
        """Begins the next stage, and returns the event that ends it at once, if one does."""
        stepper, t = self.steppers[len(self.legs)], 0
        before = self.legs[-1] if self.legs else None
        if before and before.stepper.stage.method.name == stepper.stage.method.name:
            t = before.t + self.last - before.first
        else:
            self._memory = stepper.memory
        if before and before.stepper.batches and not stepper.batches:
            self._loss, self._g = stepper.evaluate(self.history.w[self.last])
            self.measured(np.array([self.last]))
        self.checkpoints.append(Checkpoint(self.last, self._memory))
        self.legs.append(Leg(stepper, self.last, t))
        self._begin_watch()
        w = self.history.w[self.last]
        if not stepper.batches and blown(w, self._loss, norm(self._g)):  # which batches did not show
            return Ending("blown")
        return self._watching().at_start(w, norm(self._g))

    def _begin_watch(self) -> None:
        self._limits = Limits.of(self.legs[-1].stepper, self.tol, len(self.legs) == len(self.plan))
        self._watch = None

    def _watching(self) -> Watch:
        if self._watch is None:
            leg = self.legs[-1]
            self._watch = Watch(leg.stepper, self._limits, self.history, self.last - leg.first)
        return self._watch

    def _keep_checkpoint(self) -> None:
        step, memory = self.checkpoints[-1]
        if self._memory is memory:
            return
        since = self.last - step
        method = self.legs[-1].stepper.stage.method
        slow = self.history.seconds[self.last] - self.history.seconds[step] > _CHECKPOINT_SECONDS
        is_due = since >= _CHECKPOINT_STEPS or slow
        is_dense = isinstance(method, Method) and method.dense
        has_room = not is_dense or _PATH_COPIES * since >= self.problem.dimension
        if memory is None or (is_due and has_room):
            self.checkpoints.append(Checkpoint(self.last, self._memory))

    @np.errstate(all="ignore")
    def borrow(self, parent: Run, step: int) -> None:
        """Saves a new branch from computing again the steps before `step`, which it shares with `parent`."""
        if self.last or not parent.replays:
            return
        marks = parent.checkpoints[: bisect_left(parent.checkpoints, step, key=lambda mark: mark.step)]
        if not marks or not marks[-1].step:
            return
        latest = marks[-1]
        legs = [leg for leg in parent.legs if leg.first <= latest.step]
        self.checkpoints = marks
        self._memory = latest.memory
        self.legs = [leg._replace(stepper=own) for leg, own in zip(legs, self.steppers, strict=False)]
        self.history.copy_from(parent.history, latest.step + 1)
        self._loss, self._g = self.legs[-1].stepper.evaluate(self.history.w[self.last])
        self._begin_watch()


def _step_cost(stepper: Stepper) -> float:
    share_of_rows = stepper.values["batch"] / stepper.problem.rows if stepper.batches else 1
    return _LOOP_COST + share_of_rows * stepper.cost


def make_stepper(stage: Stage, problem: Objective, start: Vector, seed: int) -> Stepper:
    if isinstance(stage.method, Method):
        return RuleStepper(stage, stage.method, problem, start, seed)
    from gdtui.optim.methods.script_stepper import ScriptStepper

    return ScriptStepper(stage, stage.method, problem, seed)


def checked_start(problem: Objective, start: ArrayLike | None) -> Vector:
    w = numbers("the start", problem.start if start is None else start).flatten()
    if len(w) != problem.dimension:
        wanted = f"{counted(problem.dimension, 'number')} ({listed(problem.weights, 4)})"
        raise InputError(f"the start needs {wanted}, not {len(w)}")
    return w
