"""Every option, declared once. The parser, --help, the forms and the shared line are made from this."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from gdtui.optim.data.dataset import NAMES
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.formula.numbers import read_numbers
from gdtui.optim.methods.parameters import MAX_STEPS, SHARED_OPTIONS
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stage import usual_name
from gdtui.optim.parameters import (
    NUMBER,
    SWITCH,
    TEXT,
    Kind,
    Parameter,
    choice,
    whole,
)
from gdtui.optim.wording import exact
from gdtui.tui.state.scene import DEFAULT_SETTINGS, MAX_RUNS

OVERLAYS = {
    "gradient": "an arrow along -g",
    "step": "the next step and its parts",
    "ellipse": "the quadratic model's contour",
}
Y_AXES = ("auto", "linear", "log", "gap", "gradient")
X_AXES = ("steps", "passes", "time")


def _read_point(text: str) -> tuple[float, ...]:
    values = tuple(read_numbers(text))
    if not all(map(math.isfinite, values)):
        raise ValueError(text)
    return values


def _names(valid: str, accepts: Callable[[tuple[str, ...]], bool]) -> Kind:
    def read(text: str) -> tuple[str, ...]:
        names = tuple(name.strip() for name in text.split(","))
        if not accepts(names):
            raise ValueError(text)
        return names

    return Kind(valid, read)


_POINT = Kind("numbers with commas between them, such as 1,-2", _read_point)
_VIEWS = _names("one or two views, such as path,along", lambda names: len(names) <= 2)
_PAIR = _names("two different weights, by name or number", lambda names: len(names) == len({*names}) == 2)
_SHOWN = _names(f"some of {', '.join(OVERLAYS)}", lambda names: {*names} <= {*OVERLAYS})


class Option(NamedTuple):
    name: str
    metavar: str  # empty for a switch
    kind: Kind
    help: str
    commands: str  # those that take it; "app" is gdtui with no command
    default: Any = None  # for an option that is no part of a scene
    repeats: bool = False

    @property
    def adds_up(self) -> bool:
        """Whether it is a list with commas, to which a repeat adds."""
        return self.kind is NAMES

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")

    @property
    def flag(self) -> str:
        return "-o" if self.name == "optimizer" else f"--{self.name}"

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys([self.flag, f"--{self.name}"]))

    @property
    def usual(self) -> Any:
        return DEFAULT_SETTINGS.get(self.field, self.default)

    def read(self, text: str) -> Any:
        return Parameter(self.flag, self.help, self.kind).read(text)


def written(value: Any) -> str:
    """A value as the text that its option reads back exactly."""
    if isinstance(value, tuple):
        return ",".join(map(written, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return exact(value)
    return "" if value is None else str(value)


_ALL, _DRAWN = "app run sweep plot", "app plot"
_DECLARED = [
    Option(
        "optimizer", "OPTIMIZER", TEXT, "name or name:key=value; repeat it for a race", _ALL, repeats=True
    ),
    Option("start", "W", _POINT, "the first point", _ALL),
    Option("at", "N", whole(0, MAX_STEPS), "the step to show", _DRAWN),
    *(
        Option(field.replace("_", "-"), metavar, kind, help, f"{_ALL} practice" if field == "seed" else _ALL)
        for field, (kind, metavar, help) in SHARED_OPTIONS.items()
    ),
    Option(
        "raw",
        "",
        SWITCH,
        "the lecture's formula as written: --sum --no-intercept --no-standardize",
        _ALL,
        False,
    ),
    Option("select", "N", whole(1, MAX_RUNS), "the run whose step is explained", _DRAWN),
    Option("view", "A,B", _VIEWS, "what the chart panes show; see gdtui list", _DRAWN),
    Option(
        "full", "", SWITCH, "give the charts the whole screen, as for a projector", "app plot lesson practice"
    ),
    Option("y-axis", "WHAT", choice(*Y_AXES), "the loss chart's y axis; gap is loss - best known", _DRAWN),
    Option("x-axis", "WHAT", choice(*X_AXES), "the loss chart's x axis, by which runs keep abreast", _DRAWN),
    Option("pair", "A,B", _PAIR, "the two weights to draw, by name or number", _DRAWN),
    Option("show", "A,B", _SHOWN, "overlays on the path chart", _DRAWN),
    Option(
        "vary",
        "KEY=VALUES",
        TEXT,
        "sweep lr=0.1,0.5 or lr=1e-3..2, or l2 or seed; two make a map",
        "app plot sweep",
        repeats=True,
    ),
    Option("target", "LOSS", NUMBER, "a sweep counts the steps to this loss (best + 1e-6)", "app plot sweep"),
    Option(
        "format", "FORMAT", choice("table", "csv", "json"), "how to print", "run sweep check grade", "table"
    ),
    Option("every", "K", whole(1, MAX_STEPS), "print every Kth step, with the first and last", "run"),
    Option("against", "OPTIMIZER", TEXT, "the built-in optimizer to compare with", "check", ""),
    Option("page", "N", whole(1, 10_000), "the page to open (where you left off)", "lesson"),
    Option(
        "record", "FILE", TEXT, "keep the progress in this file (the one in your state folder)", "lesson", ""
    ),
    Option(
        "check", "", SWITCH, "play every solution, and exit with 2 if one misses its goal", "lesson", False
    ),
    Option("out", "FILE", TEXT, "write a figure (.pdf, .png) or the panes (.svg, .txt)", "plot", ""),
    Option("force", "", SWITCH, "replace the file if it exists", "plot", False),
    Option("escaped", "", SWITCH, "this line spells some characters as a URL does", _ALL, False),
    Option("ascii", "", SWITCH, "7-bit output only", f"{_ALL} check lesson list practice grade", False),
]
OPTIONS = {option.field: option for option in _DECLARED}


def options_of(command: str) -> list[Option]:
    return [option for option in _DECLARED if command in option.commands.split()]


def unknown_option(flag: str, command: str) -> InputError:
    flag = flag.partition("=")[0]
    other = OPTIONS.get(flag[2:].replace("-", "_"))
    if other and other.name == flag[2:]:
        takers = [f"gdtui {name}".replace("gdtui app", "the app") for name in other.commands.split()]
        return InputError(f"{flag} does not apply here; it belongs to {', '.join(takers)}")
    if any(usual_name(flag[2:]) in method.parameters for method in METHODS.values()):
        return InputError(f"{flag[2:]} is a parameter of an optimizer, and goes with it, as in -o gd:lr=0.1")
    return unknown("option", flag, [f"--{option.name}" for option in options_of(command)])
