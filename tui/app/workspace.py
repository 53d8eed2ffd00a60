"""The owners of the app's state, and the few changes that every action is made of."""

import asyncio
import inspect
import math
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from textual.driver import Driver
from textual.screen import Screen

from gdtui.optim.errors import InputError
from gdtui.optim.problems.catalog import is_file
from gdtui.optim.progress import Progress
from gdtui.tui.app.arrangement import Arrangement, arrange
from gdtui.tui.app.remedies import as_keys
from gdtui.tui.app.widgets.dialog import Dialog
from gdtui.tui.drawing.look import Look
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.state.exports import Exports
from gdtui.tui.state.jobs import Jobs, Pending
from gdtui.tui.state.playback import Playback
from gdtui.tui.state.race import Fork, Race, build_race, builds_quickly
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.session import Gesture, Session
from gdtui.tui.terminal.shell import Shell
from gdtui.tui.views.camera import Camera
from gdtui.tui.views.registry import Views
from gdtui.tui.views.scenery import SceneryView

T = TypeVar("T")
Action = Callable[["Workspace"], Awaitable[None] | None]

_UNDO_DEPTH = 100
_AWAITED = "awaited"  # the slot of the one job that input waits for
# The two gestures that move the start.
DRAGGING_START, STEERING_START = "the start, by the mouse", "the start, by keys"


class Notice(NamedTuple):
    text: str = ""
    is_error: bool = False


class Workspace(Shell):
    def __init__(self, race: Race, look: Look, tutor: Tutor, driver_class: type[Driver] | None) -> None:
        super().__init__(look, driver_class)
        self.session = Session(race, Jobs(self._end_of_job), as_keys)
        self.playback, self.exports = Playback(self.session), Exports(self.session.jobs)
        self.tutor, self.views, self.notice = tutor, Views(), Notice()
        # The settings with which entries of the lists were left: by name, and by run and name.
        self.left_problems: dict[str, Scene] = {}
        self.left_optimizers: dict[int, dict[str, str]] = {}
        self._undo: deque[Scene] = deque(maxlen=_UNDO_DEPTH)
        self._performance: asyncio.Task[None] | None = None
        self._job_ended = asyncio.Event()
        self._tell_notes()

    @property
    def scene(self) -> Scene:
        return self.session.scene

    @property
    def arrangement(self) -> Arrangement:
        return arrange(self.session.race.scene, self.size.width, self.size.height, self.tutor)

    def tell(self, text: str, is_error: bool = False) -> None:
        self.notice = Notice(text, is_error)

    def show(self, dialog: Screen[None]) -> None:
        """In place of any that is open."""
        if len(self.screen_stack) > 1:
            self.pop_screen()
        self.push_screen(dialog)

    def perform(self, action: Callable[[], object], is_gesture: bool = False) -> None:
        """Ends what the last action left on the screen, and acts. A gesture may go on."""
        self.tell("")
        if not is_gesture:
            self.end_gesture()
        self._performance = asyncio.create_task(self._perform(action))

    async def _perform(self, action: Callable[[], object]) -> None:
        """A dialog that asked for it stays open until it is done, and shows the error if there is one."""
        asker = self.screen
        try:
            if inspect.isawaitable(result := action()):
                await result
            if isinstance(asker, Dialog) and asker.is_active:
                self.pop_screen()
        except (InputError, Pending) as error:
            if isinstance(asker, Dialog) and asker.is_active:
                asker.refuse(str(error))
            else:
                self.tell(str(error), is_error=isinstance(error, InputError))
        except Exception as error:
            self.fail(error)
        self.wake()

    async def wait_for(self, work: Callable[[Progress], T], cost: float, label: str) -> T:
        """Does `work`, in the background if it is slow. Input waits for it, and escape gives it up."""
        jobs = self.session.jobs
        try:
            while True:
                self._job_ended.clear()
                with suppress(Pending):
                    return jobs.ask(_AWAITED, (), work, cost, label)
                self.is_loading = True
                await self._job_ended.wait()
        except InputError:
            if self.is_loading:  # what was typed meanwhile was meant for a scene that did not come
                self.turns.clear()
            raise
        finally:
            self.is_loading = False
            jobs.drop(lambda slot: slot == _AWAITED)

    def _end_of_job(self) -> None:
        """Called on the job's own thread."""
        self.call_soon(self._job_ended.set)
        self.call_soon(self.wake)

    def interrupt(self) -> None:
        if self._performance:
            self._performance.cancel()

    def stop(self) -> None:
        """Stops all that goes on by itself, but for exports."""
        self.playback.pause()
        self.session.jobs.cancel(sparing=self.exports.unfinished)
        self.session.halt()

    def start_afresh(self) -> None:
        """Stops, and lets cancelled work begin again when it is next asked for."""
        self.stop()
        self.session.jobs.retry()

    async def change(
        self, scene: Scene, fork: Fork | None = None, *, afresh: bool = False, otherwise: Sequence[Scene] = ()
    ) -> None:
        """Moves to another scene or, if it cannot run, the first of the others that can.

        `afresh` reads its files again.
        """
        gesture = self.session.gesture
        origin = gesture.origin if gesture else self.scene
        await self._go([scene, *otherwise], None if afresh else self.session.race, fork)
        is_remembered = bool(self._undo) and self._undo[-1] is origin  # a gesture is undone at once
        if not is_remembered and self.scene != origin:
            self._undo.append(origin)

    async def _go(self, scenes: Sequence[Scene], before: Race | None, fork: Fork | None = None) -> None:
        first, *others = (scene._replace(full=self.scene.full) for scene in scenes)

        def build(progress: Progress) -> Race:
            try:
                return build_race(first, before, fork, progress)
            except InputError:
                for other in others:
                    with suppress(InputError):
                        return build_race(other, before, fork, progress)
                raise

        race = await self.wait_for(build, 0 if builds_quickly(first, before) else math.inf, "loading")
        is_new = before is None or race.problem.name != before.problem.name
        if race.problem is not self.session.problem:
            self.playback.pause()
        self.session.adopt(race)
        if is_new:
            self._tell_notes()

    def redisplay(self, **settings: Any) -> None:
        """Changes only how the runs are shown, which is nothing to undo and does not stop the cursor."""
        self.session.redisplay(build_race(self.scene.changed(settings), self.session.race))

    def _tell_notes(self) -> None:
        if is_file(self.scene.problem) and self.session.problem.notes:
            self.tell(f"From the file (i shows this again): {'; '.join(self.session.problem.notes)}.")

    async def undo(self) -> None:
        if not self._undo:
            raise InputError("there is nothing to undo")
        await self._go([self._undo.pop()], self.session.race)

    async def undo_gesture(self) -> None:
        gesture = self.session.gesture
        self.end_gesture()
        if gesture and self._undo and self._undo[-1] is gesture.origin:
            await self.undo()

    @property
    def gesture_name(self) -> str:
        return self.session.gesture.name if self.session.gesture else ""

    def begin_gesture(self, name: str) -> None:
        """For one move of a slider, a list or the start. The path ahead shows, and the cameras hold still."""
        with suppress(Pending, InputError):
            for camera in self.cameras():
                camera.hold(fast=name in (DRAGGING_START, STEERING_START))
        if name != self.gesture_name:
            self.session.gesture = Gesture(name, self.scene)

    def end_gesture(self) -> None:
        self.session.gesture = None
        self.session.guess = self.tutor.prediction.guess if self.tutor.prediction else None
        for view in self.views.values():
            if isinstance(view, SceneryView):
                view.aim.release()

    def cameras(self) -> list[Camera]:
        """Those of the charts on the screen."""
        shown = [self.views[name] for name in self.arrangement.charts.values()]
        found = [view.camera(self.session) for view in shown if isinstance(view, SceneryView)]
        if not found:
            raise InputError("that needs the path chart; v shows it")
        return found
