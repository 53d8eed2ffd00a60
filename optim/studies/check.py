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
from gdtui.optim.wording import brief, exact

STEPS = 25
TOLERANCE = 1e-7  # relative to the step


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
    usual = reference.values() | {"lr": 0.1 if reference.method.rate else 1.0}
    for parameter in mine.method.own:
        own, name = parameter.name, usual_name(parameter.name)
        if isinstance(usual.get(name), int | float):
            if mine.text(own) and reference.text(name) and mine.values()[own] != reference.values()[name]:
                raise InputError(f"{name} differs between the two sides; give it once")
            default = parameter.default if isinstance(parameter.default, int | float) else usual[name]
            text = mine.text(own) or reference.text(name) or exact(default)
            mine, reference = mine.changed({own: text}), reference.changed({name: text})
    reference = reference.changed({"lr": reference.text("lr") or exact(usual["lr"])})
    return mine, reference


def _varied(mine: Stage, reference: Stage) -> tuple[Stage, Stage]:
    """Both sides with each number that they share changed, which a file that ignores one will not follow."""
    values = reference.values()
    for own, _ in mine.given:
        name = usual_name(own)
        if name in ("lr", "eps", "beta", "beta1", "beta2") and name in values:
            text = brief(values[name] * (1000 if name == "eps" else 0.7))
            mine, reference = mine.changed({own: text}), reference.changed({name: text})
    return mine, reference


@np.errstate(all="ignore")
def compare(mine: Stage, reference: Stage, case: Case) -> Comparison:
    """Both sides step from the reference's points, so that rounding cannot grow into a difference."""
    problem = load_problem(ProblemSpec(case.problem))
    if case.varied:
        mine, reference = _varied(mine, reference)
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
