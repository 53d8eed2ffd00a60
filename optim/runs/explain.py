"""Replays one step of a run with the recorder on."""

import re
from bisect import bisect_right
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gdtui.optim.linalg import Indices, Matrix, Vector, solve
from gdtui.optim.methods.method import Method, silent
from gdtui.optim.methods.searches import Trial
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.problems.design import has_lost_curvature
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.run import Run

T = TypeVar("T")
_GRADIENT = re.compile("(?<![a-z])g(?![a-z])")
# Memories from the last replay, kept so that stepping to and fro does not replay again.
_KEPT_NUMBERS = 1 << 20


class Line(NamedTuple):
    name: str
    formula: str
    value: Any  # a number, a vector, a matrix, or the text of a user's state


class Explanation(NamedTuple):
    """The move from `step` to the next."""

    step: int
    t: int
    stepper: Stepper
    w: Vector
    g: Vector  # the full gradient
    s: Vector
    eta: float
    loss: float
    next_loss: float
    lines: list[Line]
    trials: list[Trial]
    rows: Indices | None  # of the mini-batch
    estimate: Vector  # the gradient that the rule was given
    hessian: Matrix | None  # the one that the rule used
    is_blind: bool  # whether the step leaves out the way down, because that Hessian is zero along it

    @property
    def promised(self) -> float:
        """The drop by the model behind this step: second-order if it used a Hessian, else first-order."""
        bend = 0.0 if self.hessian is None else self.s @ self.hessian @ self.s / 2
        return float(-(self.estimate @ self.s + bend))

    @property
    def rates(self) -> Vector:
        """What each coordinate of the gradient is multiplied by."""
        noted = [line.value for line in self.lines if line.name == "rate"]
        return np.asarray(noted[0] if noted else np.where(self.estimate, -self.s / self.estimate, np.nan))


class Explainer:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._memories: dict[int, Any] = {}

    @np.errstate(all="ignore")
    def __call__(self, step: int) -> Explanation:
        """Explains a step that the run has already taken."""
        run, lines = self.run, {}
        stepper, first, t = run.leg_from(step)
        t += step - first + 1
        w = run.history.w[step].copy()
        loss, g = stepper.evaluate(w)

        def note(name: str, formula: str, value: T, /) -> T:
            lines[name] = Line(name, _GRADIENT.sub("ĝ", formula) if "ĝ" in lines else formula, value)
            return value

        if stepper.replays:
            s = stepper.step(w, loss, g, t, self._memory(step), note)[1]
        else:
            # Its memory is one object for all its steps, first kept just after the first of them.
            begun = step - t + 1
            stepper.recall(next(mark.memory for mark in run.checkpoints if mark.step > begun), t, note)
            s = note("s", "step(…) - w", run.history.w[step + 1] - w)
        rows, trials = lines.pop("rows", None), lines.pop("trials", None)
        method = stepper.stage.method
        matrices = [line.value for line in lines.values() if np.ndim(line.value) == 2]
        hessian = matrices[0] if isinstance(method, Method) and method.curved else None
        return Explanation(
            step,
            t,
            stepper,
            w,
            g,
            s,
            float(run.history.eta[step + 1]),
            run.loss(step),
            run.loss(step + 1),
            list(lines.values()),
            trials.value if trials else [],
            rows.value if rows else None,
            lines["ĝ"].value if rows else g,
            hessian,
            hessian is not None and _is_blind(run.problem, hessian, g),
        )

    def _memory(self, step: int) -> Any:
        """The rule's memory at a step, from the nearest one that is known."""
        run = self.run
        stepper, first, t = run.leg_from(step)
        if stepper.memory is None:
            return None
        k, memory = run.checkpoints[bisect_right(run.checkpoints, step, key=lambda mark: mark.step) - 1]
        known = dict(self._memories)
        if nearer := [j for j in known if k < j <= step]:
            k = max(nearer)
            memory = known[k]
        room = min(300, 1 + _KEPT_NUMBERS // run.problem.dimension**2)
        for j in range(k, step):
            w = run.history.w[j].copy()
            loss, g = (np.nan, w) if stepper.batches else stepper.evaluate(w)
            known[j + 1] = memory = stepper.step(w, loss, g, t + j - first + 1, memory, silent)[3]
            if len(known) > room:
                del known[next(iter(known))]
        self._memories = known
        return memory


def _is_blind(problem: Objective, H: Matrix, g: Vector) -> bool:
    if not np.isfinite(H).all():
        return False
    solution = solve(H, g)
    if not has_lost_curvature(problem, solution.rank):
        return False
    if not g.any():
        return not H.diagonal().all()
    return bool(np.abs(solution.unmet).max() > np.abs(g).max() / 2)
