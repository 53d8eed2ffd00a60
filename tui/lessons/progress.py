"""Where a student stands in a lesson."""

from contextlib import suppress

from gdtui.optim.problems.options import LossOptions
from gdtui.tui.drawing.grid import Scroll
from gdtui.tui.lessons.goals import is_met
from gdtui.tui.lessons.lesson import Lesson, Page
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.session import Session


class Study:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.index = lesson, 0
        self.scroll = 0
        self.met = False

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.index]

    def turn_to(self, index: int) -> None:
        self.index, self.scroll, self.met = index, 0, False

    def scroll_by(self, scroll: Scroll, by: int) -> None:
        self.scroll = scroll.clamped(scroll.clamped(self.scroll) + by)

    def is_on_task(self, session: Session) -> bool:
        """A goal counts on the page's own problem, start and δ, unless its solution changes them."""
        page, now = self.page, session.scene
        solved = page.solution or page.scene
        if _table(now) not in (_table(page.scene), _table(solved)):
            return False
        if tuple(session.run.start) == (page.scene.start or tuple(session.problem.start)):
            now = now._replace(start=page.scene.start)
        given, solution, current = page.scene.settings, solved.settings, now.settings
        kept = [field for field in ("start", "tol", *LossOptions._fields) if given[field] == solution[field]]
        return all(current[field] == given[field] for field in kept)

    def notice(self, session: Session) -> None:
        if self.page.goal and not self.met and self.is_on_task(session):
            with suppress(Pending):
                self.met = is_met(self.page.goal, session, self.page.allowed_optimizers)
                self.scroll = 0 if self.met else self.scroll


def _table(scene: Scene) -> object:
    return scene.problem, scene.spec.data
