"""Sums of a row loss over a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.blocks import sum_blocks
from gdtui.optim.data.dataset import Dataset
from gdtui.optim.linalg import Indices, Matrix, Vector
from gdtui.optim.problems.kernel import Kernel, filled
from gdtui.optim.progress import stop_if_cancelled

# Points are evaluated together until their scores fill this many cells.
STACK_CELLS = 1 << 15


class Scaling(NamedTuple):
    """What is done to each feature on its way from the file to the model."""

    intercept: bool
    shift: Vector
    spread: Vector


class Rows:
    def __init__(self, kernel: Kernel, Z: Matrix, y: Vector) -> None:
        """Z has the scaled features. For a loss by margin each row is times its label: Z w is y z."""
        self.kernel, self.Z, self.y = kernel, Z, y
        self._is_signed = kernel.row_loss.by_margin

    @staticmethod
    def of(data: Dataset, scaling: Scaling, kernel: Kernel) -> Rows:
        first = int(scaling.intercept)
        Z = np.empty((len(data.y), first + len(data.features)))
        spreads = np.append(np.ones(first), scaling.spread)

        def fill(rows: slice) -> tuple[()]:
            block = Z[rows]
            block[:, :first] = 1
            np.subtract(data.X[rows], scaling.shift, out=block[:, first:])
            block /= spreads
            if kernel.row_loss.by_margin:
                block *= data.y[rows, None]
            return ()

        sum_blocks(fill, Z)
        return Rows(kernel, Z, data.y)

    def __len__(self) -> int:
        return len(self.y)

    def some(self, chosen: Indices) -> Rows:
        return Rows(self.kernel, self.Z[chosen], self.y[chosen])

    def sums(self, w: Vector, curved: bool = False) -> list[Any]:
        """Loss, gradient and perhaps Hessian. Without the last, `w` may be a stack of points."""
        stop_if_cancelled()
        kernel = self.kernel
        # matmul keeps the interpreter's lock when its result is small, and would make the threads take turns.
        times = np.dot if w.ndim == 1 else np.matmul

        def block(rows: slice) -> tuple[Any, ...]:
            Z = self.Z[rows]
            z = times(Z, w[..., None])[..., 0]
            values, slopes, *bends = (kernel.second if curved else kernel.first)((z, self.y[rows]))
            sums = values.sum(axis=-1), times(filled(slopes, z)[..., None, :], Z)[..., 0, :]
            return (*sums, self._weighted_products(Z, filled(bends[0], z))) if curved else sums

        loss, g, *H = sum_blocks(block, self.Z)
        return [loss, kernel.slope_factor * g, *H]

    def _weighted_products(self, Z: Matrix, bends: Vector) -> Any:
        if not self.kernel.row_loss.convex:
            return np.dot(Z.T, Z * bends[:, None])
        # BLAS takes half the time for a matrix times its own transpose.
        weighted = Z * np.sqrt(bends)[:, None]
        return np.dot(weighted.T, weighted)

    def sums_at_each(self, points: Matrix) -> tuple[Vector, Matrix]:
        """The loss and the gradient at each column of `points`. The last bits depend on their grouping."""
        losses, gradients = [], []
        for stack in self.stacks(points.T):
            z = self.Z @ stack.T
            values, slopes = self.kernel.first((z, self.y[:, None]))
            losses.append(values.sum(axis=0))
            gradients.append(self.Z.T @ filled(slopes, z))
        return np.hstack(losses), self.kernel.slope_factor * np.hstack(gradients)

    def hessians_at_each(self, points: Matrix) -> Matrix:
        products = (self.Z[:, :, None] * self.Z[:, None]).reshape(len(self), -1)
        hessians = []
        for stack in self.stacks(points.T):
            z = stack @ self.Z.T
            *_, bends = self.kernel.second((z, self.y))
            hessians.append(filled(bends, z) @ products)
        return np.vstack(hessians).reshape(-1, len(points), len(points))

    def slope_sum(self, w: Vector, chosen: Indices) -> Vector:
        """The gradient of the sum over some rows, without the kernel's `slope_factor`."""
        Z = self.Z.take(chosen, axis=0)
        z = Z.dot(w)
        (slopes,) = self.kernel.slope((z, None if self._is_signed else self.y.take(chosen)))
        total: Vector = filled(slopes, z).dot(Z)
        return total

    def stacks(self, points: Matrix) -> Iterator[Matrix]:
        size = max(1, STACK_CELLS // max(self.Z.shape))
        for first in range(0, len(points), size):
            stop_if_cancelled()
            yield points[first : first + size]

    def losses(self, mixtures: Matrix, columns: Matrix | None = None) -> Vector:
        """The sum at each point whose Z w is mixtures @ columns. With no `columns`, those are the points."""
        columns = self.Z.T if columns is None else columns
        sums = [
            self.kernel.value((stack @ columns, self.y))[0].sum(axis=1) for stack in self.stacks(mixtures)
        ]
        return np.concatenate(sums)

    def margins(self, w: Vector) -> Vector:
        """Each row's score times its label. `w` may be a stack of points."""
        products: Vector = w @ self.Z.T
        return products if self._is_signed else products * self.y

    def accuracies(self, points: Matrix) -> Vector:
        """The share of rows on their own side of the boundary. A row on it counts as half."""
        return np.concatenate(
            [(np.sign(self.margins(stack)).mean(axis=1) + 1) / 2 for stack in self.stacks(points)]
        )

    def typical_residual(self, w: Vector) -> float:
        """The root of the mean square of y - z, where y is a quantity."""
        return float(np.sqrt(np.mean((self.y - self.Z @ w) ** 2)))
