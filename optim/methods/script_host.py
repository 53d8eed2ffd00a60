"""The process in which a user's optimizer runs, so that nothing it does can harm another run.

It is started by its path and imports nothing of gdtui. Requests and replies are pickled tuples.
"""

import inspect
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
from functools import partial
from importlib.machinery import SourceFileLoader
from typing import Any

import numpy as np

FUNCTIONS = ("loss", "gradient", "hessian")
# What is kept of `state` for the step pane, at every step.
MAX_ENTRIES, MAX_NUMBERS = 12, 256
_GET_CODE = SourceFileLoader.get_code


class Nonsense(Exception):
    """The file is not an optimizer, or its step is not a point."""


class Host:
    def __init__(self) -> None:
        self.inbox, self.outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # From here on, print() and input() in the user's file reach nothing.
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.path = ""
        self.function: Callable[..., Any] = print
        self.names: list[str] = []
        self.state: dict[Any, Any] = {}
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
        return f"{place}: {type(error).__name__}: {str(error)[:200]}"

    def load(self, path: str, source: str, neighbours: dict[str, bytes], seed: int) -> tuple[Any, Any]:
        """Runs the file afresh, with these sources for the files beside it.

        Returns the defaults of its parameters, with None where there is none, and the sources that it used.
        """
        self.path, self.state, self.function = path, {}, print
        folder = sys.path[0] = os.path.dirname(os.path.abspath(path))
        for name in set(sys.modules) - self.modules:  # the file's neighbours may have been edited too
            if os.path.dirname(getattr(sys.modules[name], "__file__", None) or "") == folder:
                del sys.modules[name]
        _import_from(folder, neighbours)
        random.seed(seed)
        np.random.seed(seed % 2**32)
        module = sys.modules["optimizer"] = types.ModuleType("optimizer")
        module.__file__ = path
        exec(compile(source, path, "exec"), module.__dict__)
        if not callable(getattr(module, "step", None)):
            raise Nonsense("it needs a function step(w, g, state) that returns the next point")
        self.function = module.step
        parameters = list(inspect.signature(self.function).parameters.values())
        if len(parameters) < 3 or isinstance(parameters[2].default, int | float):
            raise Nonsense("step must take w, g and state first")
        named = [p for p in parameters[3:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        self.names = [p.name for p in named]
        plain = {p.name: p.default.item() if isinstance(p.default, np.generic) else p.default for p in named}
        defaults = {
            name: value if type(value) in (bool, int, float, str) else None
            for name, value in plain.items()
            if name not in ("t", *FUNCTIONS)
        }
        return defaults, neighbours

    def step(self, w: Any, g: Any, t: int, settings: dict[str, Any]) -> tuple[Any, bytes]:
        """The next point, and a picture of the state."""
        offered = {"t": t} | {name: partial(self.ask, name, w.shape) for name in FUNCTIONS}
        shape, wanted = w.shape, {name: offered[name] for name in self.names if name in offered}
        result = self.function(w, g, self.state, **settings, **wanted)
        point = _numbers(result)
        if point is None:
            raise Nonsense(f"step returned {repr(result)[:60]}, not the next point")
        if point.shape != shape and not (point.shape == () and shape == (1,)):
            raise Nonsense(f"step returned shape {point.shape}, but w has shape {shape}")
        if np.isnan(point).any():
            raise Nonsense("step returned NaN")
        entries = list(self.state.items())[:MAX_ENTRIES]
        return point.reshape(shape), pickle.dumps(
            [(str(key)[:20], _picture(value)) for key, value in entries]
        )

    def ask(self, name: str, shape: tuple[int, ...], w: Any) -> Any:
        self.send(name, np.array(w, float).reshape(shape))
        return pickle.load(self.inbox)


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


def _numbers(value: Any) -> Any:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError):
        return None
    return array.astype(float) if array.dtype.kind in "fiub" else None


def _picture(value: Any) -> Any:
    """A small stand-in for a value, in plain lists."""
    if isinstance(value, (list, tuple, dict, set)) and len(value) > 16:
        return f"a {type(value).__name__} of {len(value)}"
    array = _numbers(value)
    if array is None:
        return repr(value)[:60]
    return (
        array.tolist() if array.ndim < 3 and array.size <= MAX_NUMBERS else f"an array of shape {array.shape}"
    )


if __name__ == "__main__":
    try:
        Host().serve()
    finally:
        _end()
