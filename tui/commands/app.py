"""gdtui with no command: the app."""

import gc
import os
import sys

from gdtui.optim.errors import InputError
from gdtui.tui.commands.loading import open_race
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.look import detect_look
from gdtui.tui.lessons.progress import Study
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request, command_line
from gdtui.tui.state.jobs import Jobs
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import check_views


def main(request: Request, console: Console) -> int:
    return open_app(request.scene, console)


def open_app(scene: Scene, console: Console, study: Study | None = None) -> int:
    check_views(scene.view)
    race = open_race(scene, console)
    if not (os.isatty(0) and os.isatty(1)) or os.environ.get("TERM", "dumb") in ("dumb", "unknown", ""):
        raise InputError("the app needs a terminal: connect with ssh -t, or use gdtui run")
    # The window's real size counts, not what a shell once exported.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
    from gdtui.tui.app.desk import Desk
    from gdtui.tui.terminal.shell import Shell

    sys.setswitchinterval(0.0005)  # a key must not wait long for a job's thread
    shell = Shell(lambda wake: Desk(race, detect_look()._replace(glyphs=console.glyphs), Jobs(wake), study))
    gc.freeze()  # what was imported is never garbage, and looking through it would stall a key
    shell.run()
    shell.desk.session.jobs.wind_down()
    if shell.crash and os.environ.get("GDTUI_DEBUG"):
        raise shell.crash
    if shell.crash:
        console.warn(f"sorry, a fault in gdtui ended it ({shell.crash!r}); GDTUI_DEBUG=1 shows where")
    print(command_line(shell.desk.scene, seven_bit=console.glyphs != BRAILLE))
    return shell.return_code or 0
