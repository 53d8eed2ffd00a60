"""Puts a stage's three parts together: a source of gradients, a rule and a step length."""

import math
from abc import ABC, abstractmethod
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, ClassVar, NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import MAX_DENSE, Vector, norm
from gdtui.optim.methods import searches
from gdtui.optim.methods.batches import Batches
from gdtui.optim.methods.compiled import CompiledLoop, compiled_loop
from gdtui.optim.methods.method import Here, Method, Note
from gdtui.optim.methods.rates import default_rate
from gdtui.optim.methods.stage import Stage
from gdtui.optim.methods.tracing import TracedRule, trace
from gdtui.optim.problems.objective import Objective
from gdtui.optim.wording import brief


class Work(NamedTuple):
    """What a step needed."""

    losses: int
    gradients: int
    hessians: int
    rows: int  # that were read


# The next w, the step s, the η used, the next memory, and the work. A plain tuple, for the loop's speed.
Move = tuple[Vector, Vector, float, Any, Work]
# The longest first trial of a method that has yet to learn its scale. From a round start, a length of
# exactly 1 would land on the level spot that x³ and its like have at 0.
_FIRST_LENGTH = 1.01
USUAL_TRIALS = 4
# The names under which a stepper notes a batch's rows and gradient, and a search's trials.
ROWS, ESTIMATE, TRIALS = "rows", "ĝ", "trials"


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

    @property
    def is_pure_newton(self) -> bool:
        return self.stage.is_curved and self.search == "none"

    @abstractmethod
    def step(self, w: Vector, loss: float, g: Vector, t: int, memory: Any, note: Note) -> Move:
        """One iteration from w. With mini-batches, `loss` and `g` are not looked at."""

    def recall(self, w: Vector, memory: Any, t: int, note: Note) -> None:
        """Notes what is known of step t, for a stepper that cannot replay it."""
        raise NotImplementedError

    def begin_batches(self, seed: int) -> None:
        """Sets up `batches`, if the stage asks for fewer rows than all, or for draws."""
        problem, size, sampling = self.problem, self.values.get("batch"), self.values.get("sampling")
        if not size:
            return
        if not problem.rows:
            raise InputError(
                f"{self.stage.method.name} samples rows of data here, and {problem.name} has none; "
                "choose a data set such as challenger"
            )
        if size > problem.rows:
            raise InputError(
                f"batch must be from 1 to the {problem.rows:,} rows of {problem.name}, not {size}"
            )
        if self.search != "none":
            raise InputError("a line search needs the full loss, so give search or batch, not both")
        if sampling == "replace" or size < problem.rows:
            self.batches = Batches(problem.rows, size, str(sampling), seed)

    def sample(self, w: Vector, t: int, note: Note) -> tuple[Vector, int]:
        """The gradient of step t's batch, and how many rows that has."""
        assert self.batches
        rows = note(ROWS, "", self.batches.at(t))
        return note(ESTIMATE, "batch gradient", self.problem.batch_gradient(w, rows)), len(rows)


class RuleStepper(Stepper):
    def __init__(self, stage: Stage, method: Method, problem: Objective, start: Vector, seed: int) -> None:
        super().__init__(stage, problem)
        values = self.values
        self.memory, self.search = method.memory, values.get("search", "none")
        self._method, self._schedule = method, values["schedule"]
        self.rule = partial(method.rule, **{p.name: values[p.name] for p in method.own})
        self._hessian = problem.hessian
        self.begin_batches(seed)
        if method.dense and problem.dimension > MAX_DENSE:
            raise InputError(
                f"{method.name} needs a matrix of {problem.dimension:,} × {problem.dimension:,} numbers, and "
                f"the limit is {MAX_DENSE:,} weights; use lbfgs or gd"
            )
        batch = values["batch"] if self.batches else None
        self.work = Work(0, 1, int(method.curved), batch or problem.rows)
        if method.curved:
            self.evaluate = problem.evaluate_before_hessian
        trials = 1 if self.search == "none" else USUAL_TRIALS
        self.cost = trials * problem.cost + (problem.hessian_cost if method.dense else 0)
        if values["lr"] or method.rate is None or self.search != "none":
            self.lr = values["lr"] or 1.0
        else:
            self.lr = default_rate(method, problem, start, batch)

    @cached_property
    def trace(self) -> TracedRule | None:
        """None unless a step is the rule alone, and the rule can be traced."""
        return trace(self.rule, self.memory) if self.search == "none" and not self.batches else None

    @cached_property
    def loop(self) -> CompiledLoop | None:
        return compiled_loop(self.trace, self.problem)

    def rates(self, first_t: int, count: int, lr: float | None = None) -> list[float]:
        """The η of each of so many steps, as far as the schedule gives one that can be used."""
        lr = self.lr if lr is None else lr
        if not self._schedule:
            return [lr] * count
        return list(takewhile(_is_usable, (lr * self._schedule(t) for t in range(first_t, first_t + count))))

    def step(self, w: Vector, loss: float, g: Vector, t: int, memory: Any, note: Note) -> Move:
        eta, work = self.lr, self.work
        if self._schedule:
            eta *= self._schedule(t)
            if not _is_usable(eta):
                cause = f"The schedule makes η = {brief(eta)} at t = {t}"
                raise Halt("undefined", f"{cause}; use one that stays finite and never falls below 0.")
        if self.batches:
            g, rows = self.sample(w, t, note)
            if rows != work.rows:  # the short last batch of a pass
                work = work._replace(rows=rows)
        if self.search != "none":
            return self._searched_step(Here(w, g, t, 1.0, self._hessian), loss, eta, memory, note)
        s, memory = self.rule(Here(w, g, t, eta, self._hessian), memory, note)
        return w + s, s, eta, memory, work

    def _searched_step(self, here: Here, loss: float, eta: float, memory: Any, note: Note) -> Move:
        """The rule gives a direction d, and the search a length along it."""

        def note_direction(name: str, formula: str, value: Any) -> Any:
            return note("d" if name == "s" else name, formula.replace("η ", ""), value)

        d, memory = self.rule(here, memory, note_direction)
        ray = searches.Ray(self.problem, here.w, d, loss, here.g)
        if here.t == 1 and self._method.learns_scale and not self.values["lr"]:
            # d is the whole of -g so far, which can be long enough to leap over the minimum onto a plateau.
            eta *= _FIRST_LENGTH / max(_FIRST_LENGTH, norm(d))
        eta = self._search(ray, eta) if ray.origin.slope < 0 else 0.0
        s = note("s", "η d", eta * d if eta else 0 * here.w)
        tried = len(note(TRIALS, "", ray.trials))
        gradients = 1 if self.search == "backtracking" else max(1, tried)
        return (
            here.w + s,
            s,
            eta,
            memory,
            Work(tried, gradients, self.work.hessians, max(1, tried) * self.problem.rows),
        )

    def _search(self, ray: searches.Ray, eta: float) -> float:
        if self.search == "backtracking":
            return searches.backtracking(ray, eta, self.values["c"], self.values["shrink"])
        if self.search == "wolfe":
            return searches.wolfe(ray, eta, self.values["c"], self._method.wolfe)
        return searches.exact(ray, eta)


def _is_usable(eta: float) -> bool:
    return 0 <= eta < math.inf
