"""Calls a rule once on symbols, to learn whether it treats each weight alike and by itself.

If it does, it can run on plain floats, or on many runs at once. A rule that does anything else to a symbol,
such as a dot product or a comparison, raises an error here, and runs on the plain loop.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gdtui.optim.formula.expression import OPERATIONS, Expr, in_order, number
from gdtui.optim.formula.tape import Tape
from gdtui.optim.linalg import Solution, solve
from gdtui.optim.methods.method import Here, silent

_OPERATION_OF: dict[object, str] = {np.add: "+", np.subtract: "-", np.multiply: "*", np.divide: "/"}
_OPERATION_OF |= {np.absolute: "abs"} | {each.compute: name for name, each in OPERATIONS.items()}
_SOLVED = "solved"


class TracedRule(NamedTuple):
    # From t, η, and one weight's w, g and parts of the memory, to its s and the new parts. None if the rule
    # also solves with the Hessian, which ties the weights together.
    tape: Tape | None


class _Symbol(np.lib.mixins.NDArrayOperatorsMixin):
    """A whole vector or, like t and η, one number for all weights."""

    def __init__(self, expression: Expr, is_vector: bool) -> None:
        self.expression, self.is_vector = expression, is_vector

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.negative:
            ufunc, inputs = np.multiply, (-1.0, *inputs)
        if method != "__call__" or options or ufunc not in _OPERATION_OF:
            return NotImplemented
        return _applied(_OPERATION_OF[ufunc], *inputs)

    # numpy's power of an array may differ from a float's in its last bit, unless it is a square.
    def __pow__(self, exponent: Any) -> Any:
        power = _applied("^", self, exponent)
        is_square = power.expression.args[1].value == 2
        return power if is_square == power.is_vector else NotImplemented

    def __rpow__(self, base: Any) -> Any:
        return NotImplemented if self.is_vector else _applied("^", base, self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a symbol has no value")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a symbol has no entries")


class _Hessian:
    """All that can be done with it is to solve."""


@solve.register
def _(H: _Hessian, g: Any) -> Solution:
    x: Any = _Symbol(Expr(_SOLVED), is_vector=True)
    unknown: Any = _Hessian()
    return Solution(x, unknown, unknown)


def _applied(name: str, *inputs: Any) -> _Symbol:
    """With no simplifying, which would change the bits."""
    if not all(isinstance(each, _Symbol | int | float) for each in inputs):
        raise TypeError("only numbers go with symbols")
    symbols = [each if isinstance(each, _Symbol) else _Symbol(number(each), False) for each in inputs]
    arguments = tuple(symbol.expression for symbol in symbols)
    return _Symbol(Expr(name, arguments), any(symbol.is_vector for symbol in symbols))


def parts_of(memory: Any) -> tuple[Any, ...]:
    """A rule's memory is None, one value or a tuple of them. This gives a tuple in each case."""
    if memory is None:
        return ()
    return memory if isinstance(memory, tuple) else (memory,)


def shaped_like(memory: Any, parts: list[Any]) -> Any:
    """The reverse of `parts_of`."""
    if memory is None:
        return None
    return tuple(parts) if isinstance(memory, tuple) else parts[0]


def trace(rule: Callable[..., Any], memory: Any) -> TracedRule | None:
    """`rule` has its parameters filled in, and `memory` is that before the first step."""
    if not all(isinstance(part, float) for part in parts_of(memory)):
        return None
    names = ["t", "eta", "w", "g", *(f"memory {place}" for place in range(len(parts_of(memory))))]
    symbols: list[Any] = [_Symbol(Expr(name), is_vector=name not in ("t", "eta")) for name in names]
    t, eta, w, g, *parts = symbols

    def hessian(point: Any) -> Any:
        return _Hessian()

    try:
        s, kept = rule(Here(w, g, t, eta, hessian), shaped_like(memory, parts), silent)
    except (TypeError, AttributeError, ValueError, IndexError):
        return None
    results = [s, *parts_of(kept)]
    are_vectors = all(isinstance(each, _Symbol) and each.is_vector for each in results)
    if not are_vectors or len(parts_of(kept)) != len(parts):
        return None
    roots = [each.expression for each in results]
    solves = any(part.name == _SOLVED for part in in_order(roots))
    return TracedRule(None if solves else Tape(roots, names))
