"""gdtui with no command: the app."""

import gc
import math
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from gdtui.optim.data.text import STANDARD_INPUT
from gdtui.optim.errors import InputError
from gdtui.tui.commands.loading import open_race
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.look import detect_look
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.record import Record, usual_path
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request, command_line
from gdtui.tui.state.jobs import Jobs, Pending
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import check_views

if TYPE_CHECKING:
    from gdtui.tui.app.desk import Desk

# The seconds that an export may still take after a signal has asked gdtui to end.
_SIGNALLED_PATIENCE = 2.0


def main(request: Request, console: Console) -> int:
    return open_app(request.scene, console)


def has_terminal() -> bool:
    is_capable = os.name != "nt" and os.environ.get("TERM", "dumb") not in ("dumb", "unknown", "")
    return is_capable and os.isatty(0) and os.isatty(1)


def open_app(
    scene: Scene,
    console: Console,
    record: Record | None = None,
    study: Study | None = None,
    begin: Callable[["Desk"], None] | None = None,
    reopening: str = "",
) -> int:
    """`begin` is the app's first action, and `reopening` what to print at its end, if not the scene."""
    if os.name == "nt":
        raise InputError("the app needs WSL or SSH on Windows; gdtui run, plot, sweep and check work here")
    check_views(scene.view)
    race = open_race(scene, console)
    if scene.problem == STANDARD_INPUT:  # the table came that way, so the keys must come from the terminal
        with suppress(OSError):
            os.dup2(os.open(os.ttyname(1), os.O_RDWR | os.O_NOCTTY), 0)
    if not has_terminal():
        raise InputError("the app needs a terminal: connect with ssh -t, or use gdtui run")
    # The window's real size counts, not what a shell once exported.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
    from gdtui.tui.app.desk import Desk
    from gdtui.tui.terminal.lifeline import Lifeline
    from gdtui.tui.terminal.shell import Shell

    def last_line() -> str:
        return reopening or command_line(shell.desk.scene, seven_bit=console.glyphs != BRAILLE)

    def make_desk(wake: Callable[[], None]) -> Desk:
        desk = Desk(race, look, Jobs(wake), study, record or Record(usual_path()))
        if begin:
            desk.perform(partial(begin, desk))
        return desk

    sys.setswitchinterval(0.0005)  # a key must not wait long for a job's thread
    look = detect_look()._replace(glyphs=console.glyphs)
    lifeline = Lifeline(last_line)
    shell: Shell = Shell(make_desk, lifeline)
    gc.freeze()  # what was imported is never garbage, and looking through it would stall a key
    shell.run()
    lifeline.release()
    for number in (signal.SIGTERM, signal.SIGQUIT):  # so that an unfinished file is removed on the way out
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    if shell.crash and os.environ.get("GDTUI_DEBUG"):
        raise shell.crash
    if shell.crash:
        console.warn(f"sorry, a fault in gdtui ended it ({shell.crash!r}); GDTUI_DEBUG=1 shows where")
    if farewell := shell.desk.record.farewell:
        console.warn(farewell)
    print(last_line(), flush=True)
    status = shell.return_code or 0
    is_whole = _finish_exports(shell.desk, console, _SIGNALLED_PATIENCE if status > 128 else math.inf)
    return status or (0 if is_whole else 2)


def _finish_exports(desk: "Desk", console: Console, patience: float) -> bool:
    """Waits for the files that are still being written. False if one could not be."""
    deadline, is_whole = time.monotonic() + patience, True
    for path, task in desk.exports.items():
        console.warn(f"still {task.label}; Ctrl-C gives that up")
        try:
            with console.progress(task.label) as progress:
                while path in desk.exports:
                    if time.monotonic() > deadline:
                        raise InputError(f"stopped {task.label}; nothing was written")
                    try:
                        desk.result_of(path)
                    except Pending:
                        progress(min((job.share for job in desk.session.jobs.running), default=1.0))
                        time.sleep(0.05)
        except InputError as error:
            console.warn(str(error))
            is_whole = False
    return is_whole
