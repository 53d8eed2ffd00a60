"""Holds a user's optimizer against a built-in one, step by step."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.method import Method, silent
from gdtui.optim.methods.stage import Stage
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.methods.stepper import Halt
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.runs.explain import Explainer, Explanation
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.studies.pairing import Pairing, pairings, with_shared_values
from gdtui.optim.wording import brief

STEPS = 25
TOLERANCE = 1e-7  # relative to the step
_VISIBLE = 1000  # times the difference that is allowed


class Case(NamedTuple):
    problem: str
    start: tuple[float, ...] | None
    exposes: str
    varied: bool = False


CASES = (
    Case("valley", None, "the rule itself, bias correction and the count t"),
    Case("valley", (1e-5, 1e-6), "tiny gradients, where the place of ε matters"),
    Case("valley", (1, 0), "a gradient that is zero in one coordinate"),
    Case("rosenbrock", None, "large gradients that change sign"),
    Case("himmelblau", (0, -1), "negative curvature"),
    Case("iris", None, "five weights"),
    Case("x^4 + x", None, "one weight"),
    Case("valley", None, "other values of the parameters", varied=True),
)
# Those on which a wrong pairing of parameters shows.
_TELLING_CASES = (CASES[-1], CASES[1])


class Comparison(NamedTuple):
    case: Case
    steps: int  # that agree
    reference: Explanation | None = None  # of the first step that does not
    theirs: Vector | None = None  # the user's next point there
    failure: str = ""
    timed_out: bool = False


class Sides(NamedTuple):
    mine: Stage
    reference: Stage
    pairing: Pairing

    def varied(self) -> "Sides":
        """With each number that they share changed, which a file that ignores one will not follow."""
        mine, reference, values = self.mine, self.reference, self.reference.values()
        for own, name in self.pairing.items():
            if name in ("lr", "eps", "beta", "beta1", "beta2"):
                text = brief(values[name] * (1000 if name == "eps" else 0.7))
                mine, reference = mine.changed({own: text}), reference.changed({name: text})
        return Sides(mine, reference, self.pairing)


def matched(file: str, against: str) -> Sides:
    """The two sides with the same parameters. Where names leave that open, the steps themselves decide."""
    (mine, *more), (reference, *others) = parse_plan(file), parse_plan(against)
    if more or others or isinstance(mine.method, Method) or not isinstance(reference.method, Method):
        raise InputError(
            "check takes one FILE.py and one built-in optimizer, as in: mine.py --against adagrad"
        )
    if reference.values().get("batch"):
        raise InputError("a file is given the full gradient, so check it against an optimizer with no batch")
    *guesses, by_name = pairings(mine, reference)
    choices = []
    for pairing in guesses:
        with suppress(InputError):  # a value that is out of range there
            choices.append(Sides(*with_shared_values(mine, reference, pairing), pairing))
    choices.append(Sides(*with_shared_values(mine, reference, by_name), by_name))
    return _best_of(choices) if len(choices) > 1 else choices[0]


def _best_of(choices: list[Sides]) -> Sides:
    """The first that agrees or, if none does, the one that keeps the reference's values most usual."""
    for sides in choices:
        for case in _TELLING_CASES:
            comparison = compare(sides, case)
            if comparison.timed_out:  # each further try could take as long
                return sides
            if comparison.failure or comparison.reference:
                break
        else:
            return sides
    return min(choices, key=lambda sides: (-len(sides.pairing), _oddness(sides.reference)))


def _oddness(reference: Stage) -> float:
    values = reference.values()
    return sum(abs(math.log((values[each.name] or 1e-300) / each.default)) for each in reference.method.own)


@np.errstate(all="ignore")
def compare(sides: Sides, case: Case) -> Comparison:
    """Both sides step from the reference's points, so that rounding cannot grow into a difference."""
    problem = load_problem(ProblemSpec(case.problem))
    mine, reference, _ = sides.varied() if case.varied else sides
    run = Run(problem, (reference,), case.start, tol=0)
    run.advance(STEPS)
    stepper, memory, path = make_stepper(mine, problem, run.start, 0), None, run.history.w
    seen = 0
    for k in range(run.last):
        if not np.abs(path[k + 1]).max() < 1e30:
            break
        try:
            theirs, _, _, memory, _ = stepper.step(path[k], *problem.evaluate(path[k]), k + 1, memory, silent)
        except Halt as halt:
            return Comparison(case, k, failure=str(halt), timed_out=halt.timed_out)
        size = np.abs(path[k + 1] - path[k])
        allowed = TOLERANCE * (size + 1e-3 * size.max()) + 1e-13 * np.abs(path[k]).max()
        if not (np.abs(theirs - path[k + 1]) <= allowed).all():
            return Comparison(case, k, Explainer(run)(k), theirs)
        # Any rule agrees with a step that is lost in rounding.
        seen = k + 1 if (size > _VISIBLE * allowed).any() else seen
    return Comparison(case, seen)


def check(sides: Sides) -> Iterator[Comparison]:
    for case in CASES:
        yield (comparison := compare(sides, case))
        if comparison.failure:  # it would fail again, and each time-out takes seconds
            return
