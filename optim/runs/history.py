"""A run's past, in append-only columns. Row 0 is the start; row k is the result of step k."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import Vector
from gdtui.optim.methods.stepper import Work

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
        self.w = np.empty((1, dimension))
        self.loss, self.grad_norm, self.eta, self.step_norm = (np.empty(1) for _ in range(4))
        # These three are running totals.
        self.seconds: NDArray[np.float32] = np.empty(1, np.float32)
        self.counts: NDArray[np.uint32] = np.empty((1, 3), np.uint32)
        self.rows: NDArray[np.signedinteger[Any]] = np.empty(1, np.int64 if has_data else np.int8)

    @property
    def most_steps(self) -> int:
        """How many steps fit in the memory that one run may take."""
        return MAX_BYTES // sum(int(getattr(self, name)[:1].nbytes) for name in self._COLUMNS)

    def append(self, records: Sequence[Record]) -> None:
        if not records:
            return
        first, last = self.length, self.length + len(records)
        self._reserve(last)
        w, loss, grad_norm, eta, step_norm, seconds, work = zip(*records, strict=True)
        new = slice(first, last)
        self.w[new] = np.concatenate(w).reshape(len(w), -1)
        self.loss[new], self.grad_norm[new], self.eta[new], self.step_norm[new] = (
            loss,
            grad_norm,
            eta,
            step_norm,
        )
        totals = np.fromiter(chain.from_iterable(work), np.int64).reshape(len(work), -1).cumsum(axis=0)
        for column, values in (
            (self.seconds, seconds),
            (self.counts, totals[:, :3]),
            (self.rows, totals[:, 3]),
        ):
            column[new] = np.add(values, column[first - 1] if first else 0)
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
