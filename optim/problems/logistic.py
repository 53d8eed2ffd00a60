"""Logistic regression: ℓ(w) = mean or sum of log(1 + exp(-y wᵀx)), plus (λ/2)‖w‖²."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.blocks import sum_blocks
from gdtui.optim.data.dataset import Dataset
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Matrix, Vector, norm
from gdtui.optim.problems.objective import Design, Objective, Scale
from gdtui.optim.wording import brief

# Points are evaluated together until their margins fill this many cells.
_STACK_CELLS = 1 << 15
# Features whose sizes differ by this factor slow gradient descent by its square.
_UNEVEN = 5


def row_losses(margins: Vector) -> Vector:
    """log(1 + exp(-m)), which overflows at no margin m."""
    return np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)


def misses(margins: Vector) -> Vector:
    """1/(1 + exp(m)): the probability given to the wrong label. It goes to 0 where exp overflows."""
    probabilities: Vector = 1 / (1 + np.exp(margins))
    return probabilities


class _Evaluation(NamedTuple):
    key: bytes
    loss: float
    gradient: Vector
    hessian: Matrix | None


class LogisticLoss(Objective):
    """The loss of a linear classifier on a data set. w is the intercept, then the features in order."""

    convex = smooth = True

    def __init__(
        self,
        data: Dataset,
        *,
        l2: float = 0.0,
        summed: bool = False,
        intercept: bool = True,
        standardize: bool = True,
    ) -> None:
        if not 0 <= l2 < math.inf:
            raise InputError(f"l2 must be at least 0, not {l2}")
        self.data, self.l2, self.intercept = data, l2, intercept
        self._summed, self._standardize = summed, standardize
        self.falls_with_margin = not l2
        self.name, self.notes, self.rows = data.name, data.notes, len(data.y)
        self.weights = ["intercept"] * intercept + list(data.features)
        self.start = np.zeros(self.dimension)
        self.cost = 15 + self.rows * (0.012 + 0.001 * self.dimension)
        terms = [f"{'summed' if summed else 'mean'} log loss", *[f"l2 = {brief(l2)}"] * (l2 > 0)]
        terms += ["no intercept"] * (not intercept) + ["standardized" if standardize else "file's units"]
        self.description = ", ".join(terms)

        self._row_weight = 1.0 if summed else 1 / self.rows
        self._penalty = np.full(self.dimension, float(l2))
        self._penalty[: int(intercept)] = 0
        self.shift: Vector = np.zeros(len(data.features))
        self.spread: Vector = np.ones(len(data.features))
        mean, deviation = data.moments()
        if standardize:
            self.shift = mean if intercept else self.shift
            self.spread = np.where(deviation > 0, deviation, 1.0)
        else:
            # The intercept's column has size 1, and a column far from 0 is nearly a copy of it.
            sizes = [1.0] * intercept + [*np.hypot(mean, deviation)[deviation > 0], *deviation[deviation > 0]]
            self.has_uneven_units = max(sizes, default=1) > _UNEVEN * min(sizes, default=1)
        # Each row times its label, so that the margins are Z w.
        self.Z = np.empty((self.rows, self.dimension))
        sum_blocks(self._fill, self.Z)
        self._latest = _Evaluation(b"", 0.0, self.start, None)

    @property
    def design(self) -> Design | None:
        return None if self.l2 else Design(self.data.X, self.data.y, self.intercept, self.Z.dot)

    def penalized(self, l2: float) -> LogisticLoss:
        return self._with(l2, self._standardize)

    def standardized(self) -> LogisticLoss:
        return self._with(self.l2, standardize=True)

    def _with(self, l2: float, standardize: bool) -> LogisticLoss:
        return LogisticLoss(
            self.data, l2=l2, summed=self._summed, intercept=self.intercept, standardize=standardize
        )

    def _fill(self, rows: slice) -> tuple[()]:
        Z, first = self.Z[rows], int(self.intercept)
        Z[:, :first] = 1
        np.subtract(self.data.X[rows], self.shift, out=Z[:, first:])
        Z /= np.append([1.0] * first, self.spread)
        Z *= self.data.y[rows, None]
        return ()

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        found = self._evaluation(w, curved=False)
        return found.loss, found.gradient

    def evaluate_before_hessian(self, w: Vector) -> tuple[float, Vector]:
        found = self._evaluation(w, curved=True)
        return found.loss, found.gradient

    def hessian(self, w: Vector) -> Matrix:
        H = self._evaluation(w, curved=True).hessian
        assert H is not None
        return H

    def _evaluation(self, w: Vector, curved: bool) -> _Evaluation:
        """One pass over the data. The last is kept, as a line search or a Hessian asks for it again."""
        latest, key = self._latest, w.tobytes()
        if latest.key != key or (curved and latest.hessian is None):
            loss, g, *H = self._totals(w, curved)
            self._latest = latest = _Evaluation(key, float(loss), g, H[0] if H else None)
        return latest

    def _totals(self, w: Vector, curved: bool = False) -> list[Any]:
        """Loss, gradient and perhaps Hessian. Without the last, `w` may be a stack of points."""

        # matmul keeps the interpreter's lock when its result is small, and would make the threads take turns.
        times = np.dot if w.ndim == 1 else np.matmul

        def block(rows: slice) -> tuple[Any, ...]:
            Z = self.Z[rows]
            margins = times(Z, w[..., None])[..., 0]
            sums = row_losses(margins).sum(axis=-1), -times(misses(margins)[..., None, :], Z)[..., 0, :]
            if not curved:
                return sums
            weighted = Z * (0.5 / np.cosh(margins / 2))[:, None]  # by √(p (1 - p))
            return *sums, np.dot(weighted.T, weighted)

        totals = [self._row_weight * total for total in sum_blocks(block, self.Z)]
        if self.l2:
            totals[0] += (self._penalty * w * w).sum(axis=-1) / 2
            totals[1] += self._penalty * w
            if curved:
                totals[2] += np.diag(self._penalty)
        return totals

    def _stacks(self, points: Matrix) -> Iterator[Matrix]:
        size = max(1, _STACK_CELLS // max(self.rows, self.dimension))
        return (points[first : first + size] for first in range(0, len(points), size))

    def measure(self, points: Matrix) -> tuple[Vector, Vector]:
        """The loss and the gradient's norm at each point. The grouping of points changes no bit."""
        stacks = points if self.rows > _STACK_CELLS else self._stacks(points)
        losses, gradients = zip(*map(self._totals, stacks), strict=True)
        return np.hstack(losses), np.hstack([np.linalg.norm(g, axis=-1) for g in gradients])

    def losses(self, points: Matrix) -> Vector:
        return self._losses(points, self.Z.T, points)

    def plane(self, origin: Vector, axes: Matrix) -> Callable[[Matrix], Vector]:
        # The margins are linear in the coordinates, so the table shrinks to one column for each.
        basis = np.vstack([origin, axes])
        columns = basis @ self.Z.T

        def losses(coordinates: Matrix) -> Vector:
            mixtures = np.column_stack([np.ones(len(coordinates)), coordinates])
            return self._losses(mixtures, columns, mixtures @ basis)

        return losses

    def _losses(self, mixtures: Matrix, columns: Matrix, points: Matrix) -> Vector:
        """The losses at `points`, whose margins are mixtures @ columns."""
        sums = [row_losses(stack @ columns).sum(axis=1) for stack in self._stacks(mixtures)]
        totals: Vector = self._row_weight * np.concatenate(sums)
        return totals + points**2 @ self._penalty / 2 if self.l2 else totals

    def batch_gradient(self, w: Vector, rows: Indices) -> Vector:
        """An unbiased estimate of the gradient from some rows."""
        Z = self.Z.take(rows, axis=0)
        g: Vector = misses(Z.dot(w)).dot(Z) * (-self._row_weight * self.rows / len(rows))
        return g + self._penalty * w if self.l2 else g

    def thinned(self, most: int) -> LogisticLoss:
        """An estimate of this loss from at most `most` rows, for its rough shape only."""
        if self.rows <= most:
            return self
        thin = copy.copy(self)
        thin.Z = self.Z[np.sort(np.random.default_rng(0).choice(self.rows, most, replace=False))]
        thin.rows, thin.cost = most, self.cost * most / self.rows
        thin._latest = _Evaluation(b"", 0.0, self.start, None)
        thin._row_weight = self._row_weight * self.rows / most
        return thin

    @cached_property
    def _spectrum(self) -> tuple[float, float]:
        """The largest eigenvalue of ZᵀZ/n, by power iteration, and the trace."""
        Z = self.thinned(2000).Z
        unit = float(np.abs(Z).max()) or 1.0
        Z, v, top = Z / unit, np.cos(np.arange(self.dimension)), 0.0
        for _ in range(30):
            v = Z.T @ (Z @ v) / (len(Z) * (top or 1.0))
            top = norm(v)
        return (top or 1.0) * unit * unit, float((Z * Z).sum()) / len(Z) * unit * unit

    def scale(self, start: Vector, batch: int | None = None) -> Scale:
        # The Hessian is at most ZᵀZ/4. A batch adds its rows' own curvature, and noise.
        top, trace = self._spectrum
        curvature = (top + (6 * trace / batch if batch else 0)) / 4 * self._row_weight * self.rows + self.l2
        return Scale(0.5 / curvature, 1 / math.sqrt(top), trusted=True)

    def accuracy(self, w: Vector) -> float:
        """The share of rows on their own side of the boundary. A row on it counts as half."""
        return float(np.sign(self.Z @ w).mean() + 1) / 2

    def in_file_units(self, w: Vector) -> tuple[float, Vector]:
        """The intercept and the slopes that give the same predictions on the features as they came."""
        slopes = w[int(self.intercept) :] / self.spread
        return float(w[0] - slopes @ self.shift) if self.intercept else 0.0, slopes

    def coefficients(self, w: Vector) -> dict[str, float]:
        constant, slopes = self.in_file_units(w)
        return dict(zip(self.weights, [constant] * self.intercept + slopes.tolist(), strict=True))
