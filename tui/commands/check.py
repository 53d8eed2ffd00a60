"""gdtui check: a user's optimizer against a built-in one."""

from contextlib import suppress

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stage import Stage, usual_name
from gdtui.optim.studies.check import Comparison, Sides, check, matched
from gdtui.optim.wording import brief, counted, listed, point
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.options import written


def main(request: Request, console: Console) -> int:
    if request.subject is None or not request("against"):
        raise InputError("name a file and an optimizer, as in: gdtui check mine.py --against adagrad")
    sides = matched(request.subject, request("against"))
    comparisons = list(check(sides))
    if not any(each.steps or each.failure or each.reference for each in comparisons):
        raise InputError(
            f"{sides.reference} takes no step that can be compared; give it usual settings, or none"
        )
    with suppress(BrokenPipeError):  # a reader that leaves early must not turn a difference into a pass
        _report(sides, comparisons, console)
    return int(any(each.failure or each.reference for each in comparisons))


def _report(sides: Sides, comparisons: list[Comparison], console: Console) -> None:
    mine, reference, pairing = sides
    console.table([("yours", _settings(mine)), ("reference", _settings(reference))])
    for own, name in pairing.items():
        if usual_name(own) != name:
            console.say(f"Your {own} is taken as its {name}.")
    if unpaired := [parameter.name for parameter in mine.method.own if parameter.name not in pairing]:
        console.say(f"It has no counterpart of your {listed(unpaired)}.")
    console.say()
    console.table([(_outcome(each), _place(each), each.case.exposes) for each in comparisons])
    console.say()
    failed = [each.failure for each in comparisons if each.failure]
    differing = [each for each in comparisons if each.reference]
    if failed:
        console.say(f"failed: {failed[0]}")
    elif differing:
        # The earliest, and of those the one where the slip is plainest.
        _show(min(differing, key=lambda each: (each.steps, -_gap(each))), console)
    else:
        console.say(f"{mine.method.name} agrees with {reference.method.name}.")


def _settings(stage: Stage) -> str:
    own = {parameter.name for parameter in stage.method.own} | {name for name, _ in stage.given}
    values = [
        f"{name}={stage.text(name) or written(value)}"
        for name, value in stage.values().items()
        if name in own
    ]
    return f"{stage.method.name}  {' '.join(values)}"


def _place(comparison: Comparison) -> str:
    case = comparison.case
    return case.problem + (f" from {point(case.start)}" if case.start else ", varied" * case.varied)


def _outcome(comparison: Comparison) -> str:
    if comparison.failure or comparison.reference:
        return f"{'fails' if comparison.failure else 'differs'} at step {comparison.steps + 1}"
    return f"agrees for {counted(comparison.steps, 'step')}" if comparison.steps else "no step to compare"


def _gap(comparison: Comparison) -> float:
    move = comparison.reference
    assert move and comparison.theirs is not None
    return round(float(np.abs(comparison.theirs - move.w - move.s).max() / (np.abs(move.s).max() or 1.0)), 2)


def _show(comparison: Comparison, console: Console) -> None:
    move, theirs = comparison.reference, comparison.theirs
    assert move and theirs is not None
    lines = [
        ("w", move.w),
        ("g", move.g),
        *((f"{name} = {formula}", value) for name, formula, value in move.lines),
    ]
    lines += [("next w, reference", move.w + move.s), ("next w, yours", theirs), ("your s", theirs - move.w)]
    rows = [["", *move.stepper.problem.weights]]
    for label, value in lines:
        for index, numbers in enumerate(np.atleast_2d(value)):
            cells = [brief(number, 10) for number in numbers]
            rows.append(["" if index else label, *cells, *[""] * (len(move.w) - len(cells))])
    console.say(
        f"The first difference is at step {move.t}, on {_place(comparison)}, with η = {brief(move.eta)}:"
    )
    console.table(rows, "  ")
