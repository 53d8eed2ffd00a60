"""gdtui run: iterations on standard output."""

import sys

from gdtui.optim.charts.axes import round_up
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import is_sparse
from gdtui.tui.commands.loading import exit_status, named_race, run_to_the_end
from gdtui.tui.output.console import Console
from gdtui.tui.output.records import WRITERS, Report, every
from gdtui.tui.state.command_line import Request

# A table's rows may take about this many microseconds, but it has at least so many of them.
_ROWS_COST, _FEWEST_ROWS = 300_000, 10


def main(request: Request, console: Console) -> int:
    race = named_race(request, "run", console)
    run_to_the_end(race, request("steps"), console)
    reports = []
    for run in race.runs:
        stride = request("every") or (_affordable_stride(run) if request("format") == "table" else 1)
        if stride > 1 and not request("every"):
            console.warn(
                f"each row takes a pass over the data, so one in {stride:,} is shown; --every 1 shows all"
            )
        reports.append(Report.of(run, every(run.last, stride)))
    WRITERS[request("format")](sys.stdout, race.problem, reports, console.glyphs)
    return exit_status(race, console)


def _affordable_stride(run: Run) -> int:
    """Above 1 only for mini-batches on large data, whose full loss is not known until it is asked for."""
    rows = max(_FEWEST_ROWS, _ROWS_COST / run.problem.cost)
    return int(round_up(run.last / rows)) if is_sparse(run) and run.last > rows else 1
