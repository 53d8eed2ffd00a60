"""A race under one cursor, and what is known about it there."""

import math
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from time import perf_counter
from typing import NamedTuple, TypeVar

from gdtui.optim.charts.figure import Subject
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
from gdtui.optim.wording import brief
from gdtui.tui.state.jobs import QUICK, Jobs, Pending
from gdtui.tui.state.race import Race
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.travel import Pace, step_cost, travel

T = TypeVar("T")
_TRAVEL = "running"
# So many steps of the path ahead are shown, and a chart makes room for the first so many of a run.
_STEPS_AHEAD, FRAMED_AHEAD = 50, 12
# A key itself computes steps that cost less than this many microseconds, for this many seconds.
_QUICK_STEP, _SECONDS_ON_A_KEY = QUICK / 8, 0.012
# A run that has no end is followed for so many steps at a time, and judged there.
_END_STRIDE = 100_000
SEEKING = "the cursor"  # the gesture that changes no run


class Cursor(NamedTuple):
    step: int  # that is shown, which is as near to the goal as the runs have come
    goal: int  # that was asked for, even if the runs end before it
    scouted: int = 0  # the runs are computed this far too, so that their end is known in advance


class Secrecy(Enum):
    """What is hidden while a student works something out."""

    NONE = "nothing"
    MOVE = "the numbers of the next move"
    CLUES = "those, and whatever shows where it may lead"


class Gesture(NamedTuple):
    """Moves of one slider, one list, the start or the cursor, in a row."""

    name: str
    origin: Scene  # before the first of them


class Session:
    def __init__(self, race: Race, jobs: Jobs, phrase: Phrasing = as_options) -> None:
        """`phrase` spells a remedy for whoever will read it."""
        self.race, self.jobs, self._phrase = race, jobs, phrase
        self.cursor = Cursor(0, race.scene.at)
        self.gesture: Gesture | None = None
        self.secrecy = Secrecy.NONE
        self.guess: Vector | None = None  # at the next w
        self._explainers: dict[Run, Explainer] = {}

    @property
    def step(self) -> int:
        return self.cursor.step

    @property
    def is_behind(self) -> bool:
        """Whether the runs are still on their way to the step that was asked for."""
        return self.step < self.cursor.goal and not self.at_end

    @property
    def hides_move(self) -> bool:
        return self.secrecy is not Secrecy.NONE

    @property
    def hides_clues(self) -> bool:
        return self.secrecy is Secrecy.CLUES

    @property
    def looks_ahead(self) -> bool:
        """Whether the charts show, faintly, where the selected run will go."""
        is_changing = self.gesture is not None and self.gesture.name != SEEKING
        return is_changing and not self.hides_move and not self.is_behind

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

    @property
    def subject(self) -> Subject:
        """What a figure of it shows."""
        scene, places = self.scene, list(map(self.place, self.runs))
        return Subject(self.runs, places, self.selected, self.race.chosen_pair, scene.y_axis, scene.x_axis)

    def selected_first(self) -> list[tuple[int, Run]]:
        """The runs with their indices, in the order in which they may claim a cell."""
        return sorted(enumerate(self.runs), key=lambda entry: entry[0] != self.selected)

    def adopt(self, race: Race) -> None:
        gone = {self.problem, *self.runs} - {race.problem, *race.runs}
        self.jobs.drop(lambda slot: isinstance(slot, tuple) and slot[-1] in gone)
        if gone:
            self.jobs.drop(lambda slot: slot == _TRAVEL)
        self._explainers = {run: each for run, each in self._explainers.items() if run in race.runs}
        self.race = race
        self.go_to(race.scene.at)

    def redisplay(self, race: Race) -> None:
        """Takes the same runs, shown in another way. The cursor stays at the same point of the race."""
        old, self.race = self.pace, race
        if self.pace != old:
            self.go_to(self._same_point(old, self.pace))

    def step_under(self, leader: Run) -> int:
        """The cursor's step if another run were selected. It differs only against passes or time."""
        return self._same_point(self.pace, Pace.of(self.runs, leader, self.race.scene.x_axis))

    def _same_point(self, old: Pace, new: Pace) -> int:
        if old.measure == new.measure == "steps":
            return self.step
        if old.measure == new.measure:
            return new.step_at(old.spent_at(self.step))
        return old.place(self.run, self.step)

    @property
    def whereabouts(self) -> str:
        """Where the cursor is, in words."""
        pace = self.pace
        if pace.measure == "steps":
            return f"step {self.step}"
        cost = pace.spent_at(self.step)
        if pace.measure == "time":
            amount = f"{brief(1e3 * cost)} ms"
        else:
            passes = brief(cost / self.problem.rows)
            amount = "1 pass" if passes == "1" else f"{passes} passes"
        place = self.place(self.run)
        return f"step {place}, {amount}" if place == self.step else f"step {place}; others at {amount}"

    @property
    def pace(self) -> Pace:
        return Pace.of(self.runs, self.run, self.race.scene.x_axis)

    def place(self, run: Run) -> int:
        """Where a run stands under the cursor. One that has ended stays at its end."""
        return self.pace.place(run, self.step)

    def horizon(self) -> int:
        """How far the selected run is shown: to its place or, during a gesture, some way beyond."""
        run, place = self.run, self.place(self.run)
        if self.gesture and self.gesture.name == SEEKING and not self.hides_move:
            return max(place, min(self.gesture.origin.at, run.surveyed))
        return max(place, min(place + _STEPS_AHEAD, run.surveyed)) if self.looks_ahead else place

    def switches(self, run: Run) -> list[int]:
        """The steps so far at which a run changed stage."""
        return [leg.first for leg in run.legs if 0 < leg.first <= self.place(run)]

    def has_ended(self, run: Run) -> bool:
        return run.finished and self.place(run) >= run.last

    @property
    def at_end(self) -> bool:
        return all(map(self.has_ended, self.runs))

    @property
    def next_stop(self) -> int:
        """Where going to the end stops, if the runs do not end before."""
        stride = self.pace.stride(_END_STRIDE)
        return (self.step // stride + 1) * stride

    @property
    def replay_to(self) -> int:
        """Where runs from another start should go. If these ended early, that is on past their end."""
        return max(self.step, min(self.cursor.goal, DEFAULT_STEPS)) if self.at_end else self.cursor.goal

    def go_to(self, step: int, scouted: int = 0) -> None:
        self.cursor = Cursor(self.step, max(0, step), scouted)
        self.catch_up()

    def catch_up(self) -> None:
        """Moves the cursor as far towards its goal as a key press allows. A job does the rest."""
        pace, goal = self.pace, self.cursor.goal
        is_travelling = any(job.label == _TRAVEL for job in self.jobs.running)
        if not is_travelling and all(step_cost(run) < _QUICK_STEP for run in self.runs):
            deadline = perf_counter() + _SECONDS_ON_A_KEY
            while (run := pace.lagging(goal)) and perf_counter() < deadline:
                pace.work_a_slice(run, goal)
        try:
            furthest = max(goal, self.cursor.scouted)
            if pace.lagging(furthest):
                with suppress(Pending):
                    work = partial(travel, pace, furthest)
                    self.jobs.ask(_TRAVEL, (pace, furthest), work, math.inf, _TRAVEL)
        finally:  # even if memory ran out, the cursor must be where the runs are
            reached = min(map(pace.reach, self.runs))
            step = min(goal, pace.end if reached == math.inf else reached)
            self.cursor = self.cursor._replace(step=int(max(0, step)))
        if self.looks_ahead:
            self._compute_ahead()

    def _compute_ahead(self) -> None:
        run = self.run
        goal, alone = self.place(run) + _STEPS_AHEAD, Pace((run,), run, "steps")
        cost = _STEPS_AHEAD * (step_cost(run) + run.problem.cost)
        with suppress(Pending, InputError):
            self.ask("ahead", run, goal, partial(travel, alone, goal), cost)

    def halt(self) -> None:
        """Stays at the step shown."""
        self.cursor = Cursor(self.step, self.cursor.goal if self.at_end else self.step)
        self.jobs.drop(lambda slot: slot == _TRAVEL)

    def ask(
        self,
        slot: str,
        about: Run | Objective,
        key: object,
        work: Callable[[Progress], T],
        cost: float,
        label: str = "",
        *,
        runs_problem: bool = True,
    ) -> T:
        """`Jobs.ask`, for an answer that is forgotten with the run or the problem that it is about."""
        may_take_any_time = runs_problem and self.problem.is_users_code
        return self.jobs.ask((slot, about), key, work, math.inf if may_take_any_time else cost, label)

    def loss(self, run: Run) -> float:
        k = self.place(run)
        if not math.isnan(known := float(run.history.loss[k])):
            return known
        return self.ask("loss", run, k, lambda _: run.loss(k), run.problem.cost)

    def explainer(self, run: Run) -> Explainer:
        return self._explainers.setdefault(run, Explainer(run))

    def explanation(self, run: Run) -> Explanation | None:
        """The move from the cursor, or a run's last move once it has ended. None if it made none."""
        k = min(self.place(run), run.last - 1)
        if k < 0 and not run.finished:
            raise Pending("Working…")
        if k < 0:
            return None
        explain = self.explainer(run)
        return self.ask("explain", run, k, lambda _: explain(k), 3 * step_cost(run, replay=True))

    def verdict(self, run: Run) -> Verdict | None:
        """None while the run goes on, except where it is cut off: after a long way, or as the basins are."""
        k, scene = self.place(run), self.race.scene
        is_mapped = "basins" in scene.view and k == run.step_limit(scene.steps)
        is_cut_off = (is_mapped or (k > 0 and k % _END_STRIDE == 0)) and not self.hides_move
        if not self.has_ended(run) and not is_cut_off:
            return None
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
