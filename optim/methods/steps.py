"""The numbers that are kept of each step, for a block of steps."""

import numpy as np

from gdtui.optim.linalg import Matrix


class Steps:
    """Steps in one array, a row each. For many runs it has a last axis, with an entry for each."""

    _SCALARS = 4

    def __init__(self, table: Matrix) -> None:
        self.table, self.w = table, table[:, self._SCALARS :]
        self.loss, self.grad_norm, self.eta, self.step_norm = (table[:, i] for i in range(self._SCALARS))

    @staticmethod
    def blank(count: int, dimension: int, *runs: int) -> "Steps":
        return Steps(np.empty((count, Steps._SCALARS + dimension, *runs)))

    @staticmethod
    def cells(count: int, dimension: int) -> int:
        """How many numbers one run's steps hold."""
        return count * (Steps._SCALARS + dimension)

    def __len__(self) -> int:
        return len(self.table)

    def between(self, first: int, end: int) -> "Steps":
        return Steps(self.table[first:end])
