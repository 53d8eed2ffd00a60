"""A user's optimizer: a Python file with a function step(w, g, state, ...)."""

import math
import os
import pickle
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from gdtui.optim.data.text import read_small
from gdtui.optim.errors import InputError
from gdtui.optim.formula.parser import constant
from gdtui.optim.linalg import MAX_DENSE, Matrix, Vector
from gdtui.optim.methods.method import Note
from gdtui.optim.methods.parameters import NUMBER, STEPS, TEXT, UNTIL, Kind, Parameter
from gdtui.optim.methods.script_process import Overrun, Process, ScriptError
from gdtui.optim.methods.stages import Stage, usual_name
from gdtui.optim.methods.stepper import Halt, Move, Stepper
from gdtui.optim.problems.objective import Objective

LOAD_SECONDS = 10  # imports can be slow
STEP_SECONDS = 5

_SWITCH = Kind("true or false", lambda text: text.lower() == "true", ("false", "true", "False", "True"))
# A default of 1 may be a count or a rate, so a whole number stays whole and any other is allowed.
_WHOLE_IF_IT_IS = Kind(
    "a number", lambda text: int(value) if (value := constant(text)).is_integer() else value
)
_KINDS = {bool: _SWITCH, int: _WHOLE_IF_IT_IS, str: TEXT}


@dataclass(frozen=True)
class Script:
    """The file as it was when it was read, so that an edit cannot change a run halfway."""

    name: str
    source: str
    neighbours: Mapping[str, bytes] = field(compare=False)  # the files beside it that it imports, by path
    own: tuple[Parameter, ...] = field(compare=False)

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {p.name: p for p in (*self.own, STEPS, UNTIL)}


def load_script(name: str) -> Script:
    source = read_small(Path(os.path.expanduser(name)))
    process = Process.borrow()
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


class _Life:
    """The memory of a user's optimizer. The real state stays in its process; this holds pictures of it."""

    def __init__(self, script: Script, seed: int) -> None:
        self.process = Process.borrow()
        self.pictures: list[bytes] = []
        weakref.finalize(self, self.process.give_back)
        self.process.call(
            script.name, LOAD_SECONDS, "load", script.name, script.source, script.neighbours, seed
        )


class ScriptStepper(Stepper):
    replays = False  # the file may keep state anywhere, so each step is taken once

    def __init__(self, stage: Stage, script: Script, problem: Objective, seed: int) -> None:
        super().__init__(stage, problem)
        self._script, self._seed = script, seed
        self._settings = {p.name: self.values[p.name] for p in script.own if stage.text(p.name)}
        rates = [self.values[p.name] for p in script.own if usual_name(p.name) == "lr"]
        self.lr = float(rates[0]) if rates and isinstance(rates[0], int | float) else math.nan

    def step(self, w: Vector, loss: float, g: Vector, t: int, memory: _Life | None, note: Note) -> Move:
        name, problem = self._script.name, self.problem
        counts = [0, 1, 0]

        def counted(index: int, point: Vector) -> float | Vector | Matrix:
            counts[index] += 1
            if index < 2:
                return problem.evaluate(point)[index]
            if problem.dimension > MAX_DENSE:
                life.process.end()
                raise ScriptError(f"{name}: the Hessian is refused above {MAX_DENSE:,} weights")
            return problem.hessian(point)

        serve = {key: partial(counted, i) for i, key in enumerate(("loss", "gradient", "hessian"))}
        try:
            life = memory or _Life(self._script, self._seed)
            point, picture = life.process.call(
                name, STEP_SECONDS, "step", w, g, t, self._settings, serve=serve
            )
        except ScriptError as error:
            raise Halt("failed", f"{error} (at t = {t}).", isinstance(error, Overrun)) from None
        life.pictures.append(picture)
        work = (counts[0], counts[1], counts[2], (counts[0] + counts[1]) * problem.rows)
        return point, point - w, self.lr, life, work

    def recall(self, memory: _Life, t: int, note: Note) -> None:
        """Notes the state as it was after step t."""
        for key, value in pickle.loads(memory.pictures[t - 1]):
            note(f"state[{key!r}]", "", value if isinstance(value, str | float) else np.array(value))
