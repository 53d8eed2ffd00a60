"""Writes an expression as text that the parser reads back."""

from typing import NamedTuple

from gdtui.optim.formula.expression import Expr, in_order
from gdtui.optim.wording import brief

# Shared parts are written out each time they are used, so a derivative's text can outgrow any screen.
MAX_LENGTH = 2000
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
# Most fonts have these. Any other power is written with ^.
_RAISED = {"2": "²", "3": "³", "4": "⁴"}


class _Text(NamedTuple):
    text: str
    binding: int

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def written(root: Expr, most: int = MAX_LENGTH, digits: int = 10) -> str:
    texts: dict[Expr, _Text] = {}
    for part in in_order([root]):
        texts[part] = _write(part, [texts[arg] for arg in part.args], digits)
        if len(texts[part].text) > most:
            return f"(more than {most:,} characters)"
    return texts[root].text


def as_understood(typed: Expr) -> str:
    """What a user typed, in full. It has no shared parts, so it grows only by its brackets and spaces."""
    return written(typed, most=10 * MAX_LENGTH, digits=15)


def _write(part: Expr, args: list[_Text], digits: int) -> _Text:
    if part.value is not None:
        return _Text(brief(part.value, digits), _ATOM if part.value >= 0 else _PRODUCT)
    if not args:
        return _Text(part.name, _ATOM)
    if part.name.isalnum():
        return _Text(f"{part.name}({', '.join(arg.text for arg in args)})", _ATOM)
    a, b = args
    if part.name == "^" and b.text in _RAISED:
        return _Text(f"{a.within(_ATOM)}{_RAISED[b.text]}", _POWER)
    if part.name == "^":
        return _Text(f"{a.within(_ATOM)}^{b.within(_ATOM)}", _POWER)
    if part.name == "/":
        return _Text(f"{a.within(_PRODUCT)}/{b.within(_POWER)}", _PRODUCT)
    if part.name == "+":
        return _Text(f"{a.text} - {b.text[1:]}" if b.text[0] == "-" else f"{a.text} + {b.text}", _SUM)
    right = b.within(_POWER if b.text[0] == "-" else _PRODUCT)
    if part.name == "-":
        return _Text(f"{a.text} - {right}", _SUM)
    if a.text == "-1":
        return _Text(f"-{right}", _PRODUCT)
    # Neither a quotient nor a power may seem to take in the factor after it.
    left = f"({a.text})" if part.args[0].name == "/" else a.within(_PRODUCT)
    is_coefficient = part.args[0].value is not None and not right[0].isdigit()
    return _Text(f"{left}{' ' if is_coefficient else '·'}{right}", _PRODUCT)
