"""A user's Python file as the problem. It defines `start` and `loss(w)`, and perhaps the derivatives."""

import os
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from gdtui.optim.data.dataset import MAX_COLUMNS
from gdtui.optim.data.text import read_small
from gdtui.optim.errors import InputError
from gdtui.optim.hosting import process
from gdtui.optim.hosting.process import Overrun, Process, ScriptError
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Failure, Objective
from gdtui.optim.progress import stop_if_cancelled

# The microseconds that a question and its answer spend on their way.
_TRIP_COST = 100
# So many points go in one question, which must be answered in time.
_POINTS_A_TRIP = 50


class FileLoss(Objective):
    is_users_code = True

    def __init__(self, name: str, seed: int) -> None:
        source = read_small(Path(os.path.expanduser(name)))
        self._process = Process(Path(__file__).with_name("file_host.py"))
        weakref.finalize(self, self._process.end)
        self._lock = threading.Lock()  # the pipe takes one question at a time
        self._fatal: Failure | None = None
        try:
            found = self._process.call(name, process.LOAD_SECONDS, "load", name, source, seed)
        except ScriptError as error:
            self._process.end()
            raise InputError(str(error)) from None
        self.name, self.start = name, found["start"]
        if len(self.start) > MAX_COLUMNS:
            raise InputError(f"{name} has {len(self.start):,} weights; the limit is {MAX_COLUMNS:,}")
        self.weights = [f"w{i + 1}" for i in range(len(self.start))]
        self.description = (
            f"its loss(w), with {'its gradient' if found['exact'] else 'a gradient by differences'}"
        )
        self.cost, self._hessian_cost = _TRIP_COST + found["cost"], found["hessian_cost"]

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        loss, g = self._ask("evaluate", w)
        return loss, g

    def loss_at(self, w: Vector) -> float:
        return float(self._ask("loss_at", w))

    def hessian(self, w: Vector) -> Matrix:
        return np.asarray(self._ask("hessian", w))

    @property
    def hessian_cost(self) -> float:
        return float(_TRIP_COST + self._hessian_cost)

    def losses(self, points: Matrix) -> Vector:
        firsts = range(0, len(points), _POINTS_A_TRIP)
        return np.concatenate(
            [self._ask("losses", points[first : first + _POINTS_A_TRIP]) for first in firsts]
        )

    def search_starts(self) -> list[Vector]:
        return [self.start]

    def _ask(self, method: str, argument: Any) -> Any:
        stop_if_cancelled()
        with self._lock:
            if self._fatal:
                raise self._fatal
            try:
                return self._process.call(self.name, process.CALL_SECONDS, "call", method, argument)
            except ScriptError as error:
                failure = Failure(str(error))
                failure.timed_out = isinstance(error, Overrun)
                if self._process.has_ended:
                    self._fatal = failure
                raise failure from None
