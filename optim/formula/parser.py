"""Reads a formula into an expression.

sum     = product {(+|-) product}
product = signed {(*|/) signed | power}       juxtaposition binds like *
signed  = {+|-} power                         so -x^2 is -(x^2)
power   = atom [^ signed]
atom    = number | variable | (sum) | |sum| | √signed | \\frac atom atom | function argument
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.formula.expression import OPERATIONS, Expr, apply, number
from gdtui.optim.formula.slips import checked
from gdtui.optim.formula.tokens import CONSTANTS, LOST_POWER, Mistake, Token, tokenize
from gdtui.optim.wording import quoted

MAX_DEPTH = 60
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_ROOTS = {"√": "sqrt", "∛": "cbrt"}


class Formula(NamedTuple):
    root: Expr
    variables: tuple[str, ...]  # as declared, or in natural order: x before y, w2 before w10
    typed: Expr  # the same, with nothing worked out or rewritten, to show how it was understood


class _Part(NamedTuple):
    value: Expr
    typed: Expr


def parse(text: str) -> Formula:
    reader = _Reader(text)
    root = reader.sum()
    if reader.next.kind != "end":
        hint = " (decimals take a point)" if reader.next.kind == "," else ""
        raise reader.mistake(f"'{reader.next.kind}' is out of place{hint}")
    names = {token.name for token in reader.tokens if token.kind == "variable"}
    places = {name: place for place, name in enumerate(reader.declared)}
    ordered = sorted(names, key=lambda name: (places.get(name, places.get(_stem(name), 0)), _natural(name)))
    return Formula(root.value, tuple(ordered), root.typed)


@lru_cache(maxsize=1024)  # a sweep reads each value again with every run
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


def _stem(name: str) -> str:
    return re.sub(r"\d", "", name)


def _natural(name: str) -> tuple[str, int, str]:
    return _stem(name).casefold(), int(re.sub(r"\D", "", name) or -1), name


class _Reader:
    def __init__(self, text: str) -> None:
        tokens, self.declared = tokenize(text)
        self.text, self.tokens = text, checked(text, tokens, self.declared)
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

    def build(self, name: str, token: Token, *args: _Part) -> _Part:
        value = apply(name, *(arg.value for arg in args))
        return self.finite(_Part(value, Expr(name, tuple(arg.typed for arg in args))), token)

    def finite(self, part: _Part, token: Token) -> _Part:
        if part.value.value is not None and not math.isfinite(part.value.value):
            raise self.mistake("this part is undefined or too large", token)
        return part

    def sum(self) -> _Part:
        total = self.product()
        while sign := self.take("+", "-"):
            total = self.build(sign.kind, sign, total, self.product())
        return total

    def product(self) -> _Part:
        total = self.signed()
        while True:
            token = self.next
            if self.take("*", "/"):
                total = self.build(token.kind, token, total, self.signed())
            elif self.factor_follows():
                total = self.build("*", token, total, self.power())
            else:
                return total

    def factor_follows(self) -> bool:
        token, before = self.next, self.tokens[self.position - 1]
        if _is_figure(token) and _is_figure(before):
            raise self.mistake("two numbers need a sign between them")
        if before.kind in ("variable", ")", "]", "|") and token.kind == "number" and token.name.isdigit():
            raise self.mistake(f"{LOST_POWER}, or * before a factor")
        if token.kind == self.awaited:
            return False
        return token.kind in ("number", "variable", "function", "frac", *_ROOTS, *_CLOSERS)

    def signed(self) -> _Part:
        negative, token = False, self.next
        while sign := self.take("+", "-"):
            negative ^= sign.kind == "-"
        value = self.power()
        return self.build("*", token, _plain(-1), value) if negative else value

    def power(self) -> _Part:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.mistake(f"the formula nests deeper than the limit of {MAX_DEPTH}")
        value = self.atom()
        if sign := self.take("^"):
            value = self.build("^", sign, value, self.signed())
        self.depth -= 1
        return value

    def atom(self) -> _Part:
        token = self.next
        if self.take("number"):
            typed = number(token.value) if _is_figure(token) else Expr(token.name)
            return self.finite(_Part(number(token.value), typed), token)
        if self.take("variable"):
            return _Part(Expr(token.name), Expr(token.name))
        if self.take(*_ROOTS):
            return self.build(_ROOTS[token.kind], token, self.signed())
        if self.take("frac"):
            return self.build("/", token, self.latex_argument(), self.latex_argument())
        if self.take("function"):
            return self.call(token)
        if token.kind in _CLOSERS:
            return self.group(1)[0]
        raise self.mistake("a number or a variable is missing")

    def latex_argument(self) -> _Part:
        """What is in braces, or else one letter or one digit, as in \\frac12."""
        token = self.next
        if token.kind == "number" and token.name.isdigit() and len(token.name) > 1:
            rest = token.name[1:]
            self.tokens[self.position] = Token("number", token.at + 1, rest, float(rest))
            return _plain(int(token.name[0]))
        if token.kind not in ("{", "number", "variable"):
            raise self.mistake("write \\frac{a}{b}")
        return self.atom()

    def group(self, count: int) -> list[_Part]:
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
        return [self.build("abs", opener, part) for part in parts] if opener.kind == "|" else parts

    def call(self, function: Token) -> _Part:
        """sin(x), sin 2x or sin² x. Without brackets the argument ends at a sign or another function."""
        name = "pow" if function.name == "^" else function.name
        exponent = None
        if self.take("^"):
            exponent = self.atom() if self.next.kind in ("number", "{") else _plain(0)
            if not (exponent.value.value or 0) > 0:
                raise self.mistake(f"write {name}(x)^2 for a power, or a{name}(x) for an inverse", function)
        count, opener = len(OPERATIONS[function.name].slopes), self.next
        if opener.kind in _CLOSERS:
            args = self.group(count)
        elif count > 1:
            raise self.mistake(f"write {name}(a, b)", function)
        else:
            args = [self.signed()]
            while self.next.kind in ("number", "variable") and self.factor_follows():
                args = [self.build("*", function, args[0], self.power())]
            if args[0].value.value is not None and self.next.kind == "(":
                raise self.mistake(f"put brackets around the whole argument of {name}", function)
        if (name, opener.kind, self.next.kind) == ("sqrt", "[", "{"):  # LaTeX's \sqrt[3]{x}
            return self.root(function, args[0], self.atom())
        result = self.build(function.name, function, *args)
        return result if exponent is None else self.build("^", function, result, exponent)

    def root(self, token: Token, degree: _Part, under: _Part) -> _Part:
        if degree.value.value == 3:
            return self.build("cbrt", token, under)
        return self.build("^", token, under, self.build("/", token, _plain(1), degree))


def _plain(value: float) -> _Part:
    return _Part(number(value), number(value))


def _is_figure(token: Token) -> bool:
    """Whether it is a number in digits, and not one with a name."""
    return token.kind == "number" and token.name not in CONSTANTS
