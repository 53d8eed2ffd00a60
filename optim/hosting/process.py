"""Talks to the processes that host users' files, and ends those that overrun."""

from __future__ import annotations

import atexit
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.hosting.scratch import copy_for_running
from gdtui.optim.linalg import Vector

LOAD_SECONDS = 10  # imports can be slow
CALL_SECONDS = 5
# A host that nobody is left to end ends itself, after this many times its time limit.
_ORPHAN_FACTOR = 12
# Of the time that it takes to serve one of the file's questions, no more than this counts against its limit.
_CHARGED_SECONDS = 0.01

_alive: set[Process] = set()
_idle: list[Process] = []
_idling = threading.RLock()  # a finalizer may give a process back at any time
_MOST_IDLE = 6


class ScriptError(Exception):
    """The user's file raised, returned nonsense or died."""


class Overrun(ScriptError):
    """It ran out of time."""


class _Confines(NamedTuple):
    folder: str = ""  # in which files run, if not in gdtui's own
    seconds: float = math.inf  # for all that they do
    deadline: float = math.inf


_UNCONFINED = _Confines()
_confines = ContextVar("confines", default=_UNCONFINED)


@contextmanager
def confined(file: str, seconds: int) -> Iterator[None]:
    """Within this, a user's file runs in a scratch folder, for so long in all. Its processes end with it."""
    with tempfile.TemporaryDirectory(prefix="gdtui-", ignore_cleanup_errors=True) as folder:
        copy_for_running(Path(os.path.expanduser(file)), Path(folder))
        token = _confines.set(_Confines(folder, seconds, time.monotonic() + seconds))
        try:
            yield
        finally:
            _confines.reset(token)
            for process in list(_alive):
                if process.confines.folder == folder:
                    process.end()


class Process:
    def __init__(self, host: Path, file: str = "") -> None:
        """`host` is a program that calls `serve`."""
        self.use, self.confines = (host, file, os.getcwd()), _confines.get()
        # A session of its own keeps the user's code, and Ctrl-C, away from each other's terminal.
        self._child = subprocess.Popen(
            [sys.executable, "-B", str(host), self.confines.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        _alive.add(self)

    @staticmethod
    def borrow(host: Path, file: str) -> Process:
        """An idle process if this file has one, since a sweep makes hundreds of runs.

        No process runs two files, so that one student's cannot change what another's does.
        """
        with _idling:
            for process in _idle:
                # A Python caller may have moved to another folder since.
                if process.use == (host, file, os.getcwd()) and process.confines is _confines.get():
                    _idle.remove(process)
                    return process
        return Process(host, file)

    def give_back(self) -> None:
        with _idling:
            if self in _alive:
                _idle.append(self)
            oldest = _idle.pop(0) if len(_idle) > _MOST_IDLE else None
        if oldest:
            oldest.end()

    @property
    def has_ended(self) -> bool:
        return self not in _alive

    def end(self) -> None:
        """Ends it, with any process that the user's file has started."""
        if self not in _alive:
            return
        with _idling:
            _alive.discard(self)
            if self in _idle:
                _idle.remove(self)
        assert self._child.stdin
        with suppress(OSError):
            if os.name == "nt":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._child.pid)], capture_output=True)
            else:
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._child.stdin.close()

    def _listen(self) -> None:
        """Queues each reply, and then None. It is a thread's work, since Windows cannot select on a pipe."""
        assert self._child.stdout
        with suppress(Exception), self._child.stdout:  # the end of the pipe, or half of a reply
            while True:
                self._replies.put(pickle.load(self._child.stdout))
        self._replies.put(None)

    def call(
        self,
        path: str,
        seconds: int,
        action: str,
        *arguments: Any,
        serve: Mapping[str, Callable[[Vector], Any]] = {},
    ) -> Any:
        """The host's answer. On the way it may ask for the functions in `serve`."""
        deadline = time.monotonic() + seconds
        try:
            self._send((action, _ORPHAN_FACTOR * seconds, *arguments))
            while True:
                kind, value = self._receive(min(deadline, self.confines.deadline) - time.monotonic())
                if kind == "done":
                    return value
                if kind not in serve:
                    raise ScriptError(value)
                began = time.monotonic()
                self._send(serve[kind](value))
                # Large data is not the file's fault.
                deadline += max(0.0, time.monotonic() - began - _CHARGED_SECONDS)
        except queue.Empty:
            place = self._interrupt() or path
            if deadline > self.confines.deadline:
                raise Overrun(f"{place}: timed out after {self.confines.seconds} s in all") from None
            raise Overrun(f"{place}: timed out after {seconds} s; look for an endless loop") from None
        except InputError:  # from one of `serve`, which leaves the host waiting
            self.end()
            raise
        except (OSError, EOFError, ValueError):
            self.end()
            raise ScriptError(f"{path}: its process ended without an answer") from None

    def _interrupt(self) -> str:
        """Ends the process, after asking which line it was on. Windows has no signal to ask with."""
        kind, place = "", ""
        with suppress(EOFError, ValueError, queue.Empty):
            self._child.send_signal(signal.SIGINT)
            while kind != "overrun":
                kind, place = self._receive(0.3)
        self.end()
        return place if kind == "overrun" else ""

    def _send(self, message: Any) -> None:
        assert self._child.stdin
        self._child.stdin.write(pickle.dumps(message))
        self._child.stdin.flush()

    def _receive(self, seconds: float) -> Any:
        """Raises queue.Empty once the time is up, even if a reply waits: to ask for ever is a loop too."""
        if seconds <= 0:
            raise queue.Empty
        reply = self._replies.get(timeout=seconds)
        if reply is None:
            raise EOFError
        return reply


@atexit.register
def _end_all() -> None:
    for process in list(_alive):
        process.end()
