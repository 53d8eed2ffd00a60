"""A change that would help a run, and how the command line spells it."""

import shlex
from collections.abc import Callable, Mapping
from typing import NamedTuple

# Names in `Remedy.changes` that belong to the whole scene. Any other is a parameter of the stage.
OPTIMIZER, MORE_STEPS = "optimizer", "more steps"
SCENE_SETTINGS = ("start", "tol", "l2", "no-standardize")


class Remedy(NamedTuple):
    cause: str
    changes: Mapping[str, str] = {}  # by name, if any are known. An empty text restores the default
    is_sure: bool = True  # False if it could not be tried out


# Spells the changes of a remedy as an instruction.
Phrasing = Callable[[Remedy], str]


def as_options(remedy: Remedy) -> str:
    changes = dict(remedy.changes)
    if MORE_STEPS in changes:
        return f"allow more {changes[MORE_STEPS]}"
    parts = []
    if changes.pop("no-standardize", None) is not None:
        parts.append("standardize, by leaving out --no-standardize or --raw")
    options = [f"-o {shlex.quote(changes.pop(OPTIMIZER))}"] if OPTIMIZER in changes else []
    options += [f"--{name} {changes.pop(name)}" for name in SCENE_SETTINGS if name in changes]
    if options:
        parts.append(f"use {' '.join(options)}")
    for name, value in changes.items():
        parts.append(f"set {name}={value}" if value else f"leave out {name}")
    return " and ".join(parts)


def sentence(remedy: Remedy, phrase: Phrasing) -> str:
    instruction = phrase(remedy) if remedy.changes else ""
    if instruction and not remedy.is_sure:
        instruction = f"it may help to {instruction}"
    text = "; ".join(filter(None, [remedy.cause, instruction]))
    if not text:
        return ""
    # η and δ keep their case.
    return f"{text[0].upper() if text[0].isascii() else text[0]}{text[1:]}."
