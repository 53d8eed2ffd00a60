"""A Textual app that takes its input in turns, and sends one small frame when it has settled.

Textual passes each key on at once, so keys that arrive together would reach a widget that is about to go.
"""

import asyncio
import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from time import monotonic
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen

from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import DARK, LIGHT
from gdtui.tui.terminal.messages import Attached, Background, Signalled
from gdtui.tui.terminal.pacing import Pacer
from gdtui.tui.terminal.painter import Painter
from gdtui.tui.terminal.turns import Turns, key_of

_ASK_BACKGROUND = "\x1b]11;?\x1b\\"
_FRAME_GAP = 0.05  # seconds between frames, while input is waiting


class _AtOnce(ThreadPoolExecutor):
    """Textual would parse Markdown on another thread, and the app would seem to have settled meanwhile."""

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **settings: Any) -> Future[Any]:
        done: Future[Any] = Future()
        done.set_result(work(*arguments, **settings))
        return done


class FramedScreen(Screen[None], inherit_bindings=False):
    """While it is on top, it is rendered once for each frame, and not for each change on the way."""

    def _compositor_refresh(self) -> None:
        if self.is_active:
            self._dirty_widgets.clear()
            self.app._display(self, None)
        else:
            super()._compositor_refresh()

    def compose_frame(self) -> None:
        super()._compositor_refresh()


class Shell(App[None], inherit_bindings=False):
    """The methods from `advance` to `tell` are the app's to fill in."""

    def __init__(self, look: Look, driver_class: type[Driver] | None = None) -> None:
        super().__init__(driver_class)
        self.painter = Painter(look)
        self.crash: Exception | None = None
        self.is_loading = self._was_loading = False  # all input waits
        self.turns = Turns()
        self.is_still = asyncio.Event()  # it has nothing to do until it is woken
        self._woken, self._pacer = asyncio.Event(), Pacer()
        self._write: Callable[[str], None] | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._leaving: Callable[[], None] | None = None
        self._sent_at = 0.0

    def advance(self) -> float | None:
        """Brings the state and the widgets up to now. Returns the seconds until they next change unasked."""

    def draw(self) -> None:
        """Does the dear part of a frame, which keys that come together can share."""

    def warm_up(self) -> None:
        """Does what the first frame had no need to wait for."""

    def undisturbed(self) -> AbstractContextManager[None]:
        return nullcontext()

    def is_catching_up(self) -> bool:
        """Whether input that came early must wait."""
        return False

    def interrupt(self) -> None:
        """Gives up what input is waiting for."""

    def tell(self, text: str, is_error: bool = False) -> None:
        """Shows a message."""

    @property
    def look(self) -> Look:
        return self.painter.look

    def restyle(self, look: Look) -> None:
        self.painter.look = look
        self.screen.refresh()

    def wake(self) -> None:
        self.is_still.clear()
        self._woken.set()

    def call_soon(self, callback: Callable[[], None]) -> None:
        """From any thread."""
        if self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(callback)

    def leave(self, status: int = 0) -> None:
        self._leaving = lambda: self.exit(return_code=status)
        self.wake()

    def fail(self, error: Exception) -> None:
        """A fault must still leave the terminal as it was found."""
        self.crash = self.crash or error
        self.is_still.set()
        self.panic()

    def on_mount(self) -> None:
        if self._driver and not self.is_headless:
            self._write = self._driver.write
        asyncio.get_running_loop().set_default_executor(_AtOnce())
        self._server = asyncio.create_task(self._serve())
        self.wake()

    def on_unmount(self) -> None:
        self._server.cancel()

    def on_attached(self, message: Attached) -> None:
        if message.is_first and self.look.palette in (DARK, LIGHT):
            message.write(_ASK_BACKGROUND)
        self._pacer = Pacer()
        self.painter.forget()
        self.wake()

    def on_background(self, message: Background) -> None:
        if self.look.palette in (DARK, LIGHT):
            self.restyle(self.look._replace(palette=LIGHT if message.light else DARK))

    def on_signalled(self, message: Signalled) -> None:
        self.leave(message.status)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            if self._pacer.answered():
                self.wake()
        elif isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            self._receive(event)
            self.wake()
        else:
            await super().on_event(event)

    def _receive(self, event: events.Event) -> None:
        key = key_of(event)
        if key == "ctrl+c" or (key == "q" and self.is_loading and not self.turns):
            self.leave()
        elif key == "ctrl+z":
            self._suspend()
        elif key == "ctrl+l":
            self.painter.forget()
        else:
            self.turns.add(event, self.is_loading)

    def _suspend(self) -> None:
        if os.name == "nt" or os.getsid(0) == os.getpgrp():  # as under `ssh -t host gdtui`
            self.tell("There is no shell here to come back from; q quits.")
        else:
            self._leaving = lambda: os.killpg(0, signal.SIGTSTP)

    @property
    def _is_due(self) -> bool:
        if not self.turns or self.is_loading or self._leaving:
            return False
        return not (self.turns[0].is_early and self.is_catching_up())

    @property
    def _can_skip_frame(self) -> bool:
        """Keys that come together share one. A click must find the picture that it would have seen."""
        is_key_due = self._is_due and not isinstance(self.turns[0].event, events.MouseDown)
        return is_key_due and monotonic() < self._sent_at + _FRAME_GAP

    async def _serve(self) -> None:
        while await self._woken.wait():
            try:
                with self.undisturbed():
                    await self._take_a_turn()
            except Exception as error:
                self.fail(error)
                return
            if not self._woken.is_set():
                self.is_still.set()

    async def _take_a_turn(self) -> None:
        await self._settle()
        if not self._is_due and self.turns.skip_to_escape():
            self.interrupt()
        if self._is_due and not self._was_loading:  # what has loaded must be on the screen first
            await super().on_event(self.turns[0].event)
            await self._settle()
            del self.turns[:1]
        self._woken.clear()
        self._was_loading = self.is_loading
        self._wake_in(self.advance())
        await self._settle()
        if self._is_due:
            self.wake()
        if self._leaving and self._pacer.owed:
            self._wake_in(0.05)
        elif self._leaving:
            leave, self._leaving = self._leaving, None
            leave()
        elif wait := self._pacer.wait():
            self._wake_in(wait)
        elif not self._can_skip_frame:
            self.draw()
            await self._settle()
            self._send()

    def _send(self) -> None:
        if isinstance(self.screen, FramedScreen):
            self.screen.compose_frame()
        is_first, self._sent_at = not self._sent_at, monotonic()
        if self._write and (text := self.painter.changes()):
            self._write(text + self._pacer.send(len(text.encode())))
            if is_first:
                self.call_later(self.warm_up)

    def _wake_in(self, seconds: float | None) -> None:
        """No later than this."""
        loop, alarm = asyncio.get_running_loop(), self._alarm
        if seconds is not None and not (alarm and loop.time() < alarm.when() < loop.time() + seconds):
            if alarm:
                alarm.cancel()
            self._alarm = loop.call_later(seconds, self.wake)

    async def _settle(self) -> None:
        """Waits until no widget has anything left to handle, and lays the screen out."""
        ready = asyncio.get_running_loop()._ready  # type: ignore[attr-defined]
        while True:
            if any(not worker.is_finished for worker in self.workers):
                await asyncio.sleep(0.001)
            elif ready:
                await asyncio.sleep(0)
            else:
                self.screen._on_timer_update()
                if not ready:
                    return

    def _display(self, screen: object, renderable: object) -> None:
        self.painter.take(renderable)
        if self.is_still.is_set():
            self.wake()

    def _handle_exception(self, error: Exception) -> None:
        self.fail(error)

    def get_line_filters(self) -> list[LineFilter]:
        """None, since the painter fits the colours to the terminal."""
        return []

    def delay_update(self, delay: float = 0) -> None:
        """No frame is sent before it is whole, so there is nothing to delay."""
