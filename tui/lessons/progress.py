"""Where a student stands in a lesson."""

from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from gdtui.optim.errors import InputError
from gdtui.optim.runs.run import Run
from gdtui.optim.teaching.answers import Marking
from gdtui.tui.lessons.goals import first_step_that_meets, tests_the_verdict
from gdtui.tui.lessons.lesson import Lesson, Page, portable_line
from gdtui.tui.lessons.quantities import Facts
from gdtui.tui.lessons.record import Entry, Record
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session


class Study:
    def __init__(self, lesson: Lesson, record: Record | None = None, index: int | None = None) -> None:
        """With no `index`, it resumes where the record says."""
        self.lesson, self.record = lesson, record or Record()
        self._open(self.record.read().resume_at(lesson) if index is None else index)

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.index]

    def _open(self, index: int, afresh: bool = False) -> None:
        self.index = index
        self.met = False  # the goal
        self.answer, self.marking = "", Marking(False)  # the last that was given
        self.choice: int | None = None  # the one that is highlighted
        self.why = self.page.texts.get("why", [])
        self._checked: WeakKeyDictionary[Run, int] = WeakKeyDictionary()  # the goal is unmet up to this step
        self._tried: set[object] = set()  # the changed scenes in which it was
        entry = self._entry()
        self.was_done = entry.done
        if self.page.question and self.page.asks_first and entry.answer and not (entry.done or afresh):
            with suppress(InputError):  # half a page that was done stays done
                answer = entry.answer_on(self.page)
                if (marking := self.page.question.mark(answer)).is_right:
                    self.answer, self.marking = answer, marking

    def turn_to(self, index: int, afresh: bool = False) -> None:
        """`afresh` forgets the answer that was given there."""
        if not self.page.has_task and index > self.index:
            self._write(self._entry()._replace(done=True))
        self._open(index, afresh)
        self._write(self._entry())

    @property
    def is_answered(self) -> bool:
        return self.marking.is_right

    @property
    def is_asking(self) -> bool:
        return bool(self.page.question) and not self.is_answered and (self.page.asks_first or self.met)

    @property
    def is_locked(self) -> bool:
        """Whether the scene must stay as it is: the answer is worked out from it, or would be given away."""
        question = self.page.question
        is_prediction = bool(self.page.goal) and self.page.asks_first
        return self.is_asking and question is not None and (bool(question.formulas) or is_prediction)

    @property
    def is_done(self) -> bool:
        return (self.met or not self.page.goal) and (self.is_answered or not self.page.question)

    @property
    def choices(self) -> list[str]:
        """Those of the question, while it is open."""
        question = self.page.question
        return [option.text for option in question.choices] if question and self.is_asking else []

    @property
    def awaits_typing(self) -> bool:
        return self.is_asking and not self.choices

    def highlight(self, choice: int) -> None:
        self.choice = choice % len(self.choices)

    def give(self, answer: str) -> Marking:
        assert self.page.question
        self.answer, self.marking = answer, self.page.question.mark(answer)
        texts = [option.text for option in self.page.question.choices]
        self._count(1, answer=answer, choice=texts.index(answer) + 1 if texts else 0)
        return self.marking

    def note_solution_shown(self) -> None:
        self._count(0, solution_shown=True)

    def is_on_task(self, session: Session) -> bool:
        return self.page.counts(session.scene, session.problem)

    def notice(self, session: Session) -> None:
        page = self.page
        if not page.goal or self.met or self.is_asking or not self.is_on_task(session):
            return
        if session.step and not session.looks_ahead:
            self._tried.add((session.scene.optimizer, session.scene.start, session.scene.shape))
        successes = []
        for index, run in enumerate(session.runs):
            with suppress(Pending):
                if (step := self._step_that_meets(run, session)) is not None:
                    successes.append((step, index))
        if successes:
            step, index = min(successes)
            self._succeed(session, index, step)

    def _step_that_meets(self, run: Run, session: Session) -> int | None:
        """Each step is looked at once, so that a key costs no more late in a run than early."""
        page, place = self.page, session.place(run)
        if tests_the_verdict(page.goal):
            verdict = session.verdict(run)
            return (
                first_step_that_meets(page.goal, run, place, place, page.allowed_optimizers, verdict)
                if verdict
                else None
            )
        first = min(self._checked.get(run, 0), place)
        step = first_step_that_meets(page.goal, run, first, place, page.allowed_optimizers, None)
        self._checked[run] = max(place, self._checked.get(run, 0))
        return step

    def _succeed(self, session: Session, index: int, step: int) -> None:
        run, scene = session.runs[index], session.scene
        self.met = True
        self.why = list(map(Facts(run, step).filled, self.why))
        alone = scene._replace(optimizer=(scene.optimizer[index],), select=1, at=step)
        self._tried.add((scene.optimizer, scene.start, scene.shape))
        self._count(len(self._tried), scene=portable_line(alone))

    def _entry(self) -> Entry:
        return self.record.read().entry(self.lesson, self.page)

    def _count(self, tries: int, **changes: Any) -> None:
        """A page that is done stays in the record as it was first done."""
        entry = self._entry()
        if not entry.done:
            self._write(entry._replace(tries=entry.tries + tries, done=self.is_done, **changes))

    def _write(self, entry: Entry) -> None:
        self.record.add(entry)
