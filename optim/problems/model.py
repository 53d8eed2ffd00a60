"""The linear model behind a loss on data, for those who show it or reason about its table."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.data.dataset import Dataset
from gdtui.optim.linalg import Vector
from gdtui.optim.problems.row_losses import RowLoss
from gdtui.optim.problems.rows import Rows, Scaling


class Model(NamedTuple):
    data: Dataset  # in the units that it came in
    scaling: Scaling
    rows: Rows
    held_out: Rows | None

    @property
    def row_loss(self) -> RowLoss:
        return self.rows.kernel.row_loss

    def features(self, row: int) -> Vector:
        """The x of one row, as w sees it."""
        x: Vector = (self.data.X[row] - self.scaling.shift) / self.scaling.spread
        return np.append(1.0, x) if self.scaling.intercept else x

    def in_file_units(self, w: Vector) -> tuple[float, Vector]:
        """The intercept and the slopes that give the same scores on the features as they came."""
        intercept, shift, spread = self.scaling
        slopes = w[int(intercept) :] / spread
        return float(w[0] - slopes @ shift) if intercept else 0.0, slopes
