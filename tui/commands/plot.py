"""gdtui plot: the app's charts as text or SVG."""

import shutil
import sys

from gdtui.optim.errors import InputError
from gdtui.optim.wording import quoted
from gdtui.tui.commands.loading import exit_status, named_race, run_to_the_end
from gdtui.tui.drawing import ansi
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import detect_look
from gdtui.tui.drawing.palettes import MONOCHROME, Ink
from gdtui.tui.output.console import Console
from gdtui.tui.output.files import save
from gdtui.tui.output.pictures import PICTURES
from gdtui.tui.output.records import heading
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.jobs import Jobs
from gdtui.tui.state.session import Session
from gdtui.tui.views.panes import Panes
from gdtui.tui.views.registry import check_views

_FILE_SIZE = (120, 40)


def main(request: Request, console: Console) -> int:
    out, at = request("out"), request.given.get("at")
    picture = PICTURES.get(out.rpartition(".")[2].lower())
    if out and not picture:
        raise InputError(f"{quoted(out)} must end in .svg or .txt")
    if at is not None and {"steps", "passes"} & {*request.given} and "sweep" not in request("view"):
        raise InputError("--at names the step to draw, so leave out --steps and --passes")
    check_views(request("view"))
    race = named_race(request, "plot", console)
    if at is None:
        run_to_the_end(race, request("steps"), request("passes"), console)
    if "passes" in request.given and at is None:
        # Each run has had its passes, in a number of steps of its own, so that is what they are compared by.
        for run in race.runs:
            run.end_here()
        race = race._replace(scene=race.scene._replace(x_axis=request.given.get("x_axis", "passes")))
    session = Session(race, Jobs())
    session.go_to(max(run.last for run in race.runs) if at is None else at)
    session.limit = session.step if at is None else None

    columns = _FILE_SIZE[0] if out else min(max(shutil.get_terminal_size((100, 0)).columns, 60), 200)
    glyphs = BRAILLE if out and not request("ascii") else console.glyphs
    grid = Grid.blank(columns, _FILE_SIZE[1] if out else 14 + columns // 6, glyphs)
    grid.write(grid.write(1, 0, f"step {session.step}", Ink.BOLD) + 3, 0, heading(race.problem))
    Panes().draw_all(grid.part(0, 1, grid.width, grid.height), session, race.scene.view)
    palette = detect_look().palette
    if picture:
        save(out, lambda file: file.write(picture(grid)), request("force"))
    else:
        sys.stdout.write(
            ansi.coloured(grid, palette)
            if sys.stdout.isatty() and palette != MONOCHROME
            else ansi.plain(grid)
        )
    return exit_status(race, console)
