"""The process in which a user's optimizer runs. It is started by its path."""

import inspect
import pickle
import sys
from functools import partial
from typing import Any

import numpy as np

from gdtui.optim.hosting.host import Host, Nonsense, serve

FUNCTIONS = ("loss", "gradient", "hessian")
# What is kept of `state` for the step pane, at every step.
MAX_ENTRIES, MAX_NUMBERS = 12, 256


class OptimizerHost(Host):
    def load(self, path: str, source: str, neighbours: dict[str, bytes], seed: int) -> tuple[Any, Any]:
        """Runs the file afresh, with these sources for the files beside it.

        Returns the defaults of its parameters, with None where there is none, and the sources that it used.
        """
        module = self.run_file(path, source, neighbours, seed)
        self.state: dict[Any, Any] = {}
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
            name: value if _can_be_set(value) else None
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


def _can_be_set(default: Any) -> bool:
    """Whether a default is a value that a command line could give."""
    return type(default) in (bool, float, str) or (
        type(default) is int and abs(default) <= sys.float_info.max
    )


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
    serve(OptimizerHost())
