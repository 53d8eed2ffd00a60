"""gdtui run: iterations on standard output."""

import sys

from gdtui.tui.commands.loading import exit_status, named_race, run_to_the_end
from gdtui.tui.output.console import Console
from gdtui.tui.output.records import WRITERS, Report, every
from gdtui.tui.state.command_line import Request


def main(request: Request, console: Console) -> int:
    race = named_race(request, "run", console)
    run_to_the_end(race, request("steps"), console)
    reports = [Report.of(run, every(run.last, request("every"))) for run in race.runs]
    WRITERS[request("format")](sys.stdout, race.problem, reports, console.glyphs)
    return exit_status(race, console)
