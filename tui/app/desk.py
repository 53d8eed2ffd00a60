"""The app's state, and the few changes that every action is made of."""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stages import scripts_of
from gdtui.optim.problems.catalog import is_file
from gdtui.optim.progress import Progress
from gdtui.optim.wording import listed
from gdtui.tui.app.dialogs import Action, Dialog, Place
from gdtui.tui.app.remedies import as_keys
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.record import Record
from gdtui.tui.state.jobs import Jobs, Pending
from gdtui.tui.state.race import Fork, Race, build_race, builds_quickly
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.session import Session
from gdtui.tui.views.camera import Camera
from gdtui.tui.views.panes import Panes

T = TypeVar("T")

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 1000, 10_000)  # steps a second
_UNDO_DEPTH = 100
_SHORTEST_FRAME = 1 / 30  # seconds, while playing
# The slot of the one task that keys wait for. That of an export is its path.
_TASK = "task"
PREDICTING = "setting the question"  # the label of the task that comes before a prediction


class Focus(Enum):
    """The panes that tab goes through, by their titles."""

    PROBLEM = "Problem"
    OPTIMIZER = "Optimizer"
    SETTINGS = "Settings"
    RUNS = "Runs"
    LESSON = "Lesson"


class Task(NamedTuple):
    """Something that the user asked for, which may take a while."""

    work: Callable[[Progress], Any]
    cost: float
    label: str
    then: Callable[[Any], None]
    dialog: Dialog | None  # that asked for it, and comes back with the error if it fails


class Desk:
    def __init__(
        self, race: Race, look: Look, jobs: Jobs, study: Study | None = None, record: Record | None = None
    ) -> None:
        self.session = Session(race, jobs, as_keys)
        self.look = look
        self.study = study
        self.record = study.record if study else record or Record()
        self.panes = Panes()
        self.dialog: Dialog | None = None
        self.message, self.is_error = "", False
        self.speed = 5  # one of SPEEDS
        self.moving_start = False  # the arrows move the start
        self.focus = Focus.LESSON if study else Focus.OPTIMIZER
        self.slider = "lr"  # the one that + and - move
        self.dragged: Callable[[int, int], None] | None = None  # is told where the mouse is dragged to
        # The settings with which entries of the lists were left: by name, and by run and name.
        self.left_problems: dict[str, Scene] = {}
        self.left_optimizers: dict[int, dict[str, str]] = {}
        self._gesture = ""  # what this key or click moves: a slider, a list or the start
        self._last_gesture = ""  # what the one before it moved
        self._remembered_gesture = ""  # the one whose first move is on the undo list already
        self.size = (80, 24)
        # The last frame, with the race and the dialog that it shows. Keys act on what it has attached.
        self.picture = Grid.blank(0, 0, look)
        self.pictured: tuple[Race | None, Dialog | None] = (None, None)
        # For the terminal to act on.
        self.quitting, self.clipboard = False, ""
        self._played: float | None = None  # the time up to which playing has been turned into steps
        self._undo: list[Scene] = []
        self._tasks: dict[str, Task] = {}
        self._asker: Dialog | None = None  # the dialog whose action is being performed
        self.typed_ahead: deque[Action] = deque()  # the keys that came between scenes
        self._is_rejoining = False  # the runs are on their way to the step that the next key is for
        self.session.catch_up()
        self._tell_notes()

    @property
    def scene(self) -> Scene:
        return self.session.scene

    @property
    def is_on_lesson(self) -> bool:
        return self.focus is Focus.LESSON

    def tell(self, message: str, is_error: bool = False) -> None:
        self.message, self.is_error = message, is_error

    def perform(self, action: Action) -> None:
        """Closes the dialog and acts. Bad input changes nothing, and brings the dialog back."""
        self._asker, self.dialog = self.dialog, None
        try:
            action()
        except InputError as error:
            self._refuse(error, self._asker)
        except Pending as pending:
            self.tell(str(pending))
        self._asker = None

    def _refuse(self, error: InputError, dialog: Dialog | None) -> None:
        if dialog and dialog.place is not Place.BELOW:
            self.dialog, dialog.error = dialog, str(error)
        else:
            self.tell(str(error), is_error=True)

    def undertake(
        self, work: Callable[[Progress], T], cost: float, label: str, then: Callable[[T], None]
    ) -> None:
        """Does `work`, in the background if it is slow, and passes on its result. Keys wait for it."""
        self.session.jobs.drop(lambda slot: slot == _TASK)
        self._tasks[_TASK] = Task(work, cost, label, then, self._asker)
        self._finish_tasks()

    def export(self, name: str, work: Callable[[Progress], None], cost: float) -> None:
        """Writes a file while the user goes on. Nothing but escape stops that."""
        path = os.path.realpath(os.path.expanduser(name))
        if path in self._tasks:
            raise InputError(f"{name} is still being written")
        self.session.jobs.drop(lambda slot: slot == path)
        self._tasks[path] = Task(
            work, cost, f"writing {name}", lambda _: self.tell(f"Wrote {name}."), self._asker
        )
        self._finish_tasks()

    @property
    def exports(self) -> dict[str, Task]:
        """Those that are not finished, by path."""
        return {slot: task for slot, task in self._tasks.items() if slot != _TASK}

    def result_of(self, slot: str) -> Any:
        """Raises Pending while the task goes on. After that it is forgotten, even if it failed."""
        task = self._tasks[slot]
        try:
            result = self.session.jobs.ask(slot, (), task.work, task.cost, task.label)
        except InputError:
            del self._tasks[slot]
            raise
        del self._tasks[slot]
        return result

    def _finish_tasks(self) -> None:
        for slot, task in list(self._tasks.items()):
            try:
                if slot in self._tasks:
                    task.then(self.result_of(slot))
            except Pending:
                continue
            except InputError as error:
                if slot == _TASK:  # they were meant for a scene that did not come
                    self.typed_ahead.clear()
                self._refuse(error, None if self.dialog else task.dialog)

    @property
    def is_between_scenes(self) -> bool:
        """Whether a key would act on a scene, or at a step, that is about to go."""
        return _TASK in self._tasks or self._is_rejoining

    def change(
        self,
        scene: Scene,
        fork: Fork | None = None,
        then: Action | None = None,
        *,
        afresh: bool = False,
        remember: bool = True,
        otherwise: Sequence[Scene] = (),
    ) -> None:
        """Moves to another scene or, if it cannot run, the first of the others that can.

        `afresh` reads its files again.
        """
        session = self.session
        before = None if afresh else session.race
        if self._gesture and self._gesture == self._remembered_gesture:
            remember = False  # it is undone with the gesture's first move
        self._remembered_gesture = self._gesture

        def arrive(race: Race) -> None:
            problem = session.problem
            if remember:
                self._undo = [*self._undo[-_UNDO_DEPTH:], self.scene]
            if race.problem is not problem:
                session.limit, self._played = None, None
            session.adopt(race)
            is_slow_to_start = bool(fork or scripts_of(run.plan for run in race.runs))
            self._is_rejoining = is_slow_to_start and session.step < session.wanted
            if race.problem is not problem and self._gesture != "l2":
                self._tell_notes()
            if then:
                then()

        def build(progress: Progress) -> Race:
            try:
                return build_race(scene, before, fork, progress)
            except InputError:
                for other in otherwise:
                    with suppress(InputError):
                        return build_race(other, before, fork, progress)
                raise

        self.undertake(build, 0 if builds_quickly(scene, before) else math.inf, "loading", arrive)

    def begin_gesture(self, name: str, holds_fast: bool = False) -> None:
        """For one move of a slider, a list or the start. The path ahead shows, and the cameras hold still.

        Moves of the same thing, one after another, are undone together.
        """
        if name != self._last_gesture:
            self._remembered_gesture = ""
        self._gesture, self.session.looks_ahead = name, True
        for camera in self.picture.find_all(Camera):
            camera.hold(holds_fast)

    def end_gesture(self) -> None:
        self._last_gesture, self._gesture = self._gesture, ""
        self.session.looks_ahead = False
        self.session.guess = None
        self.panes.release_cameras()

    def display(self, scene: Scene) -> None:
        """Changes only how the runs are shown, which is nothing to undo and does not stop the cursor."""
        self.session.redisplay(build_race(scene, self.session.race))

    def _tell_notes(self) -> None:
        if is_file(self.scene.problem) and self.session.problem.notes:
            self.tell(f"From the file (i shows this again): {'; '.join(self.session.problem.notes)}.")

    def undo(self) -> None:
        if not self._undo:
            raise InputError("there is nothing to undo")
        self.change(self._undo.pop(), remember=False)

    def cancel(self, exports_too: bool = False) -> None:
        """Stops all that goes on by itself."""
        if exports_too and self.exports:
            self.tell(
                f"Stopped {listed([task.label for task in self.exports.values()])}; nothing was written."
            )
        self._tasks = {} if exports_too else self.exports
        self.moving_start = self._is_rejoining = False
        self.session.jobs.cancel(sparing=self._tasks)
        self.session.halt()
        self.pause()

    @property
    def playing(self) -> bool:
        return self._played is not None

    def play(self) -> None:
        self._played = monotonic() - 1 / self.speed

    def pause(self) -> None:
        if self.playing:
            self._played = None
            self.session.halt()

    def tick(self) -> float | None:
        """Brings the state up to now. Returns the seconds until it next changes with no key, if it will."""
        self._finish_tasks()
        session = self.session
        if self._played is not None:
            due = int((monotonic() - self._played) * self.speed)
            self._played += due / self.speed
            if due:  # from the step shown, so that slow steps do not build up a debt
                session.go_to(session.step + due)
        session.catch_up()
        self._is_rejoining &= session.step < session.wanted
        while self.typed_ahead and not (self.is_between_scenes or self.quitting):
            self.typed_ahead.popleft()()
            self._is_rejoining = bool(self.typed_ahead) and session.step < session.wanted
        if session.trouble:
            self.pause()
            self.tell(session.trouble, is_error=True)
            session.trouble = ""
        if session.at_end:
            self.pause()
        if self.study and _TASK not in self._tasks:
            self.study.notice(session)
        if self.record.trouble:
            self.tell(self.record.trouble, is_error=True)
            self.record.trouble = ""
        self._keep_secrets()
        if self._played is None:
            return None
        return max(_SHORTEST_FRAME, self._played + 1 / self.speed - monotonic())

    def _keep_secrets(self) -> None:
        """Hides the next move while it is being asked for."""
        is_coming = _TASK in self._tasks and self._tasks[_TASK].label == PREDICTING
        is_predicting = is_coming or (self.dialog is not None and self.dialog.place is Place.BELOW)
        question = self.study.page.question if self.study and self.study.is_asking else None
        formulas = question.formulas if question else ""
        self.session.hides_move = is_predicting or bool(formulas)
        self.session.hides_clues = is_predicting or formulas == "next"
