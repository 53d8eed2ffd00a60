"""Puts a stage's three parts together: a source of gradients, a rule and a step length."""

import math
from abc import ABC, abstractmethod
from functools import partial
from typing import Any, ClassVar

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import MAX_DENSE, Vector, norm
from gdtui.optim.methods import searches
from gdtui.optim.methods.batches import Batches
from gdtui.optim.methods.method import Here, Method, Note
from gdtui.optim.methods.rates import default_rate
from gdtui.optim.methods.stages import Stage
from gdtui.optim.problems.logistic import LogisticLoss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.wording import brief

# What a step needed: evaluations of the loss, the gradient and the Hessian, and rows read.
Work = tuple[int, int, int, int]
# The next w, the step s, the η used, the next memory, and the work.
Move = tuple[Vector, Vector, float, Any, Work]
# The longest first trial of a method that has yet to learn its scale. From a round start, a length of
# exactly 1 would land on the level spot that x³ and its like have at 0.
_FIRST_LENGTH = 1.01


class Halt(Exception):
    """A step cannot be taken. It ends the run, with this verdict and sentence."""

    def __init__(self, verdict: str, reason: str, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.verdict, self.timed_out = verdict, timed_out


class Stepper(ABC):
    """One stage, bound to a problem."""

    replays: ClassVar[bool] = True  # a step can be taken again from its memory
    memory: Any = None  # before the first step
    batches: Batches | None = None  # None where each step sees the full gradient
    lr: float = math.nan
    search = "none"

    def __init__(self, stage: Stage, problem: Objective) -> None:
        self.stage, self.problem = stage, problem
        self.values = stage.values()
        self.evaluate = problem.evaluate
        self.cost = problem.cost  # about how many microseconds gdtui spends on a step

    @abstractmethod
    def step(self, w: Vector, loss: float, g: Vector, t: int, memory: Any, note: Note) -> Move:
        """One iteration from w. With mini-batches, `loss` and `g` are not looked at."""

    def recall(self, memory: Any, t: int, note: Note) -> None:
        """Notes what is known of step t, for a stepper that cannot replay it."""
        raise NotImplementedError


class RuleStepper(Stepper):
    def __init__(self, stage: Stage, method: Method, problem: Objective, start: Vector, seed: int) -> None:
        super().__init__(stage, problem)
        values = self.values
        self.memory, self.search = method.memory, values.get("search", "none")
        self._method, self._schedule = method, values["schedule"]
        self._rule = partial(method.rule, **{p.name: values[p.name] for p in method.own})
        self._work: Work = (0, 1, int(method.curved), problem.rows)
        self._check(method)
        batch, replace = values.get("batch"), values.get("sampling") == "replace"
        if batch and (replace or batch < problem.rows):
            self.batches = Batches(problem.rows, batch, replace, seed)
        if method.curved:
            self.evaluate = problem.evaluate_before_hessian
        trials = 1 if self.search == "none" else 4
        self.cost = trials * problem.cost + method.dense * problem.hessian_cost
        if values["lr"] or method.rate is None or self.search != "none":
            self.lr = values["lr"] or 1.0
        else:
            self.lr = default_rate(method, problem, start, batch if self.batches else None)

    def _check(self, method: Method) -> None:
        problem, batch = self.problem, self.values.get("batch")
        if batch and not problem.rows:
            raise InputError(
                f"{method.name} samples rows of data here, and {problem.name} has none; "
                "choose a data set such as challenger"
            )
        if batch and batch > problem.rows:
            raise InputError(
                f"batch must be from 1 to the {problem.rows:,} rows of {problem.name}, not {batch}"
            )
        if batch and self.search != "none":
            raise InputError("a line search needs the full loss, so give search or batch, not both")
        if method.dense and problem.dimension > MAX_DENSE:
            raise InputError(
                f"{method.name} needs a matrix of {problem.dimension:,} × {problem.dimension:,} numbers, and "
                f"the limit is {MAX_DENSE:,} weights; use lbfgs or gd"
            )

    def step(self, w: Vector, loss: float, g: Vector, t: int, memory: Any, note: Note) -> Move:
        problem, eta, work = self.problem, self.lr, self._work
        if self._schedule:
            eta *= self._schedule(t)
            if not 0 <= eta < math.inf:
                cause = f"The schedule makes η = {brief(eta)} at t = {t}"
                raise Halt("undefined", f"{cause}; use one that stays finite and never falls below 0.")
        if self.batches:
            assert isinstance(problem, LogisticLoss)
            rows = note("rows", "", self.batches.at(t))
            g, work = note("ĝ", "batch gradient", problem.batch_gradient(w, rows)), (0, 1, 0, len(rows))
        if self.search == "none":
            s, memory = self._rule(Here(w, g, t, eta, problem.hessian), memory, note)
            return w + s, s, eta, memory, work

        def note_direction(name: str, formula: str, value: Any) -> Any:
            return note("d" if name == "s" else name, formula.replace("η ", ""), value)

        d, memory = self._rule(Here(w, g, t, 1.0, problem.hessian), memory, note_direction)
        ray = searches.Ray(problem, w, d, loss, g)
        if t == 1 and self._method.learns_scale and not self.values["lr"]:
            # d is the whole of -g so far, which can be long enough to leap over the minimum onto a plateau.
            eta *= _FIRST_LENGTH / max(_FIRST_LENGTH, norm(d))
        eta = self._search(ray, eta) if ray.origin.slope < 0 else 0.0
        s, tried = note("s", "η d", eta * d if eta else 0 * w), len(note("trials", "", ray.trials))
        slopes = 1 if self.search == "backtracking" else max(1, tried)
        return w + s, s, eta, memory, (tried, slopes, work[2], max(1, tried) * problem.rows)

    def _search(self, ray: searches.Ray, eta: float) -> float:
        if self.search == "backtracking":
            return searches.backtracking(ray, eta, self.values["c"], self.values["shrink"])
        if self.search == "wolfe":
            return searches.wolfe(ray, eta, self.values["c"], self._method.wolfe)
        return searches.exact(ray, eta)
