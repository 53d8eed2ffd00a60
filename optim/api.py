"""Running an optimizer from Python."""

import math
import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.blocks import sum_blocks
from gdtui.optim.data.dataset import MAX_VALUE, DataOptions, Dataset, check_size, feature_list
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Indices, Matrix, Vector
from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.catalog import ProblemSpec, load_problem
from gdtui.optim.problems.logistic import LogisticLoss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.run import DEFAULT_TOL, Run
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import listed


class Result:
    """A finished run. Each array has a row for the start and then one for each step."""

    def __init__(self, run: Run) -> None:
        self._run, history = run, run.history
        self.verdict, self.reason = judge(run)
        self.step: Indices = np.arange(history.length)
        self.w: Matrix = history.w[: history.length]
        self.eta: Vector = history.eta[: history.length]
        self.step_norm: Vector = history.step_norm[: history.length]
        self.passes: Vector = run.passes(self.step)

    @cached_property
    def loss(self) -> Vector:
        """The full loss. For mini-batch steps it is computed here, at a pass over the data each."""
        return self._run.measured(self.step)[0]

    @cached_property
    def grad_norm(self) -> Vector:
        return self._run.measured(self.step)[1]

    @property
    def coefficients(self) -> dict[str, float]:
        """The last w by name, and for data in the features' own units."""
        problem = self._run.problem
        if isinstance(problem, LogisticLoss):
            return problem.coefficients(self.w[-1])
        return dict(zip(problem.weights, self.w[-1].tolist(), strict=True))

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
    if not isinstance(optimizer, str | os.PathLike):
        raise InputError("the optimizer must be text such as 'gd:lr=0.1', or the path of a .py file")
    if not (tol >= 0 and seed >= 0 and passes >= 0 and (steps or 0) >= 0):
        raise InputError("steps, passes, tol and seed must each be 0 or more")
    objective = problem if isinstance(problem, Objective) else load(problem, seed=seed)
    run = Run(objective, parse_plan(os.fspath(optimizer)), start, tol, int(seed))
    run.advance(int(run.step_limit(steps, passes)), passes)
    return Result(run)


def load(
    problem: str | os.PathLike[str],
    *,
    label: str = "",
    positive: str | float = "",
    features: Sequence[str] = (),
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
    if decimal not in ("", "point", "comma"):
        raise unknown("decimal mark", decimal, ["point", "comma"])
    if any(size is not None and size < 1 for size in (rows, dims)):
        raise InputError("rows and dims must be 1 or more")
    names = features if isinstance(features, str) else feature_list(list(map(str, features)))
    answer = "" if header is None else "yes" if header else "no"
    data = DataOptions(str(label), str(positive), names, decimal, answer, rows, dims)
    return load_problem(ProblemSpec(os.fspath(problem), data, l2, summed, intercept, standardize), seed)


def logistic(
    X: ArrayLike,
    y: ArrayLike,
    *,
    l2: float = 0.0,
    summed: bool = False,
    intercept: bool = True,
    standardize: bool = True,
) -> Objective:
    """Logistic regression on arrays. X has a row for each label in y; the later of y's two values is +1."""
    try:
        table, labels = np.asarray(X, float), np.asarray(y)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers ({error})") from None
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or not table.size or labels.shape != table.shape[:1]:
        raise InputError(
            f"X needs a row for each label in y, but their shapes are {table.shape} and {labels.shape}"
        )
    check_size(*table.shape)
    (squares,) = sum_blocks(lambda rows: [np.einsum("ij,ij->", table[rows], table[rows])], table)
    if not squares <= MAX_VALUE**2 * table.size:
        row, column = np.argwhere(~(np.abs(table) <= MAX_VALUE))[0]
        raise InputError(f"X[{row}, {column}] is {table[row, column]}; every value must be a finite number")
    first = labels == labels[0]
    rest = labels[~first]
    if not len(rest) or not first[0] or (rest != rest[0]).any() or None in (labels[0], rest[0]):
        raise InputError(
            f"y must hold two values, not {listed(list(dict.fromkeys(map(str, labels.tolist()))))}"
        )
    low, high = sorted(
        [labels[0], rest[0]], key=lambda value: value.casefold() if isinstance(value, str) else value
    )
    names = [f"x{j + 1}" for j in range(table.shape[1])]
    data = Dataset("arrays", table, np.where(labels == high, 1.0, -1.0), names, (str(low), str(high)))
    return LogisticLoss(data, l2=l2, summed=summed, intercept=intercept, standardize=standardize)
