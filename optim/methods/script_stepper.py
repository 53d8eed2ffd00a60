"""Takes the steps of a user's optimizer."""

import math
import pickle
import weakref

import numpy as np

from gdtui.optim.hosting import process
from gdtui.optim.hosting.process import Overrun, Process, ScriptError
from gdtui.optim.linalg import MAX_DENSE, Matrix, Vector
from gdtui.optim.methods.method import Note
from gdtui.optim.methods.script import HOST, Script
from gdtui.optim.methods.stage import Stage, usual_name
from gdtui.optim.methods.stepper import Halt, Move, Stepper, Work
from gdtui.optim.problems.objective import Failure, Objective


class _Life:
    """The memory of a user's optimizer. The real state stays in its process; this holds pictures of it."""

    def __init__(self, script: Script, seed: int) -> None:
        self.process = Process.borrow(HOST, script.name)
        self.pictures: list[bytes] = []
        weakref.finalize(self, self.process.give_back)
        arguments = script.name, script.source, script.neighbours, seed
        self.process.call(script.name, process.LOAD_SECONDS, "load", *arguments)


class _Services:
    """The functions that the file may call in one step, with a count of each."""

    def __init__(self, problem: Objective) -> None:
        self._problem = problem
        self.losses = self.gradients = self.hessians = 0

    def loss(self, w: Vector) -> float:
        self.losses += 1
        return self._problem.loss_at(w)

    def gradient(self, w: Vector) -> Vector:
        self.gradients += 1
        return self._problem.gradient_at(w)

    def hessian(self, w: Vector) -> Matrix:
        if self._problem.dimension > MAX_DENSE:
            raise Failure(f"the Hessian is refused above {MAX_DENSE:,} weights")
        self.hessians += 1
        return self._problem.hessian(w)


class ScriptStepper(Stepper):
    replays = False  # the file may keep state anywhere, so each step is taken once

    def __init__(self, stage: Stage, script: Script, problem: Objective, seed: int) -> None:
        super().__init__(stage, problem)
        self._script, self._seed = script, seed
        self._settings = {p.name: self.values[p.name] for p in script.own if stage.text(p.name)}
        rates = [self.values[p.name] for p in script.own if usual_name(p.name) == "lr"]
        self.lr = float(rates[0]) if rates and isinstance(rates[0], int | float) else math.nan
        # A file with a parameter of that name has it for its own use.
        if not any(p.name in ("batch", "sampling") for p in script.own):
            self.begin_batches(seed)

    def step(self, w: Vector, loss: float, g: Vector, t: int, memory: _Life | None, note: Note) -> Move:
        name, services, rows = self._script.name, _Services(self.problem), self.problem.rows
        if self.batches:
            g, rows = self.sample(w, t, note)
        serve = {"loss": services.loss, "gradient": services.gradient, "hessian": services.hessian}
        try:
            life = memory or _Life(self._script, self._seed)
            arguments = w, g, t, self._settings
            point, picture = life.process.call(name, process.CALL_SECONDS, "step", *arguments, serve=serve)
        except ScriptError as error:
            raise Halt("failed", f"{error} (at t = {t}).", isinstance(error, Overrun)) from None
        life.pictures.append(picture)
        rows += (services.losses + services.gradients) * self.problem.rows
        work = Work(services.losses, 1 + services.gradients, services.hessians, rows)
        return point, point - w, self.lr, life, work

    def recall(self, w: Vector, memory: _Life, t: int, note: Note) -> None:
        """Notes the state as it was after step t."""
        if self.batches:
            self.sample(w, t, note)
        for key, value in pickle.loads(memory.pictures[t - 1]):
            note(f"state[{key!r}]", "", value if isinstance(value, str | float) else np.array(value))
