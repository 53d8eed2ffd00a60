"""Checks what a Python caller passes, so that a slip is an InputError that names the argument."""

import math
import os
from numbers import Real

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector


def shown(value: object) -> str:
    words = " ".join(repr(value).split())
    return words if len(words) <= 40 else f"{words[:39]}…"


def text(name: str, value: object, valid: str) -> str:
    found = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(found, str):
        raise InputError(f"{name} must be {valid}, not {shown(value)}")
    return found


def switch(name: str, value: object) -> bool:
    if _number(value) not in (0, 1):
        raise InputError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def amount(name: str, value: object, may_be_infinite: bool = False) -> float:
    number = _number(value)
    if not number >= 0 or (number == math.inf and not may_be_infinite):
        raise InputError(f"{name} must be a number, 0 or more, not {shown(value)}")
    return number


def whole(name: str, value: object, least: int = 0) -> int:
    number = _number(value)
    if not (number >= least and number.is_integer()):
        raise InputError(f"{name} must be a whole number, {least} or more, not {shown(value)}")
    return int(value) if isinstance(value, int | np.integer) else int(number)


def numbers(name: str, value: object) -> Vector:
    """An array of any shape. A masked entry becomes NaN."""
    try:
        array = np.asanyarray(value)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        return np.asarray(
            np.ma.filled(array.astype(float), np.nan) if hasattr(array, "mask") else array, float
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold only real numbers, with none missing ({error})") from None


def _number(value: object) -> float:
    """NaN for anything but one real number."""
    plain = value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value
    try:
        return float(plain) if isinstance(plain, Real) else math.nan
    except OverflowError:
        return math.inf
