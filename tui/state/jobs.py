"""Work that is too slow for a key press: done on a thread, with progress, and open to being cancelled.

The rule for threads: a job may add steps to a run, under its lock, and whole entries to caches. It changes
nothing that is there. All else belongs to the main thread, and reaches it as the job's answer.
"""

import threading
from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import contextmanager
from enum import Enum
from time import monotonic
from typing import Any, TypeVar, cast

import numpy as np

from gdtui.optim.errors import OUT_OF_MEMORY, InputError
from gdtui.optim.progress import Progress, cancelled_by, unwatched

T = TypeVar("T")

# Work expected to take fewer microseconds than this is done at once.
QUICK = 12_000
# Seconds that one frame may wait for slower answers.
_PATIENCE = 0.04


class Pending(Exception):
    """The answer is not there yet. The message says so in words fit for a pane."""


class Cancelled(Exception):
    """Unwinds a job that is no longer wanted."""


class Standing(Enum):
    WANTED = "its answer is wanted"
    CANCELLED = "the user stopped it, and it stays so until it is retried"
    OUTDATED = "it gives way to a new job as soon as it has ended"


class Job:
    def __init__(self, key: object, label: str) -> None:
        self.key, self.label = key, label
        # The main thread writes these.
        self.standing = Standing.WANTED
        self.is_awaited = False  # a frame is waiting for it, so it must not be parked
        # And the job's own thread these, with `is_done` last.
        self.share = 0.0
        self.value: Any = None
        self.error: BaseException | None = None
        self.is_done = False

    def stop_if_unwanted(self) -> None:
        if self.standing is not Standing.WANTED:
            raise Cancelled

    def perform(self, work: Callable[[Progress], Any], progress: Progress) -> None:
        try:
            with np.errstate(all="ignore"), cancelled_by(self.stop_if_unwanted):
                self.value = work(progress)
        except MemoryError:
            self.error = InputError(OUT_OF_MEMORY)
        except Exception as error:  # raised again in whoever asks
            self.error = error
        self.is_done = True


class Jobs:
    """Answers, each kept in a slot until that slot is asked a different question."""

    def __init__(self, wake: Callable[[], None] | None = None) -> None:
        """`wake` is called from a job's thread when it ends. Without it, all work is done at once."""
        self._wake = wake
        self._slots: dict[Hashable, Job] = {}
        self._may_run = threading.Event()
        self._may_run.set()
        self._patient_until = 0.0

    @property
    def running(self) -> list[Job]:
        return [job for job in self._slots.values() if not job.is_done and job.standing is Standing.WANTED]

    def ask(
        self, slot: Hashable, key: object, work: Callable[[Progress], T], cost: float, label: str = ""
    ) -> T:
        """The result of `work`, which takes about `cost` microseconds. Raises Pending until it is there.

        `key` stands for the question. Work with a `label` is long, and is shown by that name.
        """
        job = self._slots.get(slot)
        if job and job.key != key:
            job.standing = Standing.OUTDATED
        # One thread a slot: a held key must not pile them up.
        if job is None or (job.standing is Standing.OUTDATED and job.is_done):
            job = self._slots[slot] = Job(key, label)
            self._start(job, work, cost)
        if job.standing is Standing.CANCELLED:
            raise Pending("Cancelled. Press r to start again.")
        if job.standing is Standing.OUTDATED or not job.is_done:
            raise Pending("Working…")
        if job.error:
            raise job.error
        return cast(T, job.value)

    def is_cancelled(self, slot: Hashable) -> bool:
        return slot in self._slots and self._slots[slot].standing is Standing.CANCELLED

    def cancel(self, sparing: Container[Hashable] = ()) -> None:
        """Stops all work, except in the slots that it spares."""
        for slot, job in self._slots.items():
            if job in self.running and slot not in sparing:
                job.standing = Standing.CANCELLED

    def retry(self) -> None:
        """Lets cancelled work start again when it is next asked for."""
        for job in self._slots.values():
            if job.standing is Standing.CANCELLED:
                job.standing = Standing.OUTDATED

    def drop(self, unwanted: Callable[[Hashable], bool]) -> None:
        """Forgets the answers in some slots, and stops the work on them."""
        for slot in list(filter(unwanted, self._slots)):
            self._slots.pop(slot).standing = Standing.OUTDATED

    @contextmanager
    def held(self) -> Iterator[None]:
        """Parks the threads at their next report, so that a key has the interpreter to itself."""
        self._may_run.clear()
        self._patient_until = monotonic() + _PATIENCE
        try:
            yield
        finally:
            self._may_run.set()

    def _start(self, job: Job, work: Callable[[Progress], Any], cost: float) -> None:
        wake = self._wake
        if cost < QUICK or wake is None:
            job.perform(work, unwatched)
            return

        def report(share: float) -> None:
            job.share = share
            if not job.is_awaited:
                self._may_run.wait()
            job.stop_if_unwanted()

        def run() -> None:
            job.perform(work, report)
            wake()

        thread = threading.Thread(target=run, daemon=True)
        job.is_awaited = not job.label  # a short wait is calmer than a pane that blinks
        thread.start()
        if job.is_awaited:
            thread.join(max(0.0, self._patient_until - monotonic()))
            job.is_awaited = False
