"""The default η: suggested by the problem's scale, and lowered if a trial run with it ends uphill."""

import math
from collections.abc import Iterator
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.linalg import Vector, norm
from gdtui.optim.methods.compiled import compiled_loop
from gdtui.optim.methods.method import Here, Method, silent
from gdtui.optim.methods.parameters import DEFAULT_STEPS, DEFAULT_TOL
from gdtui.optim.methods.tracing import trace
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import stop_if_cancelled

# A trial on a costly loss is cut short, so that it takes about this many microseconds at most.
_TRIAL_COST = 500_000
_MOST_TRIALS = 12

# Each method's rate, for the latest start only. A sweep asks for it again with every run.
_known: WeakKeyDictionary[Objective, dict[tuple[Method, int | None], tuple[bytes, float]]] = (
    WeakKeyDictionary()
)


def default_rate(method: Method, problem: Objective, start: Vector, batch: int | None) -> float:
    """It depends on no other setting, so that changing β or the schedule changes nothing else."""
    assert method.rate
    known = _known.setdefault(problem, {})
    known_start, rate = known.get((method, batch), (b"", 0.0))
    if known_start == start.tobytes():
        return rate
    scale = problem.scale(start, batch)
    rate = round_down(method.rate(scale))
    if not scale.trusted:
        rate = _first_that_descends(method, problem, start, rate)
    known[method, batch] = start.tobytes(), rate
    return rate


def round_down(rate: float) -> float:
    """To one significant digit."""
    digits, exponent = f"{min(max(rate, 1e-300), 1e300):.3e}".split("e")
    return float(f"{digits[0]}e{exponent}")


def _first_that_descends(method: Method, problem: Objective, start: Vector, suggested: float) -> float:
    for power in range(_MOST_TRIALS):
        rate = round_down(suggested / 10**power)
        if not _ends_uphill(method, problem, start, rate):
            return rate
    return suggested


@np.errstate(all="ignore")
def _ends_uphill(method: Method, problem: Objective, start: Vector, rate: float) -> bool:
    """Whether the loss is above its start anywhere in the last quarter of a trial, since it may bounce."""
    losses = [problem.loss_at(start)]
    for loss, size, slope in _trial(method, problem, start, rate):
        if math.isnan(loss):  # it left the domain, which no η can be sure to prevent
            break
        losses.append(loss)
        if math.isinf(loss) or (size < DEFAULT_TOL and rate * slope < DEFAULT_TOL):
            break
    return max(losses[len(losses) * 3 // 4 :]) > losses[0] + 1e-14 * abs(losses[0])


def _trial(
    method: Method, problem: Objective, w: Vector, rate: float
) -> Iterator[tuple[float, float, float]]:
    """The loss, ‖s‖ and ‖g‖ after each step with the rule's usual settings."""
    rule = partial(method.rule, **{parameter.name: parameter.default for parameter in method.own})
    count, taken = min(DEFAULT_STEPS, int(_TRIAL_COST / problem.cost)), 0
    g, memory = problem.gradient_at(w), method.memory
    loop = compiled_loop(trace(rule, memory), problem)
    if loop and (stretch := loop.take(w, g, memory, 1, [rate] * count)):
        steps, g, memory = stretch
        w, taken = steps.w[-1], len(steps)
        yield from zip(steps.loss.tolist(), steps.step_norm.tolist(), steps.grad_norm.tolist(), strict=True)
    for t in range(taken + 1, count + 1):
        stop_if_cancelled()
        s, memory = rule(Here(w, g, t, rate, problem.hessian), memory, silent)
        w = w + s
        loss, g = problem.evaluate(w)
        yield loss, norm(s), norm(g)
