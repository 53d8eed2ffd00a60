"""gdtui's numpy core. The names here are its public interface; docs/python.md shows them in use."""

from gdtui.optim.api import Result, linear_model, load, logistic, minimize
from gdtui.optim.errors import InputError
from gdtui.optim.problems.callables import FunctionLoss
from gdtui.optim.problems.objective import Objective

__all__ = [
    "FunctionLoss",
    "InputError",
    "Objective",
    "Result",
    "linear_model",
    "load",
    "logistic",
    "minimize",
]
