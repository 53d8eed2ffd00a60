"""What follows a finding: a cause that was measured, a change that worked in a trial, and their words."""

import shlex
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gdtui.optim.wording import brief, counted, digits_apart

# New values by name. An empty text restores the default.
Changes = Mapping[str, str]
# The names that belong to the whole scene. Any other is a parameter of the stage.
OPTIMIZER, MORE = "optimizer", "more"  # the value of MORE is "steps" or "passes"
SCENE_SETTINGS = ("start", "tol", "l2", "no-standardize")
# Spells changes as an instruction.
Phrasing = Callable[[Changes], str]


class Remedy(NamedTuple):
    """Changes, and where a trial run with them ended."""

    changes: Changes
    loss: float
    steps: int


class Advice(NamedTuple):
    cause: str = ""  # a sentence
    remedy: Remedy | None = None

    def sentences(self, phrase: Phrasing, own_loss: float) -> list[str]:
        """`own_loss` is that of the run that it is about."""
        said = [self.cause] if self.cause else []
        if self.remedy:
            changes, loss, steps = self.remedy
            instruction = phrase(changes)
            reached = brief(loss, digits_apart(loss, own_loss, 4))
            result = f"a trial got to loss {reached} in {counted(steps, 'step')}"
            said.append(f"{instruction[0].upper()}{instruction[1:]}: {result}.")
        return said


def as_options(changes: Changes) -> str:
    if MORE in changes:
        return f"allow more {changes[MORE]}"
    rest, parts = dict(changes), []
    if rest.pop("no-standardize", None) is not None:
        parts.append("leave out --no-standardize or --raw")
    options = [f"-o {shlex.quote(rest.pop(OPTIMIZER))}"] if OPTIMIZER in rest else []
    options += [f"--{name} {rest.pop(name)}" for name in SCENE_SETTINGS if name in rest]
    if options:
        parts.append(f"use {' '.join(options)}")
    for name, value in rest.items():
        parts.append(f"set {name}={value}" if value else f"leave out {name}")
    return " and ".join(parts)
