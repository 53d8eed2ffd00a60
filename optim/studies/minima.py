"""The minima of a problem, as far as a few careful runs can find them."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import QUICK_DENSE, Vector, norm
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run
from gdtui.optim.verdicts.bottom import find_bottom
from gdtui.optim.verdicts.budget import USUAL_ALLOWANCE, Budget
from gdtui.optim.verdicts.coverage import Coverage
from gdtui.optim.verdicts.probe import Probe
from gdtui.optim.verdicts.verdict import judge

# On separable data, a loss below this is on its way to 0.
_VANISHING = 1e-9
# Two minima are one unless they are further apart than this share of 1 + ‖w‖.
_APART = 1e-3
# A descent along kinks takes about so many evaluations.
_KINK_EVALUATIONS = 1000


class Minima(NamedTuple):
    points: list[Vector]  # the best first
    loss: float | None  # the best known; on separable data it is approached but never reached
    losses: tuple[float, ...] = ()  # at the points


_known: WeakKeyDictionary[Objective, Minima] = WeakKeyDictionary()


def known_minima(problem: Objective, progress: Progress = unwatched) -> Minima:
    if problem not in _known:
        _known[problem] = _search(problem, progress)
    return _known[problem]


@np.errstate(all="ignore")
def _search(problem: Objective, progress: Progress) -> Minima:
    optimizer, steps = ("damped-newton", 100) if problem.dimension <= QUICK_DENSE else ("lbfgs", 500)
    found: list[tuple[float, Vector]] = []
    for start in problem.search_starts():
        try:
            run = Run(problem, parse_plan(optimizer), start)
        except InputError:  # this start is outside the domain
            continue
        run.complete(steps, progress=progress)
        w = run.history.w[run.last].copy()
        verdict = judge(run, progress=progress).name
        if verdict == "separable":
            return Minima([], 0.0 if run.loss(run.last) < _VANISHING else run.loss(run.last))
        if verdict != "converged" and problem.convex and not problem.smooth:  # Newton is lost on a kink
            budget = Budget(
                max(USUAL_ALLOWANCE, run.cost(run.last), _KINK_EVALUATIONS * problem.cost), progress
            )
            bottom = find_bottom(Probe(problem, w, Coverage(run, run.last).units), budget)
            return Minima([bottom.w] if bottom.is_minimum else [], bottom.loss, (bottom.loss,))
        if verdict == "converged" and all(norm(w - other) > _APART * (1 + norm(w)) for _, other in found):
            found.append((run.loss(run.last), w))
    found.sort(key=lambda entry: entry[0])
    losses = tuple(loss for loss, _ in found)
    return Minima([w for _, w in found], min(losses, default=None), losses)
