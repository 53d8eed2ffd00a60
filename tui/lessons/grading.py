"""Works a page out again: from a student's record, or from the lesson's own solution.

A record is text from a stranger. Its scene is parsed and never run as a command, may name no Python file, and
gets the page's own data files whatever it names.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from gdtui.optim.errors import InputError, described
from gdtui.optim.methods.stages import script_names
from gdtui.optim.progress import cancelled_by
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import listed
from gdtui.tui.lessons.goals import first_step_that_meets, tests_the_verdict
from gdtui.tui.lessons.lesson import Lesson, Page, portable
from gdtui.tui.lessons.quantities import Facts
from gdtui.tui.lessons.record import Contents, Entry, parse, read_bytes
from gdtui.tui.state.command_line import read_line
from gdtui.tui.state.race import Race, build_race
from gdtui.tui.state.scene import Scene

# A page's scene gets so many steps and seconds, and a whole record so many seconds.
MAX_STEPS, PAGE_SECONDS, RECORD_SECONDS = 1_000_000, 20, 60
_MOST_ENTRIES = 3  # that are tried for one page

PASSED, WITH_SOLUTION, HALF, WRONG = "passed", "solution", "half", "wrong"
NOT_TRIED, TOO_LONG = "", "too long"


class Grade(NamedTuple):
    marks: list[str]  # for each page that has a task
    tries: int
    remark: str = ""


class _TooLong(Exception):
    pass


class Grader:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.pages = [page for page in lesson.pages if page.has_task]
        self._race: Race | None = None  # the last, so that its table is not read again
        self._known: dict[tuple[int, str], bool] = {}  # a class hands in many a scene twice

    def grade(self, path: Path) -> Grade:
        """Whatever goes wrong with a record is its own remark, and stops no other."""
        try:
            return self._grade(parse(read_bytes(path)))
        except Exception as error:
            return Grade([NOT_TRIED] * len(self.pages), 0, described(error))

    def _grade(self, contents: Contents) -> Grade:
        deadline = monotonic() + RECORD_SECONDS
        marks = []
        tries = 0
        outdated = []  # the numbers of the pages that were missed, but in another version
        for page in self.pages:
            entries = contents.about(self.lesson, page)[:_MOST_ENTRIES]
            marks.append(self._mark(page, entries, deadline))
            tries += sum(entry.tries for entry in entries)
            if marks[-1] in (HALF, WRONG) and all(entry.task != page.task for entry in entries):
                outdated.append(str(self.lesson.pages.index(page) + 1))
        remarks = self._remarks_on(contents)
        if outdated:
            remarks.append(f"it answers another version of page {listed(outdated)}")
        if TOO_LONG in marks:
            remarks.append("a scene took too long to check")
        return Grade(marks, tries, "; ".join(remarks))

    def _remarks_on(self, contents: Contents) -> list[str]:
        """What is amiss with a record as a whole."""
        remarks = []
        if contents.newer:
            remarks.append("it has lines from a newer gdtui")
        if not contents.entries:
            return remarks or ["it is not a record"]
        if contents.damaged:
            remarks.append(f"damaged lines: {contents.damaged}")
        if not any(contents.about(self.lesson, page) for page in self.pages):
            remarks.append("it has nothing on this lesson")
        return remarks

    def _mark(self, page: Page, entries: list[Entry], deadline: float) -> str:
        mark = WRONG if any(entry.answer or entry.scene for entry in entries) else NOT_TRIED
        for entry in entries:
            parts = [_is_answered(page, entry)] if page.question else []
            try:
                parts += [self._is_met(page, entry, deadline)] if page.goal else []
            except _TooLong:
                return TOO_LONG
            if all(parts):
                return WITH_SOLUTION if any(each.solution_shown for each in entries) else PASSED
            if any(parts):
                mark = HALF
        return mark

    def _is_met(self, page: Page, entry: Entry, deadline: float) -> bool:
        key = page.line, entry.scene
        try:
            if entry.scene and key not in self._known:
                self._known[key] = self.meets(page, _on_own_files(page, read_line(entry.scene)), deadline)
        except ValueError:  # bad input, or text that cannot be a command line's
            return False
        return self._known.get(key, False)

    def meets(self, page: Page, scene: Scene, deadline: float) -> bool:
        """Whether some run of the scene meets the page's goal by the scene's step."""
        deadline = min(deadline, monotonic() + PAGE_SECONDS)

        def watch(_: float = 0.0) -> None:
            if monotonic() > deadline:
                raise _TooLong

        if scene.at > MAX_STEPS:
            raise _TooLong
        with cancelled_by(watch):
            watch()
            race = self._race = build_race(scene, self._race, progress=watch)
            if not page.counts(scene, race.problem):
                return False
            for run in race.runs:
                run.complete(scene.at, watch)
                last = min(scene.at, run.last)
                verdict = judge(run, last, watch) if tests_the_verdict(page.goal) else None
                first = last if verdict else 0  # a verdict holds only at the last step
                step = first_step_that_meets(page.goal, run, first, last, page.allowed_optimizers, verdict)
                if step is not None:
                    return True
        return False

    def faults(self) -> Iterator[tuple[Page, str]]:
        """What is wrong with each page, for its author. The text is empty where nothing is."""
        for page in self.lesson.pages:
            try:
                yield page, self._fault(page)
            except InputError as error:
                yield page, str(error)
            except _TooLong:
                yield page, f"its solution takes more than {PAGE_SECONDS} s or {MAX_STEPS:,} steps"

    def _fault(self, page: Page) -> str:
        if page.flaws:
            return "; ".join(page.flaws)
        if page.goal and page.solution and not self.meets(page, page.solution, math.inf):
            return f"its solution, on line {page.lines['solution']}, misses its goal"
        scene = page.solution or page.scene
        facts = Facts(build_race(scene, self._race).runs[scene.select - 1], scene.at)
        for texts in page.texts.values():
            for text in texts:
                facts.filled(text, strictly=True)
        return ""


def _is_answered(page: Page, entry: Entry) -> bool:
    assert page.question
    try:
        return page.question.mark(entry.answer_on(page)).is_right
    except InputError:
        return False


def _on_own_files(page: Page, scene: Scene) -> Scene:
    """Raises InputError unless the scene is on the page's own problem, or its solution's."""
    if any(map(script_names, scene.optimizer)):
        raise InputError("a record never runs code")
    for own in filter(None, (page.scene, page.solution)):
        if (scene.problem, scene.spec.data) == (portable(own).problem, portable(own).spec.data):
            return scene._replace(problem=own.problem, test=own.test)
    raise InputError("that is another problem")
