"""The numbers of a run that a lesson can name: in a goal, as an answer, or in its text."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gdtui.optim.charts.labels import run_label
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.formula.parser import constant, split_commas
from gdtui.optim.formula.tokens import CONSTANTS, FUNCTIONS
from gdtui.optim.linalg import MAX_DENSE, Indices, Vector
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.runs.explain import Explainer, Explanation
from gdtui.optim.runs.run import Run
from gdtui.optim.teaching.answers import Expected
from gdtui.optim.teaching.quiz import Workings, written_out
from gdtui.optim.teaching.working import Values
from gdtui.tui.lessons.latex import BLANK

MAX_STEP = 100_000  # that a lesson's text or answer may look at
_AT = re.compile(r"(.*?)\s+at\s+(\d{1,9})\s*", re.DOTALL)
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_SHOWN_DIGITS = 4


def _accuracy(run: Run, steps: Indices) -> Vector:
    model = run.problem.model
    if model is None or not model.data.classes:
        raise InputError(f"accuracy needs data with two classes, and {run.problem.name} has none")
    return model.rows.accuracies(run.history.w[steps])


def _held_out(name: str) -> Callable[[Run, Indices], Vector]:
    def measure(run: Run, steps: Indices) -> Vector:
        if name not in run.problem.measures:
            raise InputError(f"{name} needs --test, and for an accuracy two classes")
        return run.measure(name, steps)

    return measure


# Where a run stands at each of some steps.
STATE: dict[str, Callable[[Run, Indices], Any]] = {
    "step": lambda run, steps: steps,
    "loss": lambda run, steps: run.measured(steps).loss,
    "gradient": lambda run, steps: run.measured(steps).grad_norm,
    "norm": lambda run, steps: np.linalg.norm(run.history.w[steps], axis=1),
    "eta": lambda run, steps: run.history.eta[steps],
    "passes": lambda run, steps: run.passes(steps),
    "accuracy": _accuracy,
    "test_accuracy": _held_out("test_accuracy"),
    "test_loss": _held_out("test_loss"),
}
PARAMETERS = {name: each for method in METHODS.values() for name, each in method.parameters.items()}
SETTINGS = (*PARAMETERS, "l2", "tol", "seed")


def setting(run: Run, stepper: Stepper, name: str) -> Any:
    """A parameter's value in one stage, or a setting of the scene. None if the stage has no such thing."""
    of_the_run = {"l2": run.problem.options.l2, "tol": run.tol, "seed": run.seed, "lr": stepper.lr}
    if name == "batch":
        return stepper.values.get(name) or run.problem.rows or None
    return of_the_run[name] if name in of_the_run else stepper.values.get(name)


class Facts:
    """A run at one step. Names such as g, z, s and next are of the move from that step."""

    def __init__(self, run: Run, step: int) -> None:
        if step > MAX_STEP and step > run.last:
            raise InputError(f"a lesson can look at most {MAX_STEP:,} steps into a run")
        run.advance(step + 1)
        self._run, self._step = run, min(step, run.last)

    def expected(self, formulas: str) -> Expected:
        """Their values, and what they would be under each slip."""
        facts, formulas = self._at(formulas)
        truth = facts._values(formulas, None)
        if not np.isfinite(truth).all():
            raise InputError(f"the answer, {formulas}, is not finite")
        size = float(np.abs(facts._run.history.w[facts._step]).max())
        if facts._step == facts._run.last:
            return Expected(truth, size=size)

        def under(values: Values) -> Vector:
            try:
                return np.resize(facts._values(formulas, values), len(truth))
            except InputError:  # a slip has led to something that is no number
                return np.full(len(truth), np.nan)

        return facts._workings.expected(under, size)

    def filled(self, text: str, strictly: bool = False) -> str:
        """With each {{formula}} worked out. One that cannot be stays as it is, unless `strictly`."""

        def value(blank: re.Match[str]) -> str:
            try:
                facts, formulas = self._at(blank[1].strip())
                if formulas == "optimizer":
                    return run_label(self._run)
                numbers = facts._values(formulas, None)
                if np.isnan(numbers).any():
                    raise InputError(f"{formulas} has no value here")
                is_count = len(numbers) == 1 and abs(numbers[0]) < 1e9 and numbers[0] == round(numbers[0])
                return f"{numbers[0] + 0.0:,.0f}" if is_count else written_out(numbers, _SHOWN_DIGITS)
            except InputError:
                if strictly:
                    raise
                return blank[0]

        return BLANK.sub(value, text)

    def _at(self, formulas: str) -> tuple["Facts", str]:
        found = _AT.fullmatch(formulas)
        return (Facts(self._run, int(found[2])), found[1]) if found else (self, formulas)

    @np.errstate(all="ignore")
    def _values(self, formulas: str, worked: Values | None) -> Vector:
        """A formula that names a vector or a matrix gives a number for each of its entries."""
        numbers = []
        for formula in split_commas(formulas):
            names = set(_NAME.findall(formula)) - {*FUNCTIONS, *CONSTANTS}
            named = {name: np.ravel(self._named(name, worked)).astype(float) for name in sorted(names)}
            if len({len(value) for value in named.values()} - {1}) > 1:
                raise InputError(f"{formula} mixes things of different sizes")
            if formula in named:
                numbers += named[formula].tolist()
            else:
                count = max(map(len, named.values()), default=1)
                numbers += [constant(_with_numbers(formula, named, entry)) for entry in range(count)]
        return np.array(numbers)

    def _named(self, name: str, worked: Values | None) -> Any:
        """Digits at its end are part of a name such as l2, and else pick an entry, as in w2."""
        letters = name.rstrip("0123456789")
        for stem, index in ((name, ""), (letters, name.removeprefix(letters))):
            value = self._find(stem, worked)
            if value is not None:
                return _entry(np.asarray(value), index, name)
        raise unknown(
            "quantity", name, ["w", "g", "s", "next", "promised", "achieved", "lambda", *STATE, "lr"]
        )

    def _find(self, name: str, worked: Values | None) -> Any:
        run, step = self._run, self._step
        w, problem = run.history.w[step], run.problem
        if name == "eta" and step < run.last:  # of the move from here, as g and s are
            return (worked or self._workings.true).eta
        if name in STATE:
            return STATE[name](run, np.array([step]))[0]
        if name in SETTINGS:
            value = setting(run, run.leg_from(step).stepper, name)
            return value if isinstance(value, int | float) else None
        if name in ("H", "lambda") and problem.dimension <= MAX_DENSE:
            if name == "lambda":
                return np.linalg.eigvalsh(np.nan_to_num(problem.hessian(w.copy())))[::-1]
            H = getattr(worked, "H", None)  # a slip may have changed it
            return problem.hessian(w.copy()) if H is None else H
        plain = {"w": w, "start": run.start, "rows": problem.rows, "weights": problem.dimension}
        if name in plain or step == run.last:
            return plain.get(name)
        move = self._move
        if name in ("x", "y") and problem.model:  # of the batch's first row
            row = 0 if move.rows is None else int(move.rows[0])
            return problem.model.features(row) if name == "x" else problem.model.data.y[row]
        of_the_move = {"promised": move.promised, "achieved": move.loss - move.next_loss}
        if name in of_the_move:
            return of_the_move[name]
        is_worked = name in ("g", "t", "s", "next", *(line.name for line in move.lines))
        return getattr(worked or self._workings.true, name, None) if is_worked else None

    @cached_property
    def _move(self) -> Explanation:
        return Explainer(self._run)(self._step)

    @cached_property
    def _workings(self) -> Workings:
        return Workings(self._move)


def _entry(value: Any, index: str, name: str) -> Any:
    """Counted from 1. A matrix takes one digit for the row and one for the column."""
    if not index:
        return value
    places = [int(digit) - 1 for digit in index] if value.ndim == 2 else [int(index) - 1]
    if len(places) != value.ndim or not all(
        0 <= i < size for i, size in zip(places, value.shape, strict=True)
    ):
        raise InputError(f"this problem has no {name}")
    return value[tuple(places)]


def _with_numbers(formula: str, named: dict[str, Vector], entry: int) -> str:
    def number(name: re.Match[str]) -> str:
        if name[0] not in named:
            return name[0]
        values = named[name[0]]
        return f"({float(values[entry % len(values)])!r})"

    return _NAME.sub(number, formula)
