"""A page's goal: conditions such as `loss < 1e-6 and step <= 400`, joined by `and`."""

import operator
import re
from collections.abc import Callable, Set
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Indices
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.parameters import NUMBER, Parameter, real
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed
from gdtui.optim.verdicts.verdict import VERDICTS, Verdict
from gdtui.optim.wording import quoted
from gdtui.tui.lessons.quantities import PARAMETERS, SETTINGS, STATE, setting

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

_WORDS = {"verdict": list(VERDICTS), "optimizer": list(METHODS)}
_WORDS |= {name: list(each.kind.choices) for name, each in PARAMETERS.items() if each.kind.choices}
_SHARE = real("a share, such as 0.9 or 90%", lambda value: 0 <= value <= 1)
# Two schedules count as the same if they agree at these t.
_SOME_COUNTS = (1, 2, 3, 10, 1000)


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
    if quantity in _WORDS or quantity == "schedule":
        if sign not in ("=", "!="):
            raise InputError(f"{quantity} is compared with = or !=")
        if quantity == "schedule":
            return Condition(
                quantity, sign, _factors(None if value == "none" else PARAMETERS[quantity].read(value))
            )
        if value not in _WORDS[quantity]:
            raise unknown(quantity, value, _WORDS[quantity])
        return Condition(quantity, sign, value)
    if quantity not in (*STATE, *SETTINGS) and not _WEIGHT.fullmatch(quantity):
        raise unknown("quantity", quantity, [*STATE, "w1", "w2", *_WORDS, *SETTINGS])
    kind = _SHARE if quantity.endswith("accuracy") else NUMBER
    return Condition(quantity, sign, Parameter(quantity, "", kind).read(value.replace("%", "/100")))


def _factors(schedule: Callable[[int], float] | None) -> str:
    return " ".join(f"{schedule(t) if schedule else 1:.9g}" for t in _SOME_COUNTS)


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


def tests_the_verdict(goal: Goal) -> bool:
    return any(condition.quantity == "verdict" for condition in goal)


@np.errstate(all="ignore")
def first_step_that_meets(
    goal: Goal, run: Run, first: int, last: int, allowed: Set[str] | None, verdict: Verdict | None
) -> int | None:
    """At which every condition holds at once. `verdict` is that at the last step, if the goal tests it."""
    steps = surveyed(run, first, last)
    steps = np.append(steps[(steps >= first) & (steps < last)], last)
    steps = steps[steps <= fair_steps(run, allowed)]
    for condition in goal:
        if len(steps):
            steps = steps[_holds(condition, run, steps, verdict)]
    return int(steps[0]) if len(steps) else None


def _holds(condition: Condition, run: Run, steps: Indices, verdict: Verdict | None) -> Any:
    quantity, sign, value = condition
    compare = _SIGNS[sign]
    if quantity == "verdict":
        return np.full(len(steps), verdict is not None and compare(verdict.name, value))
    if condition.weight:
        return compare(run.history.w[steps, condition.weight - 1], value)
    if quantity in STATE:
        return compare(STATE[quantity](run, steps), value)
    # The rest are of the stage that took the step.
    legs = list(run.legs)
    found = [_of_stage(run, leg.stepper, quantity) for leg in legs]
    fits = np.array([sign == "!=" if each is None else compare(each, value) for each in found])
    return fits[np.maximum(0, np.searchsorted([leg.first for leg in legs], steps) - 1)]


def _of_stage(run: Run, stepper: Stepper, quantity: str) -> Any:
    if quantity == "optimizer":
        return stepper.stage.method.name
    value = setting(run, stepper, quantity)
    return _factors(value if callable(value) else None) if quantity == "schedule" else value
