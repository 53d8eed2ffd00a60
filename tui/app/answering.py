"""Answering a page's question."""

from functools import partial

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Action, Dialog, Place
from gdtui.tui.app.textline import TextLine
from gdtui.tui.drawing.grid import Grid, Scroll
from gdtui.tui.lessons.progress import Study

# What stays possible while the scene is locked. None of these can begin an answer.
_STILL_FREE = {*"?q!.,LbzZ", "escape", "tab", "shift+tab", "f1"}
_MOVES = {*"np]}{gGrPN ", "left", "right", "pageup", "pagedown", "home", "end"}
ANSWER_FIRST = "Answer the question first. ! gives a hint."


class AnswerLine(Dialog):
    """The lesson's pane draws it, below the question."""

    place = Place.IN_LESSON
    title = ""

    def __init__(self, desk: Desk, study: Study) -> None:
        self._desk, self._study, self._line = desk, study, TextLine(study.answer)

    @property
    def keys(self) -> list[tuple[str, str]]:
        return [("enter", "check"), ("escape", "cancel")]

    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        if key == "enter":
            answer = self._line.text.strip()
            return partial(give, self._desk, self._study, answer) if answer else None
        self._line.press(key)
        self.error = ""
        return None

    def paste(self, text: str) -> None:
        self._line.insert(text)

    def height(self, inside: Grid) -> int:
        return 1

    def draw_body(self, inside: Grid) -> None:
        self._line.draw(inside)


def takes(desk: Desk, study: Study, key: str) -> bool:
    """Acts on a key that belongs to an open question. False if it does not."""
    question = study.page.question
    if not study.is_asking or question is None or key in _STILL_FREE:
        return False
    choices, count = question.choices, len(question.choices)
    if choices and key in map(str, range(1, count + 1)):
        study.choice = int(key) - 1
    elif choices and key in ("up", "down") and (study.is_locked or desk.is_on_lesson):
        if study.choice is None:
            study.choice = 0 if key == "down" else count - 1
        else:
            study.choice = (study.choice + (1 if key == "down" else -1)) % count
    elif choices and key == "enter":
        if study.choice is None:
            raise InputError(f"choose first, with 1 to {count} or up and down")
        give(desk, study, choices[study.choice].text)
    elif not choices and (key == "enter" or (len(key) == 1 and key not in _MOVES)):
        desk.dialog = AnswerLine(desk, study)
        if key != "enter":
            desk.dialog.press(key, None)
    elif study.is_locked and not (key in ("up", "down") and desk.is_on_lesson):
        desk.tell(ANSWER_FIRST)
    else:
        return False
    return True


def choose(desk: Desk, study: Study, choice: int) -> None:
    assert study.page.question
    study.choice = choice
    give(desk, study, study.page.question.choices[choice].text)


def give(desk: Desk, study: Study, answer: str) -> None:
    marking, question, session = study.give(answer), study.page.question, desk.session
    if question and question.formulas == "next" and desk.scene == study.page.scene:
        session.guess = np.array(marking.numbers)
        if marking.is_right:
            session.go_to(session.step + 1)
