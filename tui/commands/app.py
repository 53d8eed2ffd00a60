"""gdtui with no command: the app."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from gdtui.optim.data.text import STANDARD_INPUT
from gdtui.optim.errors import InputError
from gdtui.optim.wording import listed
from gdtui.tui.commands.loading import open_race
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.look import detect_look
from gdtui.tui.lessons.record import Record, usual_path
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request, command_line
from gdtui.tui.state.exports import Exports
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import check_views

if TYPE_CHECKING:
    from gdtui.tui.app.workspace import Action

# The seconds that an export may still take after a signal has asked gdtui to end.
_SIGNALLED_PATIENCE = 2.0


def main(request: Request, console: Console) -> int:
    is_bare = request.subject is None and request.scene == Scene()
    return open_app(request.scene, console, Tutor(Record(usual_path()), welcomes=is_bare))


def has_terminal() -> bool:
    is_capable = os.name == "nt" or os.environ.get("TERM", "dumb") not in ("dumb", "unknown", "")
    return is_capable and os.isatty(0) and os.isatty(1)


def open_app(scene: Scene, console: Console, tutor: Tutor, begin: "Action | None" = None) -> int:
    """`begin` is the app's first action."""
    check_views(scene.view)
    race = open_race(scene, console)
    if scene.problem == STANDARD_INPUT and os.name != "nt":  # so the keys must come from the terminal itself
        with suppress(OSError):
            os.dup2(os.open(os.ttyname(1), os.O_RDWR | os.O_NOCTTY), 0)
    if not has_terminal():
        raise InputError("the app needs a terminal: connect with ssh -t, or use gdtui run")
    # The window's real size counts, not what a shell once exported.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
    from gdtui.tui.app.debugger import Debugger

    reopening = tutor.practice.command_line if tutor.practice else ""

    def last_line() -> str:
        return reopening or command_line(app.scene, seven_bit=console.glyphs != BRAILLE)

    sys.setswitchinterval(0.0005)  # a key must not wait long for a job's thread
    look = detect_look()._replace(glyphs=console.glyphs)
    with _careful_driver(last_line) as driver_class:
        app: Debugger = Debugger(race, look, tutor, begin, driver_class)
        app.run()
    app.session.jobs.cancel(sparing=app.exports.unfinished)
    if app.crash and os.environ.get("GDTUI_DEBUG"):
        raise app.crash
    if app.crash:
        console.warn(f"sorry, a fault in gdtui ended it ({app.crash!r}); GDTUI_DEBUG=1 shows where")
    if farewell := tutor.record.farewell:
        console.warn(farewell)
    print(last_line(), flush=True)
    status = 1 if app.crash else app.return_code or 0
    is_whole = _finish_exports(app.exports, console, _SIGNALLED_PATIENCE if status > 128 else math.inf)
    return status or (0 if is_whole else 2)


@contextmanager
def _careful_driver(last_line: Callable[[], str]) -> Iterator[Any]:
    """None on Windows, which gets Textual's own."""
    if os.name == "nt":
        yield None
        return
    from gdtui.tui.terminal.driver import CarefulDriver
    from gdtui.tui.terminal.lifeline import Lifeline

    lifeline = Lifeline(last_line)
    yield partial(CarefulDriver, lifeline)
    lifeline.release()
    for number in (signal.SIGTERM, signal.SIGQUIT):  # so that an unfinished file is removed on the way out
        signal.signal(number, lambda number, _: sys.exit(128 + number))


def _finish_exports(exports: Exports, console: Console, patience: float) -> bool:
    """Waits for the files that are still being written. False if one could not be."""
    deadline, is_whole = time.monotonic() + patience, True
    for export in exports.unfinished.values():
        console.warn(f"still writing {export.name}; Ctrl-C gives that up")
    while exports.unfinished:
        try:
            if time.monotonic() > deadline:
                raise InputError(f"stopped writing {listed(exports.give_up())}; nothing was written")
            exports.collect()
        except InputError as error:
            console.warn(str(error))
            is_whole = False
        time.sleep(0.05)
    return is_whole
