"""The verdict on a run, with one sentence of cause and remedy made from its own numbers."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, Vector, norm
from gdtui.optim.methods.method import Method
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.stopping import HUGE
from gdtui.optim.verdicts.separation import separable
from gdtui.optim.verdicts.stationary import classify
from gdtui.optim.wording import brief, counted, point

VERDICTS = (
    "converged",
    "stalled",
    "saddle",
    "maximum",
    "flat",
    "oscillating",
    "diverged",
    "undefined",
    "separable",
    "max-steps",
    "failed",
)
# How far above its start a loss must end for the run to count as diverged.
_SOARED = 100


class Verdict(NamedTuple):
    name: str
    reason: str


@np.errstate(all="ignore")
def judge(run: Run, step: int | None = None) -> Verdict:
    """The verdict if the run is cut off at `step`, which is by default the last one computed."""
    k = run.last if step is None else min(step, run.last)
    verdict = _judge(run, k)
    if verdict.name in ("converged", "stalled", "flat", "max-steps") and separable(run.problem):
        return Verdict(
            "separable",
            f"A boundary leaves no row on its wrong side, so no w is best and ‖w‖ = "
            f"{brief(norm(run.history.w[k]))} can grow for ever; add --l2 0.01 to get a minimum.",
        )
    return verdict


def _judge(run: Run, k: int) -> Verdict:
    ending = run.ending if k == run.last else None
    if ending is None or ending.cause == "steps":
        return _soared(run, k, moving=True) or _cut_off(run, k)
    if ending.reason:
        return Verdict(ending.cause, ending.reason)
    if ending.cause == "blown":
        return _blown(run, k)
    if ending.cause == "cycled":
        size = brief(run.history.step_norm[k])
        return Verdict(
            "oscillating",
            f"w returns to the same point every {ending.period} steps, with ‖s‖ = {size}; {_calm(run, k)}.",
        )
    verdict = _stopped(run, k, ending.cause == "until")
    unsettled = verdict.name in ("stalled", "flat")
    return (_soared(run, k, moving=False) if unsettled else None) or verdict


def _is_pure_newton(run: Run, k: int) -> bool:
    stepper = run.leg_from(max(0, k - 1)).stepper
    method = stepper.stage.method
    return isinstance(method, Method) and method.curved and stepper.search == "none"


def _calm(run: Run, k: int) -> str:
    """The remedy for steps that are too long."""
    stepper, first, _ = run.leg_from(max(0, k - 1))
    if _is_pure_newton(run, k):
        return "Newton's model holds only near a minimum, so descend first or use damped-newton"
    if run.loss(k) < run.loss(0) - _SOARED * (1 + abs(run.loss(0))):
        return "the loss has no floor in this direction, so start elsewhere"
    if math.isnan(stepper.lr):
        return "take shorter steps"
    if (
        stepper.memory is None
        and stepper.replays
        and not stepper.batches
        and run.problem.dimension <= MAX_DENSE
    ):
        H = run.problem.hessian(run.history.w[first])
        top = np.linalg.eigvalsh(H)[-1] if np.isfinite(H).all() else 0.0
        if top * stepper.lr >= 2 - 1e-9:
            return f"lower η from {brief(stepper.lr, 6)} to below 2/λmax = {brief(2 / top)}"
    return f"lower η from {brief(stepper.lr, 6)}"


def _blown(run: Run, k: int) -> Verdict:
    w, loss = run.history.w[k], run.loss(k)
    if np.isnan(w).any() and np.abs(run.history.w[k - 1]).max() < 1e30 and _is_pure_newton(run, k):
        return Verdict(
            "undefined", f"The Hessian is not defined at {point(run.history.w[k - 1])}; start elsewhere."
        )
    if not np.abs(w).max() <= HUGE:
        return Verdict("diverged", f"w passed {brief(HUGE)} at step {k}; {_calm(run, k)}.")
    if HUGE < abs(loss) < math.inf:
        return Verdict("diverged", f"The loss reached {brief(loss)} at step {k}; {_calm(run, k)}.")
    try:
        with np.errstate(all="ignore", over="raise"):
            run.problem.losses(w[None])
            norm(run.problem.evaluate(w.copy())[1])
    except FloatingPointError:
        return Verdict("diverged", f"The loss overflowed at step {k}; {_calm(run, k)}.")
    part = "gradient" if math.isfinite(loss) else "loss"
    return Verdict(
        "undefined",
        f"Step {k} landed on {point(w)}, where the {part} is not defined; "
        "shorten the step or use a line search.",
    )


def _recent_losses(run: Run, k: int) -> Vector:
    """The losses near the end. A mini-batch run gives a few from its later half, as each costs a pass."""
    if run.leg_from(max(0, k - 1)).stepper.batches:
        return run.measured(
            np.unique(np.linspace(k // 2, k, 64 if run.problem.cost < 1000 else 12).astype(np.intp))
        )[0]
    return run.measured(np.arange(max(0, k - 19), k + 1))[0]


def _soared(run: Run, k: int, moving: bool) -> Verdict | None:
    first, last = run.loss(0), run.loss(k)
    if not last - first > _SOARED * (abs(first) or 1.0):
        return None
    recent = _recent_losses(run, k)
    peak = int(recent.argmax())
    if moving and peak < len(recent) - 1 and last <= recent[peak:].min() and last < recent[peak] * (1 - 1e-9):
        return None
    return Verdict(
        "diverged",
        f"The loss rose from {brief(first)} to {brief(last)} and is not coming down; {_calm(run, k)}.",
    )


def _cut_off(run: Run, k: int) -> Verdict:
    opening = f"After {counted(k, 'step')} the loss is {brief(run.loss(k), 4)}"
    more = "raise the last stage's steps" if run.ending and k == run.last else "allow more steps"
    if not k:
        return Verdict("max-steps", f"{opening}; {more}.")
    recent, stepper = _recent_losses(run, k), run.leg_from(k - 1).stepper
    early, late = recent[: len(recent) // 2], recent[len(recent) // 2 :]
    noise = float(late.std()) if stepper.batches else 0.0
    if late.mean() < early.mean() - noise - 1e-14 * abs(early.mean()) and late.min() < early.min():
        return Verdict("max-steps", f"{opening} and still falling; {more}.")
    if stepper.batches:
        remedy = "that is the batches' noise, so lower η, add a schedule or raise batch"
    elif np.ptp(recent) > 1e-12 * abs(recent[-1]) or run.history.step_norm[k] > 1e-6 * (
        1 + norm(run.history.w[k])
    ):
        remedy = _calm(run, k)
    elif stepper is not run.steppers[-1]:
        remedy = "this stage has not reached its steps or until, so relax them"
    else:
        remedy = "raise --tol to stop here"
    trend = "rising" if (np.diff(recent) > 0).all() else "no longer falling"
    return Verdict("max-steps", f"{opening} and {trend}; {remedy}.")


def _stopped(run: Run, k: int, by_until: bool) -> Verdict:
    w, size = run.history.w[k], run.history.step_norm[k]
    loss, slope = run.loss(k), brief(run.measured(np.array([k]))[1][0])
    kind, distance = classify(run.problem, w.copy(), run.history.grad_norm[0])
    if by_until:
        stop = f"‖g‖ = {slope} is below until"
    else:
        stop = f"‖s‖ = {brief(size)} is " + (
            f"below δ = {brief(run.tol)}" if size < run.tol else "lost in rounding"
        )
    if kind == "converged":
        return Verdict(kind, f"{stop} at a local minimum, {point(w)}, where the loss is {brief(loss, 6)}.")
    if kind == "stalled":
        gap = (
            f"Newton's step is {brief(distance)} long"
            if distance < math.inf
            else "no level point is in sight"
        )
        remedy = "raise η or lower δ"
        if by_until:
            remedy = "lower until"
        elif _is_pure_newton(run, k) or run.leg_from(k - 1).stepper.search != "none":
            remedy = "try gd or another start"
        return Verdict(kind, f"{stop}, but this is no minimum: ‖g‖ = {slope} and {gap}; {remedy}.")
    shape = {
        "saddle": "a saddle, where the loss curves up one way and down another",
        "maximum": "a maximum, where the loss curves down every way",
        "flat": "a level spot that neither curvature nor probing shows to be a minimum",
    }[kind]
    remedy = (
        "Newton seeks any level point, so descend first" if _is_pure_newton(run, k) else "start elsewhere"
    )
    return Verdict(kind, f"It stopped at {point(w)}, {shape}; {remedy}.")
