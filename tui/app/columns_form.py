"""Opens a data file in the app: asks what the file leaves unclear, and then which columns to use."""

import math
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gdtui.optim.data.choosing import likely_label
from gdtui.optim.data.dataset import feature_list
from gdtui.optim.data.formats import open_table
from gdtui.optim.data.header import UnclearHeader
from gdtui.optim.data.text import UnclearEncoding, require_ordinary
from gdtui.optim.parameters import SWITCH
from gdtui.optim.progress import Progress
from gdtui.tui.app import edits
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Field, Form, Item, Menu
from gdtui.tui.app.forms import option_fields, with_options
from gdtui.tui.state.scene import Scene


class FileColumns(NamedTuple):
    names: Sequence[str]
    label: str


def open_file(desk: Desk, path: str) -> None:
    _look(desk, edits.with_what_can_run(desk.scene, path))


def _look(desk: Desk, scene: Scene) -> None:
    path = Path(os.path.expanduser(scene.problem))
    require_ordinary(path)

    def work(progress: Progress) -> FileColumns | UnclearHeader | UnclearEncoding:
        try:
            with open_table(path, scene.spec.data, top_only=True) as source:
                return FileColumns(source.names, likely_label(source, progress))
        except (UnclearHeader, UnclearEncoding) as unclear:
            return unclear

    def ask(found: FileColumns | UnclearHeader | UnclearEncoding) -> None:
        if isinstance(found, FileColumns):
            _ask_columns(desk, scene, found)
        elif isinstance(found, UnclearEncoding):
            _ask_encoding(desk, scene, str(found))
        else:
            answers = {"the header": "yes", "data": "no"}
            items = [
                Item(label, "", partial(_look, desk, scene._replace(header=answer)))
                for label, answer in answers.items()
            ]
            desk.dialog = Menu(f"The first row of {scene.problem} is", items)

    desk.undertake(work, math.inf, "reading", ask)


def _ask_encoding(desk: Desk, scene: Scene, cause: str) -> None:
    fields = option_fields(scene, ["encoding"])
    title = f"Encoding of {scene.problem}"
    desk.dialog = Form(title, list(fields.values()), lambda: _look(desk, with_options(scene, fields)))
    desk.dialog.error = cause


def _ask_columns(desk: Desk, scene: Scene, columns: FileColumns) -> None:
    label = Field("label", columns.label, "the column to predict; the arrows change it", columns.names)
    options = option_fields(
        scene, ["positive", "decimal"], positive="the later value", decimal="as the file shows"
    )
    later = option_fields(scene, ["loss", "as_text"], loss="logistic", as_text="none")
    uses = {
        name: Field(f"use {name}", "yes", "space switches it; the label is never a feature", SWITCH.choices)
        for name in columns.names
    }

    def submit() -> None:
        dropped = [name for name, use in uses.items() if use.text == "no" and name != label.text]
        new = with_options(scene, options | later)
        desk.change(new._replace(label=label.text, drop=feature_list(dropped)), afresh=True)

    fields = [label, *options.values(), *uses.values(), *later.values()]
    desk.dialog = Form(f"Columns of {scene.problem}", fields, submit)
