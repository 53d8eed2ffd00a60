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
    if number(value) not in (0, 1):
        raise InputError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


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


def number(value: object) -> float:
    """NaN for anything but one real number."""
    plain = value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value
    try:
        return float(plain) if isinstance(plain, Real) else math.nan
    except OverflowError:
        return math.inf
