"""The far end of a Process: it runs a user's file, so that nothing that it does can harm the app.

A request names a method of the host. Requests and replies are pickled tuples.
"""

import os
import pickle
import random
import signal
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from typing import Any

import numpy as np

_GET_CODE = SourceFileLoader.get_code


class Nonsense(Exception):
    """The file is not what it was given as, or returns what it should not."""


class Host:
    def __init__(self) -> None:
        self.inbox, self.outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # From here on, print() and input() in the user's file reach nothing.
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.path = ""
        self.scratch = sys.argv[1]  # the folder with a copy of the file, if it is to run there
        if self.scratch:
            os.chdir(self.scratch)
        self.function: Callable[..., Any] = print
        self.modules = set(sys.modules)

    def serve(self) -> None:
        signal.signal(signal.SIGINT, self.overrun)
        if os.name == "posix":  # on Windows an orphan keeps its parent's id, and ends with its input
            threading.Thread(target=_follow, args=(os.getppid(),), daemon=True).start()
        while True:
            try:
                action, seconds, *arguments = pickle.load(self.inbox)
            except EOFError:
                return
            _set_alarm(seconds)  # for an orphan stuck in C code, where `_follow` cannot run
            try:
                reply = ("done", getattr(self, action)(*arguments))
            except BaseException as error:
                reply = ("error", self.describe(error))
            _set_alarm(0)
            self.send(*reply)

    def send(self, kind: str, value: Any) -> None:
        self.outbox.write(pickle.dumps((kind, value)))
        self.outbox.flush()

    def overrun(self, number: int, frame: types.FrameType | None) -> None:
        """Says where the file was when its time ran out."""
        self.send("overrun", self.place(traceback.extract_stack(frame)))
        _end()

    def place(self, stack: traceback.StackSummary) -> str:
        lines = [frame.lineno for frame in stack if frame.filename == self.path]
        return f"{self.path}, line {lines[-1]}" if lines else self.path

    def describe(self, error: BaseException) -> str:
        if isinstance(error, SyntaxError) and error.filename == self.path:
            return f"{self.path}, line {error.lineno}: {type(error).__name__}: {error.msg}"
        if isinstance(error, Nonsense):
            code = getattr(self.function, "__code__", None)
            return f"{self.path}, line {code.co_firstlineno}: {error}" if code else f"{self.path}: {error}"
        place = self.place(traceback.extract_tb(error.__traceback__))
        cause = f"{place}: {type(error).__name__}: {str(error)[:200]}"
        if self.scratch and isinstance(error, FileNotFoundError):
            cause += (
                "; check runs it in a scratch folder, with a limited copy of the files that it names in full"
            )
        return cause

    def run_file(self, path: str, source: str, neighbours: dict[str, bytes], seed: int) -> types.ModuleType:
        """Runs the file afresh, with these sources for the files beside it."""
        self.path, self.function = path, print
        place = os.path.join(self.scratch, os.path.basename(path)) if self.scratch else path
        folder = sys.path[0] = os.path.dirname(os.path.abspath(place))
        for name in set(sys.modules) - self.modules:  # the file's neighbours may have been edited too
            if os.path.dirname(getattr(sys.modules[name], "__file__", None) or "") == folder:
                del sys.modules[name]
        _import_from(folder, neighbours)
        random.seed(seed)
        np.random.seed(seed % 2**32)
        module = sys.modules["users_file"] = types.ModuleType("users_file")
        module.__file__ = place
        exec(compile(source, path, "exec"), module.__dict__)
        return module


def _import_from(folder: str, sources: dict[str, bytes]) -> None:
    """Makes imports from this folder use `sources`, to which any other file there is added as it is read."""

    def get_code(loader: SourceFileLoader, name: str) -> types.CodeType | None:
        if os.path.dirname(loader.path) != folder:
            return _GET_CODE(loader, name)
        if loader.path not in sources:
            sources[loader.path] = loader.get_data(loader.path)
        return compile(sources[loader.path], loader.path, "exec")

    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]


def _end() -> None:
    """Ends this process, with any that the user's file has started."""
    if os.name == "posix":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _set_alarm(seconds: int) -> None:
    if os.name == "posix":
        signal.alarm(seconds)


def _follow(parent: int) -> None:
    """Ends this process when gdtui's ends, however that came about."""
    while os.getppid() == parent:
        time.sleep(0.2)
    _end()


def serve(host: Host) -> None:
    try:
        host.serve()
    finally:
        _end()
