"""Replays one step of a run with the recorder on."""

import re
from bisect import bisect_right
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gdtui.optim.linalg import Indices, Matrix, Vector, solve
from gdtui.optim.methods.method import silent
from gdtui.optim.methods.searches import Trial
from gdtui.optim.methods.stepper import ESTIMATE, ROWS, TRIALS, Stepper
from gdtui.optim.problems.design import has_lost_curvature
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.run import Run

T = TypeVar("T")
_GRADIENT = re.compile("(?<![a-z])g(?![a-z])")
# Memories from the last replay, kept so that stepping to and fro does not replay again.
_KEPT_STEPS, _KEPT_NUMBERS = 300, 1 << 20


class Quantity(NamedTuple):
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
    lines: list[Quantity]
    trials: list[Trial]
    rows: Indices | None  # of the mini-batch
    estimate: Vector  # the gradient that the rule was given
    hessian: Matrix | None  # the one that the rule used
    memory: Any  # the rule's, before the step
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


class _Notebook:
    """A Note that keeps what it is given."""

    def __init__(self) -> None:
        self.lines: dict[str, Quantity] = {}
        self.rows: Any = None
        self.trials: Any = []

    def __call__(self, name: str, formula: str, value: T, /) -> T:
        if name == ROWS:
            self.rows = value
        elif name == TRIALS:
            self.trials = value
        else:
            # Once there is an estimate, that is what a rule's g stands for.
            is_sampled = ESTIMATE in self.lines
            self.lines[name] = Quantity(
                name, _GRADIENT.sub(ESTIMATE, formula) if is_sampled else formula, value
            )
        return value


class Explainer:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._memories: dict[int, Any] = {}

    @np.errstate(all="ignore")
    def __call__(self, step: int) -> Explanation:
        """Explains a step that the run has already taken."""
        run, notebook = self.run, _Notebook()
        stepper, first, t_before = run.leg_from(step)
        t = t_before + step - first + 1
        w = run.history.w[step].copy()
        loss, g = stepper.evaluate(w)
        memory = self._memory(step) if stepper.replays else None
        if stepper.replays:
            _, s, *_ = stepper.step(w, loss, g, t, memory, notebook)
        else:
            # Its memory is one object for all its steps, first kept just after the first of them.
            begun = step - t + 1
            life = next(mark.memory for mark in run.checkpoints if mark.step > begun)
            stepper.recall(w, life, t, notebook)
            s = notebook("s", "step(…) - w", run.history.w[step + 1] - w)
        lines = list(notebook.lines.values())
        hessian = None
        if stepper.stage.is_curved:
            hessian = next(line.value for line in lines if np.ndim(line.value) == 2)
        return Explanation(
            step=step,
            t=t,
            stepper=stepper,
            w=w,
            g=g,
            s=s,
            eta=float(run.history.eta[step + 1]),
            loss=run.loss(step),
            next_loss=run.loss(step + 1),
            lines=lines,
            trials=notebook.trials,
            rows=notebook.rows,
            estimate=g if notebook.rows is None else notebook.lines[ESTIMATE].value,
            hessian=hessian,
            memory=memory,
            is_blind=hessian is not None and _is_blind(run.problem, hessian, g),
        )

    def _memory(self, step: int) -> Any:
        """The rule's memory at a step, replayed from the nearest one that is known."""
        run = self.run
        stepper, first, t_before = run.leg_from(step)
        if stepper.memory is None:
            return None
        known = dict(self._memories)  # a copy, as another thread may be reading that one
        begin, memory = run.checkpoints[bisect_right(run.checkpoints, step, key=lambda mark: mark.step) - 1]
        if nearer := [k for k in known if begin < k <= step]:
            begin = max(nearer)
            memory = known[begin]
        room = min(_KEPT_STEPS, 1 + _KEPT_NUMBERS // run.problem.dimension**2)
        for k in range(begin, step):
            w = run.history.w[k].copy()
            loss, g = (np.nan, w) if stepper.batches else stepper.evaluate(w)
            _, _, _, memory, _ = stepper.step(w, loss, g, t_before + k - first + 1, memory, silent)
            known[k + 1] = memory
            if len(known) > room:
                oldest = next(iter(known))
                del known[oldest]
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
