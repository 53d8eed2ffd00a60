"""gdtui plot: the app's panes as text or SVG, or a figure for a handout."""

import shutil
import sys

from gdtui.optim.charts.figure import FORMATS, new_figure
from gdtui.optim.errors import InputError
from gdtui.optim.wording import quoted
from gdtui.tui.commands.loading import exit_status, named_race, run_to_the_end
from gdtui.tui.drawing import ansi
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.look import Look, detect_look
from gdtui.tui.drawing.palettes import MONOCHROME
from gdtui.tui.output.console import Console
from gdtui.tui.output.files import save
from gdtui.tui.output.pictures import PICTURES, look_for, save_figure
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.jobs import Jobs
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.session import Session
from gdtui.tui.views.panes import draw_panes
from gdtui.tui.views.registry import Views, check_views

_FILE_SIZE = (120, 40)


def main(request: Request, console: Console) -> int:
    out, force = request("out"), request("force")
    kind = out.rpartition(".")[2].lower()
    if out and kind not in (*FORMATS, *PICTURES):
        raise InputError(f"{quoted(out)} must end in .pdf, .png, .svg or .txt")
    check_views(request("view"))
    if kind in FORMATS:
        new_figure()  # so that a missing matplotlib is found before the runs are made
    session = _session(request, console)
    if kind in FORMATS:
        if {*request("view")} - {*Scene().view} or request("show"):
            console.warn("a figure shows the path and the loss; for other views and overlays, write .svg")
        with console.progress("drawing") as progress:
            save_figure(out, kind, session.subject, force, progress)
    elif out:
        grid = draw_panes(
            session, Views(), *_FILE_SIZE, look_for(kind, console.glyphs if request("ascii") else BRAILLE)
        )
        save(out, lambda file: file.write(PICTURES[kind](grid)), force)
    else:
        columns = min(max(shutil.get_terminal_size((100, 0)).columns, 60), 200)
        palette = detect_look().palette if sys.stdout.isatty() else MONOCHROME
        grid = draw_panes(session, Views(), columns, 14 + columns // 6, Look(console.glyphs, palette))
        sys.stdout.write(ansi.coloured(grid) if palette.has_colour else ansi.plain(grid))
    return exit_status(session.race, console)


def _session(request: Request, console: Console) -> Session:
    """At the step asked for, or at the end of the runs."""
    if {"at", "steps"} <= {*request.given} and not {"sweep", "basins"} & {*request("view")}:
        raise InputError("--at names the step to draw, so leave out --steps")
    race = named_race(request, "plot", console)
    if "at" in request.given:
        session = Session(race, Jobs())
        session.go_to(request("at"))
        return session
    run_to_the_end(race, request("steps"), console)
    for run in race.runs:
        run.end_here()
    session = Session(race, Jobs())
    session.go_to(session.pace.end)
    return session
