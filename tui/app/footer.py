"""The last line: the few keys that matter now. Each can be clicked."""

from typing import NamedTuple

from gdtui.tui.app.desk import Desk
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink


class KeyButton(NamedTuple):
    """Attached where a click stands for a key."""

    key: str


def _entries(desk: Desk, slider: str) -> list[tuple[str, str]]:
    """Keys and what they do, the most needed first."""
    if desk.dialog and desk.dialog.keys:
        return desk.dialog.keys
    if desk.study and desk.study.is_asking and (question := desk.study.page.question):
        typing = (
            [("up down", "choose"), ("enter", "answer")]
            if question.choices
            else [("enter", "type the answer")]
        )
        return [*typing, ("!", "hint"), ("L", "lessons")]
    if desk.moving_start:
        return [("left down up right", "move the start"), ("enter", "done")]
    entries = [("n", "step"), ("p", "back"), ("space", "pause" if desk.playing else "play")]
    if {"sweep", "basins"} & {*desk.scene.view}:
        entries += [("enter", "pick a point")]
    if "sweep" in desk.scene.view:
        entries += [("c", "set the sweep")]
    if "surface" in desk.scene.view:
        entries += [("h l", "turn")]
    entries += [("tab", "pane"), ("- +", slider)]
    entries += [("e", "edit")] if desk.study else [("L", "lessons")]
    return [
        *entries,
        ("v", "view"),
        ("P", "predict"),
        ("m", "move start"),
        ("G", "end"),
        ("r", "restart"),
        ("u", "undo"),
    ]


def draw_footer(line: Grid, desk: Desk, slider: str) -> None:
    """Help and quit always show, at the end, after as many of the others as fit."""
    last = [] if desk.dialog and desk.dialog.keys else [("?", "help"), ("q", "quit")]
    room, fitting = line.width + 1, []
    for entry in (*last, *_entries(desk, slider)):
        room -= line.measure(" ".join(entry)) + 2
        if room >= 0:
            fitting.append(entry)
    x = 1
    for keys, label in [*fitting[len(last) :], *last]:
        for key in keys.split():
            # The last of them takes the label with it.
            line.part(x, 0, len(key) + 1 + line.measure(label), 1).attach(KeyButton(key))
            x = line.write(x, 0, key, Ink.KEY) + 1
        x = line.write(x, 0, label, Ink.DIM) + 2
