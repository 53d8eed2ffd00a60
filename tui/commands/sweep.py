"""gdtui sweep: one optimizer at many values of a parameter."""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stages import plan_text
from gdtui.optim.runs.run import Run
from gdtui.optim.studies.sweep import Sweep, grid_of, read_axes, target_text
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief
from gdtui.tui.commands.loading import named_race
from gdtui.tui.output.console import Console
from gdtui.tui.output.records import WRITERS, Report
from gdtui.tui.state.command_line import Request


def main(request: Request, console: Console) -> int:
    if not request("vary") or len(request("optimizer")) > 1:
        raise InputError(
            "a sweep takes one -o and what to vary, as in: gdtui sweep valley -o gd --vary lr=0.1,0.5"
        )
    race = named_race(request, "sweep", console)
    model = race.runs[0]
    axes = read_axes(model, request("vary"))
    sweep = Sweep(model, race.scene.spec, axes, request("target"), model.step_limit(request("steps")))
    failures, targets = [], set()

    def reports() -> Iterator[Report]:
        with console.progress("sweeping") as progress:
            for outcome in sweep.outcomes(grid_of(axes), progress):
                run = outcome.run()
                reason = partial(_finding, run)
                if outcome.verdict == "failed":
                    failures.append(reason())
                targets.add(outcome.target)
                pairs = zip(axes, outcome.values, strict=True)
                varied = [(f"vary_{axis.name}", _plain(value)) for axis, value in pairs]
                extras = (*varied, ("target", outcome.target), ("steps_to_target", outcome.steps_to_target))
                yield Report(run, outcome.verdict, reason, np.array([run.last]), extras)

    if request("format") != "table":
        WRITERS[request("format")](sys.stdout, race.problem, reports(), console.glyphs)
    else:
        rows = [_row(report) for report in reports()]
        target, *others = targets
        goal = "target" if others or target is None else f"loss < {target_text(target)}"
        header = [f"steps to {goal}" if name == "steps_to_target" else name for name in rows[0]]
        console.say(race.problem.heading, plan_text(model.plan), "")
        console.table([header, *(list(row.values()) for row in rows)])
    if targets == {None}:
        console.warn("no minimum is known here, so there is no target; set one with --target")
    if failures:
        console.warn(failures[0])
    return int(bool(failures))


def _finding(run: Run) -> str:
    """A sweep tries other settings itself, so its runs get no remedy."""
    return judge(run).finding


def _plain(text: str) -> float | str:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        return text


def _row(report: Report) -> dict[str, str]:
    """Each cell by its heading."""
    run, k = report.run, report.run.last
    cells = {name.removeprefix("vary_"): value for name, value in report.extras if name != "target"}
    cells |= {"last step": k, "loss": brief(run.loss(k), 6)}
    cells |= {name: brief(run.measure(name, report.steps)[0], 6) for name in run.problem.measures}
    cells |= {
        "η": brief(run.history.eta[k], 6),
        "‖s‖": brief(run.history.step_norm[k]),
        "verdict": report.verdict,
    }
    if run.problem.rows:
        cells["passes"] = brief(run.passes(k), 6)
    return {name: "-" if value in (None, "nan") else str(value) for name, value in cells.items()}
