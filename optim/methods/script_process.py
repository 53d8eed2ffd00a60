"""Talks to the processes that host users' optimizers, and ends those that overrun."""

from __future__ import annotations

import atexit
import os
import pickle
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gdtui.optim.linalg import Vector

_alive: set[Process] = set()
_idle: list[Process] = []


class ScriptError(Exception):
    """The user's file raised, returned nonsense or died."""


class Overrun(ScriptError):
    """It ran out of time."""


class Process:
    def __init__(self) -> None:
        host = Path(__file__).with_name("script_host.py")
        self.folder = os.getcwd()
        # A session of its own keeps the user's code, and Ctrl-C, away from each other's terminal.
        self._child = subprocess.Popen(
            [sys.executable, "-B", str(host)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        _alive.add(self)

    @staticmethod
    def borrow() -> Process:
        """An idle process if there is one, since a sweep makes hundreds of runs."""
        while True:
            try:
                process = _idle.pop()
            except IndexError:
                return Process()
            if process.folder == os.getcwd():  # a Python caller may have moved since
                return process
            process.end()

    def give_back(self) -> None:
        if self in _alive and len(_idle) < 2:
            _idle.append(self)
        else:
            self.end()

    def end(self) -> None:
        """Ends its whole group, which holds any process that the user's file has started."""
        if self in _alive:
            _alive.discard(self)
            with suppress(OSError), self._child:
                os.killpg(self._child.pid, signal.SIGKILL)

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
            self._send((action, 12 * seconds, *arguments))
            while True:
                # A file that never stops asking for the loss is an endless loop too.
                if time.monotonic() > deadline or not self._waits(deadline - time.monotonic()):
                    raise Overrun(
                        f"{self._interrupt() or path}: timed out after {seconds} s; look for an endless loop"
                    )
                kind, value = self._receive()
                if kind == "done":
                    return value
                if kind not in serve:
                    raise ScriptError(value)
                began = time.monotonic()
                self._send(serve[kind](value))
                deadline += max(0.0, time.monotonic() - began - 0.01)  # large data is not the file's fault
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.end()
            raise ScriptError(f"{path}: its process ended without an answer") from None

    def _interrupt(self) -> str:
        """Ends the process, after asking which line it was on."""
        self._child.send_signal(signal.SIGINT)
        kind, place = "", ""
        with suppress(EOFError):
            while kind != "overrun" and self._waits(0.3):
                kind, place = self._receive()
        self.end()
        return place if kind == "overrun" else ""

    def _waits(self, seconds: float) -> bool:
        assert self._child.stdout
        return bool(select.select([self._child.stdout], [], [], max(0.0, seconds))[0])

    def _send(self, message: Any) -> None:
        assert self._child.stdin
        self._child.stdin.write(pickle.dumps(message))
        self._child.stdin.flush()

    def _receive(self) -> Any:
        assert self._child.stdout
        return pickle.load(self._child.stdout)


@atexit.register
def _end_all() -> None:
    for process in list(_alive):
        process.end()
