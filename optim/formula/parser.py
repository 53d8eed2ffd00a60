"""Reads a formula into an expression.

sum     = product {(+|-) product}
product = signed {(*|/) signed | power}       juxtaposition binds like *
signed  = {+|-} power                         so -x^2 is -(x^2)
power   = atom [^ signed]
atom    = number | variable | (sum) | |sum| | √signed | function argument
"""

import math
import re
from typing import NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.formula.expression import OPERATIONS, Expr, apply, number
from gdtui.optim.formula.tokens import Mistake, Token, tokenize
from gdtui.optim.wording import quoted

MAX_DEPTH = 60
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}


class Formula(NamedTuple):
    root: Expr
    variables: tuple[str, ...]  # in natural order: x before y, w2 before w10


def parse(text: str) -> Formula:
    reader = _Reader(text)
    root = reader.sum()
    if reader.next.kind != "end":
        hint = " (decimals take a point)" if reader.next.kind == "," else ""
        raise reader.mistake(f"'{reader.next.kind}' is out of place{hint}")
    names = {token.name for token in reader.tokens if token.kind == "variable"}
    return Formula(root, tuple(sorted(names, key=_natural)))


def constant(text: str) -> float:
    """The value of a formula with no variables, such as 2*sqrt(2)."""
    value = parse(text).root.value
    if value is None:
        raise InputError(f"{quoted(text)} is not a number")
    return value


def split_commas(text: str) -> list[str]:
    """The parts between those commas that are outside brackets."""
    parts, depth, begin = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            parts.append(text[begin:at])
            begin = at + 1
    return [part.strip() for part in [*parts, text[begin:]]]


def _natural(name: str) -> tuple[str, int, str]:
    return re.sub(r"\d", "", name).casefold(), int(re.sub(r"\D", "", name) or -1), name


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, tokenize(text)
        self.position = self.depth = 0
        self.awaited = ""  # the bracket that would close the innermost group

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *kinds: str) -> Token | None:
        token = self.next
        if token.kind not in kinds:
            return None
        self.position += 1
        return token

    def mistake(self, cause: str, token: Token | None = None) -> InputError:
        return Mistake.at(self.text, (token or self.next).at, cause)

    def finite(self, part: Expr, token: Token) -> Expr:
        if part.value is not None and not math.isfinite(part.value):
            raise self.mistake("this part is undefined or too large", token)
        return part

    def sum(self) -> Expr:
        total = self.product()
        while sign := self.take("+", "-"):
            total = self.finite(apply(sign.kind, total, self.product()), sign)
        return total

    def product(self) -> Expr:
        total = self.signed()
        while True:
            token = self.next
            if self.take("*", "/"):
                total = self.finite(apply(token.kind, total, self.signed()), token)
            elif self.factor_follows():
                total = self.finite(apply("*", total, self.power()), token)
            else:
                return total

    def factor_follows(self) -> bool:
        token, before = self.next, self.tokens[self.position - 1]
        if token.kind == before.kind == "number" and token.name and before.name:
            raise self.mistake("two numbers need a sign between them")
        return token.kind in ("number", "variable", "function", "√", *_CLOSERS) and token.kind != self.awaited

    def signed(self) -> Expr:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign.kind == "-"
        value = self.power()
        return apply("*", number(-1), value) if negative else value

    def power(self) -> Expr:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.mistake(f"the formula nests deeper than the limit of {MAX_DEPTH}")
        value = self.atom()
        if sign := self.take("^"):
            value = self.finite(apply("^", value, self.signed()), sign)
        self.depth -= 1
        return value

    def atom(self) -> Expr:
        token = self.next
        if self.take("number"):
            return self.finite(number(token.value), token)
        if self.take("variable"):
            return Expr(token.name)
        if self.take("√"):
            return self.finite(apply("sqrt", self.signed()), token)
        if self.take("function"):
            return self.finite(self.call(token), token)
        if token.kind in _CLOSERS:
            return self.group(1)[0]
        raise self.mistake("a number or a variable is missing")

    def group(self, count: int) -> list[Expr]:
        """`count` expressions in brackets, with commas between them."""
        opener, outer = self.next, self.awaited
        self.position += 1
        self.awaited = _CLOSERS[opener.kind]
        parts = [self.sum()]
        while self.take(","):
            parts.append(self.sum())
        if not self.take(self.awaited):
            raise self.mistake(f"'{opener.kind}' is never closed by '{self.awaited}'", opener)
        if len(parts) != count:
            raise self.mistake(f"these brackets should hold {count}, not {len(parts)} values", opener)
        self.awaited = outer
        return [apply("abs", part) for part in parts] if opener.kind == "|" else parts

    def call(self, function: Token) -> Expr:
        """sin(x), sin 2x or sin² x. Without brackets the argument ends at a sign or another function."""
        exponent = self.take("number") if self.take("^") else Token("number", 0, value=1)
        if exponent is None or exponent.value <= 0:
            raise self.mistake(f"write a power after the brackets, as in {function.name}(x)^2", function)
        count = len(OPERATIONS[function.name].slopes)
        if self.next.kind in _CLOSERS:
            args = self.group(count)
        elif count > 1:
            raise self.mistake(f"write {function.name}(a, b)", function)
        else:
            args = [self.signed()]
            while self.next.kind in ("number", "variable") and self.factor_follows():
                args = [apply("*", args[0], self.power())]
        return apply(function.name, *args) ** number(exponent.value)
