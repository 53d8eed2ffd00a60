"""What the exercise pane says, for a lesson's page and for a prediction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gdtui.optim.teaching.answers import Expected
from gdtui.optim.teaching.quiz import written_out
from gdtui.tui.drawing.glyphs import TIE
from gdtui.tui.lessons.goals import fair_steps, last_chance
from gdtui.tui.lessons.prediction import Prediction
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.state.session import Session

_SHORT_GIVEN = 45  # characters, which stay on one line


class Passage(NamedTuple):
    paragraphs: Sequence[str]
    classes: str = ""  # for the style sheet; "news" is what has just come


class Choices(NamedTuple):
    texts: Sequence[str]


class Blank(NamedTuple):
    label: str
    text: str
    placeholder: str


Part = Passage | Choices | Blank


class Worksheet(NamedTuple):
    title: str = ""
    is_done: bool = False
    parts: Sequence[Part] = ()

    @property
    def entry(self) -> Choices | Blank | None:
        return next((part for part in self.parts if not isinstance(part, Passage)), None)


def worksheet(tutor: Tutor, session: Session) -> Worksheet:
    if prediction := tutor.prediction:
        title, is_done, parts = prediction.title, False, _prediction(prediction)
    elif study := tutor.study:
        title, parts = (
            f"{study.index + 1}/{len(study.lesson.pages)} {study.page.title}",
            _page(study, session),
        )
        is_done = study.was_done or (study.is_done and study.page.has_task)
    else:
        return Worksheet()
    return Worksheet(
        title, is_done, [part for part in parts if not isinstance(part, Passage) or any(part[0])]
    )


def _form_of(expected: Expected) -> str:
    if len(expected.truth) == 1:
        return "type a formula, or a number to three digits"
    return f"type {len(expected.truth)} formulas or three-digit numbers, with commas"


def _page(study: Study, session: Session) -> Iterator[Part]:
    page, question = study.page, study.page.question
    yield Passage(page.texts.get("", []), "text")
    if question and study.is_asking:
        yield Passage(page.texts["question"], "question")
        yield (
            Blank("Answer:", study.answer, _form_of(question.expected))
            if question.expected
            else Choices(study.choices)
        )
        yield Passage([study.marking.sentence], "bad news")
        return
    praise, goal = "", " ".join(page.texts.get("goal", []))
    if question and study.is_answered:
        answer = question.right_answer if question.formulas else study.answer
        praise = f"Right: {answer.rstrip('.')}. {study.marking.sentence}"
    if not study.is_done:
        yield Passage([praise], "good")
        yield Passage([goal and f"Goal: {goal}"], "goal news")
        yield Passage([_obstacle(study, session)], "bad news")
    else:
        is_goal_last = bool(page.goal) and (page.asks_first or not question)
        yield Passage([f"Done: {goal}" if is_goal_last else praise], "good news")
        yield Passage(study.why, "text news")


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


def _prediction(prediction: Prediction) -> Iterator[Part]:
    quiz, settled, marking = prediction.quiz, prediction.settled, prediction.marking
    givens = [given.replace(" ", TIE) if len(given) <= _SHORT_GIVEN else given for given in quiz.givens]
    yield Passage(["; ".join(givens)])
    for ask, was_right in zip(quiz.asks, settled, strict=False):
        yield Passage([f"{ask.name} = `{written_out(ask.expected.truth)}` {'✓' if was_right else '(shown)'}"])
    mood = "bad" if prediction.was_wrong else "good" if marking.is_right else ""
    reply = Passage([marking.sentence], f"{mood} news")
    if not prediction.answer:  # so the reply is about the part above
        yield reply
    if not prediction.is_over:
        ask, *later = quiz.asks[len(settled) :]
        yield Blank(f"{ask.name} =", prediction.answer, _form_of(ask.expected))
        if prediction.answer:
            yield reply
        yield Passage([f"{each.name} = ?" for each in later], "faint")
    if not marking.sentence:
        yield Passage(["Three right digits are enough. Enter alone shows a part."], "faint")
