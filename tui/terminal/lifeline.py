"""Ends the process when the event loop cannot: it is stuck, or the terminal is gone."""

import os
import signal
import termios
import threading
from collections.abc import Callable
from contextlib import suppress

from gdtui.tui.output.files import discard_drafts

# Longer than an orderly exit waits for a slow link.
_PATIENCE = 4.0
# Styles, mouse, paste marks and the second screen off; wrapping and the cursor on.
_RESTORE = b"\x1b[m\x1b[?1000l\x1b[?1002l\x1b[?1006l\x1b[?2004l\x1b[?1049l\x1b[?7h\x1b[?25h"


class Lifeline:
    """Any thread, or a signal handler, may call it."""

    def __init__(self, last_line: Callable[[], str]) -> None:
        self._last_line = last_line
        self._modes = termios.tcgetattr(0)
        self._timer: threading.Timer | None = None

    def expect_exit(self, status: int) -> None:
        """Ends the process with this status, unless `release` is called soon."""
        if self._timer is None:
            self._timer = threading.Timer(_PATIENCE, self._force_exit, [status])
            self._timer.daemon = True
            self._timer.start()

    def release(self) -> None:
        if self._timer:
            self._timer.cancel()

    def hang_up(self) -> None:
        """There is no terminal to restore or to write to."""
        discard_drafts()
        os._exit(128 + signal.SIGHUP)

    def _force_exit(self, status: int) -> None:
        discard_drafts()
        # On a thread of its own, since a terminal that takes no output would hold a write for ever.
        restoring = threading.Thread(target=self._restore, daemon=True)
        restoring.start()
        restoring.join(0.5)
        os._exit(status)

    def _restore(self) -> None:
        with suppress(OSError, termios.error):
            termios.tcsetattr(0, termios.TCSANOW, self._modes)
            os.write(1, _RESTORE + os.fsencode(f"{self._last_line()}\n"))
