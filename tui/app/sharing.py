"""Ways out of the app for a scene: its command line, its runs and its picture."""

import math
import os
from functools import partial
from typing import TextIO

from gdtui.optim.errors import InputError
from gdtui.optim.progress import Progress
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import quoted
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Field, Form, Item, Menu, Pager
from gdtui.tui.app.screen import draw_scene
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.output.files import save
from gdtui.tui.output.pictures import PICTURES
from gdtui.tui.output.records import WRITERS, Report, every
from gdtui.tui.state.command_line import command_line


def share(desk: Desk) -> None:
    desk.clipboard = command_line(desk.scene)
    shown = command_line(desk.scene, seven_bit=desk.look.glyphs != BRAILLE)
    note = "It is on the clipboard now, if your terminal allows that. It is also printed when you quit."
    desk.dialog = Pager("This line reopens the scene", [shown, "", note])


def export_form(desk: Desk) -> None:
    field = Field("file", "runs.csv", "the runs so far as .csv or .json; the screen as .svg or .txt")
    desk.pause()
    desk.dialog = Form("Write a file", [field], lambda: _export(desk, field.text, replace=False))


def _export(desk: Desk, name: str, replace: bool) -> None:
    kind, session = name.rpartition(".")[2].lower(), desk.session
    if kind not in (*PICTURES, "csv", "json"):
        raise InputError(f"{quoted(name)} must end in .csv, .json, .svg or .txt")
    if not replace and os.path.isfile(os.path.expanduser(name)):
        choices = [Item("keep it", "choose another name", partial(export_form, desk))]
        choices += [Item("replace it", "", partial(_export, desk, name, True))]
        desk.dialog = Menu(f"{name} exists", choices)
        return
    text = PICTURES[kind](draw_scene(desk)) if kind in PICTURES else ""
    problem, places = session.problem, [(run, session.place(run)) for run in session.runs]

    def work(progress: Progress) -> None:
        def write(file: TextIO) -> None:
            if kind in PICTURES:
                file.write(text)
                return
            reports = [
                Report(run, judge(run, k, progress), every(k, 1), progress=progress) for run, k in places
            ]
            WRITERS[kind](file, problem, reports, BRAILLE)

        save(name, write, replace)

    desk.export(name, work, 0 if kind in PICTURES else math.inf)
