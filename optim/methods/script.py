"""A user's optimizer: a Python file with a function step(w, g, state, ...)."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gdtui.optim.data.text import read_small
from gdtui.optim.errors import InputError
from gdtui.optim.formula.parser import constant
from gdtui.optim.methods.parameters import BATCH, SAMPLING, STEPS, UNTIL
from gdtui.optim.parameters import NUMBER, TEXT, Kind, Parameter

HOST = Path(__file__).with_name("script_host.py")


def _whole_if_it_is(text: str) -> float:
    """A default of 1 may be a count or a rate, so a whole number stays whole and any other is allowed."""
    value = constant(text)
    return int(value) if value.is_integer() else value


_SWITCH = Kind("true or false", lambda text: text.lower() == "true", ("false", "true", "False", "True"))
_KINDS = {bool: _SWITCH, int: Kind("a number", _whole_if_it_is), str: TEXT}


@dataclass(frozen=True)
class Script:
    """The file as it was when it was read, so that an edit cannot change a run halfway."""

    name: str
    source: str
    neighbours: Mapping[str, bytes] = field(compare=False)  # the files beside it that it imports, by path
    own: tuple[Parameter, ...] = field(compare=False)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {p.name: p for p in (BATCH, SAMPLING, *self.own, STEPS, UNTIL)}


def load_script(name: str) -> Script:
    from gdtui.optim.hosting.process import LOAD_SECONDS, Process, ScriptError  # slow, and seldom needed

    source = read_small(Path(os.path.expanduser(name)))
    process = Process.borrow(HOST, name)
    try:
        defaults, neighbours = process.call(name, LOAD_SECONDS, "load", name, source, {}, 0)
    except ScriptError as error:
        raise InputError(str(error)) from None
    finally:
        process.give_back()
    own = [
        Parameter(key, f"a parameter of {name}", _KINDS.get(type(value), NUMBER), value)
        for key, value in defaults.items()
        if key not in ("steps", "until")  # those belong to the stage
    ]
    return Script(name, source, neighbours, tuple(own))
