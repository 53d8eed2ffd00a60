"""The minima of a problem, as far as a few careful runs can find them."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector, norm
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.logistic import LogisticLoss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.problems.surfaces import SurfaceLoss
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run
from gdtui.optim.verdicts.verdict import judge


class Minima(NamedTuple):
    points: list[Vector]  # the best first
    loss: float | None  # the best known; on separable data it is approached but never reached


_known: WeakKeyDictionary[Objective, Minima] = WeakKeyDictionary()


def known_minima(problem: Objective, progress: Progress = unwatched) -> Minima:
    if problem not in _known:
        _known[problem] = _search(problem, progress)
    return _known[problem]


def _starts(problem: Objective) -> list[Vector]:
    if isinstance(problem, SurfaceLoss):
        return [np.array(guess, float) for guess in problem.surface.minima]
    start = problem.start
    if isinstance(problem, LogisticLoss):
        return [start]
    turns = np.cos(np.outer([1.1, 2.3, 4.0, 5.2], np.arange(1, problem.dimension + 1)))
    return [start, -start, *(start + 2 * (1 + np.abs(start)) * turns)]


def _search(problem: Objective, progress: Progress) -> Minima:
    optimizer, steps = ("damped-newton", 100) if problem.dimension <= 300 else ("lbfgs", 500)
    found: list[tuple[float, Vector]] = []
    for start in _starts(problem):
        try:
            run = Run(problem, parse_plan(optimizer), start)
        except InputError:  # this start is outside the domain
            continue
        run.complete(steps, progress=progress)
        w, verdict = run.history.w[run.last].copy(), judge(run, progress=progress).name
        if verdict == "separable":
            return Minima([], 0.0 if run.loss(run.last) < 1e-9 else run.loss(run.last))
        if verdict == "converged" and all(norm(w - other) > 1e-3 * (1 + norm(w)) for _, other in found):
            found.append((run.loss(run.last), w))
    found.sort(key=lambda entry: entry[0])
    return Minima([w for _, w in found], found[0][0] if found else None)
