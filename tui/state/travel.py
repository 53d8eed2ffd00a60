"""Keeps runs abreast, and computes them up to the cursor in slices, so that the work can stop at any time."""

import math
from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple

from numpy.typing import NDArray

from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed

_SLICE_STEPS, _SLICE_SECONDS = 256, 0.002
_ROUNDING = 1e-12


class Pace(NamedTuple):
    """What a step of the cursor means for each run.

    By steps, it is that step. By passes or time the cursor counts the leader's steps, and another run is
    at its last step that has cost no more. Past the leader's end, the cursor goes on at its mean cost.
    """

    runs: tuple[Run, ...]
    leader: Run
    measure: str

    @staticmethod
    def of(runs: tuple[Run, ...], selected: Run, measure: str) -> "Pace":
        has_no_pace = selected.finished and not selected.last
        if measure == "steps" or len(runs) == 1 or has_no_pace:
            return Pace(runs, runs[0], "steps")
        return Pace(runs, selected, measure)

    def place(self, run: Run, step: int) -> int:
        if self._counts_steps_of(run):
            return min(step, run.last)
        return bisect_right(self._costs(run), self.spent_at(step), key=float) - 1

    def spent_at(self, step: int) -> float:
        costs = self._costs(self.leader)
        last = len(costs) - 1
        return (
            float(costs[step]) if step <= last else float(costs[last]) * step / max(1, last) * (1 + _ROUNDING)
        )

    def step_at(self, spent: float) -> int:
        """The first step of the cursor that costs at least this, as far as the leader is known."""
        costs = self._costs(self.leader)
        if spent > costs[-1] > 0 and self.leader.finished:
            return math.ceil(spent / float(costs[-1]) * (len(costs) - 1) * (1 - _ROUNDING / 2))
        return bisect_left(costs, spent, key=float)

    def reach(self, run: Run) -> float:
        """The last step of the cursor at which a run can be shown. Explaining its move takes one more."""
        if run.finished and run.surveyed == run.last:
            return math.inf
        if self._counts_steps_of(run):
            return run.surveyed - 1
        return self.step_at(float(self._costs(run)[run.surveyed])) - 1

    @property
    def end(self) -> int:
        """The step of the cursor at which every run is as far as it has been computed."""
        return max(
            run.last if self._counts_steps_of(run) else self.step_at(float(self._costs(run)[-1]))
            for run in self.runs
        )

    def stride(self, steps: int) -> int:
        """How far the cursor goes while the run with the cheapest steps takes so many."""
        firsts = [float(self._costs(run)[1]) for run in self.runs if run.last]
        if self.measure == "steps" or not firsts or not self.spent_at(1):
            return steps
        return max(1, int(steps * min(firsts) / self.spent_at(1)))

    def lagging(self, step: int) -> Run | None:
        """The run that is furthest from being shown at this step."""
        run = min(self.runs, key=lambda run: (self.reach(run), run is not self.leader))
        return run if self.reach(run) < step else None

    def work_a_slice(self, run: Run, step: int) -> None:
        done = run.surveyed
        goal = max(run.last, done + _SLICE_STEPS)
        if self._counts_steps_of(run):
            goal = min(step + 1, goal)
        run.advance(goal, seconds=_SLICE_SECONDS)
        goal = min(goal, run.last)
        run.measured(surveyed(run, done, goal))
        run.surveyed = max(run.surveyed, goal)

    def _counts_steps_of(self, run: Run) -> bool:
        return self.measure == "steps" or run is self.leader

    def _costs(self, run: Run) -> NDArray[Any]:
        """The running total at each step."""
        length = run.history.length  # first, since a job may be adding to the columns
        return (run.history.seconds if self.measure == "time" else run.history.rows)[:length]


def travel(pace: Pace, step: int, progress: Progress) -> None:
    while run := pace.lagging(step):
        pace.work_a_slice(run, step)
        progress(min(pace.reach(run) + 1, step + 1) / (step + 1))


def step_cost(run: Run, replay: bool = False) -> float:
    """About how many microseconds the run's dearest kind of step takes. A user's file may take any time."""
    is_known = not run.problem.is_users_code and (replay or run.replays)
    return max(stepper.cost for stepper in run.steppers) if is_known else math.inf
