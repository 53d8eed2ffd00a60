"""A traced rule on a formula, as one loop over plain floats. It gives the same bits as the plain loop."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.formula.program import OUT_OF_RANGE, Program
from gdtui.optim.formula.tape import Tape
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.steps import Steps
from gdtui.optim.methods.tracing import TracedRule, parts_of, shaped_like
from gdtui.optim.problems.objective import Objective

# A longer formula would take longer to compile, or for a block of steps, than a key may.
_LONGEST_TAPE = 500

_LOOP = """
def loop(state, first_t, etas, record):
    {state} = state
    for t, eta in enumerate(etas, first_t):
        {lines}
        record(({recorded}))
        {state} = {following}
    return {state}
"""


class Stretch(NamedTuple):
    """Some steps, and how things stand after the last."""

    steps: Steps
    g: Vector
    memory: Any


class CompiledLoop:
    def __init__(self, rule: Tape, formula: Tape) -> None:
        # Each tape has one result besides the parts of the memory, or of the gradient.
        parts, dimension = len(rule.results) - 1, len(formula.results) - 1
        program = Program()
        # Each of these has a name for each weight.
        kinds = ["w", "g", *(f"m{place}_" for place in range(parts))]
        state = [[f"{kind}{i}" for i in range(dimension)] for kind in kinds]
        moves = [program.include(rule, ["t", "eta", *names]) for names in zip(*state, strict=True)]
        s, *memory = zip(*moves, strict=True)
        w = [program.computed(operator.add, pair) for pair in zip(state[0], s, strict=True)]
        loss, *g = program.include(formula, w)
        source = _LOOP.format(
            state=_listed(*state),
            lines="\n        ".join(program.lines),
            recorded=_listed([loss], w, g, s),
            following=_listed(w, g, *memory),
        )
        self._loop = program.function(source, "loop")

    def take(self, w: Vector, g: Vector, memory: Any, first_t: int, etas: list[float]) -> Stretch | None:
        """A step for each η, with no stop test. It ends before any whose arithmetic is out of range."""
        dimension = len(w)
        if not etas:
            return None
        state = np.concatenate([w, g, *(np.broadcast_to(part, dimension) for part in parts_of(memory))])
        recorded: list[float] = []
        width = 1 + 3 * dimension
        with suppress(*OUT_OF_RANGE):
            after = self._loop(state.tolist(), first_t, etas, recorded.extend)
        if len(recorded) < len(etas) * width:
            return self.take(w, g, memory, first_t, etas[: len(recorded) // width])
        table = np.fromiter(recorded, float, len(recorded)).reshape(-1, width)
        points, gradients, moves = (table[:, 1 + i * dimension : 1 + (i + 1) * dimension] for i in range(3))
        steps = Steps.blank(len(etas), dimension)
        steps.w[:], steps.loss[:], steps.eta[:] = points, table[:, 0], etas
        # vecdot rounds as the plain loop's dot does.
        np.sqrt(np.vecdot(gradients, gradients), out=steps.grad_norm)
        np.sqrt(np.vecdot(moves, moves), out=steps.step_norm)
        _, g, *parts = np.reshape(after, (-1, dimension))
        return Stretch(steps, g, shaped_like(memory, parts))


def compiled_loop(traced: TracedRule | None, problem: Objective) -> CompiledLoop | None:
    """None unless the rule treats each weight by itself, and the problem is a formula."""
    if traced is None or traced.tape is None or problem.tape is None or len(problem.tape) > _LONGEST_TAPE:
        return None
    return CompiledLoop(traced.tape, problem.tape)


def _listed(*groups: Sequence[str]) -> str:
    return "".join(f"{name}, " for group in groups for name in group)
