"""What the table behind a linear model shows by itself: columns that repeat others."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.blocks import gram, sum_blocks
from gdtui.optim.linalg import MAX_DENSE, Indices, Matrix, Vector, null_space
from gdtui.optim.problems.model import Model
from gdtui.optim.problems.objective import Objective

# A weight takes part in a direction if it has more than this share of it.
_INVOLVED = 1e-6
# Columns repeat one another if they do so to within this share of their values, which is rounding.
_EXACTLY = 1e-14


class Conditioned(NamedTuple):
    """Rows in units of their own, so that neither an offset nor one huge value hides the others.

    Each column has its median taken off, and each row has length 1. That keeps the sign of every score.
    """

    rows: Matrix
    offsets: Vector  # what was taken off each column, in its new units


class Collinearity(NamedTuple):
    directions: int = 0  # how many ways w can move without changing the loss
    weights: tuple[int, ...] = ()  # those that move
    nearly: tuple[int, ...] = ()  # those that move along a way that changes it too little for H to show


_known: WeakKeyDictionary[Objective, Collinearity] = WeakKeyDictionary()


def sample_of(model: Model) -> Indices:
    """Rows that span every direction, unless some value is rare. They settle most large tables."""
    count, columns = model.data.X.shape
    return np.unique(np.linspace(0, count - 1, min(count, 1000 + 20 * columns)).astype(np.intp))


def conditioned(model: Model, chosen: Indices | slice) -> Conditioned:
    sample = model.data.X[sample_of(model)]
    middle = np.sort(sample, axis=0)[len(sample) // 2]
    if not model.scaling.intercept:  # which alone could make up for a shift
        middle = 0 * middle
    first = int(model.scaling.intercept)
    rows = np.ones((len(model.data.y[chosen]), first + len(middle)))
    np.subtract(model.data.X[chosen], middle, out=rows[:, first:])
    spreads = np.array([_typical_size(column) for column in rows.T])
    rows /= spreads
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(lengths > 0, lengths, 1.0)[:, None]
    return Conditioned(rows, np.append(np.zeros(first), np.abs(middle)) / spreads)


def _typical_size(column: Vector) -> float:
    """A size at the low end of those that are not 0, which many huge values cannot move."""
    sizes = np.abs(column[column != 0])
    return float(np.partition(sizes, len(sizes) // 4)[len(sizes) // 4]) if len(sizes) else 1.0


def involved(directions: Matrix) -> set[int]:
    """The weights that move along any of these columns."""
    shares = np.abs(directions) / np.abs(directions).max(axis=0)
    return set(np.flatnonzero((shares > _INVOLVED).any(axis=1)).tolist())


def collinearity(problem: Objective) -> Collinearity:
    model = problem.model
    if model is None or problem.is_penalized or problem.dimension > MAX_DENSE:
        return Collinearity()
    if problem not in _known:
        _known[problem] = _find_collinearity(model)
    return _known[problem]


def _find_collinearity(model: Model) -> Collinearity:
    choices: list[Indices | slice] = [sample_of(model), slice(None)]
    for chosen in choices:
        rows, offsets = conditioned(model, chosen)
        unseen = null_space(gram(rows))
        if not unseen.size:
            return Collinearity()
    # The columns' products keep only half of their digits, so the rows themselves decide.
    (triangles,) = sum_blocks(lambda block: [[np.linalg.qr(rows[block], mode="r")]], rows)  # in one list
    triangle = np.linalg.qr(np.vstack(triangles), mode="r")
    # A value was rounded before its offset was taken off.
    errors = _EXACTLY * (np.linalg.norm(triangle, axis=0) + offsets * np.sqrt(len(rows)))
    errors[errors == 0] = 1
    count = len(errors) - int(np.linalg.matrix_rank(triangle / errors, tol=np.sqrt(len(errors))))
    if count < unseen.shape[1]:
        return Collinearity(count, nearly=tuple(sorted(involved(unseen))))
    return Collinearity(unseen.shape[1], tuple(sorted(involved(unseen))))


def has_lost_curvature(problem: Objective, rank: int) -> bool:
    """Whether a Hessian of this rank is zero in a direction along which the loss is not known to be level."""
    return rank < problem.dimension and rank < problem.dimension - collinearity(problem).directions


def least_squares(model: Model) -> Vector:
    """The w with the least squared loss. It comes from the rows, and so has the digits that H has lost."""
    sizes = np.linalg.norm(model.rows.Z, axis=0)
    sizes[sizes == 0] = 1
    w: Vector = np.linalg.lstsq(model.rows.Z / sizes, model.rows.y)[0] / sizes
    return w
