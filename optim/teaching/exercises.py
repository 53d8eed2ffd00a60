"""Endless exercises, whose numbers can be worked by hand and tell the slips apart."""

import itertools
import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.problems.options import LossOptions
from gdtui.optim.runs.explain import Explainer, Explanation
from gdtui.optim.runs.run import Run
from gdtui.optim.teaching.quiz import quiz_on

_RATES = (0.1, 0.2, 0.25, 0.5)
_APART = 0.025  # two answers differ by this share, so that three digits tell them apart
_DECIMALS = 2  # that w may have when the student is given it


class Exercise(NamedTuple):
    """The move of this optimizer from this step is to be worked out."""

    spec: ProblemSpec
    optimizer: str
    start: tuple[float, ...]
    step: int = 0
    seed: int = 0

    def move(self) -> Explanation | None:
        run = Run(load_problem(self.spec, self.seed), parse_plan(self.optimizer), self.start, seed=self.seed)
        run.advance(self.step + 1)
        return Explainer(run)(self.step) if run.last > self.step else None


def _polynomial(*terms: tuple[float, str]) -> ProblemSpec:
    """From each term's factor and its variables."""
    text = ""
    for factor, variables in terms:
        if factor:
            sign = "-" if factor < 0 else "+"
            size = "" if abs(factor) == 1 else f"{abs(factor):g} "
            text += f" {sign} {size}{variables}"
    return ProblemSpec(text.removeprefix(" + ").strip())


def _quadratic(draw: random.Random) -> ProblemSpec:
    """One that curves up every way, with its two weights tied together."""
    return _polynomial(
        (draw.randint(1, 3), "w1^2"),
        (draw.choice([-1, 1]) * draw.randint(1, 2), "w1 w2"),
        (draw.randint(2, 3), "w2^2"),
        (draw.randint(-4, 4), draw.choice(["w1", "w2"])),
    )


def _whole_point(draw: random.Random) -> tuple[float, ...]:
    return tuple(float(draw.choice([-3, -2, -1, 1, 2, 3])) for _ in range(2))


def _descent(draw: random.Random) -> Exercise:
    if draw.random() < 0.5:
        return Exercise(_quadratic(draw), f"gd:lr={draw.choice(_RATES)}", _whole_point(draw))
    return Exercise(_quadratic(draw), f"gd:lr={draw.choice(_RATES)},schedule=1/t", _whole_point(draw), step=1)


def _adagrad(draw: random.Random) -> Exercise:
    """Its second step, so that z has a past. The first has z + ε = 25, and ε is large enough to matter."""
    slope, eps = draw.choice([(4, 9), (3, 16)])
    start, terms = _whole_point(draw), []
    for name, w in zip(("w1", "w2"), start, strict=True):
        bend = draw.randint(1, 3)
        terms += [(bend, f"{name}^2"), (draw.choice([-slope, slope]) - 2 * bend * w, name)]
    return Exercise(
        _polynomial(*terms), f"adagrad:lr={draw.choice([0.5, 1.25, 2.5])},eps={eps}", start, step=1
    )


def _newton(draw: random.Random) -> Exercise:
    return Exercise(_quadratic(draw), "newton", _whole_point(draw))


def _sampled(draw: random.Random) -> Exercise:
    """In the file's own units, each x is a whole number, and each score has one decimal."""
    spec = ProblemSpec("challenger", shape=LossOptions(no_standardize=True))
    start = (float(draw.randint(6, 8)), -0.1)
    return Exercise(spec, f"sgd:lr={draw.choice([0.1, 0.2, 0.5])},batch=2", start, seed=draw.randrange(1000))


_MAKERS: dict[str, Callable[[random.Random], Exercise]] = {
    "gd": _descent,
    "adagrad": _adagrad,
    "newton": _newton,
    "sgd": _sampled,
}


def check_topic(optimizer: str) -> None:
    if optimizer in METHODS and optimizer not in _MAKERS:
        raise InputError(f"practice is on {', '.join(_MAKERS)}; for {optimizer}, press P in the app")
    if optimizer and optimizer not in _MAKERS:
        raise unknown("optimizer to practise", optimizer, _MAKERS)


def exercise(optimizer: str, seed: int, number: int) -> Exercise:
    """The same arguments give the same exercise. With no optimizer, the methods take turns."""
    name = optimizer or list(_MAKERS)[number % len(_MAKERS)]
    draw = random.Random(f"{name} {seed} {number}")
    while True:
        candidate = _MAKERS[name](draw)
        if is_fair(candidate):
            return candidate


def is_fair(candidate: Exercise) -> bool:
    """Whether its numbers are short, and each slip that changes the next point changes it in its own way."""
    move = candidate.move()
    if move is None or not _is_short(move.w):
        return False
    has_a_zero = not (move.estimate.all() and move.w.all() and (move.w + move.s).all())
    if has_a_zero:
        return False
    if move.hessian is not None and not _is_short(move.s):
        return False
    expected = quiz_on(move, range(len(move.w))).asks[-1].expected
    answers = [("", expected.truth)]
    answers += [
        (each.slip, each.numbers) for each in expected.foreseen if (each.numbers != expected.truth).any()
    ]
    return not any(
        one != other and np.allclose(mine, theirs, rtol=_APART, atol=0)
        for (one, mine), (other, theirs) in itertools.combinations(answers, 2)
        if np.isfinite(mine).all()
    )


def _is_short(numbers: Vector) -> bool:
    return bool(np.allclose(numbers, np.round(numbers, _DECIMALS), rtol=0, atol=1e-9))
