"""Finds why a run fell short. Each suspected cause comes with a change, and the first that works is named."""

import math
from collections.abc import Iterator
from enum import Enum

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, QUICK_DENSE, Vector
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.parameters import DEFAULT_TOL, MAX_STEPS
from gdtui.optim.methods.rates import default_rate, round_down
from gdtui.optim.methods.stages import WARM_START
from gdtui.optim.problems.design import has_lost_curvature
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.verdicts.bottom import Bottom, find_bottom
from gdtui.optim.verdicts.coverage import Coverage
from gdtui.optim.verdicts.probe import Probe
from gdtui.optim.verdicts.quadratic import Quadratic
from gdtui.optim.verdicts.rehearsal import Outcome, rehearse
from gdtui.optim.verdicts.remedy import MORE_STEPS, OPTIMIZER, Remedy
from gdtui.optim.verdicts.site import classify
from gdtui.optim.verdicts.trend import trend
from gdtui.optim.wording import brief, point

# A change works if it closes this share of the gap to the bottom. Failing that, the next is worth a mention.
_WORKS, _HELPS = 0.75, 0.1
# More steps are the answer if the later half of the run closed at least this share of what is left.
_FAIR_PACE = 0.1
# A start is offered only if it has so few numbers to type.
_TYPED_WEIGHTS = 4
# The parameters that have suspicions of their own. Any other that was set is suspected as it is.
_SEEN_TO = ("lr", "schedule", "batch", "sampling", "search", "steps", "until")
# A stage that holds up the next is cut to so many steps.
_SHORT_STAGE = 10
# An η within this share of the stable limit is at the limit, but for rounding.
_AT_THE_LIMIT = 1e-9
_ONLY_ROUNDING = "all that is left to gain is rounding error"
_NOISE = "that is the batches' noise"
_NO_MINIMUM = "the way down goes on from here, with no minimum in sight"


class Fault(Enum):
    NONE = "none"
    UNFINISHED = "it was cut off on its way down"
    TOO_SHORT = "its steps died out, or stand still"
    TOO_LONG = "it bounces, climbs or overflows"
    WRONG_POINT = "it stopped at a level point that is no minimum"
    SEPARABLE = "the classes can be separated"


def advise(run: Run, k: int, fault: Fault, bottom: Bottom | None, progress: Progress) -> Remedy:
    """`bottom` is where the way down from the run's end leads, if that is known already."""
    if fault is Fault.NONE:
        return Remedy("")
    if fault is Fault.SEPARABLE:
        return _penalty(run, k, progress)
    if not k and fault is Fault.UNFINISHED:
        return _more_steps(run, k)
    case = _Case(run, k, fault, bottom, progress)
    if case.bottom.is_pole:
        return Remedy(f"the way down leads to a pole at {point(case.lowest)}, with no minimum to reach")
    if case.is_at_the_bottom and case.fault is not Fault.TOO_LONG:
        return case.at_the_bottom()
    if case.bottom.is_endless and (fault is not Fault.TOO_LONG or run.loss(k) < run.loss(0)):
        return Remedy(_NO_MINIMUM)
    if case.fault is Fault.UNFINISHED and trend(run, k).recent_gain >= _FAIR_PACE * case.gap:
        return case.last_word()
    return case.first_that_works() or case.last_word()


def _more_steps(run: Run, k: int) -> Remedy:
    if k == run.last and run.ending:
        return Remedy("the last stage has used up its steps", {"steps": ""})
    if run.passes(k) >= run.most_passes:
        return Remedy("", {MORE_STEPS: "passes"})
    return Remedy("", {MORE_STEPS: "steps"} if k < min(MAX_STEPS, run.history.most_steps) else {})


def _penalty(run: Run, k: int, progress: Progress) -> Remedy:
    """Any penalty gives a minimum. A run that went uphill may need more than that to reach it."""
    cause = "a penalty gives it one"
    alone = Remedy(cause, {"l2": "0.01"})
    if run.loss(k) <= run.loss(0) or not run.replays:
        return alone
    also = f"{cause}, and its steps were too long"
    for remedy in (
        alone,
        Remedy(also, {"l2": "0.01", "lr": ""}),
        Remedy(also, {"l2": "0.01", OPTIMIZER: "damped-newton"}),
    ):
        outcome = rehearse(run, k, remedy, progress)
        if outcome and outcome.loss < run.loss(0):
            return remedy
    return alone


def _lowest_step(run: Run, k: int) -> int:
    losses = run.history.loss[: k + 1]
    return int(np.where(np.isfinite(losses), losses, math.inf).argmin())


def _standing(run: Run, k: int) -> float:
    """The loss that a run has come to: its last or, if it was cut off while it bounced, a recent mean."""
    has_stopped = k == run.last and run.ending and run.ending.cause in ("stopped", "until")
    if has_stopped or not math.isfinite(run.loss(k)):
        return run.loss(k)
    return trend(run, k).standing


class _Case:
    """A run that fell short at step k, with the bottom that it should have reached and the gap to that."""

    def __init__(self, run: Run, k: int, fault: Fault, bottom: Bottom | None, progress: Progress) -> None:
        self.run, self.k, self.fault, self.progress = run, k, fault, progress
        self.problem = run.problem
        leg = run.leg_into(k)
        self.stepper, self.stage_start = leg.stepper, leg.first

        # A run that went astray is judged from the lowest point that it reached.
        anchor = _lowest_step(run, k) if fault is Fault.TOO_LONG else k
        covered = Coverage(run, anchor)
        self.probe = Probe(self.problem, covered.w, covered.units)
        self.bottom = bottom or find_bottom(self.probe, progress)
        self.has_leapt = False  # over a minimum, to lower ground that has none
        if not self.bottom.is_minimum and anchor:
            self._look_from_the_start()

        standing = _standing(run, k)
        self.standing = standing if self.bottom.loss <= standing < run.loss(0) else run.loss(0)
        self.gap = self.standing - self.bottom.loss
        self.is_at_the_bottom = abs(standing - self.bottom.loss) <= self.probe.noise
        self.has_kink = not self.problem.smooth and (
            self.probe.has_kink() or Probe(self.problem, self.bottom.w, covered.units).has_kink()
        )

    def _look_from_the_start(self) -> None:
        """With no minimum ahead of the run, one below its start may be the bottom that it missed."""
        at_start = Probe(self.problem, self.run.start, Coverage(self.run, 0).units)
        missed = find_bottom(at_start, self.progress)
        if not missed.is_minimum:
            return
        self.has_leapt = self.probe.loss < missed.loss - self.probe.rounding
        if self.has_leapt:
            self.fault = Fault.TOO_LONG
            self.probe = at_start
        if self.fault is Fault.TOO_LONG or missed.loss < self.bottom.loss:
            self.bottom = missed

    def at_the_bottom(self) -> Remedy:
        run = self.run
        if self.bottom.is_endless:
            return Remedy("the arithmetic runs out of range here, so a level loss shows nothing")
        if run.ending and self.k == run.last and self.fault is not Fault.UNFINISHED:
            return self.last_word()
        if self.stepper is not run.steppers[-1]:
            return Remedy("the next stage is still waiting", {"steps": str(self.k // 2)})
        if not run.tol:
            return Remedy(f"{_ONLY_ROUNDING}, and δ = 0 never stops", {"tol": brief(DEFAULT_TOL)})
        return Remedy(_ONLY_ROUNDING)

    def first_that_works(self) -> Remedy | None:
        best, best_share = None, _HELPS
        untried = None  # the first whose trial was cut short, but had gone down by then
        for cause, changes in self._suspects():
            remedy = Remedy(cause, changes)
            # A user's file is never run again unasked, so a change to it cannot be tried out.
            if not self.run.replays:
                return remedy._replace(is_sure=False)
            outcome = rehearse(self.run, self.k, remedy, self.progress)
            if outcome is None or self._has_run_off(outcome):
                continue
            share = self._share_closed(outcome.loss)
            if share >= _WORKS:
                return remedy
            if share > best_share:
                best, best_share = remedy, share
            if not outcome.is_whole and outcome.loss < self.run.loss(0):
                untried = untried or remedy._replace(is_sure=False)
        return best or untried

    def _has_run_off(self, outcome: Outcome) -> bool:
        """Whether a trial passed the minimum by, and found no other."""
        if not self.bottom.is_minimum:
            return False
        clearly_below = self.bottom.loss - _HELPS * self.gap - self.probe.noise
        if outcome.loss >= clearly_below:
            return False
        trial = outcome.run
        return classify(trial.problem, Coverage(trial, trial.last), self.progress).kind != "converged"

    def _share_closed(self, loss: float) -> float:
        if self.gap <= self.probe.noise:  # it began at the bottom, and has only to stay there
            return float(loss <= self.standing + self.probe.noise)
        if self.bottom.is_endless:
            return float(loss < self.standing - self.probe.noise)
        return (self.standing - loss) / self.gap

    def last_word(self) -> Remedy:
        """What can be said where no change was found to work."""
        if self.bottom.is_endless:
            return Remedy(_NO_MINIMUM)
        if self.fault is Fault.UNFINISHED:
            remedy = _more_steps(self.run, self.k)
            is_in_doubt = not (self.bottom.is_minimum or self.problem.convex or remedy.cause)
            if is_in_doubt:
                return remedy._replace(cause="no minimum has been found ahead", is_sure=False)
            return remedy
        if self.has_leapt:
            return Remedy(self._leap)
        if self.stepper.batches and self.fault is Fault.TOO_LONG:
            return Remedy(_NOISE)
        return Remedy("the loss has a kink here, where its slope jumps" if self.has_kink else "")

    def _suspects(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Causes, the likeliest first, each with the change that would remove it."""
        stepper = self.stepper
        own_rate = {"lr": ""} if stepper.stage.text("lr") and stepper.replays else {}
        if self.problem.has_uneven_units and (not self._is_pure_newton or self._has_lost_curvature()):
            yield "the features' units or origins are too unlike", {"no-standardize": "", **own_rate}
        for name, text in stepper.stage.given:
            if stepper.replays and name not in _SEEN_TO:
                yield f"the setting {name} = {text} does not suit this loss", {name: ""}
        if self.fault in (Fault.TOO_SHORT, Fault.UNFINISHED):
            yield from self._short_steps()
        if self._is_pure_newton:
            yield from self._newtons_faults()
        elif self.fault is not Fault.WRONG_POINT:  # one long step can leave a run crawling back
            yield from self._long_steps()
            if not stepper.batches:
                yield from self._other_methods()
        if self.has_leapt:
            rate = min(self._stable_limit() / 4, self.problem.scale(self.run.start).rate)
            yield self._leap, {OPTIMIZER: f"gd:lr={brief(round_down(rate))}"}
        is_misplaced = self.fault is Fault.WRONG_POINT or self._is_pure_newton
        if is_misplaced and self.bottom.is_minimum and self.problem.dimension <= _TYPED_WEIGHTS:
            for digits in (1, 2, 3):
                start = ",".join(brief(value, digits) for value in self.lowest)
                yield "it needs a start nearer a minimum", {"start": start}

    @property
    def _is_pure_newton(self) -> bool:
        return self.stepper.stage.is_curved and self.stepper.search == "none"

    @property
    def _leap(self) -> str:
        return f"it leapt over the minimum at {point(self.lowest)}"

    @property
    def lowest(self) -> Vector:
        """The bottom, with 0 for a weight that is 0 but for rounding."""
        return np.where(np.abs(self.bottom.w) > 1e-6 * self.probe.units, self.bottom.w, 0.0)

    def _newtons_faults(self) -> Iterator[tuple[str, dict[str, str]]]:
        cause = "Newton's model holds only near a minimum"
        if self.fault is Fault.WRONG_POINT:
            cause = "Newton seeks any level point"
        elif self.has_kink:
            cause = "Newton's model cannot follow a kink"
        elif self.fault is Fault.TOO_SHORT and self.problem.model and self._has_lost_curvature():
            cause = "rounding has hidden part of H, as one huge value in the table can"
        if self.stepper.lr > 1:
            yield f"η = {brief(self.stepper.lr)} overshoots Newton's point", {"lr": ""}
        yield cause, {OPTIMIZER: "damped-newton"}
        yield f"{cause}, so descend first", {OPTIMIZER: WARM_START}
        yield cause, {OPTIMIZER: "lbfgs"}

    def _has_lost_curvature(self) -> bool:
        return has_lost_curvature(self.problem, Quadratic(self.probe).rank)

    def _long_steps(self) -> Iterator[tuple[str, dict[str, str]]]:
        stepper, rate = self.stepper, self.stepper.lr
        if not rate > 0 or stepper.search != "none":
            return
        if stepper.values.get("schedule") and self.run.history.eta[self.k] > rate:
            yield f"the schedule has raised η to {brief(self.run.history.eta[self.k])}", {"schedule": ""}
        if stepper.replays and (self.has_kink or stepper.batches):
            cause = _NOISE if stepper.batches else "the slope jumps at a kink"
            for schedule in ("1/sqrt(t)", "1/t"):
                yield f"{cause}, so η must shrink", {"schedule": schedule}
        if stepper.batches:
            yield _NOISE, {"batch": str(min(10 * stepper.values["batch"], self.problem.rows))}
        is_descent = stepper.replays and stepper.memory is None and not stepper.batches
        limit = self._stable_limit() if is_descent else math.inf
        if rate >= limit * (1 - _AT_THE_LIMIT):
            cause = f"η = {brief(rate, 6)} is not below 2/λmax = {brief(limit)} at the minimum"
            yield cause, {"lr": brief(round_down(0.9 * limit))}
        usual = self._usual_rate()
        rates = [usual] if usual < rate else []
        for lower in [*rates, rate / 10, rate / 100, rate / 10_000]:
            yield f"η = {brief(rate, 6)} is too large", {"lr": brief(round_down(lower))}

    def _stable_limit(self) -> float:
        """The η at which plain descent stops settling at the minimum. Infinite if that does not apply."""
        if not self.bottom.is_minimum or self.has_kink or self.problem.dimension > MAX_DENSE:
            return math.inf
        H = self.problem.hessian(self.bottom.w)
        top = float(np.linalg.eigvalsh(H)[-1]) if np.isfinite(H).all() else 0.0
        return 2 / top if top > 0 else math.inf

    def _usual_rate(self) -> float:
        stepper, method = self.stepper, self.stepper.stage.method
        if not isinstance(method, Method):
            return math.nan
        batch = stepper.values["batch"] if stepper.batches else None
        return default_rate(method, self.problem, self.run.start, batch) if method.rate else 1.0

    def _short_steps(self) -> Iterator[tuple[str, dict[str, str]]]:
        run, stepper, rate = self.run, self.stepper, self.stepper.lr
        ending = run.ending.cause if run.ending and self.k == run.last else ""
        size = run.history.step_norm[self.k]
        if ending == "until":
            yield "that bound is too loose", {"until": ""}
        if stepper is not run.steppers[-1] and self.k - self.stage_start > _SHORT_STAGE:
            yield "the next stage is still waiting", {"steps": str(_SHORT_STAGE)}
        if stepper.values.get("schedule") and run.history.eta[self.k] < rate:
            cause = f"the schedule holds η down to {brief(run.history.eta[self.k])}"
            yield cause, {"schedule": ""}
            yield cause, {"schedule": "", "lr": brief(self._usual_rate())}
        if ending == "stopped" and size:
            yield "δ is too large for steps of this size", {"tol": f"1e{math.floor(math.log10(size)) - 5}"}
        if stepper.search == "none" and rate > 0 and not self._is_pure_newton:
            usual = [self._usual_rate(), self.problem.scale(run.start).rate]
            higher = [each for each in usual if each > rate]
            for each in [*higher, 10 * rate, 1000 * rate]:
                yield f"η = {brief(rate, 6)} is too small", {"lr": brief(round_down(each))}
        elif rate < 1:
            yield f"η = {brief(rate, 6)} is too small", {"lr": ""}

    def _other_methods(self) -> Iterator[tuple[str, dict[str, str]]]:
        name = self.stepper.stage.method.name
        if self.has_kink:
            for optimizer in ("adam:schedule=1/sqrt(t)", "bfgs:search=backtracking"):
                yield "it is caught on a kink, where the slope jumps", {OPTIMIZER: optimizer}
            return
        cause = "this method does badly on a loss of this shape"
        if self.has_leapt:
            cause = self._leap
        elif math.isnan(self.run.loss(self.k)):
            cause = "a line search keeps the steps inside the domain"
        for optimizer in ("damped-newton", "lbfgs") if self.problem.dimension <= QUICK_DENSE else ("lbfgs",):
            if optimizer != name:
                yield cause, {OPTIMIZER: optimizer}
                if self.run.tol:
                    yield cause, {OPTIMIZER: optimizer, "tol": "0"}
