"""A page's question: a choice, or numbers that are worked out from its scene."""

import re
from dataclasses import dataclass, field

from gdtui.optim.errors import InputError
from gdtui.optim.teaching.answers import Expected, Foreseen, Marking
from gdtui.optim.teaching.quiz import written_out
from gdtui.tui.lessons.markdown import Block
from gdtui.tui.lessons.quantities import Facts

MAX_OPTIONS, MAX_NUMBERS = 9, 16
# A sentence, and then the formulas of its answer.
_ANSWERED = re.compile(r"(.*[?.:!)])\s+`([^`]+)`\s*", re.DOTALL)
_BOX = re.compile(r"\[([ xX]?)\]\s+")
_FORMULA = re.compile(r"`([^`]+)`")


@dataclass
class Alternative:
    """One of the choices or, for numbers, the formulas of a wrong answer that the author foresees."""

    text: str
    line: int
    is_right: bool = False
    reply: str = ""


@dataclass
class Question:
    line: int
    under: str  # the label of the text that it stands in
    formulas: str = ""  # of the answer, unless it is a choice
    options: list[Alternative] = field(default_factory=list)
    expected: Expected | None = None  # once it is worked out
    as_written: list[str] = field(default_factory=list)  # its paragraphs, in case it cannot be asked

    @property
    def choices(self) -> list[Alternative]:
        return [] if self.formulas else self.options

    @property
    def right_answer(self) -> str:
        if self.expected:
            return written_out(self.expected.truth)
        return next(option.text for option in self.options if option.is_right)

    def mark(self, answer: str) -> Marking:
        """A choice is answered by its text. Raises InputError for what is no answer at all."""
        if self.expected:
            return self.expected.mark(answer)
        for option in self.choices:
            if option.text == answer:
                return Marking(option.is_right, option.reply)
        raise InputError("that is not one of the choices")

    def take(self, block: Block) -> bool:
        """Adds a list item as an option, or what is indented below one as its reply. False for other text."""
        found = (_FORMULA.fullmatch if self.formulas else _BOX.match)(block.text)
        if found and block.marker.strip() and not block.marker.startswith(" "):
            text = found[1] if self.formulas else block.text[found.end() :]
            self.options.append(Alternative(text, block.line, found[1].lower() == "x" and not self.formulas))
        elif self.options and block.marker.startswith(" "):
            self.options[-1].reply = f"{self.options[-1].reply} {block.text}".strip()
        else:
            return False
        return True

    def work_out(self, facts: Facts) -> None:
        """Raises InputError if it cannot be asked."""
        if len(self.options) > MAX_OPTIONS:
            raise InputError(f"a question has at most {MAX_OPTIONS} options")
        for option in self.options:
            if not option.is_right and not option.reply:
                raise InputError(
                    f"the option on line {option.line} needs a reply, in an item indented below it"
                )
            option.reply = facts.filled(option.reply)
        if not self.formulas:
            if len(self.options) < 2 or len({option.text for option in self.options}) < len(self.options):
                raise InputError("a question needs two choices or more, and no two alike")
            return
        expected = facts.expected(self.formulas)
        if len(expected.truth) > MAX_NUMBERS:
            raise InputError(
                f"an answer has at most {MAX_NUMBERS} numbers, and this has {len(expected.truth)}"
            )
        own = [Foreseen(facts.expected(option.text).truth, option.reply) for option in self.options]
        if any(len(each.numbers) != len(expected.truth) for each in own):
            raise InputError("each wrong answer needs as many numbers as the right one")
        self.expected = expected._replace(foreseen=[*own, *expected.foreseen])


def read_question(text: str, line: int, under: str, following: list[Block]) -> tuple[Question, str] | None:
    """The question, with its text. None if it names no answer: stored lessons have such as plain text."""
    if found := _ANSWERED.fullmatch(text):
        return Question(line, under, found[2]), found[1]
    boxes = (_BOX.match(block.text) for block in following if block.marker)
    return (Question(line, under), text) if any(box and box[1].lower() == "x" for box in boxes) else None
