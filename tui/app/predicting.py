"""Predict, then step: the next move stays hidden until the student has worked it out."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gdtui.optim.charts.labels import method_name
from gdtui.optim.errors import InputError
from gdtui.optim.progress import Progress
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.teaching.answers import Marking
from gdtui.optim.teaching.quiz import NEXT, Quiz, quiz_on, written_out
from gdtui.tui.app.desk import PREDICTING, Desk
from gdtui.tui.app.dialogs import Action, Dialog, Place
from gdtui.tui.app.textline import TextLine
from gdtui.tui.drawing.grid import Grid, Scroll
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.travel import step_cost

_MOST_WEIGHTS = 3
_TRIES = 2  # at each part, before it is shown
_REPLY_ROWS = 3
_NAME_COLUMNS = 11


def predict(desk: Desk, remark: str = "", go_on: Callable[[bool], None] | None = None) -> None:
    """`go_on` is told whether all was right at the first try. Without it, the run's next move follows."""
    desk.pause()
    session = desk.session
    run, step = session.run, session.place(session.run)
    if session.has_ended(run):
        raise InputError("this run has ended, so there is no move to predict; p steps back")
    race = session.race
    weights = race.shown_weights(_MOST_WEIGHTS) if run.problem.dimension <= _MOST_WEIGHTS else list(race.pair)

    def work(_: Progress) -> Quiz:
        run.advance(step + 1)
        if run.last == step:
            raise InputError("this run takes no further step")
        quiz = quiz_on(Explainer(run)(step), weights)
        if not quiz.asks or quiz.asks[-1].name != NEXT:
            raise InputError("this move is not finite, so there is nothing to work out")
        return quiz

    def ask(quiz: Quiz) -> None:
        session.guess = None
        desk.dialog = Prediction(desk, quiz, weights, remark, go_on or (lambda _: predict(desk)))

    desk.undertake(work, 5 * step_cost(run, replay=True), PREDICTING, ask)


class Prediction(Dialog):
    place = Place.BELOW

    def __init__(
        self, desk: Desk, quiz: Quiz, weights: list[int], remark: str, go_on: Callable[[bool], None]
    ) -> None:
        session = desk.session
        self._desk, self._quiz, self._weights, self._go_on = desk, quiz, weights, go_on
        run, step = session.run, session.place(session.run)
        self._w = run.history.w[step + 1].copy()  # a guess has the true values of the weights not asked for
        self.title = f"{method_name(run.leg_from(step).stepper)}: predict move {step + 1}"
        names = ", ".join(session.problem.weights[i] for i in weights)
        self.remark = remark or f"for {names}"
        self._line = TextLine()
        self._settled: list[bool] = []  # for each part that is over, whether it was got right
        self._wrong = self._all_wrong = 0  # tries at this part, and at all of them
        self._reply: tuple[str, int] = ("A formula will do, and three right digits are enough.", Ink.DIM)

    @property
    def _is_over(self) -> bool:
        return len(self._settled) == len(self._quiz.asks)

    @property
    def keys(self) -> list[tuple[str, str]]:
        if self._is_over:
            onward = "go on"
        elif self._line.text:
            onward = "check"
        else:
            onward = "show this part"
        return [("enter", onward), ("escape", "leave"), ("q", "quit")]

    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        if key == "q" and (not self._line.text or self._line.selected):
            return partial(setattr, self._desk, "quitting", True)
        if self._is_over:
            is_flawless = all(self._settled) and not self._all_wrong
            return partial(self._go_on, is_flawless) if key in ("enter", "n", "right", "P") else None
        if key == "enter":
            self._check(self._line.text.strip())
        else:
            self._line.press(key)
        return None

    def paste(self, text: str) -> None:
        self._line.insert(text)

    def _check(self, answer: str) -> None:
        ask = self._quiz.asks[len(self._settled)]
        try:
            marking = ask.expected.mark(answer) if answer else Marking(False)
        except InputError as error:
            self._reply = f"That cannot be read: {error}.", Ink.BAD
            return
        if ask.name == NEXT and answer:
            self._w[self._weights] = marking.numbers
            self._desk.session.guess = np.array(self._w)
        if marking.is_right:
            self._reply = "Right.", Ink.GOOD
        elif answer:
            self._wrong, self._all_wrong = self._wrong + 1, self._all_wrong + 1
            self._reply = f"{marking.sentence} The rule: {ask.rule}.", Ink.BAD
        else:
            self._reply = f"The rule: {ask.rule}.", Ink.TEXT
        self._line = TextLine(answer)
        if marking.is_right or not answer or self._wrong == _TRIES:
            self._settled.append(marking.is_right)
            self._line, self._wrong = TextLine(), 0
        if self._is_over:
            self._desk.session.go_to(self._desk.session.step + 1)

    def _givens(self, inside: Grid) -> list[str]:
        """As many to a line as fit."""
        lines: list[str] = []
        for given in self._quiz.givens:
            if lines and inside.measure(f"{lines[-1]}   {given}") <= inside.width:
                lines[-1] += f"   {given}"
            else:
                lines += inside.wrap(given)
        return lines

    def height(self, inside: Grid) -> int:
        return len(self._givens(inside)) + len(self._quiz.asks) + _REPLY_ROWS

    def draw_body(self, inside: Grid) -> None:
        givens = self._givens(inside)
        for row, line in enumerate(givens):
            inside.write(0, row, line)
        for place, ask in enumerate(self._quiz.asks):
            row, is_open = len(givens) + place, place == len(self._settled)
            inside.write(0, row, f"{'>' if is_open else ' '} {ask.name}", Ink.KEY if is_open else Ink.DIM)
            field = inside.part(_NAME_COLUMNS, row, inside.width, 1)
            if is_open:
                self._line.draw(field, form_of(len(ask.expected.truth)))
            elif place < len(self._settled):
                end = field.write(0, 0, written_out(ask.expected.truth), Ink.BOLD)
                mark, ink = ("✓", Ink.GOOD) if self._settled[place] else ("shown", Ink.DIM)
                field.write(end + 2, 0, mark, ink)
            else:
                field.write(0, 0, "?", Ink.DIM)
        inside.paragraph(len(givens) + len(self._quiz.asks), *self._reply)


def form_of(count: int) -> str:
    return (
        "a formula, or a number to three digits"
        if count == 1
        else f"{count} formulas or three-digit numbers, with commas"
    )
