"""A stage: one optimizer with its settings. A plan is a chain of them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.script import Script
from gdtui.optim.wording import quoted

THEN = re.compile(r"(?:^|\s+)then(?:\s+|$)")
SYMBOLS = {"lr": "η", "eps": "ε", "beta": "β", "beta1": "β1", "beta2": "β2", "tol": "δ"}
_ALIASES = {"eta": "lr", "η": "lr", "epsilon": "eps", "ε": "eps", "β": "beta"}


class Stage(NamedTuple):
    """A method and the settings that were given for it, as they were typed."""

    method: Method | Script
    given: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        settings = ",".join(f"{name}={text}" for name, text in self.given)
        return f"{self.method.name}:{settings}" if settings else self.method.name

    @property
    def is_curved(self) -> bool:
        """Whether it is a built-in rule that uses the Hessian."""
        return isinstance(self.method, Method) and self.method.curved

    @property
    def adapts(self) -> bool:
        """Whether it is a built-in rule that divides by the size of the gradients."""
        return isinstance(self.method, Method) and self.method.adapts

    def text(self, name: str) -> str:
        return dict(self.given).get(name, "")

    def values(self) -> dict[str, Any]:
        """Every parameter's value. It is None where there is neither a setting nor a default."""
        parameters = self.method.parameters
        defaults = {name: parameter.default for name, parameter in parameters.items()}
        return defaults | {name: parameters[name].read(text) for name, text in self.given}

    def changed(self, changes: Mapping[str, str]) -> Stage:
        """This stage with other settings, checked. An empty text restores the default."""
        given = dict(self.given) | {self.resolve(name): text.strip() for name, text in changes.items()}
        stage = Stage(self.method, tuple((name, text) for name, text in given.items() if text))
        stage.values()
        if THEN.search(str(stage).removeprefix(self.method.name)):
            raise InputError(f"{quoted(str(stage))} cannot hold the word 'then'")
        return stage

    def resolve(self, name: str) -> str:
        """A parameter's own name, from any of its spellings."""
        parameters = self.method.parameters
        for spelling in (name, *parameters):
            if spelling in parameters and usual_name(spelling) == usual_name(name):
                return spelling
        raise InputError(
            f"{self.method.name} has no parameter {quoted(name)}; it has {', '.join(parameters)}"
        )


Plan = tuple[Stage, ...]


def usual_name(name: str) -> str:
    return _ALIASES.get(name.lower(), name.lower())
