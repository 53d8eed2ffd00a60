"""Whether some direction raises a row's margin and lowers none, so that the loss has no minimum.

With A the rows times their labels, either answer rests on a certificate:

- Separable: a direction u with A u ≥ 0, and not all zero.
- Overlapping: weights a > 0 with Aᵀa = 0 (Stiemke's theorem).

Both come from Newton's method on Σ log(slack), where slack = 1 + A v. Its step s changes each slack by the
share c = A s / slack, and a = (1 - c) / slack has Aᵀa = 0. So the rows overlap once every c is below 1.
Rows that can be separated have c near 1 for ever. They are set aside, and the search goes on with the rest.
Unlike the probabilities of the log loss, these weights never underflow.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.blocks import gram
from gdtui.optim.linalg import MAX_DENSE, Indices, Matrix, Vector, null_space, solve
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.design import Conditioned, conditioned, involved, sample_of
from gdtui.optim.problems.model import Model
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run

_USUAL_STEPS, _MOST_STEPS = 8, 200
# A slack whose share of growth is above this is on the rise.
_RISING = 0.5
# Below 1 by more than rounding can account for.
_BELOW_ONE = 0.9
# A margin counts as unchanged if it moves by less than this share of its terms, and as raised above the next.
_TIED, _RAISED = 1e-14, 1e-11


class Separation(NamedTuple):
    is_known: bool  # whether a certificate turned up
    rows: int = 0  # how many can be separated from the other class
    weights: tuple[int, ...] = ()  # those that can grow for ever, where other rows overlap


_known: WeakKeyDictionary[Objective, Separation] = WeakKeyDictionary()


@np.errstate(all="ignore")
def separation(problem: Objective, progress: Progress = unwatched) -> Separation:
    """No row counts as separable unless the loss rewards it."""
    model = problem.model
    if model is None or not problem.falls_with_margin:
        return Separation(is_known=True)
    if problem not in _known:
        wide = problem.dimension > MAX_DENSE
        _known[problem] = _by_fitting(problem, model, progress) if wide else _by_barrier(model, progress)
    return _known[problem]


def _signed(model: Model, chosen: Indices | slice) -> Conditioned:
    table = conditioned(model, chosen)
    table.rows[:] *= model.data.y[chosen, None]
    return table


def _by_barrier(model: Model, progress: Progress) -> Separation:
    sample = sample_of(model)
    if len(sample) < len(model.data.y):
        # If some rows that span every direction overlap, then all do.
        table = _signed(model, sample)
        if not null_space(gram(table.rows)).size and _peel(table, progress) == Separation(True):
            return Separation(is_known=True)
    return _peel(_signed(model, slice(None)), progress)


def _peel(table: Conditioned, progress: Progress) -> Separation:
    """Sets aside rows that can be separated until the rest are shown to overlap."""
    A, weights = table.rows, set[int]()
    slack, full_rank = np.ones(len(A)), None
    for step in range(_MOST_STEPS):
        progress(0.0)
        weighted = A / slack[:, None]
        solution = solve(gram(weighted), weighted.sum(axis=0))
        full_rank = solution.rank if full_rank is None else full_rank
        growth = weighted @ solution.x
        if growth.max() < _BELOW_ONE:
            separated = len(table.rows) - len(A)
            return Separation(separated > 0 or solution.rank == full_rank, separated, tuple(sorted(weights)))
        # While other slacks still shrink markedly, the rows that rise are not yet those that can for ever.
        is_clear = growth.min() > -_RISING or step > _USUAL_STEPS
        direction = _keeping_level(A[growth < _RISING], solution.x) if is_clear else 0 * solution.x
        raised = _raised_rows(A, table.offsets, direction)
        if len(raised) == len(A):
            return Separation(True, len(table.rows))
        if len(raised):
            weights |= involved(direction[:, None])
            A = np.delete(A, raised, axis=0)
            slack, full_rank = np.ones(len(A)), None
        else:
            slack = slack * (1 + _step_length(growth) * growth)
    separated = len(table.rows) - len(A)
    return Separation(separated > 0, separated, tuple(sorted(weights)))


def _step_length(growth: Vector) -> float:
    """The best of a few lengths that leave every slack well above 0."""
    longest = 0.95 / max(-growth.min(), 0.1)
    lengths = longest / 2.0 ** np.arange(6)
    return float(max(lengths, key=lambda length: np.log1p(length * growth).sum()))


def _keeping_level(tied: Matrix, direction: Vector) -> Vector:
    """The part of a direction that leaves these rows' margins as they are."""
    products = gram(tied)
    free = null_space(products)
    direction = free @ (free.T @ direction)
    if free.size:
        for _ in range(2):  # the products have lost half of the digits
            direction = direction - solve(products, tied.T @ (tied @ direction)).x
    return np.where(np.abs(direction) > _TIED * np.abs(direction).max(), direction, 0.0)


def _raised_rows(A: Matrix, offsets: Vector, direction: Vector) -> Indices:
    """The rows whose margins a direction raises. There are none if it lowers any."""
    if not direction.any():
        return np.empty(0, np.intp)
    sizes = np.abs(direction)
    sizes[0] += offsets @ sizes  # the values were rounded before their offsets were taken off
    gains, terms = A @ direction, np.abs(A) @ sizes
    lowers_none = (gains >= -_TIED * terms).all()
    return np.flatnonzero(gains > _RAISED * terms) if lowers_none else np.empty(0, np.intp)


def _by_fitting(problem: Objective, model: Model, progress: Progress) -> Separation:
    """With no room for a Hessian, the only certificate is a w that puts every row on its own side."""
    run = Run(problem, parse_plan("lbfgs"))
    for step in range(10, 201, 10):
        run.complete(step, progress=progress)
        if model.rows.margins(run.history.w[run.last]).min() > 0:
            return Separation(True, problem.rows)
    return Separation(is_known=False)
