"""A loss on data: the mean or sum of a row loss over a table, plus a penalty (λ/2)‖w‖²."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.data.dataset import Dataset
from gdtui.optim.linalg import Indices, Matrix, Vector, norm
from gdtui.optim.problems.kernel import find_row_loss, kernel_of
from gdtui.optim.problems.model import Model
from gdtui.optim.problems.objective import Objective, Scale
from gdtui.optim.problems.options import LossOptions
from gdtui.optim.problems.rows import STACK_CELLS, Rows, Scaling
from gdtui.optim.wording import brief

# Features whose sizes differ by this factor slow gradient descent by its square.
_UNEVEN = 5
# Default step sizes are judged from at most this many rows.
_SCALE_ROWS = 2000
# A batch adds its rows' own curvature, and noise: so many times their mean squared length, over its size.
_BATCH_BEND = 6
# On a table up to this size, many runs are quicker together than one by one.
_STACKED_CELLS, _STACKED_WEIGHTS = 30_000, 40


class _Evaluation(NamedTuple):
    key: bytes
    loss: float
    gradient: Vector
    hessian: Matrix | None


_NO_EVALUATION = _Evaluation(b"", 0.0, np.empty(0), None)


class DataLoss(Objective):
    """w is the intercept, and then the features in order. `options.loss` must be given."""

    model: Model

    def __init__(self, data: Dataset, options: LossOptions) -> None:
        kernel = kernel_of(find_row_loss(options.loss))
        mean, deviation = data.moments()
        intercept = not options.no_intercept
        scaling = Scaling(intercept, np.zeros_like(mean), np.ones_like(mean))
        if options.no_standardize:
            # The intercept's column has size 1, and a column far from 0 is nearly a copy of it.
            varied = deviation > 0
            sizes = [*np.hypot(mean, deviation)[varied], *deviation[varied]]
            if intercept:
                sizes.append(1.0)
            self.has_uneven_units = max(sizes, default=1) > _UNEVEN * min(sizes, default=1)
        else:
            scaling = Scaling(
                intercept, mean if intercept else scaling.shift, np.where(deviation > 0, deviation, 1.0)
            )
        held_out = data.held_out and Rows.of(data.held_out, scaling, kernel)
        self.model = Model(data, scaling, Rows.of(data, scaling, kernel), held_out)
        self._summed = self.model.rows  # or a sample of them, in a thinned copy

        self.name, self.notes, self.rows = data.name, data.notes, len(data.y)
        self.weights = ["intercept", *data.features] if intercept else list(data.features)
        self.start = np.zeros(self.dimension)
        self.cost = 15 + self.rows * (0.012 + 0.001 * self.dimension)
        self.takes_stacks = (
            self.rows * self.dimension <= _STACKED_CELLS and self.dimension <= _STACKED_WEIGHTS
        )
        self.convex, self.smooth = kernel.row_loss.convex, kernel.row_loss.bend < math.inf
        self.is_quadratic = self.convex and self.smooth and kernel.is_quadratic
        self._is_margin_falling = data.classes is not None and kernel.falls_with_margin
        if data.classes and kernel.is_for_zero_and_one:
            self.warning = (
                "This loss is written for y = 0 or 1, but y is ±1 here, "
                "so it has no floor; put (y + 1)/2 for y."
            )
        if held_out:
            self.measures = ["test_loss", "accuracy", "test_accuracy"] if data.classes else ["test_loss"]
        self._row_weight = 1.0 if options.sum else 1 / self.rows
        self._adopt(options)

    def _adopt(self, options: LossOptions) -> None:
        """Sets all that depends on the penalty."""
        self.options, self._latest = options, _NO_EVALUATION
        self.is_penalized = options.l2 > 0
        self.falls_with_margin = self._is_margin_falling and not self.is_penalized
        self._penalty = np.full(self.dimension, float(options.l2))
        if self.model.scaling.intercept:
            self._penalty[0] = 0
        self.description = _described(self.model, options)

    def reshaped(self, options: LossOptions) -> DataLoss:
        if options._replace(l2=self.options.l2) != self.options:
            return DataLoss(self.model.data, options)
        other = copy.copy(self)
        other._adopt(options)
        return other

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
            fixed = latest.hessian if self._summed.kernel.is_quadratic else None
            loss, g, H = self._totals(w, curved and fixed is None)
            self._latest = latest = _Evaluation(key, float(loss), g, H if fixed is None else fixed)
        return latest

    def _totals(self, w: Vector, curved: bool = False) -> tuple[Any, Vector, Matrix | None]:
        loss, g, *H = (self._row_weight * total for total in self._summed.sums(w, curved))
        if self.is_penalized:
            loss, g = loss + self._penalties(w), g + self._penalty * w
            H = [each + np.diag(self._penalty) for each in H]
        return loss, g, H[0] if curved else None

    def _penalties(self, points: Matrix) -> Any:
        return (self._penalty * points * points).sum(axis=-1) / 2 if self.is_penalized else 0.0

    def losses_and_slopes(self, points: Matrix) -> tuple[Vector, Vector]:
        # The grouping of points changes no bit.
        stacks = points if self.rows > STACK_CELLS else self._summed.stacks(points)
        losses, gradients, _ = zip(*map(self._totals, stacks), strict=True)
        return np.hstack(losses), np.hstack([np.linalg.norm(g, axis=-1) for g in gradients])

    def evaluate_stack(self, points: Matrix) -> tuple[Vector, Matrix]:
        losses, gradients = (self._row_weight * total for total in self._summed.sums_at_each(points))
        if self.is_penalized:
            return losses + self._penalties(points.T), gradients + self._penalty[:, None] * points
        return losses, gradients

    def hessian_stack(self, points: Matrix) -> Matrix:
        H: Matrix = self._row_weight * self._summed.hessians_at_each(points) + np.diag(self._penalty)
        return H

    def losses(self, points: Matrix) -> Vector:
        totals: Vector = self._row_weight * self._summed.losses(points) + self._penalties(points)
        return totals

    def plane(self, origin: Vector, axes: Matrix) -> Callable[[Matrix], Vector]:
        # The scores are linear in the coordinates, so the table shrinks to one column for each.
        basis = np.vstack([origin, axes])
        columns = basis @ self._summed.Z.T

        def losses(coordinates: Matrix) -> Vector:
            mixtures = np.column_stack([np.ones(len(coordinates)), coordinates])
            totals: Vector = self._row_weight * self._summed.losses(mixtures, columns)
            return totals + self._penalties(mixtures @ basis) if self.is_penalized else totals

        return losses

    def batch_gradient(self, w: Vector, rows: Indices) -> Vector:
        summed = self._summed
        g = summed.slope_sum(w, rows) * (
            summed.kernel.slope_factor * self._row_weight * self.rows / len(rows)
        )
        return g + self._penalty * w if self.is_penalized else g

    def thinned(self, most: int) -> DataLoss:
        if self.rows <= most:
            return self
        thin = copy.copy(self)
        thin._summed = self._summed.some(
            np.sort(np.random.default_rng(0).choice(self.rows, most, replace=False))
        )
        thin.rows, thin.cost = most, self.cost * most / self.rows
        thin._latest, thin._row_weight = _NO_EVALUATION, self._row_weight * self.rows / most
        return thin

    def measure(self, name: str, points: Matrix) -> Vector:
        rows = self.model.rows if name == "accuracy" else self.model.held_out
        assert rows
        if name == "test_loss":
            return rows.losses(points) / (1 if self.options.sum else len(rows))
        return rows.accuracies(points)

    def coefficients(self, w: Vector) -> dict[str, float]:
        constant, slopes = self.model.in_file_units(w)
        values = [constant, *slopes.tolist()] if self.model.scaling.intercept else slopes.tolist()
        return dict(zip(self.weights, values, strict=True))

    def derivatives(self) -> list[tuple[str, str]]:
        return self._summed.kernel.derivatives()

    def search_starts(self) -> list[Vector]:
        return [self.start]

    @cached_property
    def _spectrum(self) -> tuple[float, float]:
        """The largest eigenvalue of ZᵀZ/n, by power iteration, and the trace."""
        Z = self.thinned(_SCALE_ROWS)._summed.Z
        unit = float(np.abs(Z).max()) or 1.0
        Z, v, top = Z / unit, np.cos(np.arange(self.dimension)), 0.0
        for _ in range(30):
            v = Z.T @ (Z @ v) / (len(Z) * (top or 1.0))
            top = norm(v)
        return (top or 1.0) * unit * unit, float((Z * Z).sum()) / len(Z) * unit * unit

    @cached_property
    def _label_size(self) -> float:
        y = self._summed.y
        return norm(y) / math.sqrt(len(y)) or 1.0

    def reach(self, start: Vector) -> float:
        top, _ = self._spectrum
        return self._label_size / math.sqrt(top)

    def scale(self, start: Vector, batch: int | None = None) -> Scale:
        top, trace = self._spectrum
        spread = top + (_BATCH_BEND * trace / batch if batch else 0)
        if not self.smooth:
            rate = Objective.scale(self.thinned(_SCALE_ROWS), start).rate
            return Scale(rate * top / spread, self.reach(start))
        # The Hessian is at most the row loss's bend times ZᵀZ.
        curvature = spread * self.model.row_loss.bend * self._row_weight * self.rows + self.options.l2
        return Scale(0.5 / curvature, self.reach(start), trusted=True)


def _described(model: Model, options: LossOptions) -> str:
    row_loss = model.row_loss
    if row_loss.formula == options.loss:
        labels = "y = ±1" if model.data.classes else "y as in the file"
        terms = [f"{'sum' if options.sum else 'mean'} of {row_loss.about}", labels]
    else:
        terms = [f"{'summed' if options.sum else 'mean'} {row_loss.about}"]
    if options.l2:
        terms.append(f"l2 = {brief(options.l2)}")
    if options.no_intercept:
        terms.append("no intercept")
    terms.append("file's units" if options.no_standardize else "standardized")
    return ", ".join(terms)
