"""Work that is too slow for a key press: done on a thread, with progress, and open to being cancelled."""

import threading
from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar, cast

import numpy as np

from gdtui.optim.errors import OUT_OF_MEMORY, InputError
from gdtui.optim.progress import Progress, unwatched

T = TypeVar("T")

# Work expected to take fewer microseconds than this is done at once.
QUICK = 12_000
# Seconds that one frame may wait for slower answers.
_PATIENCE = 0.04


class Pending(Exception):
    """The answer is not there yet. The message says so in words fit for a pane."""


class Cancelled(Exception):
    """Unwinds a job from its next report."""


class Job:
    def __init__(self, key: object, label: str) -> None:
        self.key, self.label = key, label
        self.share = 0.0
        self.done = self.cancelled = False
        self.outdated = False
        self.is_awaited = False  # a frame is waiting for it, so it must not be parked
        self.thread: threading.Thread | None = None
        self.value: Any = None
        self.error: BaseException | None = None


class Jobs:
    """Answers, each kept in a slot until that slot is asked a different question."""

    def __init__(self, wake: Callable[[], None] | None = None) -> None:
        """`wake` is called from a job's thread when it ends. Without it, all work is done at once."""
        self._wake = wake
        self._slots: dict[Hashable, Job] = {}
        self._clear = threading.Event()
        self._clear.set()
        self._patient_until = 0.0

    @property
    def running(self) -> list[Job]:
        return [job for job in self._slots.values() if not (job.done or job.cancelled)]

    def ask(
        self, slot: Hashable, key: object, work: Callable[[Progress], T], cost: float, label: str = ""
    ) -> T:
        """The result of `work`, which takes about `cost` microseconds. Raises Pending until it is there."""
        job = self._slots.get(slot)
        if job and not job.done and job.key != key:
            # One thread a slot: a held key must not pile them up.
            job.cancelled = job.outdated = True
        elif job is None or job.key != key or (job.done and job.outdated):
            job = self._slots[slot] = Job(key, label)
            if cost < QUICK or self._wake is None:
                self._perform(job, work, unwatched)
            else:
                job.thread = threading.Thread(target=self._run, args=(job, work), daemon=True)
                job.is_awaited = not label  # a short wait is calmer than a pane that blinks
                job.thread.start()
                if job.is_awaited:
                    job.thread.join(max(0.0, self._patient_until - monotonic()))
                    job.is_awaited = False
        if job.cancelled and not job.outdated:
            raise Pending("Cancelled. Press r to start again.")
        if not job.done or job.outdated:
            raise Pending("Working…")
        if job.error:
            raise job.error
        return cast(T, job.value)

    def cancel(self, sparing: Container[Hashable] = ()) -> None:
        """Stops the long work, which is that with a label, except in the slots that it spares."""
        for slot, job in self._slots.items():
            if job.label and not job.done and slot not in sparing:
                job.cancelled = True

    def retry(self) -> None:
        """Lets cancelled work start again when it is next asked for."""
        for job in self._slots.values():
            job.outdated |= job.cancelled

    def drop(self, unwanted: Callable[[Hashable], bool]) -> None:
        """Forgets the answers in some slots, and stops the work on them."""
        for slot in list(filter(unwanted, self._slots)):
            self._slots.pop(slot).cancelled = True

    @contextmanager
    def held(self) -> Iterator[None]:
        """Parks the threads at their next report, so that a key has the interpreter to itself."""
        self._clear.clear()
        self._patient_until = monotonic() + _PATIENCE
        try:
            yield
        finally:
            self._clear.set()

    def _run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        def report(share: float) -> None:
            job.share = share
            if not job.is_awaited:
                self._clear.wait()
            if job.cancelled:
                raise Cancelled

        self._perform(job, work, report)
        if self._wake:
            self._wake()

    @staticmethod
    def _perform(job: Job, work: Callable[[Progress], Any], progress: Progress) -> None:
        try:
            with np.errstate(all="ignore"):
                job.value = work(progress)
        except MemoryError:
            job.error = InputError(OUT_OF_MEMORY)
        except Exception as error:  # raised again in whoever asks
            job.error = error
        job.done = True
