"""Routes keys, pastes and the mouse to the dialog, the mode or the action that they are meant for."""

from functools import partial

from gdtui.tui.app import answering, edits, menus, studying
from gdtui.tui.app.actions import ACTIONS, ARROWS, DIRECTIONS, cameras
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Action, Button, Handle, Place, Wheel, close
from gdtui.tui.app.footer import KeyButton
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


def drag(desk: Desk, column: int, row: int) -> None:
    """The mouse has moved with its button down."""
    _in_turn(desk, partial(_drag, desk, column, row))


def wheel(desk: Desk, column: int, row: int, by: int) -> None:
    _in_turn(desk, partial(_wheel, desk, column, row, by))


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
        _begin(desk, partial(_act, desk, key))
    elif key == "escape":
        desk.perform(close)
    elif action := desk.dialog.press(key, desk.picture.find(Scroll)):
        desk.perform(action)


def _begin(desk: Desk, action: Action) -> None:
    """Ends what the last key or click left on the screen, and acts."""
    desk.tell("")
    desk.end_gesture()
    desk.perform(action)


def _click(desk: Desk, column: int, row: int) -> None:
    frame(desk)
    desk.dragged = None
    found = desk.picture.find_any((Button, KeyButton, Handle, Clickable), (column, row))
    is_harmless = isinstance(found, KeyButton) or (isinstance(found, Button) and found.is_answer)
    if _is_locked(desk) and not is_harmless:
        return
    match found:
        case Button(action, keeps_dialog=True):
            action()
        case Button(action):
            _begin(desk, action)
        case KeyButton(key):
            _press(desk, key)
        case Handle(move):
            desk.dragged = move
            _drag(desk, column, row)
        case Clickable() as clickable:
            desk.end_gesture()  # a new click is a change of its own to undo
            move = partial(_pick, desk, clickable)
            desk.dragged = move if clickable.drags else None
            _begin(desk, partial(move, column, row))


def _is_locked(desk: Desk) -> bool:
    """Whether the mouse must leave the scene alone, because something is being asked about it."""
    if desk.dialog:
        return desk.dialog.place is not Place.OVER
    return desk.study is not None and desk.study.is_locked


def _pick(desk: Desk, clickable: Clickable, column: int, row: int) -> None:
    if pick := clickable.pick(column, row):
        edits.apply(desk, pick)


def _drag(desk: Desk, column: int, row: int) -> None:
    if desk.dragged and not desk.dialog:
        _begin(desk, partial(desk.dragged, column, row))


def _wheel(desk: Desk, column: int, row: int, by: int) -> None:
    """It acts on the dialog or else on the pane under the mouse, and not on the one with the focus."""
    _bring_picture_up_to_date(desk)
    if desk.dialog or _is_locked(desk):
        _press(desk, "down" if by > 0 else "up")
    elif found := desk.picture.find(Wheel, (column, row)):
        _begin(desk, partial(found.turn, by))


def _bring_picture_up_to_date(desk: Desk) -> None:
    """Keys that are typed ahead can outrun the frames."""
    race, dialog = desk.pictured
    if race is not desk.session.race or dialog is not desk.dialog:
        frame(desk)


def _act(desk: Desk, key: str) -> None:
    if desk.study and not desk.moving_start and answering.takes(desk, desk.study, key):
        return
    if desk.moving_start and (direction := DIRECTIONS.get(ARROWS.get(key, key))):
        camera, *_ = cameras(desk)
        start = camera.nudged_start(*direction)
        edits.apply(desk, Pick(start=start))
        camera.keep_in_view(start)
    elif desk.moving_start and key in ("enter", "escape", "m"):
        desk.moving_start = False
    elif key == "escape":
        # An export is given up only when there is nothing else to stop.
        is_busy = desk.is_between_scenes or desk.playing or desk.session.step < desk.session.wanted
        desk.cancel(exports_too=not is_busy)
    elif key == "enter" and desk.study and desk.study.is_done:
        studying.turn_page(desk, 1)
    elif key == "enter":
        menus.offers_menu(desk)
    elif key in [*"12345678"]:
        edits.select(desk, int(key) - 1)
    elif key in ACTIONS:
        desk.moving_start = False
        act, place = ACTIONS[key]
        act(desk, place)


def _paste(desk: Desk, text: str) -> None:
    if not desk.dialog and desk.study and desk.study.is_asking and desk.session.hides_move:
        desk.dialog = answering.AnswerLine(desk, desk.study)
    if desk.dialog:
        desk.dialog.paste(" ".join(text[:MAX_TEXT].split()))
    else:
        desk.tell("The paste was ignored. To use a formula, press f first.")


def frame(desk: Desk) -> Grid:
    old, desk.picture = desk.picture, draw_screen(desk)
    old.detach_all()
    desk.pictured = desk.session.race, desk.dialog
    return desk.picture
