"""The pane that shows a lesson's page."""

from functools import partial
from typing import NamedTuple

from gdtui.tui.app import answering
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Button, Place
from gdtui.tui.app.predicting import form_of
from gdtui.tui.drawing.grid import Grid, Scroll
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.lessons.goals import fair_steps, last_chance
from gdtui.tui.lessons.progress import Study
from gdtui.tui.state.session import Session

_ANSWER = "Answer:"


class _Line(NamedTuple):
    text: str
    ink: int = Ink.TEXT
    choice: int | None = None  # that it belongs to
    is_answer: bool = False  # where one is typed


def _wrapped(ruler: Grid, texts: list[str], ink: int = Ink.TEXT) -> list[_Line]:
    return [_Line(line, ink) for text in texts if text for line in ruler.wrap(text, ruler.width - 4)]


def _body(study: Study, ruler: Grid) -> list[_Line]:
    return _wrapped(ruler, study.page.texts.get("", []))


def _question(study: Study, ruler: Grid) -> list[_Line]:
    question = study.page.question
    if question is None:
        return []
    lines = _wrapped(ruler, study.page.texts["question"], Ink.KEY)
    for index, option in enumerate(question.choices):
        is_chosen = index == study.choice
        lead = f"{'>' if is_chosen else ' '} {index + 1}) "
        ink = Ink.CHOSEN if is_chosen else Ink.TEXT
        for text in ruler.wrap(option.text, ruler.width - 4 - len(lead)):
            lines.append(_Line(lead + text, ink, index))
            lead = " " * len(lead)
    return lines if question.choices else [*lines, _Line(_ANSWER, Ink.BOLD, is_answer=True)]


def _goal(study: Study, ruler: Grid, lead: str = "Goal", ink: int = Ink.KEY) -> list[_Line]:
    goal = " ".join(study.page.texts.get("goal", []))
    return _wrapped(ruler, [goal and f"{lead}: {goal}"], ink)


def _praise(study: Study, ruler: Grid) -> list[_Line]:
    """For a question that is answered."""
    question = study.page.question
    if question is None or not study.is_answered:
        return []
    answer = question.right_answer if question.formulas else study.answer
    return _wrapped(ruler, [f"Right: {answer.rstrip('.')}. {study.marking.sentence}"], Ink.GOOD)


def _obstacle(study: Study, session: Session) -> str:
    """Why the goal cannot be met from here, if it cannot."""
    allowed = study.page.allowed_optimizers
    if not study.is_on_task(session):
        return "That counts only on this page's problem and start; `,` resets the page."
    if allowed and session.step > fair_steps(session.run, allowed):
        return f"Only steps by {' or '.join(sorted(allowed))} count here; `,` resets the page."
    if session.step > (last := last_chance(study.page.goal)):
        return f"This run missed the goal by step {last:,.0f}. Try another way, or press `,` to reset."
    return ""


def _lines(study: Study, desk: Desk, pane: Grid) -> tuple[list[_Line], list[_Line]]:
    """The page's own text, and what it has to say now. Where room is short, the first gives way."""
    if study.is_asking:
        error = desk.dialog.error if desk.dialog and desk.dialog.place is Place.IN_LESSON else ""
        reply = f"That cannot be read: {error}." if error else study.marking.sentence
        return _body(study, pane), [*_question(study, pane), *_wrapped(pane, [reply], Ink.BAD)]
    if not study.is_done:
        obstacle = _wrapped(pane, [_obstacle(study, desk.session)], Ink.BAD)
        return _body(study, pane), [*_praise(study, pane), *_goal(study, pane), *obstacle]
    is_goal_last = bool(study.page.goal) and (study.page.asks_first or not study.page.question)
    success = _goal(study, pane, "Done", Ink.GOOD) if is_goal_last else _praise(study, pane)
    now = [*success, *_wrapped(pane, study.why)]
    body = _body(study, pane)
    if study.why and len(body) + len(now) > pane.height - 2:
        return [], now
    return body, now


def lesson_height(study: Study, ruler: Grid, roomy: bool) -> int:
    """Enough for the page at each of its stages, with room for a reply, so that the charts hold still."""
    body, goal = len(_body(study, ruler)), len(_goal(study, ruler))
    why = len(_wrapped(ruler, study.page.texts.get("why", []))) + max(1, goal)
    asked = len(_question(study, ruler))
    praise = 1 if asked else 0  # above the goal, once the question is answered
    reply = 2 if roomy else 1
    while_open = body + max(asked, praise + goal) + reply
    when_done = body + why if roomy else why
    return 2 + max(while_open, when_done)


def rows_short(study: Study, desk: Desk, pane: Grid) -> int:
    """How many more rows the page needs, to keep its text in view above the reply to a wrong answer."""
    if not (study.is_asking and study.answer):
        return 0
    return max(0, 2 + sum(map(len, _lines(study, desk, pane))) - pane.height)


def lesson_title(study: Study) -> str:
    tick = " ✓" if study.was_done or (study.is_done and study.page.has_task) else ""
    return f"{study.index + 1}/{len(study.lesson.pages)} {study.page.title}{tick}"


def draw_lesson(pane: Grid, desk: Desk, study: Study) -> Scroll:
    inside = pane.framed(lesson_title(study))
    body, now = _lines(study, desk, pane)
    lines = [*body, *now]
    if any(line.ink == Ink.BAD for line in now):  # a reply or a warning must be in view, whatever gives way
        lines = lines[-max(len(now), inside.height) :]
    scroll = Scroll(max(0, len(lines) - inside.height), inside.height)
    pane.attach(scroll)
    is_typing = desk.dialog is not None and desk.dialog.place is Place.IN_LESSON
    top = (
        scroll.most
        if is_typing or (study.is_asking and study.choice is not None)
        else scroll.clamped(study.scroll)
    )
    is_code = False
    for row, line in enumerate(lines, -top):
        x = 0
        for place, piece in enumerate(line.text.split("`")):
            if place:  # past a backtick, whose partner may be on another line
                is_code = not is_code
            x = inside.write(x, row, piece, _code_ink(piece, line, study) if is_code else line.ink)
        if 0 <= row < inside.height:
            _draw_controls(inside.part(0, row, inside.width, 1), desk, study, line, is_typing)
    keys = _keys(study)
    if top < scroll.most:
        keys = f"↓ more  {keys}"
    pane.write_right(pane.width - 1, pane.height - 1, f" {keys} ", Ink.KEY if study.is_done else Ink.DIM)
    return scroll


def _code_ink(code: str, line: _Line, study: Study) -> int:
    """A key in a goal is set off strongly, or "press - until" would not read as a key at all."""
    is_key = len(code) == 1 and line.ink == Ink.KEY and not study.is_asking
    return Ink.CHOSEN if is_key or line.ink == Ink.CHOSEN else Ink.BOLD


def _draw_controls(row: Grid, desk: Desk, study: Study, line: _Line, is_typing: bool) -> None:
    question = study.page.question
    if line.choice is not None:
        row.attach(Button(partial(answering.choose, desk, study, line.choice), is_answer=True))
    elif line.is_answer and question and question.expected:
        field = row.part(len(_ANSWER) + 1, 0, row.width, 1)
        if is_typing and desk.dialog:
            desk.dialog.draw_body(field)
        else:
            field.write(0, 0, study.answer or form_of(len(question.expected.truth)), Ink.DIM)


def _keys(study: Study) -> str:
    if study.is_done:
        return "enter: next page" if study.page is not study.lesson.pages[-1] else "enter: the lessons"
    return "! hint  , reset or back  . skip"
