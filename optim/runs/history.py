"""A run's past, in append-only columns. Row 0 is the start; row k is the result of step k."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import Vector
from gdtui.optim.methods.stepper import Work
from gdtui.optim.methods.steps import Steps

MAX_BYTES = 2 << 30

# w, the loss, ‖g‖, η, ‖s‖, seconds since the batch of records began, and the step's work. It is a plain
# tuple, for the loop's speed.
Record = tuple[Vector, float, float, float, float, float, Work]


class History:
    """One thread may append while others read: rows never change, and `length` grows last.

    Each column is longer than `length`. A mini-batch run leaves `loss` and `grad_norm` NaN until asked.
    """

    _COLUMNS = ("w", "loss", "grad_norm", "eta", "step_norm", "seconds", "counts", "rows")

    def __init__(self, dimension: int, has_data: bool) -> None:
        self.length = 0
        self._adopt(Steps.blank(1, dimension))
        # These three are running totals.
        self.seconds: NDArray[np.float32] = np.empty(1, np.float32)
        self.counts: NDArray[np.uint32] = np.empty((1, 3), np.uint32)  # losses, gradients and Hessians
        self.rows: NDArray[np.signedinteger[Any]] = np.empty(1, np.int64 if has_data else np.int8)

    @property
    def most_steps(self) -> int:
        """How many steps fit in the memory that one run may take."""
        return MAX_BYTES // sum(int(getattr(self, name)[:1].nbytes) for name in self._COLUMNS)

    @staticmethod
    def of(steps: Steps, rows: int) -> "History":
        """Of a finished run whose every step read so many rows. It shares their array, and has no times."""
        history = History(0, bool(rows))
        history._adopt(steps)
        history.length, history.rows = len(steps), rows * np.arange(len(steps))
        return history

    def _adopt(self, steps: Steps) -> None:
        self.w, self.loss, self.grad_norm = steps.w, steps.loss, steps.grad_norm
        self.eta, self.step_norm = steps.eta, steps.step_norm

    def recent(self, count: int) -> Steps:
        """The last so many rows."""
        rows, steps = slice(self.length - count, self.length), Steps.blank(count, self.w.shape[1])
        for name in ("w", "loss", "grad_norm", "eta", "step_norm"):
            getattr(steps, name)[:] = getattr(self, name)[rows]
        return steps

    def append(self, records: Sequence[Record]) -> None:
        if not records:
            return
        w, loss, grad_norm, eta, step_norm, seconds, work = zip(*records, strict=True)
        steps = Steps.blank(len(records), self.w.shape[1])
        steps.w[:] = np.concatenate(w).reshape(len(w), -1)
        steps.loss[:], steps.grad_norm[:], steps.eta[:], steps.step_norm[:] = loss, grad_norm, eta, step_norm
        totals = np.fromiter(chain.from_iterable(work), np.int64).reshape(len(work), -1).cumsum(axis=0)
        self.extend(steps, np.array(seconds), totals)

    def extend(self, steps: Steps, seconds: Vector, work: NDArray[Any]) -> None:
        """`seconds` and `work` are running totals over these steps. `work` has Work's columns."""
        first, last = self.length, self.length + len(steps)
        self._reserve(last)
        new = slice(first, last)
        self.w[new], self.loss[new], self.grad_norm[new] = steps.w, steps.loss, steps.grad_norm
        self.eta[new], self.step_norm[new] = steps.eta, steps.step_norm
        counts, rows = work[:, :3], work[:, 3]
        for column, totals in ((self.seconds, seconds), (self.counts, counts), (self.rows, rows)):
            column[new] = totals + (column[first - 1] if first else 0)
        self.length = last

    def copy_from(self, other: "History", length: int) -> None:
        self._reserve(length)
        for name in self._COLUMNS:
            getattr(self, name)[:length] = getattr(other, name)[:length]
        self.length = length

    def _reserve(self, length: int) -> None:
        if length <= len(self.w):
            return
        # Untouched pages cost nothing, so growing fourfold wastes no memory and saves copies.
        capacity = max(length, min(4 * len(self.w), self.most_steps + 1), 64)
        for name in self._COLUMNS:
            old: NDArray[Any] = getattr(self, name)
            new = np.empty((capacity, *old.shape[1:]), old.dtype)
            new[: self.length] = old[: self.length]
            setattr(self, name, new)
