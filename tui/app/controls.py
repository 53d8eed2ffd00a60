"""Routes keys, pastes and clicks to the dialog, the mode or the action that they are meant for."""

from functools import partial

from gdtui.tui.app import edits, menus
from gdtui.tui.app.actions import ACTIONS, ARROWS, DIRECTIONS, camera, footer
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Action, close
from gdtui.tui.app.screen import draw_screen
from gdtui.tui.app.textline import MAX_TEXT
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.views.view import Pick


def press(desk: Desk, key: str) -> None:
    if key == "ctrl+c":
        desk.quitting = True
    elif desk.is_between_scenes and (key == "escape" or (key == "q" and not desk.typed_ahead)):
        desk.typed_ahead.clear()
        _press(desk, key)
    else:
        _in_turn(desk, partial(_press, desk, key))


def click(desk: Desk, column: int, row: int) -> None:
    _in_turn(desk, partial(_click, desk, column, row))


def paste(desk: Desk, text: str) -> None:
    _in_turn(desk, partial(_paste, desk, text))


def _in_turn(desk: Desk, action: Action) -> None:
    if desk.is_between_scenes or desk.typed_ahead:
        desk.typed_ahead.append(action)
    else:
        action()


def _press(desk: Desk, key: str) -> None:
    if desk.dialog:
        _answer(desk, close if key == "escape" else desk.dialog.press(key))
    else:
        _work(desk, partial(_act, desk, key))


def _click(desk: Desk, column: int, row: int) -> None:
    if desk.dialog:
        _answer(desk, desk.dialog.click(row) if desk.dialog.box.holds(column, row) else close)
    else:
        _work(desk, partial(_pick, desk, column, row))


def _answer(desk: Desk, action: Action | None) -> None:
    if action:
        desk.perform(action)


def _work(desk: Desk, action: Action) -> None:
    desk.tell("")
    # Zooms and clicks act on the panes as drawn, and keys typed ahead can outrun the frames.
    if desk.drawn is not desk.session.race:
        frame(desk)
    desk.perform(action)


def _pick(desk: Desk, column: int, row: int) -> None:
    for box, action in desk.buttons:
        if box.holds(column, row):
            action()
    for box, view in desk.panes.shown:
        if box.holds(column, row) and (pick := view.click(column, row, desk.session)):
            edits.apply(desk, pick)


def _act(desk: Desk, key: str) -> None:
    if desk.moving_start and (direction := DIRECTIONS.get(ARROWS.get(key, key))):
        edits.apply(desk, Pick(start=camera(desk).nudged_start(*direction)))
    elif desk.moving_start and key in ("enter", "escape", "m"):
        desk.moving_start = False
    elif key == "escape":
        # An export is given up only when there is nothing else to stop.
        session = desk.session
        desk.cancel(exports_too=not (desk.is_between_scenes or desk.playing or session.step < session.wanted))
    elif key == "enter":
        menus.offers_menu(desk)
    elif key in ("up", "down"):
        _scroll(desk, key == "up")
    elif key in [*"12345678"]:
        edits.select(desk, int(key) - 1)
    elif key in ACTIONS:
        desk.moving_start = False
        act, place = ACTIONS[key]
        act(desk, place)


def _scroll(desk: Desk, up: bool) -> None:
    """Up and down go to the history if it is shown, else to the lesson's text, else to the list of runs."""
    if "history" in desk.scene.view:
        _act(desk, "p" if up else "n")
    elif desk.study:
        desk.study.scroll += -1 if up else 1
    else:
        edits.select_next(desk, -1 if up else 1)


def _paste(desk: Desk, text: str) -> None:
    if desk.dialog:
        desk.dialog.paste(" ".join(text[:MAX_TEXT].split()))
    else:
        desk.tell("The paste was ignored. To use a formula, press f first.")


def frame(desk: Desk) -> Grid:
    desk.drawn, desk.buttons, desk.panes.shown = desk.session.race, [], []
    return draw_screen(desk, footer(desk))
