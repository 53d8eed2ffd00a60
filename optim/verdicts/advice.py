"""Why a run fell short, where that can be measured, and which change worked in a trial, if one did."""

import math
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cached_property

import numpy as np

from gdtui.optim.linalg import TINY, Vector, solve
from gdtui.optim.methods.rates import round_down
from gdtui.optim.problems.design import has_lost_curvature
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.stopping import HUGE
from gdtui.optim.verdicts.bottom import Bottom, find_bottom
from gdtui.optim.verdicts.budget import Budget
from gdtui.optim.verdicts.coverage import LITTLE_SHARE, Coverage
from gdtui.optim.verdicts.probe import Probe
from gdtui.optim.verdicts.remedy import MORE, OPTIMIZER, Advice, Changes, Remedy
from gdtui.optim.verdicts.trials import other_methods, other_rates, other_settings, try_out
from gdtui.optim.wording import brief, or_less, point

# A change works if it closes this share of the gap to the bottom. Failing that, the next is worth a mention.
_WORKS, _HELPS = 0.75, 0.1
# More steps are worth a trial if the later half of the run closed at least this share of what is left.
_FAIR_PACE = 0.1
# The share of the budget that is left which one descent may take, and one trial.
_DESCENT_SHARE, _TRIAL_SHARE = 0.3, 0.5
# A loss that bounces stands at the mean of so many of its values, from the last tenth of the run.
_SAMPLES = 8
# Shares of a loss: one that is below its sixth digit, and one that an exact fit leaves by rounding.
_SIX_DIGITS, _NOTHING = 5e-7, 1e-24
# The gap counts as at least this share of the loss, and as the next if the descent found no minimum.
_ROUNDING, _UNSURE = 1e-15, 1e-3
# A start is offered only if it has so few numbers to type.
_TYPED_WEIGHTS = 4
# An η within this share of the stable limit is at the limit, but for rounding.
_AT_THE_LIMIT = 1e-9
_PENALTY = {"l2": "0.01"}


class Fault(Enum):
    NONE = "none"
    UNFINISHED = "it was cut off on its way down"
    TOO_SHORT = "its steps died out, or stand still"
    TOO_LONG = "it bounces, climbs or overflows"
    WRONG_POINT = "it stopped at a level point that is no minimum"
    SEPARABLE = "the classes can be separated"


def advise(run: Run, k: int, fault: Fault, bottom: Bottom | None, budget: Budget) -> Advice:
    """`bottom` is where the way down from the run's end leads, if that is known already."""
    if fault is Fault.SEPARABLE:
        changes = [_PENALTY, _PENALTY | {"lr": ""}, _PENALTY | {OPTIMIZER: "damped-newton"}]
        remedy = _best_of(changes, lambda loss: float(loss < run.loss(0)), run, k, budget)
        return Advice("A penalty gives it one." if run.problem.convex else "", remedy)
    if fault is Fault.NONE or not k or not budget.buys(_SAMPLES * _price_of_a_loss(run)):
        return Advice()
    return _Shortfall(run, k, fault, bottom, budget).advice()


def _best_of(
    candidates: Iterable[Changes], merit: Callable[[float], float], run: Run, k: int, budget: Budget
) -> Remedy | None:
    """The first change that works, or else the one that helps most. `merit` rates the loss of a trial."""
    if not run.replays:  # a user's file is never run again unasked
        return None
    # For a run that climbed, to come down at all is a cure.
    enough = _WORKS if run.loss(k) <= run.loss(0) else _HELPS
    best, best_merit = None, _HELPS
    for changes in candidates:
        trial = try_out(run, k, changes, budget.part(_TRIAL_SHARE))
        if trial is None or not budget.buys(_SAMPLES * _price_of_a_loss(trial)):
            continue
        last_loss = trial.loss(trial.last)
        shown = min(merit(_standing(trial, trial.last)), merit(last_loss))
        if shown > best_merit:
            best, best_merit = Remedy(changes, last_loss, trial.last), shown
        if best and best_merit >= enough:
            break
    return best


def _price_of_a_loss(run: Run) -> float:
    """Only a mini-batch run does not know its losses."""
    return run.problem.cost if run.has_batches else 0.0


def _standing(run: Run, k: int) -> float:
    """The loss that a run has come to: its last or, if it bounces, a recent mean. Infinite if it broke."""
    ending = run.ending_at(k)
    if ending and (ending.cause == "blown" or ending.reason):
        return math.inf
    if ending and ending.is_at_rest:
        return run.loss(k)
    losses = run.measured(np.linspace(0.9 * k, k, _SAMPLES).round().astype(np.intp)).loss
    return float(losses[-1] if (np.diff(losses) <= 0).all() else losses.mean())


class _Shortfall:
    """A run that fell short at step k, with the bottom that it should have reached."""

    def __init__(self, run: Run, k: int, fault: Fault, bottom: Bottom | None, budget: Budget) -> None:
        self._run, self._k, self._fault, self._budget = run, k, fault, budget
        self._stepper, self._standing = run.leg_into(k).stepper, _standing(run, k)
        is_lower = run.loss(k) <= run.loss(0)
        self._bottom = bottom or self._bottom_below(k if is_lower else 0)
        self._has_run_off = False  # past a minimum, to lower ground that has none
        if (bottom or is_lower) and not (self._bottom.is_minimum or run.problem.convex):
            missed = self._bottom_below(0)
            if missed.is_minimum and (self._bottom.is_endless or missed.loss < run.loss(k)):
                self._bottom, self._has_run_off = missed, run.loss(k) < missed.loss
        reached = run.loss(0) if self._has_run_off else min(self._standing, run.loss(0))
        least_gap = (_ROUNDING if self._bottom.is_minimum else _UNSURE) * abs(self._bottom.loss) + TINY
        self._gap = max(reached - self._bottom.loss, least_gap)

    def _bottom_below(self, step: int) -> Bottom:
        covered = Coverage(self._run, step)
        probe = Probe(self._run.problem, covered.w, covered.units)
        return find_bottom(probe, self._budget.part(_DESCENT_SHARE))

    def advice(self) -> Advice:
        run, bottom = self._run, self._bottom
        if bottom.is_endless:  # a change could only put the end off
            lowest = max(bottom.loss, -HUGE)
            is_there = run.loss(self._k) <= lowest
            return Advice("" if is_there else f"Downhill, the loss falls to {or_less(lowest)}.")
        excess = max(abs(loss - bottom.loss) for loss in (self._standing, run.loss(self._k)))
        whole_way = abs(run.loss(0) - bottom.loss)
        # A large constant in the loss can hide all of a run's way behind its sixth digit.
        if bottom.is_minimum and excess <= min(_SIX_DIGITS * abs(bottom.loss), LITTLE_SHARE * whole_way):
            where = "" if run.problem.convex else " near here"
            return Advice(f"The loss is already the least{where}, to six digits.")
        if excess <= _NOTHING * whole_way:
            return Advice()
        remedy = _best_of(self._changes(), self._merit, run, self._k, self._budget)
        return Advice(self._cause(remedy), remedy)

    def _merit(self, loss: float) -> float:
        """The share of the gap that a trial closed. To run on past a minimum is to miss it."""
        left = loss - self._bottom.loss
        return 1 - (abs(left) if self._bottom.is_minimum else left) / self._gap

    def _cause(self, remedy: Remedy | None) -> str:
        run, k, stepper, bottom = self._run, self._k, self._stepper, self._bottom
        lowest = point(self._lowest)
        if self._has_run_off:
            return f"There is a local minimum at {lowest}, where the loss is {brief(bottom.loss)}."
        if (limit := self._broken_limit) is not None:
            which = "" if run.problem.convex else f", {lowest}"
            return f"η = {brief(stepper.lr, 6)} is not below 2/λmax = {brief(limit)} at the minimum{which}."
        if remedy and remedy.changes.get("schedule") == "" and stepper.search == "none":
            return f"The schedule had made η = {brief(run.history.eta[k])}."
        if stepper.is_pure_newton and self._fault is Fault.TOO_SHORT:
            w, problem = run.history.w[k].copy(), run.problem
            rank = solve(problem.hessian(w), problem.gradient_at(w)).rank
            if has_lost_curvature(problem, rank):
                return f"Newton moves only where H curves, and as computed it has rank {rank} of {len(w)}."
        return ""

    @cached_property
    def _broken_limit(self) -> float | None:
        """The η at which plain descent stops settling at the minimum, if this run's is that large."""
        stepper, H = self._stepper, self._bottom.H
        is_plain = stepper.stage.method.name == "gd" and stepper.search == "none"
        if H is None or not is_plain or stepper.batches or stepper.values["schedule"]:
            return None
        top = float(np.linalg.eigvalsh(H)[-1])
        return 2 / top if stepper.lr * top >= 2 * (1 - _AT_THE_LIMIT) else None

    @property
    def _lowest(self) -> Vector:
        return self._bottom.seen_from(self._run.start)

    def _changes(self) -> Iterator[Changes]:
        """The likeliest to work come first."""
        run, k, fault = self._run, self._k, self._fault
        if (limit := self._broken_limit) is not None:
            yield {"lr": brief(round_down(0.9 * limit))}
        is_cut_off = fault is Fault.UNFINISHED and not run.ending_at(k) and not self._has_run_off
        if is_cut_off and run.loss(k // 2) - self._standing >= _FAIR_PACE * self._gap:
            yield {MORE: "passes" if run.passes(k) >= run.most_passes else "steps"}
        yield from other_settings(run, k)
        if fault in (Fault.TOO_SHORT, Fault.UNFINISHED) and not self._has_run_off:
            yield from other_rates(run, k, factor=10)
        if fault is not Fault.WRONG_POINT:  # one long step can leave a run crawling back
            yield from other_rates(run, k, factor=0.1)
        yield from other_methods(run, k)
        is_misplaced = fault is Fault.WRONG_POINT or self._stepper.is_pure_newton or self._has_run_off
        if is_misplaced and self._bottom.is_minimum and run.problem.dimension <= _TYPED_WEIGHTS:
            for digits in (1, 2):
                yield {"start": ",".join(brief(value, digits) for value in self._lowest)}
