"""A page's goal: conditions such as `loss < 1e-6 and step <= 400`, joined by `and`."""

import operator
import re
from collections.abc import Callable, Set
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Indices
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.parameters import NUMBER, Parameter
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed
from gdtui.optim.verdicts.verdict import VERDICTS
from gdtui.optim.wording import quoted
from gdtui.tui.state.session import Session

_SIGNS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_CONDITION = re.compile(r"\s*([\w-]+)\s*(<=|>=|!=|<|>|==?)\s*(\S.*?)\s*")
_WEIGHT = re.compile(r"w([1-9]\d{0,3})")

_NUMBERS: dict[str, Callable[[Run, Indices], Any]] = {
    "step": lambda run, steps: steps,
    "loss": lambda run, steps: run.measured(steps).loss,
    "gradient": lambda run, steps: run.measured(steps).grad_norm,
    "norm": lambda run, steps: np.linalg.norm(run.history.w[steps], axis=1),
    "eta": lambda run, steps: run.history.eta[steps],
    "passes": lambda run, steps: run.passes(steps),
}
_WORDS = {"verdict": list(VERDICTS), "optimizer": list(METHODS)}


class Condition(NamedTuple):
    quantity: str
    sign: str
    value: float | str

    @property
    def weight(self) -> int:
        """The weight that it is about, from 1; or 0."""
        found = _WEIGHT.fullmatch(self.quantity)
        return int(found[1]) if found else 0


Goal = tuple[Condition, ...]


def read_goal(text: str) -> Goal:
    return tuple(map(_read_condition, re.split(r"\band\b", text.replace("≤", "<=").replace("≥", ">="))))


def _read_condition(text: str) -> Condition:
    found = _CONDITION.fullmatch(text)
    if not found:
        raise InputError(f"{quoted(text.strip())} is not a condition such as loss < 1e-6")
    quantity, sign, value = found[1], found[2].replace("==", "="), found[3]
    if quantity in _WORDS:
        if sign not in ("=", "!="):
            raise InputError(f"{quantity} is compared with = or !=")
        if value not in _WORDS[quantity]:
            raise unknown(quantity, value, _WORDS[quantity])
        return Condition(quantity, sign, value)
    if quantity not in _NUMBERS and not _WEIGHT.fullmatch(quantity):
        raise unknown("quantity", quantity, [*_NUMBERS, "w1", "w2", *_WORDS])
    return Condition(quantity, sign, Parameter(quantity, "", NUMBER).read(value))


def last_chance(goal: Goal) -> float:
    """The last step at which the goal can be met."""
    limits = [each.value for each in goal if each.quantity == "step" and each.sign in ("<", "<=", "=")]
    return min(map(float, limits), default=np.inf)


def demanded_optimizers(goal: Goal) -> set[str]:
    return {str(each.value) for each in goal if each.quantity == "optimizer" and each.sign == "="}


def fair_steps(run: Run, allowed: Set[str] | None) -> float:
    """How many steps a run takes before an optimizer that is not allowed takes one. None allows any."""
    ends = [*(leg.first for leg in run.legs[1:]), np.inf]
    for leg, end in zip(run.legs, ends, strict=False):
        if allowed is not None and end > leg.first and leg.stepper.stage.method.name not in allowed:
            return leg.first
    return np.inf


def is_met(goal: Goal, session: Session, allowed: Set[str] | None) -> bool:
    """Whether one run meets every condition at once, at some step up to the cursor."""
    return any(_meets(goal, run, session, allowed) for run in session.runs)


@np.errstate(all="ignore")
def _meets(goal: Goal, run: Run, session: Session, allowed: Set[str] | None) -> bool:
    k = session.place(run)
    by_verdict = any(condition.quantity == "verdict" for condition in goal)
    verdict = session.verdict(run) if by_verdict else None
    if by_verdict and verdict is None:
        return False
    steps = np.array([k]) if by_verdict else surveyed(run, 0, k)
    steps = steps[steps <= fair_steps(run, allowed)]
    for condition in goal:
        quantity, sign, value = condition
        if verdict and quantity == "verdict":
            holds = np.full(len(steps), _SIGNS[sign](verdict.name, value))
        elif quantity == "optimizer":  # the one that took the step
            fits = np.array([_SIGNS[sign](leg.stepper.stage.method.name, value) for leg in run.legs])
            holds = fits[
                np.maximum(0, np.searchsorted([leg.first for leg in run.legs][: len(fits)], steps) - 1)
            ]
        else:
            seen = (
                run.history.w[steps, condition.weight - 1]
                if condition.weight
                else _NUMBERS[quantity](run, steps)
            )
            holds = _SIGNS[sign](seen, value)
        steps = steps[holds]
    return bool(len(steps))
