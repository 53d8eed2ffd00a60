"""Textual's driver, made safe for old terminals and for links that drop."""

import asyncio
import locale
import os
import re
import select
import signal
import sys
import threading
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from gdtui.tui.drawing.ansi import CLEAR
from gdtui.tui.terminal.incoming import Incoming
from gdtui.tui.terminal.lifeline import Lifeline
from gdtui.tui.terminal.messages import Attached, Background, Signalled

# Reports of every mouse move would flood a slow link, so only drags are asked for.
_DRAGS_ONLY = {"\x1b[?1003h": "\x1b[?1002h", "\x1b[?1003l": "\x1b[?1002l"}
# So would reports of focus. Old terminals print the rest as text.
_UNWANTED = {"\x1b[?1015h", "\x1b[?1004h", "\x1b[?2026$p", "\x1b[?2048$p", "\x1b[<u"}
_LEAVE_SCREEN = "\x1b[?1049l"
_BEFORE_A_PASTE = re.compile(rb"(?<=.)(?=\x1b\[200~)", re.DOTALL)
_PARSER_PATIENCE = 0.11  # seconds: just longer than Textual's parser waits for the rest of a sequence


class _WakingEvent(threading.Event):
    """An event that select() can wait for, so that an idle app never polls."""

    def __init__(self) -> None:
        super().__init__()
        self.readable, self._writable = os.pipe()

    def set(self) -> None:
        super().set()
        os.write(self._writable, b".")


class CarefulDriver(LinuxDriver):
    def __init__(self, lifeline: Lifeline, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self._lifeline = lifeline
        self._file = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
        self.exit_event = self._stop = _WakingEvent()
        self._is_new = True
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            # The loop hears of a signal through a pipe, so a second handler can watch that it acts.
            asyncio.get_running_loop().add_signal_handler(number, self.send_message, Signalled(128 + number))
            signal.signal(number, lambda number, _: lifeline.expect_exit(128 + number))
        signal.signal(signal.SIGHUP, lambda *_: lifeline.hang_up())

    def write(self, data: str) -> None:
        if data not in _UNWANTED and not data.startswith("\x1b[>"):
            # A terminal with no second screen would otherwise keep the last frame.
            super().write(CLEAR + data if data == _LEAVE_SCREEN else _DRAGS_ONLY.get(data, data))

    def start_application_mode(self) -> None:
        if not self._is_reading:  # SIGCONT also follows a SIGSTOP, which the app never saw
            super().start_application_mode()  # type: ignore[no-untyped-call]
        if self._is_reading:
            self.send_message(Attached(self.write, self._is_new))
            self._is_new = False

    @property
    def _is_reading(self) -> bool:
        return self._key_thread is not None and self._key_thread.is_alive()

    def run_input_thread(self) -> None:
        parser = XTermParser()
        codeset = locale.nl_langinfo(locale.CODESET)
        encoding = codeset if codeset.startswith("ISO-8859") else "utf-8"
        incoming = Incoming(
            encoding,
            lambda text: self.send_message(events.Paste(" ".join(text.split()))),
            lambda light: self.send_message(Background(light)),
        )
        unsettled = False  # the parser may hold the start of a sequence, which it gives up on by the clock
        while not self._stop.is_set():
            timeout = incoming.patience or (_PARSER_PATIENCE if unsettled else None)
            ready, _, _ = select.select([self.fileno, self._stop.readable], [], [], timeout)
            if self._stop.readable in ready:
                os.read(self._stop.readable, 64)
                continue
            unsettled = bool(ready)
            # Cut before each paste, so that it follows the keys that came before it.
            for piece in _BEFORE_A_PASTE.split(self._read() if ready else b""):
                self._pass_on(incoming.feed(piece), parser)

    def _pass_on(self, keys: str, parser: XTermParser) -> None:
        if "\x03" in keys:
            self._lifeline.expect_exit(128 + signal.SIGINT)
        if keys == "\x1b":
            self.send_message(events.Key("escape", keys))
        else:
            for message in [*parser.tick(), *(parser.feed(keys) if keys else ())]:
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, 1 << 16)
        except OSError:
            data = b""
        if not data:
            self._lifeline.hang_up()
        return data
