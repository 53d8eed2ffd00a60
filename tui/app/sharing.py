"""Ways out of the app for a scene: its command line, its runs and its picture."""

import math
import os
from functools import partial
from typing import TextIO

from gdtui.optim.charts.figure import FORMATS
from gdtui.optim.errors import InputError
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import quoted
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Field, Form, Item, Menu, Pager
from gdtui.tui.app.screen import draw_scene
from gdtui.tui.app.sliders import sliders
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.output.files import save
from gdtui.tui.output.pictures import PICTURES, look_for, save_figure
from gdtui.tui.output.records import WRITERS, Report, every
from gdtui.tui.state.command_line import command_line
from gdtui.tui.views.camera import Camera


def share(desk: Desk) -> None:
    desk.clipboard = command_line(desk.scene)
    shown = command_line(desk.scene, seven_bit=desk.look.glyphs != BRAILLE)
    note = "It is on the clipboard now, if your terminal allows that. It is also printed when you quit."
    desk.dialog = Pager("This line reopens the scene", [shown, "", note])


def export_form(desk: Desk) -> None:
    field = Field("file", "runs.csv", "figure .pdf or .png; runs .csv or .json; screen .svg or .txt")
    desk.pause()
    desk.dialog = Form("Write a file", [field], lambda: _export(desk, field.text, replace=False))


def _export(desk: Desk, name: str, replace: bool) -> None:
    kind, session = name.rpartition(".")[2].lower(), desk.session
    if kind not in (*FORMATS, *PICTURES, "csv", "json"):
        raise InputError(f"{quoted(name)} must end in .pdf, .png, .csv, .json, .svg or .txt")
    if not replace and os.path.isfile(os.path.expanduser(name)):
        choices = [Item("keep it", "choose another name", partial(export_form, desk))]
        choices += [Item("replace it", "", partial(_export, desk, name, True))]
        desk.dialog = Menu(f"{name} exists", choices)
        return
    if kind in PICTURES:
        grid = Grid.blank(*desk.size, look_for(kind, desk.look.glyphs))
        draw_scene(grid, desk, sliders(desk))
        desk.export(name, lambda _: save(name, lambda file: file.write(PICTURES[kind](grid)), replace), 0)
    elif kind in FORMATS:
        camera = desk.picture.find(Camera)
        subject = session.subject._replace(shot=camera.shot if camera else None)
        desk.export(name, partial(save_figure, name, kind, subject, replace), math.inf)
    else:
        places = [(run, session.place(run)) for run in session.runs]
        desk.export(name, partial(_save_runs, name, kind, places, replace), math.inf)


def _save_runs(
    name: str, kind: str, places: list[tuple[Run, int]], replace: bool, progress: Progress
) -> None:
    def write(file: TextIO) -> None:
        reports = [Report.of(run, every(k, 1), progress) for run, k in places]
        WRITERS[kind](file, reports[0].run.problem, reports, BRAILLE)

    save(name, write, replace)
