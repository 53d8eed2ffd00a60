"""Whether some direction raises a margin and lowers none, so that the loss has no minimiser.

Either answer rests on a certificate, found along a damped Newton run:

- Separable: a direction v with Z v ≥ 0, and not all zero.
- Not separable: weights a > 0 with Zᵀa = 0 (Stiemke's theorem). With p the probabilities of the wrong
  labels and s the Newton step, a = p (1 - (1 - p) Z s) has Zᵀa = 0, and is positive if Z s < 1.
"""

from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, Matrix, Vector, null_space, solve
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.logistic import LogisticLoss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.run import Run

_known: WeakKeyDictionary[Objective, bool] = WeakKeyDictionary()


@np.errstate(all="ignore")
def separable(problem: Objective) -> bool:
    if not isinstance(problem, LogisticLoss) or problem.l2:
        return False
    if problem not in _known:
        # If some rows that span every direction overlap, then all do. That settles most large tables.
        sample = problem.thinned(1000 + 20 * problem.dimension)
        spans = sample is not problem and problem.dimension <= MAX_DENSE
        overlap = spans and not null_space(sample.hessian(sample.start)).size and _certify(sample) is False
        _known[problem] = not overlap and _certify(problem) is True
    return _known[problem]


def _certify(problem: LogisticLoss) -> bool | None:
    """None if neither certificate turns up."""
    dense = problem.dimension <= MAX_DENSE
    run = Run(problem, parse_plan("damped-newton" if dense else "lbfgs"), tol=0)
    Z, full_rank = problem.Z, None
    for step in range(100):
        run.advance(step)
        w = run.history.w[run.last]
        margins = Z @ w
        if margins.min() > 0 or (dense and _separates_some(Z, w, margins)):
            return True
        if dense:
            jump, _, rank = solve(problem.hessian(w), problem.evaluate(w)[1])
            full_rank = rank if full_rank is None else full_rank
            if rank == full_rank and (Z @ -jump).max() < 0.5:
                return False
    return None


def _separates_some(Z: Matrix, w: Vector, margins: Vector) -> bool:
    """Tries the part of w that leaves every row with a modest margin exactly where it is."""
    tied = margins < 8
    if tied.all():
        return False
    rows = Z[tied]
    free = null_space(rows.T @ rows)
    gains = Z @ (free @ (free.T @ w))
    return bool(gains.max() > 1 and gains.min() > -1e-9 * gains.max())
