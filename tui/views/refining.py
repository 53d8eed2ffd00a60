"""Fills a map of runs in from coarse to fine, in the background."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Matrix
from gdtui.optim.progress import Progress
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session

# The first pass has at most so many runs, and this share of those that can be afforded.
_FIRST_RUNS, _FIRST_SHARE = 400, 1 / 12
# A pass has three times the runs of all before it. None follows one that took this many seconds, as where
# each run ends at a point of its own and needs a verdict of its own.
_SLOW_PASS = 1.5


class MapRequest(NamedTuple):
    key: object  # all that the answers depend on
    subject: object  # a map of the same subject is worth showing until this one is there
    shape: tuple[int, int]
    affordable: int  # runs
    is_whole: bool  # every run is wanted, whatever it costs
    is_quick: bool  # its runs go together
    # From the rows and the columns of some places, to a row of numbers for each.
    work: Callable[[Indices, Indices, Progress], Matrix]

    def runs_at(self, stride: int) -> int:
        return math.prod(math.ceil(size / stride) for size in self.shape)

    @property
    def first_stride(self) -> int:
        return max(self.last_stride, self._least_stride(min(_FIRST_RUNS, _FIRST_SHARE * self.affordable)))

    @property
    def last_stride(self) -> int:
        return 1 if self.is_whole else self._least_stride(self.affordable)

    def _least_stride(self, most_runs: float) -> int:
        return next(1 << power for power in range(32) if self.runs_at(1 << power) <= most_runs)


class Map(NamedTuple):
    request: MapRequest
    stride: int  # a run was made in every so many rows and columns
    answers: Matrix  # by the row and the column of each such run
    is_final: bool

    def standing_for(self, axis: int, count: int) -> Indices:
        """For each of so many places spread along an axis, the nearest row or column of the answers."""
        places = ((np.arange(count) + 0.5) * self.request.shape[axis] / count).astype(np.intp)
        nearest: Indices = np.minimum(
            (places + self.stride // 2) // self.stride, self.answers.shape[axis] - 1
        )
        return nearest

    def spread(self, values: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
        """Something that is known for each answer, at each place of a picture."""
        return values[np.ix_(self.standing_for(0, rows), self.standing_for(1, columns))]


class Refiner:
    def __init__(self, name: str) -> None:
        self._name = name
        self._begun: MapRequest | None = None  # whose first pass is under way
        self._shown: Map | None = None

    def best_so_far(self, request: MapRequest, session: Session) -> Map:
        """It may answer an earlier request on the same subject. Raises Pending if there is none."""
        begun = self._begun
        if self._shown and self._shown.request.subject != request.subject:
            self._shown = None
        try:
            # A slider that is held outruns the first pass, which must finish if the map is to follow.
            if begun and begun.is_quick and begun.key != request.key and begun.subject == request.subject:
                with suppress(InputError):
                    self._shown = self._pass(begun, None, session)
            if not self._shown or self._shown.request.key != request.key:
                self._begun = request
                self._shown = self._pass(request, None, session)
            self._begun = None
            while not self._shown.is_final:
                self._shown = self._pass(request, self._shown, session)
        except Pending:
            if not self._shown or session.jobs.is_cancelled((self._name, session.problem)):
                raise
        return self._shown

    def _pass(self, request: MapRequest, coarser: Map | None, session: Session) -> Map:
        stride = coarser.stride // 2 if coarser else request.first_stride
        work = partial(_refined, request, stride, coarser)
        return session.ask(self._name, session.problem, (request.key, stride), work, math.inf, self._name)


def _refined(request: MapRequest, stride: int, coarser: Map | None, progress: Progress) -> Map:
    """Only the runs that the coarser map lacks are made."""
    is_new = np.ones([math.ceil(size / stride) for size in request.shape], bool)
    if coarser:
        is_new[::2, ::2] = False
    rows, columns = np.nonzero(is_new)
    made, began = is_new.size - len(rows), thread_time()

    def report(share: float) -> None:
        progress((made + share * len(rows)) / request.runs_at(request.last_stride))

    found = request.work(rows * stride, columns * stride, report)
    answers = np.empty((*is_new.shape, found.shape[1]))
    answers[is_new] = found
    if coarser:
        answers[::2, ::2] = coarser.answers
    is_slow = not request.is_whole and thread_time() - began > _SLOW_PASS
    return Map(request, stride, answers, is_final=is_slow or stride == request.last_stride)
