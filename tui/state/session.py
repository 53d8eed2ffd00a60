"""A race under one cursor, and what is known about it there."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import TypeVar

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.parameters import DEFAULT_STEPS
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress
from gdtui.optim.runs.explain import Explainer, Explanation
from gdtui.optim.runs.run import Run
from gdtui.optim.studies.minima import Minima, known_minima
from gdtui.optim.verdicts.remedy import Phrasing, as_options
from gdtui.optim.verdicts.verdict import Verdict, judge
from gdtui.tui.state.jobs import QUICK, Jobs, Pending
from gdtui.tui.state.race import Race
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.travel import is_whole, lagging, step_cost, travel, work_a_slice

T = TypeVar("T")
_TRAVEL = "running"
# A key itself computes steps that cost less than this many microseconds, for this many seconds.
_QUICK_STEP, _SECONDS_ON_A_KEY = QUICK / 8, 0.012


class Session:
    def __init__(self, race: Race, jobs: Jobs, phrase: Phrasing = as_options) -> None:
        """`phrase` spells a remedy for whoever will read it."""
        self.race, self.jobs, self._phrase = race, jobs, phrase
        self.wanted = race.scene.at  # the step asked for
        self._asked = self.wanted  # the same, even if the runs ended before it
        self.step = 0  # the step shown, which is as near to that as the runs have come
        self.limit: int | None = None  # a step at which runs that go on count as cut off
        self.trouble = ""  # why the runs could not go further
        self._explainers: dict[Run, Explainer] = {}

    @property
    def scene(self) -> Scene:
        return self.race.scene._replace(at=self.step)

    @property
    def problem(self) -> Objective:
        return self.race.problem

    @property
    def runs(self) -> tuple[Run, ...]:
        return self.race.runs

    @property
    def selected(self) -> int:
        return self.race.scene.select - 1

    @property
    def run(self) -> Run:
        return self.runs[self.selected]

    def in_drawing_order(self) -> list[tuple[int, Run]]:
        """The runs with their places, the selected one last so that it lies on top."""
        return sorted(enumerate(self.runs), key=lambda entry: entry[0] == self.selected)

    def adopt(self, race: Race) -> None:
        gone = {self.problem, *self.runs} - {race.problem, *race.runs}
        self.jobs.drop(lambda slot: isinstance(slot, tuple) and slot[-1] in gone)
        if gone:
            self.jobs.drop(lambda slot: slot == _TRAVEL)
        self._explainers = {run: each for run, each in self._explainers.items() if run in race.runs}
        self.race = race
        self.go_to(race.scene.at)

    def place(self, run: Run) -> int:
        """Where a run stands under the cursor. One that has ended stays at its end."""
        return min(self.step, run.last)

    def switches(self, run: Run) -> list[int]:
        """The steps so far at which a run changed stage."""
        return [leg.first for leg in run.legs if 0 < leg.first <= self.step]

    def has_ended(self, run: Run) -> bool:
        return run.finished and self.step >= run.last

    @property
    def at_end(self) -> bool:
        return all(map(self.has_ended, self.runs))

    @property
    def replay_to(self) -> int:
        """Where runs from another start should go. If these ended early, that is on past their end."""
        return max(self.wanted, min(self._asked, DEFAULT_STEPS)) if self.at_end else self.wanted

    def go_to(self, step: int) -> None:
        self.wanted = self._asked = max(0, step)
        self.catch_up()

    def catch_up(self) -> None:
        """Moves the cursor as far towards the wanted step as a key press allows. A job does the rest."""
        is_travelling = any(job.label == _TRAVEL for job in self.jobs.running)
        if not is_travelling and all(step_cost(run) < _QUICK_STEP for run in self.runs):
            deadline = perf_counter() + _SECONDS_ON_A_KEY
            while (run := lagging(self.runs, self.wanted)) and perf_counter() < deadline:
                work_a_slice(run, self.wanted)
        if lagging(self.runs, self.wanted):
            self._travel()
        going = [run.surveyed - 1 for run in self.runs if not is_whole(run)]
        if not going:
            self.wanted = min(self.wanted, max(run.last for run in self.runs))
        self.step = max(0, min([self.wanted, *going]))

    def _travel(self) -> None:
        try:
            with suppress(Pending):
                work = partial(travel, self.runs, self.wanted)
                self.jobs.ask(_TRAVEL, (self.runs, self.wanted), work, math.inf, _TRAVEL)
        except InputError as error:  # out of memory: stay here, with the runs as they are
            self.trouble = str(error)
            self.halt()

    def halt(self) -> None:
        """Stays at the step shown."""
        self.wanted = self.step
        self.jobs.drop(lambda slot: slot == _TRAVEL)

    def ask(
        self,
        slot: str,
        about: Run | Objective,
        key: object,
        work: Callable[[Progress], T],
        cost: float,
        label: str = "",
    ) -> T:
        """`Jobs.ask`, for an answer that is forgotten with the run or the problem that it is about."""
        return self.jobs.ask(
            (slot, about), key, work, math.inf if self.problem.is_users_code else cost, label
        )

    def loss(self, run: Run) -> float:
        k = self.place(run)
        if not math.isnan(known := float(run.history.loss[k])):
            return known
        return self.ask("loss", run, k, lambda _: run.loss(k), run.problem.cost)

    def explainer(self, run: Run) -> Explainer:
        return self._explainers.setdefault(run, Explainer(run))

    def explanation(self, run: Run) -> Explanation | None:
        """The move from the cursor, or a run's last move once it has ended. None if it made none."""
        k = min(self.step, run.last - 1)
        if k < 0 and not run.finished:
            raise Pending("Working…")
        if k < 0:
            return None
        explain = self.explainer(run)
        return self.ask("explain", run, k, lambda _: explain(k), 3 * step_cost(run, replay=True))

    def verdict(self, run: Run) -> Verdict | None:
        """None while the run goes on."""
        if not self.has_ended(run) and self.step != self.limit:
            return None
        k = self.place(run)
        # Probing a kink or a level floor can take a while on any problem.
        return self.ask("verdict", run, k, partial(judge, run, k), math.inf)

    def reason(self, run: Run, verdict: Verdict) -> str:
        """The verdict's whole sentence or, until its remedy has been tried out, what was found."""
        if verdict.has_advice:
            with suppress(Pending):
                return self.ask("reason", run, verdict, partial(verdict.explained, self._phrase), math.inf)
        return verdict.finding

    def minima(self) -> Minima:
        problem = self.problem
        return self.ask(
            "minima",
            problem,
            (),
            partial(known_minima, problem),
            30 * problem.hessian_cost,
            "finding the minimum",
        )

    def _minima_if_known(self) -> Minima:
        with suppress(Pending, InputError):
            return self.minima()
        return Minima([], None)

    def minima_so_far(self) -> list[Vector]:
        return self._minima_if_known().points

    def minimum_losses_so_far(self) -> tuple[float, ...]:
        return self._minima_if_known().losses

    def best_loss(self) -> float | None:
        """None if no minimum is known, or not yet."""
        return self._minima_if_known().loss
