"""The parameters that optimizers share, and the limits of a run."""

import math
from collections.abc import Callable

import numpy as np

from gdtui.optim.data.dataset import DataOptions
from gdtui.optim.formula.parser import parse
from gdtui.optim.formula.tape import Tape
from gdtui.optim.parameters import (
    NOT_NEGATIVE,
    POSITIVE,
    SHARE,
    Declared,
    Kind,
    Parameter,
    choice,
    declared_in,
    whole,
)
from gdtui.optim.problems.options import LossOptions

DEFAULT_TOL = 1e-8
DEFAULT_STEPS = 1000
MAX_STEPS = 10_000_000


def _read_schedule(text: str) -> Callable[[int], float]:
    root, variables, _ = parse(text)
    if set(variables) - {"t"}:
        raise ValueError(text)
    tape = Tape([root], ["t"])

    def factor(t: int) -> float:
        return float(tape([np.float64(t)])[0])

    with np.errstate(all="ignore"):
        if not 0 <= factor(1) < math.inf:
            raise ValueError(text)
    return factor


LR = Parameter("lr", "the step size η", POSITIVE)
SCHEDULE = Parameter(
    "schedule",
    "a factor on η, such as 1/t or 1/sqrt(t)",
    Kind("a formula in t that is 0 or more at t = 1", _read_schedule),
)
SEARCH = Parameter("search", "a line search for η", choice("none", "backtracking", "exact", "wolfe"), "none")
SHRINK = Parameter("shrink", "what backtracking multiplies η by", SHARE, 0.5)
ARMIJO = Parameter("c", "the share of the promised drop that a search demands", SHARE, 1e-4)
BATCH = Parameter("batch", "how many rows estimate the gradient", whole(1, 10**9))
SAMPLING = Parameter(
    "sampling",
    "shuffled passes, draws with replacement, or the file's order",
    choice("shuffle", "replace", "order"),
    "shuffle",
)
STEPS = Parameter("steps", "end this stage after so many steps", whole(0, MAX_STEPS))
UNTIL = Parameter("until", "end this stage once ‖g‖ is below this", POSITIVE)
SEED = Parameter("seed", "the seed of all randomness", whole(0, 2**53), 0)

_OF_ALL_RUNS = {
    "tol": Declared(NOT_NEGATIVE, "DELTA", "stop once ‖s‖ < δ; 0 never stops"),
    "seed": Declared(SEED.kind, "N", SEED.help),
    "steps": Declared(STEPS.kind, "N", f"the most steps that a run or a sweep takes ({DEFAULT_STEPS})"),
    "passes": Declared(POSITIVE, "N", "the most passes over the data"),
}
# The options that the command line and Python share: those of a scene's runs, its table and its loss.
SHARED_OPTIONS = _OF_ALL_RUNS | declared_in(DataOptions) | declared_in(LossOptions)
