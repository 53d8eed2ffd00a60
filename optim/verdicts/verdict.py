"""The verdict on a run: a name, what was found, and on request the cause and a remedy."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, Vector, norm, solve
from gdtui.optim.problems.design import collinearity, has_lost_curvature
from gdtui.optim.problems.objective import Failure, Objective
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.stopping import HUGE
from gdtui.optim.verdicts.advice import Fault, advise
from gdtui.optim.verdicts.bottom import Bottom
from gdtui.optim.verdicts.budget import USUAL_ALLOWANCE, Budget
from gdtui.optim.verdicts.coverage import AT_SHARE, Coverage
from gdtui.optim.verdicts.remedy import Phrasing, as_options
from gdtui.optim.verdicts.separation import Separation, separation
from gdtui.optim.verdicts.site import classify
from gdtui.optim.verdicts.trend import Course, course_of, is_running_away
from gdtui.optim.wording import brief, counted, digits_apart, listed, or_less, point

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
# Those of a run that was making for a minimum, which the table may deny it.
_SETTLING = ("converged", "stalled", "flat", "max-steps")
_FAULTS = {Course.FALLING: Fault.UNFINISHED, Course.SINKING: Fault.UNFINISHED, Course.LEVEL: Fault.TOO_SHORT}
# A loss that is this near a minimum's, as a share of 1 + |loss|, is given as the minimum's own.
_UNSEEN = 1e-6
# Beyond this, a Hessian that is not finite may have overflowed, and is not called undefined.
_FAR_OUT = 1e30
# Newton was thrown only if the slope that H cannot meet accounts for this share of the climb.
_UNMET_CLIMB = 0.01
# A point is lower only if it is so by more than this share of the loss.
_ROUNDING = 1e-14
# To tell what kind of point a run stopped at can take as much work as so many Hessians.
_HESSIANS = 8


@dataclass(frozen=True)
class Finding:
    name: str
    text: str
    fault: Fault = Fault.NONE
    bottom: Bottom | None = None
    point: Vector | None = None  # the minimum, saddle or maximum that it stopped at


class Verdict:
    def __init__(self, run: Run, step: int, finding: Finding, allowance: float = 0.0) -> None:
        """`allowance` is what the finding has left of the budget."""
        self._run, self._step, self._finding, self._allowance = run, step, finding, allowance
        self.name, self.finding, self.point = finding.name, finding.text, finding.point
        self.has_advice = finding.fault is not Fault.NONE

    @np.errstate(all="ignore")
    def explained(self, phrase: Phrasing, progress: Progress = unwatched) -> str:
        """The finding with its cause and remedy. That takes trial runs, and so more time than the rest."""
        finding, budget = self._finding, Budget(self._allowance, progress)
        try:
            advice = advise(self._run, self._step, finding.fault, finding.bottom, budget)
        except Failure:  # at a point that only a trial came to
            return finding.text
        return " ".join([finding.text, *advice.sentences(phrase, self._run.loss(self._step))])

    @cached_property
    def reason(self) -> str:
        return self.explained(as_options)


@np.errstate(all="ignore")
def judge(run: Run, step: int | None = None, progress: Progress = unwatched) -> Verdict:
    """The verdict if the run is cut off at `step`, which is by default the last one computed."""
    k = run.last if step is None else min(step, run.last)
    ending = run.ending_at(k)
    if ending and ending.reason:
        return Verdict(run, k, Finding(ending.cause, ending.reason))
    budget = Budget(_allowance(run, k), progress)
    try:
        finding = _find(run, k, budget)
    except Failure as failure:
        finding = Finding("failed", f"{failure} (near the last point).")
    if run.problem.warning:
        finding = replace(finding, text=f"{finding.text} {run.problem.warning}", fault=Fault.NONE)
    return Verdict(run, k, finding, budget.left)


def _allowance(run: Run, k: int) -> float:
    problem, ending = run.problem, run.ending_at(k)
    needs_hessians = ending and ending.is_at_rest and problem.dimension <= MAX_DENSE
    return max(USUAL_ALLOWANCE, run.cost(k), _HESSIANS * problem.hessian_cost if needs_hessians else 0)


def _find(run: Run, k: int, budget: Budget) -> Finding:
    ending = run.ending_at(k)
    separated = separation(run.problem, budget.progress)
    if ending and ending.cause == "blown":
        finding = _blown(run, k, budget)
    elif astray := _thrown(run, k):
        finding = astray
    elif ending and ending.cause == "cycled":
        size = brief(run.history.step_norm[k])
        text = f"w returns to the same point every {ending.period} steps, with ‖s‖ = {size}."
        finding = Finding("oscillating", text, Fault.TOO_LONG)
    elif separated.rows:
        finding = Finding("separable", "")
    elif ending and ending.cause != "steps":
        finding = _stopped(run, k, ending.cause == "until", budget)
    else:
        finding = _cut_off(run, k)
    return _with_what_the_table_shows(finding, run.problem, separated)


def _with_what_the_table_shows(finding: Finding, problem: Objective, separated: Separation) -> Finding:
    if separated.rows:
        text = "A boundary leaves no row on its wrong side, so ‖w‖ can grow for ever"
        if separated.rows < problem.rows:
            text = (
                f"{separated.rows:,} of the {problem.rows:,} rows can be separated from the other class, "
                f"using {_names(problem, separated.weights)}, so ‖w‖ can grow for ever"
            )
        text = f"{finding.text} {text} and the loss has no minimum.".lstrip()
        return Finding(finding.name, text, Fault.SEPARABLE)
    if finding.name == "converged" and not separated.is_known:
        text = "The steps have died out, but it could not be shown that the classes overlap, so there may be"
        return Finding("flat", f"{text} no minimum.", Fault.SEPARABLE)
    if finding.name not in _SETTLING:
        return finding
    _, exactly, nearly = collinearity(problem)
    if nearly:
        note = f"The columns {_names(problem, nearly)} are so nearly collinear that rounding hides part of H."
    elif len(exactly) == 1:
        note = f"The column {_names(problem, exactly)} is constant, so its coefficient is undetermined."
    elif exactly:
        note = (
            f"The columns {_names(problem, exactly)} are collinear, so their coefficients are undetermined."
        )
    else:
        return finding
    return replace(finding, text=f"{finding.text} {note}")


def _names(problem: Objective, weights: tuple[int, ...]) -> str:
    """The features among these weights. The intercept is named only if it is alone."""
    names = [problem.weights[i] for i in weights]
    # Several indicators of one column may stand for its base value, which has none.
    columns = [name.partition("=")[0] for name in names]
    uses = Counter(columns)
    names = [column if uses[column] > 1 else name for name, column in zip(names, columns, strict=True)]
    return listed([name for name in dict.fromkeys(names) if name != "intercept"] or names, 6)


def _uses_hessian(run: Run, k: int) -> bool:
    return run.leg_into(k).stepper.stage.is_curved


def _blown(run: Run, k: int, budget: Budget) -> Finding:
    w, before, loss = run.history.w[k], run.history.w[k - 1], run.loss(k)
    is_newtons = np.isnan(w).any() and np.abs(before).max() < _FAR_OUT and _uses_hessian(run, k)
    # A Hessian that has all but vanished is defined, and its step overflows.
    if is_newtons and not np.isfinite(run.problem.hessian(before.copy())).all():
        return Finding("undefined", f"The Hessian is not defined at {point(before)}.", Fault.TOO_LONG)
    if not np.abs(w).max() <= HUGE:
        return Finding("diverged", f"w passed {brief(HUGE)} at step {k}.", Fault.TOO_LONG)
    if HUGE < abs(loss) < math.inf:
        return Finding("diverged", f"The loss reached {brief(loss)} at step {k}.", Fault.TOO_LONG)
    try:
        with np.errstate(all="ignore", over="raise"):
            run.problem.losses(w[None])
            np.square(run.problem.gradient_at(w.copy())).sum()
    except FloatingPointError:
        return Finding("diverged", f"The arithmetic overflowed at step {k}.", Fault.TOO_LONG)
    if not math.isfinite(loss):
        return Finding(
            "undefined", f"Step {k} landed on {point(w)}, where the loss is not defined.", Fault.TOO_LONG
        )
    if classify(run.problem, Coverage(run, k), budget).kind == "converged":
        text = f"Step {k} landed on a local minimum, {point(w)}, where the loss is {brief(loss, 6)}"
        return Finding("converged", f"{text} and the gradient is not defined.")
    return Finding(
        "undefined", f"Step {k} landed on {point(w)}, where the gradient is not defined.", Fault.TOO_LONG
    )


def _thrown(run: Run, k: int) -> Finding | None:
    """Whether Newton was thrown so far uphill that H has vanished there, while the slope has not."""
    problem, w = run.problem, run.history.w[k].copy()
    if not (_uses_hessian(run, k) and run.loss(k) > run.loss(0)):
        return None
    here = solve(problem.hessian(w), problem.gradient_at(w))
    climb = run.loss(k) - run.loss(0)
    if not has_lost_curvature(problem, here.rank):
        return None
    if abs(here.unmet @ (w - run.start)) < _UNMET_CLIMB * climb:
        return None
    if not problem.smooth and here.rank >= solve(problem.hessian(run.start), run.start).rank:
        return None
    rise = f"The loss rose from {brief(run.loss(0))} to {brief(run.loss(k))}"
    return Finding(
        "diverged", f"{rise}, so far out that H has vanished and gives no way back.", Fault.TOO_LONG
    )


def _cut_off(run: Run, k: int) -> Finding:
    first, last = run.loss(0), run.loss(k)
    if is_running_away(run, k):
        way = "rose" if last > first else "fell"
        text = f"The loss {way} from {brief(first)} to {brief(last)}, ever faster."
        return Finding("diverged", text, Fault.TOO_LONG)
    opening = f"After {counted(k, 'step')} the loss is {brief(last, 4)}"
    if not k:
        return Finding("max-steps", f"{opening}.", Fault.UNFINISHED)
    course = course_of(run, k)
    fault = _FAULTS.get(course, Fault.TOO_LONG) if last <= first else Fault.TOO_LONG
    return Finding("max-steps", f"{opening} and {course.value}.", fault)


def _stopped(run: Run, k: int, by_until: bool, budget: Budget) -> Finding:
    covered, loss, size = Coverage(run, k), run.loss(k), run.history.step_norm[k]
    kind, bottom, level_point = classify(run.problem, covered, budget)
    slope, here = brief(run.measured(np.array([k])).grad_norm[0]), point(covered.w)
    if by_until:
        stop = f"‖g‖ = {slope} is below until"
    elif size < run.tol:
        stop = f"‖s‖ = {brief(size)} is below δ = {brief(run.tol)}"
    else:
        stop = f"‖s‖ = {brief(size)} is lost in rounding"
    if bottom is None:
        shape = "up one way and down another" if kind == "saddle" else "down every way"
        text = f"It stopped at {here}, a {kind}, where the loss curves {shape}."
        return Finding(kind, text, Fault.WRONG_POINT, point=level_point)
    if kind == "converged":
        is_as_low = loss - bottom.loss <= _UNSEEN * (1 + abs(loss))
        # A weight that belongs at 0 has only the rounding error of the others.
        shortfall = covered.shortfall(bottom.w - covered.w, blur=covered.rounding.max())
        if is_as_low and shortfall.max() <= AT_SHARE:
            text = f"{stop} at a local minimum, {here}, where the loss is {brief(loss, 6)}."
        else:
            text = f"{stop} at {here}, near a local minimum {_beside(bottom, covered.w, loss)}."
        return Finding(kind, text, point=level_point)
    if kind == "stalled":
        text = f"{stop}, but this is no minimum: the loss can fall {_fall(loss, bottom)}."
        return Finding(kind, text, Fault.TOO_SHORT, bottom)
    fault = Fault.TOO_SHORT if run.history.grad_norm[k] else Fault.WRONG_POINT
    if bottom.is_minimum:
        text = f"{stop} at {here}, short of a minimum {_beside(bottom, covered.w, loss)}."
        return Finding(kind, text, fault, bottom)
    found = "and lower points beyond"
    if not bottom.is_endless:
        found += f", down to {or_less(bottom.loss, digits_apart(loss, bottom.loss, 3))}"
    if not bottom.loss < loss - _ROUNDING * abs(loss):
        found = "and no lower point nearby; but that does not show it to be a minimum"
    arrived = "climbed to" if loss > run.loss(0) else "stopped at"
    text = f"It {arrived} {here}, with ‖g‖ = {slope}, a loss of {brief(loss, 6)}, {found}."
    return Finding(kind, text, fault, bottom)


def _fall(loss: float, bottom: Bottom) -> str:
    if bottom.is_endless:
        return "further"
    digits = digits_apart(loss, bottom.loss, 3)
    if not bottom.is_minimum:
        return f"from {brief(loss, digits)} to {or_less(bottom.loss, digits)}"
    lowest = bottom.loss if abs(bottom.loss) > 1e-12 * abs(loss) else 0.0
    return f"from {brief(loss, digits)} to {brief(lowest, digits)}"


def _beside(bottom: Bottom, w: Vector, loss: float) -> str:
    """Where a minimum lies, as seen from w: as a point or, if that would print as w does, as a distance."""
    lowest = bottom.seen_from(w)
    place = f"at {point(lowest)}" if point(lowest) != point(w) else f"{brief(norm(lowest - w))} away"
    height = f"{brief(loss - bottom.loss)} lower" if bottom.loss < loss else "the same"
    return f"{place}, where the loss is {height}"
