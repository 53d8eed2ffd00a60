"""gdtui check: a user's optimizer, or a class's, against a built-in one."""

import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np

from gdtui.optim.errors import InputError, described
from gdtui.optim.hosting.process import confined
from gdtui.optim.methods.script import load_script
from gdtui.optim.methods.stage import Stage, usual_name
from gdtui.optim.methods.stages import parse_plan, script_names
from gdtui.optim.teaching.check import Checked, Comparison, check, read_reference
from gdtui.optim.wording import brief, counted, listed, point
from gdtui.tui.commands.loading import files_in
from gdtui.tui.output.console import Console
from gdtui.tui.output.records import write_rows
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.options import written

# For all of one file's steps.
FILE_SECONDS = 30
_MOST_AT_ONCE = 4
_DIGITS = 10

Row = dict[str, str | int]


def main(request: Request, console: Console) -> int:
    if request.subject is None or not request("against"):
        raise InputError("name a file and an optimizer, as in: gdtui check mine.py --against adagrad")
    reference, files = read_reference(request("against")), files_in(request.subjects, ".py")
    # A reader that leaves early must not turn a difference into a pass.
    if files == [request.subject] and request("format") == "table":
        outcome = _check_file(request.subject, reference)
        with suppress(BrokenPipeError):
            _report(outcome, console)
        return int(outcome.result != "agrees")
    rows = _check_all(files, reference, console)
    with suppress(BrokenPipeError):
        _report_all(rows, request("format"), console)
    return int(any(row["result"] != "agrees" for row in rows))


def _check_file(word: str, reference: Stage) -> Checked:
    file = word if os.path.isfile(word) else min(script_names(word), default=word)
    with confined(file, FILE_SECONDS):
        return check(_stage_of(word), reference)


def _stage_of(word: str) -> Stage:
    """A file, whatever its name holds, or FILE.py with settings."""
    if os.path.isfile(word) and word.lower().endswith(".py"):
        return Stage(load_script(word))
    plan = parse_plan(word) if script_names(word) else ()
    if len(plan) != 1:
        raise InputError("check takes FILE.py and one built-in optimizer, as in: mine.py --against adagrad")
    return plan[0]


def _check_all(files: list[str], reference: Stage, console: Console) -> list[Row]:
    def row_of(file: str) -> Row:
        try:
            outcome = _check_file(file, reference)
            slip = outcome.slip.name if outcome.slip else ""
            return {"file": file, "result": outcome.result, "slip": slip, "detail": _detail(outcome)}
        except Exception as error:
            return {"file": file, "result": "failed", "slip": "", "detail": described(error)}

    rows: list[Row] = []
    # Each file runs in a process of its own, so threads are enough to use every core.
    pool = ThreadPoolExecutor(min(_MOST_AT_ONCE, os.cpu_count() or 1) + 1)
    try:
        with console.progress(f"checking {counted(len(files), 'file')}") as progress:
            for row in pool.map(row_of, files):
                rows.append(row)
                progress(len(rows) / len(files))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return rows


def _detail(outcome: Checked) -> str:
    if outcome.result != "differs":
        return outcome.failure
    if outcome.slip:
        return outcome.slip.sentence
    smallest = outcome.smallest
    assert smallest.difference
    gap = f"{brief(100 * smallest.difference.gap, 2)}% of the step"
    return f"It differs at step {smallest.steps + 1}, on {_place(smallest)}, by {gap}."


def _report_all(rows: list[Row], kind: str, console: Console) -> None:
    if kind != "table":
        write_rows(sys.stdout, kind, rows, console.glyphs)
        return
    cells = [[str(row["file"]), str(row["result"]), str(row["slip"] or row["detail"])] for row in rows]
    console.table([["file", "result", "slip or cause"], *cells])
    console.say()
    for column in ("result", "slip"):
        if counts := Counter(str(row[column]) for row in rows if row[column]):
            console.say(f"{column}s: " + ", ".join(f"{name} {count}" for name, count in counts.most_common()))


def _report(outcome: Checked, console: Console) -> None:
    mine, reference, pairing = outcome.sides
    console.table([("yours", _settings(mine)), ("reference", _settings(reference))])
    for own, name in pairing.items():
        if usual_name(own) != name:
            console.say(f"Your {own} is taken as its {name}.")
    if unpaired := [parameter.name for parameter in mine.method.own if parameter.name not in pairing]:
        console.say(f"It has no counterpart of your {listed(unpaired)}.")
    console.say()
    console.table([(_outcome(each), _place(each), each.case.hint(reference)) for each in outcome.comparisons])
    console.say()
    if outcome.failure:
        console.say(f"failed: {outcome.failure}")
    elif outcome.result == "differs":
        _show(outcome.smallest, console)
        if outcome.slip:
            console.say("", f"A known slip, {outcome.slip.name}. {outcome.slip.sentence}")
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
    if case.start:
        return f"{case.problem} from {point(case.start)}"
    return f"{case.problem}, varied" if case.varied else case.problem


def _outcome(comparison: Comparison) -> str:
    if comparison.failure or comparison.difference:
        return f"{'fails' if comparison.failure else 'differs'} at step {comparison.steps + 1}"
    return f"agrees for {counted(comparison.steps, 'step')}" if comparison.steps else "no step to compare"


def _show(comparison: Comparison, console: Console) -> None:
    """Each of the reference's values, with the user's state of the same name right below it."""
    assert comparison.difference
    move, theirs, state = comparison.difference
    unmatched = dict(state)
    lines: list[tuple[str, Any]] = [("w", move.w), ("g", move.g)]
    for name, formula, value in move.lines:
        if name == "s":
            lines += [(f"your {key}", each) for key, each in unmatched.items()]
        lines.append((f"{name} = {formula}", value))
        if (key := f"state[{name!r}]") in unmatched:
            lines.append((f"your {key}", unmatched.pop(key)))
    lines += [("your s", theirs - move.w), ("next w, reference", move.w + move.s), ("next w, yours", theirs)]
    rows = [["", *move.stepper.problem.weights]]
    for label, value in lines:
        for index, numbers in enumerate(np.atleast_2d(value)):
            cells = [str(each) if isinstance(value, str) else brief(each, _DIGITS) for each in numbers]
            rows.append(["" if index else label, *cells])
    where = f"{_place(comparison)}, with η = {brief(move.eta)}"
    console.say(f"The first difference is at step {move.t}, on {where}:")
    console.table(rows, "  ")
