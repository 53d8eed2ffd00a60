"""Holds a user's optimizer against a built-in one, step by step."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.method import Method, silent
from gdtui.optim.methods.stages import Stage, parse_plan, usual_name
from gdtui.optim.methods.stepper import Halt
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.runs.explain import Explainer, Explanation
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.wording import exact

STEPS = 25
TOLERANCE = 1e-7  # relative to the step


class Case(NamedTuple):
    problem: str
    start: tuple[float, ...] | None
    exposes: str


CASES = (
    Case("valley", None, "the rule itself, bias correction and the count t"),
    Case("valley", (1e-5, 1e-6), "tiny gradients, where the place of ε matters"),
    Case("valley", (1, 0), "a gradient that is zero in one coordinate"),
    Case("rosenbrock", None, "large gradients that change sign"),
    Case("himmelblau", (0, -1), "negative curvature"),
    Case("iris", None, "five weights"),
    Case("x^4 + x", None, "one weight"),
)


class Comparison(NamedTuple):
    case: Case
    steps: int  # that agree
    reference: Explanation | None = None  # of the first step that does not
    theirs: Vector | None = None  # the user's next point there
    failure: str = ""


def matched(file: str, against: str) -> tuple[Stage, Stage]:
    """The two sides with the same parameters: those given to either, and otherwise the file's defaults."""
    (mine, *more), (reference, *others) = parse_plan(file), parse_plan(against)
    if more or others or isinstance(mine.method, Method) or not isinstance(reference.method, Method):
        raise InputError(
            "check takes one FILE.py and one built-in optimizer, as in: mine.py --against adagrad"
        )
    if reference.values().get("batch"):
        raise InputError("a file is given the full gradient, so check it against an optimizer with no batch")
    defaults = mine.values()
    for parameter in mine.method.own:
        own, name = parameter.name, usual_name(parameter.name)
        if name in reference.method.parameters and isinstance(reference.values()[name], float | int | None):
            if mine.text(own) and reference.text(name) and defaults[own] != reference.values()[name]:
                raise InputError(f"{name} differs between the two sides; give it once")
            default = exact(defaults[own]) if isinstance(defaults[own], int | float) else ""
            if name != "schedule" and (text := mine.text(own) or reference.text(name) or default):
                mine, reference = mine.changed({own: text}), reference.changed({name: text})
    if not reference.text("lr") and isinstance(reference.method, Method):
        reference = reference.changed({"lr": "0.1" if reference.method.rate else "1"})
    return mine, reference


@np.errstate(all="ignore")
def compare(mine: Stage, reference: Stage, case: Case) -> Comparison:
    """Both sides step from the reference's points, so that rounding cannot grow into a difference."""
    problem = load_problem(ProblemSpec(case.problem))
    run = Run(problem, (reference,), case.start, tol=0)
    run.advance(STEPS)
    stepper, memory, path = make_stepper(mine, problem, run.start, 0), None, run.history.w
    for k in range(run.last):
        if not np.abs(path[k + 1]).max() < 1e30:
            return Comparison(case, k)
        try:
            theirs, _, _, memory, _ = stepper.step(path[k], *problem.evaluate(path[k]), k + 1, memory, silent)
        except Halt as halt:
            return Comparison(case, k, failure=str(halt))
        size = np.abs(path[k + 1] - path[k])
        allowed = TOLERANCE * (size + 1e-3 * size.max()) + 1e-13 * np.abs(path[k]).max()
        if not (np.abs(theirs - path[k + 1]) <= allowed).all():
            return Comparison(case, k, Explainer(run)(k), theirs)
    return Comparison(case, run.last)


def check(mine: Stage, reference: Stage) -> Iterator[Comparison]:
    for case in CASES:
        yield (comparison := compare(mine, reference, case))
        if comparison.failure:  # it would fail again, and each time-out takes seconds
            return
