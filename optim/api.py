"""Running an optimizer from Python."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim import arguments
from gdtui.optim.blocks import one_blas_thread
from gdtui.optim.data.arrays import from_arrays, with_test_arrays
from gdtui.optim.data.dataset import DataOptions, feature_list
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Matrix, Vector
from gdtui.optim.methods.parameters import DEFAULT_TOL, SHARED_OPTIONS
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.parameters import NOT_NEGATIVE
from gdtui.optim.problems.catalog import ProblemSpec, is_data, load_problem
from gdtui.optim.problems.data_loss import DataLoss
from gdtui.optim.problems.kernel import find_row_loss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.problems.options import LossOptions
from gdtui.optim.runs.run import Measured, Run
from gdtui.optim.verdicts.verdict import judge

if TYPE_CHECKING:
    from gdtui.optim.charts.figure import Figure

_MOST_PLOTTED = 8


class Result:
    """A finished run. Each array has a row for the start and then one for each step."""

    def __init__(self, run: Run) -> None:
        self._run, history = run, run.history
        self._verdict = judge(run)
        self.verdict = self._verdict.name
        self.step: Indices = np.arange(history.length)
        self.w: Matrix = history.w[: history.length]
        self.eta: Vector = history.eta[: history.length]
        self.step_norm: Vector = history.step_norm[: history.length]
        self.passes: Vector = run.passes(self.step)

    @property
    def reason(self) -> str:
        """What was found, its cause and a remedy. The remedy is tried out here, on first use."""
        with _threads_for(self._run.problem):
            return self._verdict.reason

    @cached_property
    def _measured(self) -> Measured:
        with _threads_for(self._run.problem):
            return self._run.measured(self.step)

    @property
    def loss(self) -> Vector:
        """The full loss. For mini-batch steps it is computed here, at a pass over the data each."""
        return self._measured.loss

    @property
    def grad_norm(self) -> Vector:
        return self._measured.grad_norm

    @property
    def coefficients(self) -> dict[str, float]:
        """The last w by name, and for data in the features' own units."""
        return self._run.problem.coefficients(self.w[-1])

    @property
    def test_loss(self) -> Vector:
        """The loss of the held-out rows, with no penalty."""
        return self._measure("test_loss")

    @property
    def accuracy(self) -> Vector:
        return self._measure("accuracy")

    @property
    def test_accuracy(self) -> Vector:
        return self._measure("test_accuracy")

    def plot(self, *others: "Result") -> "Figure":
        """A matplotlib figure of the path and the loss, with those of other results on the same problem."""
        from gdtui.optim.charts.figure import Subject, draw_figure

        if not all(isinstance(other, Result) for other in others) or len(others) >= _MOST_PLOTTED:
            raise InputError(f"plot takes up to {_MOST_PLOTTED - 1} other results of minimize")
        runs = [result._run for result in (self, *others)]
        if len({(run.problem.heading, run.problem.dimension, run.problem.rows) for run in runs}) > 1:
            raise InputError("results in one figure must be on the same problem")
        return draw_figure(Subject(runs, [run.last for run in runs]))

    def _measure(self, name: str) -> Vector:
        if name not in self._run.problem.measures:
            raise AttributeError(
                f"this result has no {name}: that needs test=, and an accuracy needs classes"
            )
        with _threads_for(self._run.problem):
            return self._run.measure(name, self.step)

    def __repr__(self) -> str:
        return f"<{self.verdict} at step {self.step[-1]}: {self.reason}>"


def minimize(
    problem: str | os.PathLike[str] | Objective,
    optimizer: str | os.PathLike[str] = "gd",
    *,
    start: ArrayLike | None = None,
    steps: int | None = None,
    passes: float = math.inf,
    tol: float = DEFAULT_TOL,
    seed: int = 0,
) -> Result:
    """Runs `optimizer`, written as on the command line, until it stops or reaches `steps` or `passes`.

    With neither limit it takes at most 1000 steps. Bad input raises InputError.
    """
    if not isinstance(problem, str | os.PathLike | Objective):
        raise InputError(
            "the problem must be a name, a formula, a path, or an objective such as FunctionLoss(f, start=…)"
        )
    plan = arguments.text("optimizer", optimizer, "text such as 'gd:lr=0.1', or the path of a .py file")
    steps = None if steps is None else _option("steps", steps)
    passes = math.inf if arguments.number(passes) == math.inf else _option("passes", passes)
    tol, seed = _option("tol", tol), _option("seed", seed)
    objective = problem if isinstance(problem, Objective) else load(problem, seed=seed)
    with _threads_for(objective):
        run = Run(objective, parse_plan(plan), start, tol, seed, passes)
        run.advance(run.step_limit(steps))
        return Result(run)


def load(
    problem: str | os.PathLike[str],
    *,
    loss: str = "",
    test: str | os.PathLike[str] | float = "",
    label: str = "",
    positive: str | float = "",
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
    as_text: Sequence[str] = (),
    encoding: str = "",
    decimal: str = "",
    header: bool | None = None,
    l2: float = 0.0,
    summed: bool = False,
    intercept: bool = True,
    standardize: bool = True,
    rows: int | None = None,
    dims: int | None = None,
    seed: int = 0,
) -> Objective:
    """A built-in, a data file or a formula, with the command line's options."""
    data = DataOptions(
        label=str(label),
        positive=str(positive),
        features=_name_list("features", features),
        drop=_name_list("drop", drop),
        as_text=_name_list("as_text", as_text),
        encoding=_option("encoding", encoding),
        decimal=_option("decimal", decimal),
        test=str(test),
        header=_header_option(header),
        rows=None if rows is None else _option("rows", rows),
        dims=None if dims is None else _option("dims", dims),
    )
    name = arguments.text("problem", problem, "a name, a formula or a path")
    spec = ProblemSpec(name, data, _loss_options(loss, l2, summed, intercept, standardize))
    with one_blas_thread() if is_data(name) else nullcontext():
        return load_problem(spec, _option("seed", seed))


@one_blas_thread()
def linear_model(
    X: ArrayLike,
    y: ArrayLike,
    loss: str = "squared",
    *,
    test: float | tuple[ArrayLike, ArrayLike] | None = None,
    l2: float = 0.0,
    summed: bool = False,
    intercept: bool = True,
    standardize: bool = True,
    seed: int = 0,
) -> Objective:
    """Any row loss on arrays. X has a row for each label in y. `test` is a share, or another X and y."""
    options, seed = _loss_options(loss, l2, summed, intercept, standardize), _option("seed", seed)
    data = from_arrays(X, y, find_row_loss(options.loss).labels)
    if isinstance(test, tuple | list) and len(test) == 2:
        data = with_test_arrays(data, *test)
    elif test is not None:
        from gdtui.optim.data.held_out import split

        data = split(data, NOT_NEGATIVE.take("test", test), seed)
    return DataLoss(data, options)


def logistic(X: ArrayLike, y: ArrayLike, **options: Any) -> Objective:
    """Logistic regression, with the options of `linear_model`. The later of y's two values is +1."""
    return linear_model(X, y, "logistic", **options)


def _threads_for(problem: Objective) -> AbstractContextManager[None]:
    """A caller's own functions keep all of BLAS's threads."""
    return one_blas_thread() if problem.model else nullcontext()


def _option(name: str, value: object) -> Any:
    return SHARED_OPTIONS[name].kind.take(name, value)


def _header_option(header: object) -> str:
    if header is None:
        return ""
    return "yes" if arguments.switch("header", header) else "no"


def _name_list(argument: str, names: object) -> str:
    if not isinstance(names, Iterable):
        raise InputError(f"{argument} must be a list of names, not {arguments.shown(names)}")
    return names if isinstance(names, str) else feature_list(list(map(str, names)))


def _loss_options(
    loss: object, l2: object, summed: object, intercept: object, standardize: object
) -> LossOptions:
    return LossOptions(
        loss=arguments.text("loss", loss, "a name, or a formula in y and z"),
        l2=_option("l2", l2),
        sum=arguments.switch("summed", summed),
        no_intercept=not arguments.switch("intercept", intercept),
        no_standardize=not arguments.switch("standardize", standardize),
    )
