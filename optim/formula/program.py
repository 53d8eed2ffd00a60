"""Tapes written out as Python on floats, which is several times faster than numpy on a few numbers.

Only names that are made up here reach the code. Numbers and functions are passed in as values.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from gdtui.optim.formula.tape import Tape

_SIGNS: dict[object, str] = {operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/"}
# These give numpy's very bits, but raise where numpy would give NaN or infinity. So does "/".
_ON_FLOATS: dict[object, Callable[..., float]] = {np.sqrt: math.sqrt, operator.pow: math.pow, abs: abs}
OUT_OF_RANGE = (ArithmeticError, ValueError)


class Program:
    """Straight lines of arithmetic, in which nothing is computed twice."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._values: dict[str, object] = {"float": float}
        self._names: dict[object, str] = {}  # of each function, and of each expression so far

    def include(self, tape: Tape, inputs: Sequence[str]) -> list[str]:
        """Adds the lines of a tape whose variables have these names. Returns the names of its results."""
        slots = [*inputs, *(self._name_of(number.hex(), number) for number in tape.numbers)]
        for compute, a, b in tape.steps:
            slots.append(self.computed(compute, [slots[a]] if b < 0 else [slots[a], slots[b]]))
        return [slots[slot] for slot in tape.results]

    def computed(self, compute: Callable[..., Any], arguments: Sequence[str]) -> str:
        """The name of an operation's result."""
        if compute in _SIGNS:
            expression = f" {_SIGNS[compute]} ".join(arguments)
        elif compute in _ON_FLOATS:
            expression = f"{self._name_of(compute, _ON_FLOATS[compute])}({', '.join(arguments)})"
        else:
            expression = f"float({self._name_of(compute, compute)}({', '.join(arguments)}))"
        if expression not in self._names:
            self._names[expression] = f"x{len(self.lines)}"
            self.lines.append(f"{self._names[expression]} = {expression}")
        return self._names[expression]

    def function(self, source: str, name: str) -> Callable[..., Any]:
        """The function of this name in some source, which holds the lines."""
        scope: dict[str, Any] = dict(self._values)
        exec(_compiled(source), scope)
        found: Callable[..., Any] = scope[name]
        return found

    def _name_of(self, key: object, value: object) -> str:
        if key not in self._names:
            self._names[key] = f"c{len(self._values)}"
            self._values[self._names[key]] = value
        return self._names[key]


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    """Runs that differ only in their numbers have the same source."""
    return compile(source, "<gdtui steps>", "exec")
