"""Holds a user's optimizer against a built-in one, step by step."""

import math
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.method import silent
from gdtui.optim.methods.stage import Stage
from gdtui.optim.methods.stages import parse_plan, script_names
from gdtui.optim.methods.stepper import Halt, Stepper
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.runs.explain import Explainer, Explanation
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.teaching.pairing import Pairing, pairings, with_shared_values
from gdtui.optim.teaching.slips import Slip, variants_for
from gdtui.optim.teaching.working import Situation, Variant, work_out
from gdtui.optim.wording import brief

STEPS = 25
TOLERANCE = 1e-7  # relative to the step
_VISIBLE = 1000  # times the difference that is allowed
_STEPS_TO_TELL = 3  # that are taken after the first difference, to tell which slip it is
_NAN = "step returned NaN"
# The reference has diverged once a weight is this large, and its steps are compared no further.
_DIVERGED = 1e30
# What the varied case multiplies each shared parameter by. ε must grow a lot before it shows in a step.
_VARIED_BY = {"lr": 0.7, "beta": 0.7, "beta1": 0.7, "beta2": 0.7, "eps": 1000}


class Case(NamedTuple):
    problem: str
    start: tuple[float, ...] | None
    exposes: str
    varied: bool = False

    def hint(self, reference: Stage) -> str:
        """What it would expose, of what this rule has."""
        parameters, is_adam = reference.values(), reference.method.name == "adam"
        counts_steps = is_adam or bool(parameters["schedule"])
        return self.exposes.format(
            bias=", bias correction" if is_adam else "",
            count=" and the count t" if counts_steps else "",
            eps=", where the place of ε matters" if "eps" in parameters else "",
            bend="negative curvature" if reference.is_curved else "a start near a hilltop",
        )


_TINY_GRADIENTS = Case("valley", (1e-5, 1e-6), "tiny gradients{eps}")
_OTHER_VALUES = Case("valley", None, "other values of the parameters", varied=True)
CASES = (
    Case("valley", None, "the rule itself{bias}{count}"),
    _TINY_GRADIENTS,
    Case("valley", (1, 0), "a gradient that is zero in one coordinate"),
    Case("rosenbrock", None, "large gradients that change sign"),
    Case("himmelblau", (0, -1), "{bend}"),
    Case("iris", None, "five weights"),
    Case("x^4 + x", None, "one weight"),
    _OTHER_VALUES,
)
# Those on which a wrong pairing of parameters shows.
_TELLING_CASES = (_OTHER_VALUES, _TINY_GRADIENTS)


class Difference(NamedTuple):
    """The first step of a case that does not agree."""

    reference: Explanation
    theirs: Vector  # the user's next point
    state: dict[str, Any]  # and their state after it, by name

    @property
    def gap(self) -> float:
        """As a share of the step."""
        move = self.reference
        gap = np.abs(self.theirs - move.w - move.s).max() / (np.abs(move.s).max() or 1.0)
        return float(np.nan_to_num(gap, nan=math.inf))


class Comparison(NamedTuple):
    case: Case
    steps: int  # that agree
    run: Run  # of the reference
    points: list[Vector]  # the user's next point from each of the reference's. The last may be NaN
    difference: Difference | None = None
    failure: str = ""
    timed_out: bool = False


class Checked(NamedTuple):
    sides: "Sides"
    comparisons: list[Comparison]
    slip: Slip | None

    @property
    def failure(self) -> str:
        """A NaN that a known slip explains is a difference, and no failure."""
        return "" if self.slip else next((each.failure for each in self.comparisons if each.failure), "")

    @property
    def result(self) -> str:
        if self.failure:
            return "failed"
        return "differs" if any(each.difference for each in self.comparisons) else "agrees"

    @property
    def smallest(self) -> Comparison:
        """Of those that differ: with the fewest weights, then the earliest, then the plainest."""

        def size(comparison: Comparison) -> tuple[int, int, float]:
            assert comparison.difference
            return comparison.run.problem.dimension, comparison.steps, -round(comparison.difference.gap, 2)

        return min((each for each in self.comparisons if each.difference), key=size)


class Sides(NamedTuple):
    mine: Stage
    reference: Stage
    pairing: Pairing

    def varied(self) -> "Sides":
        """With each number that they share changed, which a file that ignores one will not follow."""
        mine, reference, values = self.mine, self.reference, self.reference.values()
        for own, name in self.pairing.items():
            if name in _VARIED_BY:
                text = brief(values[name] * _VARIED_BY[name])
                mine, reference = mine.changed({own: text}), reference.changed({name: text})
        return Sides(mine, reference, self.pairing)


def read_reference(against: str) -> Stage:
    plan = () if script_names(against) else parse_plan(against)  # to parse a file's name would run it
    if len(plan) != 1:
        raise InputError("--against takes one built-in optimizer, as in: mine.py --against adagrad")
    (reference,) = plan
    if reference.values().get("batch"):
        raise InputError("a file is given the full gradient, so check it against an optimizer with no batch")
    return reference


def matched(mine: Stage, reference: Stage) -> Sides:
    """The two sides with the same parameters. Where names leave that open, the steps themselves decide."""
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
            if comparison.failure or comparison.difference:
                break
        else:
            return sides
    return min(choices, key=lambda sides: (-len(sides.pairing), _oddness(sides.reference)))


def _oddness(reference: Stage) -> float:
    values = reference.values()
    return sum(abs(math.log((values[each.name] or 1e-300) / each.default)) for each in reference.method.own)


@lru_cache(maxsize=256)
def _reference_run(reference: Stage, case: Case) -> Run:
    """A class's files mostly have the same parameters, and so share these."""
    run = Run(load_problem(ProblemSpec(case.problem)), (reference,), case.start, tol=0)
    run.advance(STEPS)
    return run


def _allowed(w: Vector, following: Vector) -> Vector:
    """How far a point may be from the one that follows w, in each coordinate."""
    size = np.abs(following - w)
    largest = size[np.isfinite(size)].max(initial=0)
    allowed: Vector = TOLERANCE * (size + 1e-3 * largest) + 1e-13 * np.abs(w).max()
    return allowed


def _is_at(theirs: Vector, w: Vector, following: Vector) -> bool:
    if np.isnan(theirs).any():  # of which no more is known
        return bool(np.isnan(following).any())
    is_near = np.isfinite(following) & (np.abs(theirs - following) <= _allowed(w, following))
    return bool((is_near | (theirs == following)).all())


@np.errstate(all="ignore")
def compare(sides: Sides, case: Case) -> Comparison:
    """Both sides step from the reference's points, so that rounding cannot grow into a difference."""
    mine, reference, _ = sides.varied() if case.varied else sides
    run = _reference_run(reference, case)
    stepper = make_stepper(mine, run.problem, run.start, seed=0)
    memory = None
    found = Comparison(case, steps=0, run=run, points=[])
    for k in range(run.last):
        w, following = run.history.w[k], run.history.w[k + 1]
        if not np.abs(following).max() < _DIVERGED:
            break
        if found.difference and k > found.steps + _STEPS_TO_TELL:
            break
        loss, g = run.problem.evaluate(w)
        try:
            theirs, _, _, memory, _ = stepper.step(w, loss, g, k + 1, memory, silent)
        except Halt as halt:
            return _halted(found, k, halt)
        found.points.append(theirs)
        if found.difference:
            continue
        if not _is_at(theirs, w, following):
            state = _state_after(stepper, w, memory, k + 1)
            found = found._replace(steps=k, difference=Difference(Explainer(run)(k), theirs, state))
        elif _is_visible(w, following):
            found = found._replace(steps=k + 1)
    return found


def _halted(found: Comparison, k: int, halt: Halt) -> Comparison:
    """How a comparison ends if the user's file fails at step k. An earlier difference comes first."""
    returned_nan = _NAN in str(halt)
    if returned_nan:
        found.points.append(np.full(len(found.run.start), np.nan))
    if found.difference:
        return found
    if returned_nan:
        difference = Difference(Explainer(found.run)(k), found.points[-1], state={})
        return found._replace(steps=k, difference=difference, failure=str(halt))
    return found._replace(steps=k, failure=str(halt), timed_out=halt.timed_out)


def _state_after(stepper: Stepper, w: Vector, memory: Any, t: int) -> dict[str, Any]:
    state: dict[str, Any] = {}
    stepper.recall(w, memory, t, lambda name, _, value: state.setdefault(name, value))
    return state


def _is_visible(w: Vector, following: Vector) -> bool:
    """Any rule agrees with a step that is lost in rounding, so such a step is not counted."""
    return bool((np.abs(following - w) > _VISIBLE * _allowed(w, following)).any())


def check(mine: Stage, reference: Stage) -> Checked:
    sides = matched(mine, reference)
    comparisons = []
    for case in CASES:
        comparison = compare(sides, case)
        comparisons.append(comparison)
        if comparison.failure and not comparison.difference:  # it would again, and a time-out takes seconds
            return Checked(sides, comparisons, None)
    if not any(each.steps or each.difference for each in comparisons):
        raise InputError(
            f"{sides.reference} takes no step that can be compared; give it usual settings, or none"
        )
    return Checked(sides, comparisons, _slip_behind(comparisons))


@np.errstate(all="ignore")
def _slip_behind(comparisons: list[Comparison]) -> Slip | None:
    """The one that gives the user's very points, in every case."""
    differing = [each for each in comparisons if each.difference]
    if not differing or differing[0].run.steppers[0].search != "none":
        return None
    first = differing[0].difference
    assert first
    # If η is written into the file, the length of this step gives it away.
    move = first.reference
    fixed = move.eta * float((first.theirs - move.w) @ move.s / (move.s @ move.s))
    for slip, variant in variants_for(move.stepper):
        if all(_follows(each, variant, fixed if fixed > 0 else None) for each in (*differing, *comparisons)):
            return slip
    return None


def _follows(comparison: Comparison, variant: Variant, fixed_eta: float | None) -> bool:
    run, (stepper,) = comparison.run, comparison.run.steppers
    memory = stepper.memory
    for t, theirs in enumerate(comparison.points, 1):
        w = run.history.w[t - 1]
        hessian = run.problem.hessian(w) if stepper.stage.is_curved else None
        situation = Situation(stepper, w, run.problem.gradient_at(w), t, memory, hessian, fixed_eta=fixed_eta)
        values = work_out(situation, variant)
        if not _is_at(theirs, w, values.next):
            return False
        memory = values.kept
    return True
