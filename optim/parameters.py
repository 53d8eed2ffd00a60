"""Parameters. One declaration yields the reader, the range in an error, the help and the form's field."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gdtui.optim import arguments
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.formula.parser import constant
from gdtui.optim.formula.tokens import Mistake
from gdtui.optim.wording import quoted


class Kind(NamedTuple):
    """The values that a parameter may take."""

    valid: str  # in words
    read: Callable[[str], Any]  # raises ValueError for any other text
    choices: Sequence[str] = ()
    whole: bool = False
    accepts: Callable[[float], bool] | None = None  # if it is a kind of number

    def take(self, name: str, value: object) -> Any:
        """A Python caller's value, held to the range that text is."""
        if self.accepts is None:
            text = arguments.text(name, value, self.valid)
            return text and Parameter(name, "", self).read(text)
        number = arguments.number(value)
        if not (math.isfinite(number) and self.accepts(number)):
            raise InputError(f"{name} must be {self.valid}, not {arguments.shown(value)}")
        return int(number) if self.whole else number


class Declared(NamedTuple):
    """An option. As a field's annotation, it yields the flag, its help, the form and Python's check."""

    kind: Kind
    metavar: str  # empty for a switch
    help: str


def declared_in(options: type) -> dict[str, Declared]:
    return {name: hint.__metadata__[0] for name, hint in options.__annotations__.items()}


class Parameter(NamedTuple):
    name: str
    help: str
    kind: Kind
    default: Any = None

    def read(self, text: str) -> Any:
        if self.kind.choices and text not in self.kind.choices:
            raise unknown(f"{self.name} called", text, self.kind.choices)
        try:
            return self.kind.read(text)
        except ValueError as error:
            cause = f" ({error})" if isinstance(error, Mistake) and text and not text.isalpha() else ""
            raise InputError(f"{self.name} must be {self.kind.valid}, not {quoted(text)}{cause}") from None


def real(valid: str, accepts: Callable[[float], bool]) -> Kind:
    def read(text: str) -> float:
        if not accepts(value := constant(text)):
            raise ValueError(text)
        return value

    return Kind(valid, read, accepts=accepts)


def whole(least: int, most: int) -> Kind:
    valid = f"a whole number from {least} to {most:,}"
    as_real = real(valid, lambda value: least <= value <= most and value == int(value))
    return Kind(valid, lambda text: int(as_real.read(text)), whole=True, accepts=as_real.accepts)


def choice(*choices: str) -> Kind:
    return Kind(" or ".join(choices), str, choices)


NUMBER = real("a number", math.isfinite)
POSITIVE = real("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = real("a number, 0 or more", lambda value: value >= 0)
DECAY = real("a number from 0 to below 1", lambda value: 0 <= value < 1)
SHARE = real("a number between 0 and 1", lambda value: 0 < value < 1)
TEXT = Kind("text", str)
SWITCH = Kind("no or yes", lambda text: text == "yes", ("no", "yes"))
