"""Expressions laid out as a flat list of operations, for quick evaluation."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gdtui.optim.formula.expression import OPERATIONS, Expr, in_order


class Tape:
    """Evaluates several expressions at once, each shared part a single time."""

    def __init__(self, roots: Sequence[Expr], variables: Sequence[str]) -> None:
        parts = in_order(roots)
        numbers = list(dict.fromkeys(part.value for part in parts if part.value is not None))
        slots: dict[object, int] = {key: slot for slot, key in enumerate([*variables, *numbers])}
        slot_of: dict[Expr, int] = {}
        self._numbers = numbers
        self._steps: list[tuple[Callable[..., Any], int, int]] = []
        for part in parts:
            key: object = part.name if part.value is None else part.value
            if part.args:
                # -1 stands for the second argument of an operation that has none.
                name, (a, b, *_) = part.name, [*(slot_of[arg] for arg in part.args), -1]
                if name == "^" and part.args[1].value == 2:
                    name, b = "*", a
                key = (name, a, b)
                if key not in slots:
                    slots[key] = len(slots)
                    self._steps.append((OPERATIONS[name].compute, a, b))
            slot_of[part] = slots[key]
        # Only these three never raise on Python's floats, which are twice as fast as numpy's.
        self.takes_floats = all(step[0] in (operator.add, operator.sub, operator.mul) for step in self._steps)
        self._results = [slot_of[root] for root in roots]

    def __len__(self) -> int:
        return len(self._steps)

    def __call__(self, values: Iterable[Any]) -> list[Any]:
        """The results, from a numpy scalar or array for each variable. Outside the domain they are NaN."""
        slots = [*values, *self._numbers]
        push = slots.append
        for compute, a, b in self._steps:
            push(compute(slots[a]) if b < 0 else compute(slots[a], slots[b]))
        return [slots[slot] for slot in self._results]
