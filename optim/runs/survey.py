"""The steps at which a run's full loss is looked at."""

import numpy as np

from gdtui.optim.linalg import Indices
from gdtui.optim.runs.run import Run

# Up to this many cells of data, a full loss costs no more than a mini-batch step, so every step has one.
_SMALL_DATA = 20_000
_POINTS_AN_OCTAVE = 16


def is_sparse(run: Run) -> bool:
    large = run.problem.rows * run.problem.dimension > _SMALL_DATA
    return large and run.has_batches


def thinning(first: int, last: int) -> Indices:
    """A fixed grid of steps that thins out, from its last point at or before `first`, up to `last`."""

    def stride(k: int) -> int:
        return 1 << max(0, k.bit_length() - _POINTS_AN_OCTAVE.bit_length())

    steps = [first - first % stride(first)]
    while (k := steps[-1] + stride(steps[-1])) <= last:
        steps.append(k)
    return np.array(steps, np.intp)


def surveyed(run: Run, first: int, last: int) -> Indices:
    """Every step from `first` to `last` or, for mini-batches on large data, those on the grid."""
    return thinning(first, last) if is_sparse(run) else np.arange(first, last + 1)
