"""gdtui sweep: one optimizer at many values of a parameter."""

import sys
from collections.abc import Iterator

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stages import plan_text
from gdtui.optim.studies.sweep import default_target, read_axes, sweep
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief
from gdtui.tui.commands.loading import named_race
from gdtui.tui.output.console import Console
from gdtui.tui.output.records import WRITERS, Report, heading
from gdtui.tui.state.command_line import Request


def main(request: Request, console: Console) -> int:
    if not request("vary") or len(request("optimizer")) > 1:
        raise InputError(
            "a sweep takes one -o and what to vary, as in: gdtui sweep valley -o gd --vary lr=0.1,0.5"
        )
    race = named_race(request, "sweep", console)
    model, passes = race.runs[0], request("passes")
    axes, steps = read_axes(model, request("vary")), model.step_limit(request("steps"), passes)
    target = default_target(race.problem) if request("target") is None else request("target")
    if target is None:
        console.warn("no minimum is known here, so there is no target; set one with --target")
    failures = []

    def reports() -> Iterator[Report]:
        with console.progress("sweeping") as progress:
            for values, run, reached in sweep(model, axes, target, steps, passes, progress):
                verdict = judge(run)
                failures.extend([verdict.reason] * (verdict.name == "failed"))
                varied = [
                    (f"vary_{axis.name}", _plain(value)) for axis, value in zip(axes, values, strict=True)
                ]
                extras = (*varied, ("target", target), ("steps_to_target", reached))
                yield Report(run, verdict, np.array([run.last]), extras)

    if request("format") != "table":
        WRITERS[request("format")](sys.stdout, race.problem, reports(), console.glyphs)
    else:
        goal = "target" if target is None else f"loss < {brief(target, 8)}"
        header = [
            *(axis.name for axis in axes),
            f"steps to {goal}",
            "last step",
            "loss",
            "η",
            "‖s‖",
            "verdict",
        ]
        rows = [_row(report, len(axes)) for report in reports()]
        console.say(heading(race.problem), plan_text(model.plan), "")
        console.table([header + ["passes"] * bool(race.problem.rows), *rows])
    for reason in failures[:1]:
        console.warn(reason)
    return int(bool(failures))


def _plain(text: str) -> float | str:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        return text


def _row(report: Report, varied: int) -> list[str]:
    run, reached = report.run, report.extras[-1][1]
    numbers = [brief(value, 6) for value in (run.loss(run.last), run.history.eta[run.last])]
    cells = [
        *(str(value) for _, value in report.extras[:varied]),
        "-" if reached is None else str(reached),
        str(run.last),
        *numbers,
        brief(run.history.step_norm[run.last]),
        report.verdict.name,
        *[brief(run.passes(run.last), 6)] * bool(run.problem.rows),
    ]
    return ["-" if cell == "nan" else cell for cell in cells]
