"""Ways out of the app for a scene: its command line, its runs and its picture."""

import os
from contextlib import suppress
from functools import partial
from typing import TextIO

from gdtui.optim.charts.figure import FORMATS
from gdtui.optim.errors import InputError
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import quoted
from gdtui.tui.app.pages import show_text
from gdtui.tui.app.widgets.form import Field, Form
from gdtui.tui.app.widgets.menu import Item, Menu
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.output.files import save
from gdtui.tui.output.pictures import PICTURES, look_for, save_figure
from gdtui.tui.output.records import WRITERS, Report, every
from gdtui.tui.state.command_line import command_line
from gdtui.tui.state.exports import Export
from gdtui.tui.views.panes import draw_panes


def share(app: Workspace) -> None:
    app.copy_to_clipboard(command_line(app.scene))
    shown = command_line(app.scene, seven_bit=app.look.glyphs != BRAILLE)
    note = "It is on the clipboard now, if your terminal allows that. It is also printed when you quit."
    show_text(app, "This line reopens the scene", [shown, "", note])


def export_form(app: Workspace) -> None:
    field = Field("file", "runs.csv", "figure .pdf or .png; runs .csv or .json; panes .svg or .txt")
    app.playback.pause()
    app.show(Form("Write a file", [field], lambda: _export(app, field.text, replace=False)))


def _export(app: Workspace, name: str, replace: bool) -> None:
    kind, session = name.rpartition(".")[2].lower(), app.session
    if kind not in (*FORMATS, *PICTURES, "csv", "json"):
        raise InputError(f"{quoted(name)} must end in .pdf, .png, .csv, .json, .svg or .txt")
    if not os.access(os.path.dirname(os.path.expanduser(name)) or ".", os.W_OK):
        raise InputError(f"cannot write {quoted(name)}: its folder is missing, or is not yours to write in")
    if not replace and os.path.isfile(os.path.expanduser(name)):
        choices = [Item("keep it", "choose another name", partial(export_form, app))]
        choices += [Item("replace it", "", partial(_export, app, name, True))]
        app.show(Menu(f"{name} exists", choices))
        return
    if kind in PICTURES:
        grid = draw_panes(session, app.views, *app.size, look_for(kind, app.look.glyphs))
        export = Export(name, lambda _: save(name, lambda file: file.write(PICTURES[kind](grid)), replace))
    elif kind in FORMATS:
        subject = session.subject
        with suppress(InputError):  # with no path on the screen, the figure frames itself
            subject = subject._replace(shot=app.cameras()[-1].shot)
        export = Export(name, partial(save_figure, name, kind, subject, replace))
    else:
        places = [(run, session.place(run)) for run in session.runs]
        export = Export(name, partial(_save_runs, name, kind, places, replace))
    app.exports.begin(export)


def _save_runs(
    name: str, kind: str, places: list[tuple[Run, int]], replace: bool, progress: Progress
) -> None:
    def write(file: TextIO) -> None:
        reports = [Report.of(run, every(k, 1), progress) for run, k in places]
        WRITERS[kind](file, reports[0].run.problem, reports, BRAILLE)

    save(name, write, replace)
