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
from gdtui.optim.progress import Progress
from gdtui.tui.app import edits
from gdtui.tui.app.forms import option_fields, with_options
from gdtui.tui.app.widgets.form import Field, Form, TickField
from gdtui.tui.app.widgets.menu import Item, Menu
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.state.scene import Scene


class FileColumns(NamedTuple):
    names: Sequence[str]
    label: str


async def open_file(app: Workspace, path: str) -> None:
    await _look(app, edits.with_what_can_run(app.scene, path))


async def _look(app: Workspace, scene: Scene) -> None:
    path = Path(os.path.expanduser(scene.problem))
    require_ordinary(path)

    def work(progress: Progress) -> FileColumns | UnclearHeader | UnclearEncoding:
        try:
            with open_table(path, scene.spec.data, top_only=True) as source:
                return FileColumns(source.names, likely_label(source, progress))
        except (UnclearHeader, UnclearEncoding) as unclear:
            return unclear

    found = await app.wait_for(work, math.inf, "reading")
    if isinstance(found, FileColumns):
        _ask_columns(app, scene, found)
    elif isinstance(found, UnclearEncoding):
        _ask_encoding(app, scene, str(found))
    else:
        answers = {"the header": "yes", "data": "no"}
        items = [
            Item(label, "", partial(_look, app, scene._replace(header=answer)))
            for label, answer in answers.items()
        ]
        app.show(Menu(f"The first row of {scene.problem} is", items))


def _ask_encoding(app: Workspace, scene: Scene, cause: str) -> None:
    fields = option_fields(scene, ["encoding"])
    title = f"Encoding of {scene.problem}"
    form = Form(title, list(fields.values()), lambda: _look(app, with_options(scene, fields)))
    form.refuse(cause)
    app.show(form)


def _ask_columns(app: Workspace, scene: Scene, columns: FileColumns) -> None:
    label = Field("label", columns.label, "the column to predict; the arrows change it", columns.names)
    options = option_fields(
        scene, ["positive", "decimal"], positive="the later value", decimal="as the file shows"
    )
    later = option_fields(scene, ["loss", "as_text"], loss="logistic", as_text="none")
    names = columns.names
    uses = TickField(
        "use", {name: name for name in names}, names, "space ticks one; the label is never a feature"
    )

    async def submit() -> None:
        kept = uses.ticked | {label.text}
        dropped = [name for name in names if name not in kept]
        new = with_options(scene, options | later)
        await app.change(new._replace(label=label.text, drop=feature_list(dropped)), afresh=True)

    fields: list[Field | TickField] = [label, *options.values(), uses, *later.values()]
    app.show(Form(f"Columns of {scene.problem}", fields, submit))
