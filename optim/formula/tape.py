"""Expressions laid out as a flat list of operations, for quick evaluation."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gdtui.optim.formula.expression import MIRRORED, OPERATIONS, Expr, in_order


def _instruction(part: Expr) -> tuple[Callable[..., Any] | None, Sequence[Expr]]:
    """The quickest function that computes a part, and its arguments. A number or a variable has none."""
    if not part.args:
        return None, ()
    first = part.args[0]
    if part.name == "^" and part.args[1].value == 2:
        return operator.mul, (first, first)
    if part.name in MIRRORED and first.name == "*" and first.args and first.args[0].value == -1:
        return MIRRORED[part.name], first.args[1:]
    return OPERATIONS[part.name].compute, part.args


class Tape:
    """Evaluates several expressions at once, each shared part a single time.

    Its slots hold the variables, then the numbers, and then the result of each step.
    """

    def __init__(self, roots: Sequence[Expr], variables: Sequence[str]) -> None:
        parts = in_order(roots)
        needed = set(roots)
        for part in reversed(parts):
            if part in needed:
                _, args = _instruction(part)
                needed.update(args)
        parts = [part for part in parts if part in needed]
        numbers = list(dict.fromkeys(part.value for part in parts if part.value is not None))
        slots: dict[object, int] = {key: slot for slot, key in enumerate([*variables, *numbers])}
        slot_of: dict[Expr, int] = {}
        self.numbers = numbers
        self.steps: list[tuple[Callable[..., Any], int, int]] = []
        for part in parts:
            key: object = part.name if part.value is None else part.value
            compute, args = _instruction(part)
            if compute:
                a = slot_of[args[0]]
                b = slot_of[args[1]] if len(args) > 1 else -1  # -1 for an operation on one argument
                key = (compute, a, b)
                if key not in slots:
                    slots[key] = len(slots)
                    self.steps.append((compute, a, b))
            slot_of[part] = slots[key]
        # Only these three never raise on Python's floats, which are twice as fast as numpy's.
        never_raise = (operator.add, operator.sub, operator.mul)
        self.takes_floats = all(compute in never_raise for compute, _, _ in self.steps)
        self.results = [slot_of[root] for root in roots]

    def __len__(self) -> int:
        return len(self.steps)

    def __call__(self, values: Iterable[Any]) -> list[Any]:
        """The results, from a numpy scalar or array for each variable. Outside the domain they are NaN."""
        slots = [*values, *self.numbers]
        push = slots.append
        for compute, a, b in self.steps:
            push(compute(slots[a]) if b < 0 else compute(slots[a], slots[b]))
        return [slots[slot] for slot in self.results]
