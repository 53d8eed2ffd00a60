"""Routes keys, pastes and clicks to the dialog, the mode or the action that they are meant for."""

from functools import partial

from gdtui.tui.app import edits, menus
from gdtui.tui.app.actions import ACTIONS, ARROWS, DIRECTIONS, camera, footer
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Action, Button, close
from gdtui.tui.app.screen import draw_screen
from gdtui.tui.app.textline import MAX_TEXT
from gdtui.tui.drawing.grid import Grid, Scroll
from gdtui.tui.views.view import Clickable, Pick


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
    _bring_picture_up_to_date(desk)
    if not desk.dialog:
        desk.tell("")
        desk.perform(partial(_act, desk, key))
    elif action := close if key == "escape" else desk.dialog.press(key, desk.picture.find(Scroll)):
        desk.perform(action)


def _click(desk: Desk, column: int, row: int) -> None:
    frame(desk)
    button, clickable = (
        desk.picture.find(Button, (column, row)),
        desk.picture.find(Clickable, (column, row)),
    )
    desk.tell("")
    if button and button.keeps_dialog:
        button.action()
    elif button:
        desk.perform(button.action)
    elif clickable and (pick := clickable.pick(column, row)):
        desk.perform(partial(edits.apply, desk, pick))


def _bring_picture_up_to_date(desk: Desk) -> None:
    """Keys that are typed ahead can outrun the frames."""
    race, dialog = desk.pictured
    if race is not desk.session.race or dialog is not desk.dialog:
        frame(desk)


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
    elif desk.study and (scroll := desk.picture.find(Scroll)):
        desk.study.scroll = scroll.clamped(scroll.clamped(desk.study.scroll) + (-1 if up else 1))
    else:
        edits.select_next(desk, -1 if up else 1)


def _paste(desk: Desk, text: str) -> None:
    if desk.dialog:
        desk.dialog.paste(" ".join(text[:MAX_TEXT].split()))
    else:
        desk.tell("The paste was ignored. To use a formula, press f first.")


def frame(desk: Desk) -> Grid:
    desk.picture = draw_screen(desk, footer(desk))
    desk.pictured = desk.session.race, desk.dialog
    return desk.picture
