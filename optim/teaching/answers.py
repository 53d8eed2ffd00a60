"""Marks a typed answer. Three right digits are enough, and a known slip is named."""

from collections.abc import Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.errors import InputError
from gdtui.optim.formula.numbers import read_numbers
from gdtui.optim.formula.parser import constant
from gdtui.optim.linalg import Vector
from gdtui.optim.wording import counted

DIGITS = 3
MAX_ANSWER = 400  # characters
# A value this much smaller than what it was made from is 0 but for rounding.
_ROUNDING = 1e-12
# An entry this much smaller than the largest may be given as 0.
_DWARFED = 1e-7
_ORDINALS = ("first", "second", "third", "fourth")


class Foreseen(NamedTuple):
    """A wrong answer, and what to say to it."""

    numbers: Vector
    sentence: str
    slip: str = ""


class Marking(NamedTuple):
    is_right: bool
    sentence: str = ""
    slip: str = ""
    numbers: tuple[float, ...] = ()  # as they were read


class Expected(NamedTuple):
    truth: Vector
    foreseen: Sequence[Foreseen] = ()
    size: float = 0.0  # of the numbers that the truth was made from

    def mark(self, text: str) -> Marking:
        """Raises InputError for text that is no answer at all, which does not count as a try."""
        given = read_answer(text, len(self.truth))
        numbers, agreeing = tuple(given.tolist()), self.agrees(given, self.truth)
        if agreeing.all():
            return Marking(True, numbers=numbers)
        for wrong in self.foreseen:
            if self.agrees(given, wrong.numbers).all():
                doubt = "If you rounded, give three digits. If not: " if self._is_rounded(given) else ""
                return Marking(False, doubt + wrong.sentence, wrong.slip, numbers)
        return Marking(False, self._what_is_off(given, agreeing), numbers=numbers)

    def agrees(self, given: Vector, wanted: Vector) -> NDArray[np.bool_]:
        pairs = zip(given.tolist(), wanted.tolist(), strict=True)
        has_digits = np.array([_has_the_digits(one, other, _ROUNDING * self.size) for one, other in pairs])
        is_dwarfed = np.abs(wanted) < _DWARFED * np.abs(np.nan_to_num(wanted, posinf=0, neginf=0)).max()
        return np.where(is_dwarfed & (given == 0), True, has_digits)

    def _is_rounded(self, given: Vector) -> bool:
        """Whether each number is the right one, to too few digits."""
        roundings = [[float(f"{each:.{digits}g}") for each in self.truth] for digits in range(1, DIGITS)]
        return bool((self.agrees(given, self.truth) | (given == roundings).any(axis=0)).all())

    def _what_is_off(self, given: Vector, agreeing: NDArray[np.bool_]) -> str:
        if self._is_rounded(given):
            return "That is close, but it needs three right digits."
        if agreeing.any() and len(given) <= len(_ORDINALS):
            wrong = [_ORDINALS[i] for i in np.flatnonzero(~agreeing)]
            return f"Partly right: look again at the {' and '.join(wrong)} of your numbers."
        return "That is not it, to three digits."


def read_answer(text: str, count: int) -> Vector:
    """It may begin with a name and an equals sign, and end in a percent sign."""
    if len(text) > MAX_ANSWER:
        raise InputError(f"an answer has at most {MAX_ANSWER} characters")
    text = text.rpartition("=")[2].strip().replace("%", "/100")
    numbers = read_numbers(text)
    if count == 1 and len(numbers) > 1 and "," not in text:  # as in 3 -2
        numbers = [constant(text)]
    if len(numbers) != count:
        form = "with a point for decimals" if count == 1 else "with commas between them"
        raise InputError(f"give {counted(count, 'number')}, {form}")
    if not np.isfinite(numbers).all():
        raise InputError("that is not a finite number")
    return np.array(numbers)


def _has_the_digits(given: float, wanted: float, negligible: float) -> bool:
    """Rounded, cut off, or with more digits than that."""
    if not np.isfinite(wanted):
        return False
    if abs(wanted) <= negligible:
        return abs(given) <= negligible
    # Twelve digits, so that the float nearest to 0.125 or 0.3 is rounded and cut as that decimal is.
    mine, true = Decimal(f"{given:.12g}"), Decimal(f"{wanted:.12g}")
    rounding, cutting = Context(DIGITS, ROUND_HALF_UP), Context(DIGITS, ROUND_DOWN)
    half_a_unit = Decimal(5).scaleb(true.adjusted() - DIGITS)
    return (
        rounding.plus(mine) == rounding.plus(true)
        or mine == cutting.plus(true)
        or abs(mine - true) <= half_a_unit
    )
