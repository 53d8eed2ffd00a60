"""Parameters. One declaration yields the reader, the range in an error, the help and the form's field."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError, unknown
from gdtui.optim.formula.parser import constant, parse
from gdtui.optim.formula.tape import Tape
from gdtui.optim.formula.tokens import Mistake
from gdtui.optim.wording import quoted


class Kind(NamedTuple):
    """The values that a parameter may take."""

    valid: str  # in words
    read: Callable[[str], Any]  # raises ValueError for any other text
    choices: Sequence[str] = ()
    whole: bool = False


class Parameter(NamedTuple):
    name: str
    help: str
    kind: Kind
    default: Any = None

    def read(self, text: str) -> Any:
        if self.kind.choices and text not in self.kind.choices:
            raise unknown(f"{self.name} called", text, self.kind.choices)
        try:
            return self.kind.read(text)
        except ValueError as error:
            cause = f" ({error})" if isinstance(error, Mistake) and text and not text.isalpha() else ""
            raise InputError(f"{self.name} must be {self.kind.valid}, not {quoted(text)}{cause}") from None


def real(valid: str, accepts: Callable[[float], bool]) -> Kind:
    def read(text: str) -> float:
        if not accepts(value := constant(text)):
            raise ValueError(text)
        return value

    return Kind(valid, read)


def whole(least: int, most: int) -> Kind:
    valid = f"a whole number from {least} to {most:,}"
    as_real = real(valid, lambda value: least <= value <= most and value == int(value))
    return Kind(valid, lambda text: int(as_real.read(text)), whole=True)


def choice(*choices: str) -> Kind:
    return Kind(" or ".join(choices), str, choices)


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


DEFAULT_TOL = 1e-8
DEFAULT_STEPS = 1000
MAX_STEPS = 10_000_000
NUMBER = real("a number", math.isfinite)
POSITIVE = real("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = real("a number, 0 or more", lambda value: value >= 0)
DECAY = real("a number from 0 to below 1", lambda value: 0 <= value < 1)
SHARE = real("a number between 0 and 1", lambda value: 0 < value < 1)
TEXT = Kind("text", str)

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
    "sampling", "shuffled passes, or draws with replacement", choice("shuffle", "replace"), "shuffle"
)
STEPS = Parameter("steps", "end this stage after so many steps", whole(0, MAX_STEPS))
UNTIL = Parameter("until", "end this stage once ‖g‖ is below this", POSITIVE)
