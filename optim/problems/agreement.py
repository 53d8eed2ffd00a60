"""Holds a user's functions against themselves, and each derivative against differences."""

from collections.abc import Callable

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.problems.callables import FunctionLoss
from gdtui.optim.wording import brief, listed, point

# With more weights than this, a seeded choice of them is checked.
_MOST_WEIGHTS = 60
# How far from the start the other two points lie, and the widths of the differences, as shares of 1 + |w|.
_ASIDE, _WIDTHS = 0.03, (1e-4, 1e-6)
_TOLERANCE, _ROUNDING = 1e-3, 1e-13


def check_repeats(problem: FunctionLoss) -> None:
    """Raises InputError for a loss that is random. No verdict on one could be trusted."""
    losses = [problem.loss_at(problem.start) for _ in range(3)]
    if not np.allclose(losses, losses[0], rtol=1e-9, atol=0, equal_nan=True):
        raise InputError(
            f"loss(w) gives {brief(min(losses), 6)} and {brief(max(losses), 6)} at the same w; "
            "draw any random numbers once, outside the function"
        )


def check_derivatives(problem: FunctionLoss) -> None:
    """Raises InputError for a weight that is wrong at two of three points. One may lie on a kink."""
    random = np.random.default_rng(0)
    start = problem.start
    points = [start, *(start + _ASIDE * (1 + np.abs(start)) * random.standard_normal((2, len(start))))]
    weights = np.sort(random.permutation(len(start))[:_MOST_WEIGHTS]).tolist()
    if problem.has("gradient"):
        _compare("gradient", "loss", problem.gradient_at, problem.loss_at, points, weights)
    if problem.has("Hessian"):
        _compare("Hessian", "gradient", problem.hessian, problem.gradient_at, points, weights)


def _compare(
    role: str,
    source: str,
    derivative: Callable[[Vector], Vector],
    function: Callable[[Vector], Vector | float],
    points: list[Vector],
    weights: list[int],
) -> None:
    faults = []
    for w in points:
        given = derivative(w)
        faults.append({i: fault for i in weights if (fault := _disagreement(function, w, i, given[i]))})
    wrong = [i for i in weights if sum(i in found for found in faults) >= 2]
    if wrong:
        w, found = max(zip(points, faults, strict=True), key=lambda each: len(set(wrong) & set(each[1])))
        details = listed([f"w{i + 1} ({found[i]})" for i in wrong if i in found], 4)
        raise InputError(f"the {role} disagrees with the {source} at {point(w)}, in {details}")


def _disagreement(function: Callable[[Vector], Vector | float], w: Vector, i: int, given: Vector) -> str:
    """Empty if either width bears the given slope out, or if the two do not agree with each other."""
    slopes = []
    for width in _WIDTHS:
        h = width * (1 + abs(w[i]))
        nudge = h * (np.arange(len(w)) == i)
        after, before = np.atleast_1d(function(w + nudge)), np.atleast_1d(function(w - nudge))
        slopes.append((after - before) / (2 * h))
        allowed = _TOLERANCE * np.abs(slopes[-1]).max() + _ROUNDING * np.abs(after).max() / h
        errors = np.nan_to_num(np.abs(slopes[-1] - given), nan=np.inf)
        if not errors.max() > allowed:
            return ""
    if not np.abs(slopes[0] - slopes[1]).max() < errors.max() / 10:
        return ""
    worst = int(errors.argmax())
    return f"it gives {brief(np.atleast_1d(given)[worst], 4)}, but the slope is {brief(slopes[0][worst], 4)}"
