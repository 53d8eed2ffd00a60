"""Works a step out by its own rule, with any of its values replaced. A slip is such a replacement."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.methods.method import Here, Method
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.methods.tracing import parts_of
from gdtui.optim.runs.explain import Explanation

# The values so far, by name. At first they are w, lr, terms, fixed (the η that a file may have written into
# it) and parameters (the rule's own). Then come, in order, t, eta, g, memory, each value that the rule notes,
# kept (the memory for the next step) and next (w + s).
Values = SimpleNamespace
# What to use in place of some of them. Each function finds the true value already among the values.
Variant = Mapping[str, Callable[[Values], Any]]
_AS_IT_IS: Variant = {}


class Situation(NamedTuple):
    """All that a step depends on."""

    stepper: Stepper
    w: Vector
    g: Vector  # the batch's, if there is one
    t: int
    memory: Any
    hessian: Matrix | None
    terms: int = 1  # how many rows the gradient takes in
    searched_eta: float | None = None  # what a line search found
    recorded_step: Vector | None = None  # that of a user's file, whose rule is unknown
    fixed_eta: float | None = None  # a guess at the η that a user's file has written into it

    @staticmethod
    def of(move: Explanation) -> "Situation":
        stepper = move.stepper
        hessian = stepper.problem.hessian(move.w) if stepper.stage.is_curved else None
        return Situation(
            stepper,
            move.w,
            move.estimate,
            move.t,
            move.memory,
            hessian,
            (stepper.problem.rows or 1) if move.rows is None else len(move.rows),
            None if stepper.search == "none" else move.eta,
            None if stepper.replays else move.s,
        )


@np.errstate(all="ignore")
def work_out(situation: Situation, variant: Variant = _AS_IT_IS) -> Values:
    """Its `remembered` gives, for each noted value that the rule keeps, which part of the memory that is."""
    stepper, method = situation.stepper, situation.stepper.stage.method
    own = {each.name: stepper.values[each.name] for each in method.own} if stepper.replays else {}
    lr = stepper.lr if situation.searched_eta is None else situation.searched_eta
    values = Values(
        w=situation.w, lr=lr, terms=situation.terms, fixed=situation.fixed_eta or lr, parameters=own
    )
    noted: dict[str, Any] = {}

    def note(name: str, formula: str, value: Any, /) -> Any:
        setattr(values, name, value)
        if name in variant:
            setattr(values, name, variant[name](values))
        noted[name] = getattr(values, name)
        return noted[name]

    schedule = stepper.values.get("schedule") if stepper.replays and situation.searched_eta is None else None
    t = note("t", "", situation.t)
    eta = note("eta", "", lr * schedule(t) if schedule else lr)
    g, memory = note("g", "", situation.g), note("memory", "", situation.memory)
    noted.clear()
    if isinstance(method, Method):
        s, kept = method.rule(
            Here(situation.w, g, t, eta, lambda _: _known(situation.hessian)), memory, note, **own
        )
    else:
        s, kept = note("s", "", situation.recorded_step), None
    remembered = {}
    for name, value in noted.items():
        for place, part in enumerate(parts_of(kept)):
            if part is value:
                remembered[name] = place
    kept = note("kept", "", kept)
    for name, place in remembered.items():  # a slip in what is kept shows under these names too
        setattr(values, name, parts_of(kept)[place])
    values.remembered = remembered
    note("next", "", situation.w + s)
    return values


def _known(hessian: Matrix | None) -> Matrix:
    assert hessian is not None
    return hessian
