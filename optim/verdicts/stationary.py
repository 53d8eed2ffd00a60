"""What kind of point a run stopped at."""

from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, RANK_CUTOFF, Vector, balanced, norm, solve
from gdtui.optim.problems.logistic import LogisticLoss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.verdicts.probe import Probe

# A Newton step longer than this share of 1 + ‖w‖ means that no stationary point is near.
FAR = 1e-2


class Site(NamedTuple):
    kind: str  # converged, stalled, saddle, maximum or flat
    distance: float  # to the model's stationary point; infinite if the model has none


@np.errstate(all="ignore")
def classify(problem: Objective, w: Vector, first_slope: float) -> Site:
    """`first_slope` is ‖g‖ at the start, against which a leftover gradient is told from rounding."""
    size = 1 + norm(w)
    if problem.dimension > MAX_DENSE:
        distance = _distance_without_hessian(problem, w)
        near = "converged" if isinstance(problem, LogisticLoss) else "flat"
        return Site(near if distance <= FAR * size else "stalled", distance)
    g, H = problem.evaluate_before_hessian(w)[1], problem.hessian(w)
    if not np.isfinite(H).all():
        return Site(
            "stalled" if g.any() else "converged" if Probe(problem, w).rises(np.eye(len(w))) else "flat",
            np.inf,
        )
    jump, unmet, _ = solve(H, g)
    distance = np.inf if norm(unmet) > max(1e-12 * first_slope, 1e-9 * norm(g)) else norm(jump)
    if not distance <= FAR * size:
        return Site("converged" if _at_corner(problem, w, g) else "stalled", distance)
    if isinstance(problem, LogisticLoss):  # convex
        return Site("converged", distance)

    scaled, scale = balanced(H)
    values, vectors = np.linalg.eigh(scaled)
    axes = vectors * scale[:, None]
    # Curvature counts only if it is the same beyond the stationary point: that of x³ changes sign.
    beyond = np.einsum("ij,ij->j", axes, problem.hessian(w - 3 * jump) @ axes)
    firm = (np.abs(values) > RANK_CUTOFF * np.abs(values).max()) & (
        np.abs(beyond - values) < np.abs(values) / 2
    )
    up, down = (firm & (values > 0)).any(), (firm & (values < 0)).any()
    if up and down:
        return Site("saddle", distance)
    if firm.all():
        return Site("converged" if up else "maximum", distance)
    # w is not quite at the stationary point, and the little that is left to fall is no way down.
    probe = Probe(problem, w, 20 * distance, slack=2 * abs(float(g @ jump)))
    if probe.is_gentler_around(g):  # a pole or a cusp, where Newton's step is short for another reason
        return Site("stalled", np.inf)
    if down:
        return Site("saddle" if probe.rises(axes[:, ~firm]) else "flat", distance)
    floor = (axes[:, firm] / values[firm]) @ axes[:, firm].T
    rises = probe.rises(axes) and not (up and probe.falls_along_floor(axes[:, ~firm], floor))
    return Site("converged" if rises else "flat", distance)


def _at_corner(problem: Objective, w: Vector, g: Vector) -> bool:
    """Whether w is at a minimum such as that of |x|, where the gradient turns round without shrinking."""
    across = problem.evaluate(w - 1e-6 * (1 + norm(w)) * g / norm(g))[1]
    if not across @ g < 0 or isinstance(problem, LogisticLoss):
        return False
    if norm(across) < 1e-3 * norm(g):  # a pole
        return False
    least = g - (g - across) * (g @ (g - across)) / norm(g - across) ** 2
    return norm(least) < 1e-4 * norm(g) and Probe(problem, w).rises(np.eye(len(w)))


def _distance_without_hessian(problem: Objective, w: Vector) -> float:
    """The length of the Newton step, by conjugate gradients on differences of the gradient."""
    g = problem.evaluate(w)[1]
    x, r, p = 0 * g, g, g
    for _ in range(50):
        if norm(r) <= 1e-3 * norm(g) or norm(x) > FAR * (1 + norm(w)):
            break
        h = 1e-6 * (1 + norm(w)) / norm(p)
        Hp = (problem.evaluate(w + h * p)[1] - g) / h
        if not p @ Hp > 0:
            return np.inf
        length = (r @ r) / (p @ Hp)
        x, before, r = x + length * p, r, r - length * Hp
        p = r + (r @ r) / (before @ before) * p
    return norm(x)
