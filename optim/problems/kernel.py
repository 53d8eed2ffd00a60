"""A row loss made ready to run: its value and its derivatives in z, on arrays of rows."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from gdtui.optim.errors import InputError, nearest, unknown
from gdtui.optim.formula.expression import ONE, Expr, gradient, substituted
from gdtui.optim.formula.parser import parse
from gdtui.optim.formula.printer import as_understood, written
from gdtui.optim.formula.tape import Tape
from gdtui.optim.linalg import Vector
from gdtui.optim.problems.row_losses import ROW_LOSSES, RowLoss
from gdtui.optim.wording import listed, quoted

# The margins at which a formula's shape is sampled.
_MARGINS = np.concatenate([np.linspace(-30, 30, 241), [-100, 100]])
# The scores between which a row's loss must drop by more than the gap to count as having no floor.
_FAR, _FURTHER, _GAP = 30.0, 300.0, 100.0


def find_row_loss(text: str) -> RowLoss:
    """By its name, or from a formula."""
    name = text.strip().lower()
    if name in ROW_LOSSES:
        return ROW_LOSSES[name]
    if name.isalpha() and (len(name) > 3 or nearest(name, ROW_LOSSES) or not {*name} <= {*"yz"}):
        raise unknown("loss", text, [*ROW_LOSSES, "a formula in y and z"])
    formula = parse(text)
    others = [variable for variable in formula.variables if variable not in ("y", "z")]
    if others or "z" not in formula.variables:
        fault = f"has {listed(others)}" if others else "has no z"
        raise InputError(
            f"a row's loss is a formula in the label y and the score z, but {quoted(text)} {fault}"
        )
    return RowLoss(as_understood(formula.typed), text)


class Kernel:
    """Each tape takes z and y. For a loss by margin it takes the margin for z, and ignores y."""

    def __init__(self, row_loss: RowLoss) -> None:
        self.row_loss = row_loss
        self._root = value = parse(row_loss.formula).root
        if row_loss.by_margin:
            value = substituted(value, "y", ONE)
        slope, bend = _derivatives(value)
        # A leading number is cheaper to apply to the sum than to each row.
        self.slope_factor, rest = slope.factored()
        slope = rest or ONE
        self.is_quadratic = bend.value is not None  # so the Hessian is the same everywhere
        self.value, self.slope = Tape([value], "zy"), Tape([slope], "zy")
        self.first, self.second = Tape([value, slope], "zy"), Tape([value, slope, bend], "zy")

    def derivatives(self) -> list[tuple[str, str]]:
        slope, bend = _derivatives(self._root)
        value = as_understood(parse(self.row_loss.formula).typed)
        return [("a row's loss f", value), ("∂f/∂z", written(slope)), ("∂²f/∂z²", written(bend))]

    @cached_property
    @np.errstate(all="ignore")
    def falls_with_margin(self) -> bool:
        """Whether it strictly falls as y z grows, for y = ±1, wherever that was sampled."""
        for y in (1.0,) if self.row_loss.by_margin else (1.0, -1.0):
            slopes = y * self.slope_factor * filled(self.slope((y * _MARGINS, np.float64(y)))[0], _MARGINS)
            # Far out, it may underflow.
            if not ((slopes[:-1] < 0).all() and slopes[-1] <= 0):
                return False
        return True

    @cached_property
    @np.errstate(all="ignore")
    def is_for_zero_and_one(self) -> bool:
        """Whether it has a floor for y = 0 and y = 1, but none for y = -1."""

        def has_floor(y: float) -> bool:
            scores = np.array([[_FAR, -_FAR], [_FURTHER, -_FURTHER]])
            far, further = filled(self.value((scores, np.float64(y)))[0], scores)
            return not (further < far - _GAP).any()

        return not self.row_loss.by_margin and has_floor(0) and has_floor(1) and not has_floor(-1)


@lru_cache(maxsize=32)
def kernel_of(row_loss: RowLoss) -> Kernel:
    """Making one takes as long as a small fit does."""
    return Kernel(row_loss)


def _derivatives(value: Expr) -> tuple[Expr, Expr]:
    slope, _ = gradient(value, "zy")
    bend, _ = gradient(slope, "zy")
    return slope, bend


def filled(values: Any, scores: Vector) -> Vector:
    """A value for each score, where a tape gives one that does not depend on it."""
    if getattr(values, "shape", None) == scores.shape:
        return values  # type: ignore[no-any-return]
    return np.full(scores.shape, values, dtype=scores.dtype)
