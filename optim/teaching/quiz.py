"""What to ask of one step: the gradient, the rule's memory, and the next point."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.stage import SYMBOLS
from gdtui.optim.methods.stepper import ESTIMATE
from gdtui.optim.methods.tracing import parts_of
from gdtui.optim.runs.explain import Explanation
from gdtui.optim.teaching.answers import Expected, Foreseen
from gdtui.optim.teaching.slips import variants_for
from gdtui.optim.teaching.working import Situation, Values, work_out
from gdtui.optim.wording import brief, listed

# A batch of up to this many rows is written out, and a matrix is asked for up to this many weights.
_MOST_ROWS, _MOST_MATRIX = 4, 2
_GIVEN_DIGITS = 6
NEXT = "next w"


class Ask(NamedTuple):
    name: str
    expected: Expected
    rule: str  # how it is found, to show after a wrong answer


class Quiz(NamedTuple):
    givens: list[str]
    asks: list[Ask]


class Workings:
    """A step as it is, and as it would be under each slip."""

    def __init__(self, move: Explanation) -> None:
        situation = Situation.of(move)
        self.true = work_out(situation)
        self._slipped = [(slip, work_out(situation, variant)) for slip, variant in variants_for(move.stepper)]

    def expected(self, numbers_of: Callable[[Values], Vector], size: float = 0.0) -> Expected:
        foreseen = [Foreseen(numbers_of(values), slip.sentence, slip.name) for slip, values in self._slipped]
        return Expected(numbers_of(self.true), foreseen, size)


def quiz_on(move: Explanation, weights: Sequence[int]) -> Quiz:
    """Of the many weights that a problem may have, it asks about these."""
    workings, formulas = Workings(move), {line.name: line.formula for line in move.lines}
    true, dimension = workings.true, len(move.w)

    def ask(name: str, field: str, rule: str, made_from: Any) -> Ask:
        def numbers_of(values: Values) -> Vector:
            value = np.asarray(getattr(values, field, math.nan), float)
            value = np.broadcast_to(value, np.shape(getattr(true, field)))
            return value.ravel() if value.ndim != 1 else value[list(weights)]

        return Ask(name, workings.expected(numbers_of, float(np.abs(made_from).max())), rule)

    # What cannot be worked out from the screen is given, and not asked.
    givens, asks = _givens(move, true, weights), []
    sees_all = len(weights) == dimension and len(_rows_of(move)) <= _MOST_ROWS
    name, rule = "g", "g holds the loss's slope along each weight, at w"
    if move.rows is not None:
        name, rule = ESTIMATE, f"{ESTIMATE} is the gradient of the loss on the batch alone"
    gradient = ask(name, "g", rule, move.estimate)
    if sees_all:
        asks.append(gradient)
    else:
        givens.append(f"{name} = {written_out(gradient.expected.truth)}")
    method = move.stepper.stage.method
    if len(weights) < dimension and isinstance(method, Method) and (method.curved or method.learns_scale):
        givens.append(f"all {dimension} weights together give s = {written_out(move.s[list(weights)])}")
        return Quiz(givens, [ask(NEXT, "next", f"{NEXT} = w + s", move.w)])
    for line in move.lines:
        is_small = np.ndim(line.value) < 2 or dimension <= _MOST_MATRIX
        if line.name == "H" and sees_all and is_small:
            asks.append(ask("H", "H", "H holds the second derivatives, row by row", line.value))
        elif line.name in true.remembered and is_small:
            asks.append(ask(line.name, line.name, f"{line.name} = {line.formula}", line.value))
        elif np.ndim(line.value) == 2:
            givens.append(f"{line.name} = {' '.join(map(written_out, line.value))}")
    steps = [f"{name} = {formulas[name]}" for name in ("rate", "d", "s") if name in formulas]
    asks.append(ask(NEXT, "next", "; ".join([*steps, f"{NEXT} = w + s"]), move.w))
    return Quiz(givens, [each for each in asks if np.isfinite(each.expected.truth).all()])


def written_out(numbers: Any, digits: int = _GIVEN_DIGITS) -> str:
    texts = [brief(number, digits) for number in np.ravel(numbers)]
    return texts[0] if len(texts) == 1 else f"({listed(texts, 9)})"


def _rows_of(move: Explanation) -> Indices:
    return np.arange(move.stepper.problem.rows) if move.rows is None else np.sort(move.rows)


def _givens(move: Explanation, true: Values, weights: Sequence[int]) -> list[str]:
    stepper, problem = move.stepper, move.stepper.problem

    def chosen(value: Any) -> str:
        return written_out(
            np.broadcast_to(value, move.w.shape)[list(weights)] if np.ndim(value) < 2 else value
        )

    givens = [f"w = {chosen(move.w)}"]
    before = parts_of(move.memory)
    for name, place in true.remembered.items():
        part = before[place] if place < len(before) else None
        if part is not None and np.size(part) <= len(move.w) * _MOST_MATRIX:
            givens.append(f"{name} so far = {chosen(part)}")
    schedule = stepper.stage.text("schedule") if stepper.search == "none" else ""
    if not math.isnan(true.lr):
        givens.append(f"η = {written_out(true.lr)}" + (f" × {schedule}" if schedule else ""))
    givens += [f"{SYMBOLS.get(name, name)} = {written_out(value)}" for name, value in true.parameters.items()]
    rows = _rows_of(move)
    if problem.model and len(rows) <= _MOST_ROWS and len(weights) == len(move.w):
        model = problem.model
        givens.append(f"a row's loss = {model.row_loss.formula} for the score z = wᵀx")
        for row in rows.tolist():
            x = model.features(row)
            givens.append(f"row {row + 1}: x = {written_out(x)}, y = {written_out(model.data.y[row])}")
    return givens
