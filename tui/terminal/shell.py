"""The Textual app: it feeds events to the desk and sends its frames.

Textual owns the terminal's modes, the parsing of keys, signals and the event loop. It does not paint:
its compositor sends a changed row again from the widget's left edge, with a full style for each segment,
which costs several times the bytes of sending the changed cells.
"""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from time import monotonic
from typing import cast

from textual import events
from textual.app import App

from gdtui.tui.app import controls
from gdtui.tui.app.desk import Desk
from gdtui.tui.drawing import ansi
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import DARK, LIGHT
from gdtui.tui.terminal.driver import Attached, Background, Driver
from gdtui.tui.terminal.lifeline import Lifeline
from gdtui.tui.terminal.pacing import Pacer

_ASK_BACKGROUND = "\x1b]11;?\x1b\\"
_BUSY_INTERVAL = 0.1  # between frames that only show progress
_FRAME_GAP = 0.008  # keys that come closer than this share a frame


class Shell(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, make_desk: Callable[[Callable[[], None]], Desk], lifeline: Lifeline) -> None:
        """`make_desk` is given the function by which a job's thread asks for a frame."""
        super().__init__(driver_class=cast(type[Driver], partial(Driver, lifeline)))
        self._lifeline = lifeline
        self.crash: Exception | None = None
        self._terminal: Driver | None = None
        self._events: asyncio.AbstractEventLoop | None = None
        self._shown: Grid | None = None
        self._pacer = Pacer()
        self._alarm: asyncio.TimerHandle | None = None
        self._painted = 0.0
        self._stale = False
        self._leaving: Callable[[], None] | None = None
        self._repaints_off = ExitStack()
        self.desk = make_desk(self._wake)

    def on_load(self) -> None:
        self._repaints_off.enter_context(self.batch_update())
        self._events = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            # The loop hears of a signal through a pipe, so a second handler can watch that it acts.
            self._events.add_signal_handler(number, self._quit, 128 + number)
            signal.signal(number, lambda number, _: self._lifeline.expect_exit(128 + number))
        signal.signal(signal.SIGHUP, lambda *_: self._lifeline.hang_up())

    def on_attached(self, message: Attached) -> None:
        if self._terminal is None and self.desk.look.palette in (DARK, LIGHT):
            message.driver.write(_ASK_BACKGROUND)
        self._terminal, self._shown, self._pacer = message.driver, None, Pacer()
        self._fit(*message.size)

    def on_background(self, message: Background) -> None:
        palette, look = LIGHT if message.light else DARK, self.desk.look
        if look.palette != palette and look.palette in (DARK, LIGHT):
            self.desk.look, self._shown = look._replace(palette=palette), None
            self._paint_in(0)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self._pacer.answered()
            if self._stale or self._leaving:
                self._paint_in(0)
        elif isinstance(event, events.InputEvent | events.Paste):
            if not self._leaving:
                self._guarded(lambda: self._take(event))
        elif isinstance(event, events.Resize):
            # Textual has nothing to lay out, and would do so for ever on a terminal that reports no size.
            self._fit(*event.size)
        else:
            await super().on_event(event)

    def _fit(self, columns: int, rows: int) -> None:
        if (columns, rows) != self.desk.size:
            self._shown = None
        self.desk.size = columns, rows
        self._paint_in(0)

    def _take(self, event: events.Event) -> None:
        desk = self.desk
        if isinstance(event, events.Paste):
            controls.paste(desk, event.text)
        elif isinstance(event, events.MouseDown) and event.button == 1:
            controls.click(desk, event.x, event.y)
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
            controls.wheel(desk, event.x, event.y, -1 if isinstance(event, events.MouseScrollUp) else 1)
        elif isinstance(event, events.MouseMove) and event.button == 1:
            controls.drag(desk, event.x, event.y)
        elif not isinstance(event, events.Key):
            return
        elif event.key == "ctrl+z":
            self._suspend()
        elif event.key == "ctrl+l":
            self._shown = None
        else:
            if event.key.startswith("alt+"):  # Escape and a key, which a slow link delivered together
                controls.press(desk, "escape")
            controls.press(desk, event.character if event.is_printable and event.character else event.key)
        if desk.quitting:
            self._quit(0)
        self._paint_in(self._painted + _FRAME_GAP - monotonic())

    def _suspend(self) -> None:
        if os.getsid(0) == os.getpgrp():  # as under `ssh -t host gdtui`
            self.desk.tell("There is no shell here to come back from; q quits.")
        else:
            self.desk.pause()
            self._leaving = lambda: os.killpg(0, signal.SIGTSTP)

    def _quit(self, status: int) -> None:
        self.desk.cancel()
        self._leaving = lambda: self.exit(return_code=status)
        self._paint_in(0)

    def _wake(self) -> None:
        if self._events:
            with suppress(RuntimeError):  # the loop has closed
                self._events.call_soon_threadsafe(self._paint_in, 0)

    def _paint_in(self, seconds: float) -> None:
        """Asks for one frame, no later than this."""
        loop = self._events
        if loop and (self._alarm is None or self._alarm.when() > loop.time() + seconds):
            if self._alarm:
                self._alarm.cancel()
            self._alarm = loop.call_later(max(0, seconds), self._guarded, self._paint)

    def _paint(self) -> None:
        self._alarm, desk = None, self.desk
        if self._terminal is None or not self.is_running or self.return_code is not None:
            return
        if self._leaving:
            if self._pacer.owed:
                self._paint_in(0.05)
            else:
                leave, self._leaving = self._leaving, None
                leave()
            return
        next_change, wait = desk.tick(), self._pacer.wait()
        if desk.quitting:  # by a key that was typed ahead
            self._quit(0)
            return
        self._stale = wait > 0
        if self._stale:
            self._paint_in(wait)
        else:
            self._send(self._terminal, controls.frame(desk))
        if desk.clipboard:
            self.copy_to_clipboard(desk.clipboard)
            desk.clipboard = ""
        if desk.session.jobs.running:
            self._paint_in(_BUSY_INTERVAL)
        if next_change is not None:
            self._paint_in(next_change)

    def _send(self, terminal: Driver, grid: Grid) -> None:
        text = ansi.changes(self._shown, grid)
        self._shown, self._painted = grid, monotonic()
        if text:
            terminal.write(text + self._pacer.send(len(text.encode())))

    def _guarded(self, work: Callable[[], None]) -> None:
        """A fault must still leave the terminal as it was found."""
        try:
            with self.desk.session.jobs.held():
                work()
        except Exception as error:
            self.crash = self.crash or error
            self._quit(1)
