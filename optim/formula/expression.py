"""Expressions, the operations that they are made of, and their exact derivatives."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np


class Expr:
    """A number, a variable, or an operation on other expressions.

    The arithmetic operators simplify as they build, which keeps derivatives short. `apply` does not
    simplify, so what a user typed keeps its domain: 0·log x is still undefined below zero.
    """

    __slots__ = ("args", "name", "value")

    def __init__(self, name: str, args: tuple[Expr, ...] = (), value: float | None = None) -> None:
        self.name, self.args, self.value = name, args, value

    def factored(self) -> tuple[float, Expr | None]:
        """The leading number of a product, and the rest."""
        if self.value is not None:
            return self.value, None
        if self.name == "*" and self.args[0].value is not None:
            return self.args[0].value, self.args[1]
        return 1.0, self

    def __add__(self, other: Expr) -> Expr:
        if self.value == 0 or other.value == 0:
            return other if self.value == 0 else self
        return apply("+", self, other)

    def __sub__(self, other: Expr) -> Expr:
        return self + -other

    def __neg__(self) -> Expr:
        return number(-1) * self

    def __mul__(self, other: Expr) -> Expr:
        (a, left), (b, right) = self.factored(), other.factored()
        rest = _product(left, right) if left and right else left or right
        if rest is None or a * b == 0:
            return number(a * b)
        return rest if a * b == 1 else apply("*", number(a * b), rest)

    def __truediv__(self, other: Expr) -> Expr:
        if self.value == 0 or other.value is not None:
            return self * apply("/", ONE, other)
        factor, rest = self.factored()
        if rest is None:
            return apply("/", self, other)
        return number(factor) * apply("/", rest, other)

    def __pow__(self, other: Expr) -> Expr:
        if other.value in (0, 1):
            return self if other.value else ONE
        return apply("^", self, other)


def _product(left: Expr, right: Expr) -> Expr:
    """x·(1/y) is x/y, whose derivative stays in range where y² would overflow."""
    for factor, other in ((left, right), (right, left)):
        if factor.name == "/" and factor.args[0].value == 1:
            return apply("/", other, factor.args[1])
    return apply("*", left, right)


def number(value: float) -> Expr:
    return Expr("", value=float(value))


ZERO, HALF, ONE, TWO = map(number, (0, 0.5, 1, 2))


def apply(name: str, *args: Expr) -> Expr:
    """An operation on expressions, worked out at once if they are all numbers."""
    if any(arg.value is None for arg in args):
        return _stable_form(name, args) or Expr(name, args)
    with np.errstate(all="ignore"):
        return number(OPERATIONS[name].compute(*(np.float64(arg.value) for arg in args)))


def _stable_form(name: str, args: tuple[Expr, ...]) -> Expr | None:
    """The same function written so that it cannot overflow, for the forms that a logistic loss takes."""
    first, last = args[0], args[-1]
    if name == "^" and first.value == math.e:
        return apply("exp", last)
    if name == "log" and first.name == "sigmoid":
        return -apply("softplus", -first.args[0])
    if last.name != "+":
        return None
    # The rest are of a sum e^a + e^b. If either exponent is a number, a is.
    a, b = map(_exponent, last.args)
    if a is None or b is None:
        return None
    if a.value is None:
        a, b = b, a
    if name == "log":
        return a + apply("softplus", b - a)
    if name == "/" and first.value == 1 and a.value == 0:
        return apply("sigmoid", -b)
    return None


def _exponent(term: Expr) -> Expr | None:
    """The x of a term that is e^x, as 1 is."""
    if term.value == 1:
        return ZERO
    return term.args[0] if term.name == "exp" else None


class Operation(NamedTuple):
    compute: Callable[..., Any]  # on numpy scalars or arrays
    slopes: tuple[Callable[..., Expr], ...]  # one for each argument, from the arguments and the result


def _unary(compute: Callable[..., Any], slope: Callable[[Expr, Expr], Expr]) -> Operation:
    return Operation(compute, (slope,))


def _wins(a: Expr, b: Expr) -> Expr:
    return HALF * (ONE + apply("sign", a - b))


def _erf(x: Any) -> Any:
    """numpy has none."""
    return np.vectorize(math.erf, otypes=[float])(x) if np.ndim(x) else np.float64(math.erf(x))


OPERATIONS: dict[str, Operation] = {
    "+": Operation(operator.add, (lambda a, b, y: ONE, lambda a, b, y: ONE)),
    "-": Operation(operator.sub, (lambda a, b, y: ONE, lambda a, b, y: -ONE)),
    "*": Operation(operator.mul, (lambda a, b, y: b, lambda a, b, y: a)),
    "/": Operation(operator.truediv, (lambda a, b, y: ONE / b, lambda a, b, y: -y / b)),
    "^": Operation(operator.pow, (lambda a, b, y: b * a ** (b - ONE), lambda a, b, y: y * apply("log", a))),
    "max": Operation(np.maximum, (lambda a, b, y: _wins(a, b), lambda a, b, y: _wins(b, a))),
    "min": Operation(np.minimum, (lambda a, b, y: _wins(b, a), lambda a, b, y: _wins(a, b))),
    "exp": _unary(np.exp, lambda x, y: y),
    "log": _unary(np.log, lambda x, y: ONE / x),
    "log2": _unary(np.log2, lambda x, y: number(1 / math.log(2)) / x),
    "log10": _unary(np.log10, lambda x, y: number(1 / math.log(10)) / x),
    "log1p": _unary(np.log1p, lambda x, y: ONE / (ONE + x)),
    "sqrt": _unary(np.sqrt, lambda x, y: HALF / y),
    "square": _unary(np.square, lambda x, y: TWO * x),
    "cbrt": _unary(np.cbrt, lambda x, y: number(1 / 3) / y**TWO),
    "abs": _unary(abs, lambda x, y: apply("sign", x)),
    "sign": _unary(np.sign, lambda x, y: ZERO),
    "sin": _unary(np.sin, lambda x, y: apply("cos", x)),
    "cos": _unary(np.cos, lambda x, y: -apply("sin", x)),
    "tan": _unary(np.tan, lambda x, y: ONE + y**TWO),
    "sec": _unary(lambda x: 1 / np.cos(x), lambda x, y: y * apply("tan", x)),
    "csc": _unary(lambda x: 1 / np.sin(x), lambda x, y: -y * apply("cot", x)),
    "cot": _unary(lambda x: 1 / np.tan(x), lambda x, y: -(ONE + y**TWO)),
    "asin": _unary(np.arcsin, lambda x, y: ONE / apply("sqrt", ONE - x**TWO)),
    "acos": _unary(np.arccos, lambda x, y: -ONE / apply("sqrt", ONE - x**TWO)),
    "atan": _unary(np.arctan, lambda x, y: ONE / (ONE + x**TWO)),
    "sinh": _unary(np.sinh, lambda x, y: apply("cosh", x)),
    "cosh": _unary(np.cosh, lambda x, y: apply("sinh", x)),
    "tanh": _unary(np.tanh, lambda x, y: apply("cosh", x) ** -TWO),
    "asinh": _unary(np.arcsinh, lambda x, y: ONE / apply("cosh", y)),
    "acosh": _unary(np.arccosh, lambda x, y: ONE / apply("sinh", y)),
    "atanh": _unary(np.arctanh, lambda x, y: ONE / (ONE - x**TWO)),
    "erf": _unary(_erf, lambda x, y: number(2 / math.sqrt(math.pi)) * apply("exp", -(x**TWO))),
    "sigmoid": _unary(lambda x: 1 / (1 + np.exp(-x)), lambda x, y: y * apply("sigmoid", -x)),
    "softplus": _unary(
        lambda x: np.log1p(np.exp(-abs(x))) + np.maximum(x, 0), lambda x, y: apply("sigmoid", x)
    ),
    "relu": _unary(lambda x: np.maximum(x, 0), lambda x, y: _wins(x, ZERO)),
    "floor": _unary(np.floor, lambda x, y: ZERO),
    "ceil": _unary(np.ceil, lambda x, y: ZERO),
}


# f(-x) from x, for the two that logistic loss takes so. It saves passes over the array.
MIRRORED: dict[str, Callable[[Any], Any]] = {
    "sigmoid": lambda x: np.reciprocal(1.0 + np.exp(x)),
    "softplus": lambda x: np.log1p(np.exp(-abs(x))) - np.minimum(x, 0.0),
}


def in_order(roots: Iterable[Expr]) -> list[Expr]:
    """Every part of `roots` once, arguments first. A loop, because a long sum is a deep tree."""
    done: dict[Expr, None] = {}
    stack = list(roots)
    while stack:
        waiting = [arg for arg in stack[-1].args if arg not in done]
        if waiting:
            stack += waiting
        else:
            done[stack.pop()] = None
    return list(done)


def substituted(root: Expr, variable: str, value: Expr) -> Expr:
    """With `value` in a variable's place, and its products simplified."""
    new: dict[Expr, Expr] = {}
    for part in in_order([root]):
        args = [new[arg] for arg in part.args]
        if args:
            new[part] = args[0] * args[1] if part.name == "*" else apply(part.name, *args)
        else:
            new[part] = value if part.name == variable else part
    return new[root]


def gradient(root: Expr, variables: Sequence[str]) -> list[Expr]:
    """The derivative by each variable: the chain rule from the top down, in one pass."""
    slopes = {root: ONE}
    totals = dict.fromkeys(variables, ZERO)
    for part in reversed(in_order([root])):
        if part.args:
            for arg, slope in zip(part.args, OPERATIONS[part.name].slopes, strict=True):
                if arg.value is None:
                    slopes[arg] = slopes.get(arg, ZERO) + slopes[part] * slope(*part.args, part)
        elif part.value is None:
            totals[part.name] = totals[part.name] + slopes[part]
    return list(totals.values())
