"""Predict, then step: the next move stays hidden until the student has worked it out."""

from collections.abc import Sequence

import numpy as np

from gdtui.optim.charts.labels import method_name
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run
from gdtui.optim.teaching.answers import Marking
from gdtui.optim.teaching.quiz import NEXT, quiz_on

_TRIES = 2  # at each part, before it is shown


class Prediction:
    def __init__(self, run: Run, step: int, weights: Sequence[int], remark: str = "") -> None:
        """It asks for those weights of the move from that step."""
        run.advance(step + 1)
        if run.last == step:
            raise InputError("this run takes no further step")
        self.quiz, self._weights = quiz_on(Explainer(run)(step), weights), list(weights)
        if not self.quiz.asks or self.quiz.asks[-1].name != NEXT:
            raise InputError("this move is not finite, so there is nothing to work out")
        remark = remark or f"for {', '.join(run.problem.weights[i] for i in weights)}"
        self.title = f"{method_name(run.leg_from(step).stepper)}: predict move {step + 1}, {remark}"
        self._truth = run.history.w[step + 1]
        self.settled: list[bool] = []  # for each part that is over, whether it was got right
        self.answer, self.marking = "", Marking(False)  # the last at the open part; the last at any
        self.was_wrong = False  # that last one, as against right or given up
        self.guess: Vector | None = None  # at the next w, with the true values of weights not asked for
        self._wrong: list[int] = []  # the part of each wrong answer

    @property
    def is_over(self) -> bool:
        return len(self.settled) == len(self.quiz.asks)

    @property
    def is_flawless(self) -> bool:
        return all(self.settled) and not self._wrong

    def give(self, answer: str) -> None:
        """An empty answer gives the part up. Raises InputError for one that cannot be read."""
        part = len(self.settled)
        ask = self.quiz.asks[part]
        marking = ask.expected.mark(answer) if answer else Marking(False)
        if answer and ask.name == NEXT:
            self.guess = np.array(self._truth)
            self.guess[self._weights] = marking.numbers
        self.was_wrong = bool(answer) and not marking.is_right
        if self.was_wrong:
            self._wrong.append(part)
        sentence = "Right." if marking.is_right else f"{marking.sentence} The rule: {ask.rule}.".lstrip()
        self.answer, self.marking = answer, marking._replace(sentence=sentence)
        if marking.is_right or not answer or self._wrong.count(part) == _TRIES:
            self.settled.append(marking.is_right)
            self.answer = ""
