"""The app under Textual's pilot: keys in, screen text out, and all work done at once."""

import asyncio
import re

from textual import events
from textual.keys import _character_to_key

from gdtui.tui.app.debugger import Debugger
from gdtui.tui.app.widgets.chart_pane import ChartPane
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import DARK
from gdtui.tui.lessons.record import Record
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.state.command_line import read_line
from gdtui.tui.state.race import build_race

PRESENT = []  # the students whose apps are still open


class Student:
    def __init__(self, arguments="", size=(80, 24), glyphs=BRAILLE, tutor=None, palette=DARK, threads=False):
        tutor = tutor or Tutor(Record())
        scene = read_line(f"gdtui {arguments}")
        scene = tutor.study.page.scene if tutor.study else tutor.practice.scene if tutor.practice else scene
        self.app = Debugger(build_race(scene), Look(glyphs, palette), tutor)
        self.session = self.app.session
        if not threads:
            self.session.jobs._wake = None
        self._loop = asyncio.new_event_loop()
        self._asked = asyncio.Queue()
        self._sitting = self._loop.create_task(self._sit(size))
        PRESENT.append(self)
        self.look()

    async def _sit(self, size):
        async with self.app.run_test(size=size) as self.pilot:
            while job := await self._asked.get():
                act, done = job
                await act()
                await self._until_still()
                done.set_result(None)

    async def _until_still(self):
        self.app.wake()
        while not (self.app.crash or self.app.return_code is not None):
            await self.app.is_still.wait()
            await self.app.animator.wait_until_complete()
            if self.app.is_still.is_set():
                break

    def _do(self, act):
        done = self._loop.create_future()
        self._asked.put_nowait((act, done))
        waiting = asyncio.wait([done, self._sitting], timeout=150, return_when=asyncio.FIRST_COMPLETED)
        self._loop.run_until_complete(waiting)
        if self.app.crash:
            raise self.app.crash
        assert done.done(), self._sitting.done() and self._sitting.result()
        self.text = "".join("".join(row.cells).rstrip() + "\n" for row in self.app.painter.rows)
        return self

    def leave(self):
        PRESENT.remove(self)
        self._asked.put_nowait(None)
        self._loop.run_until_complete(asyncio.wait([self._sitting]))
        if rest := [task for task in asyncio.all_tasks(self._loop) if task.cancel()]:
            self._loop.run_until_complete(asyncio.wait(rest))
        self._loop.close()

    def send(self, *inputs):
        """All at once, as in one packet."""

        async def act():
            for each in inputs:
                await self.app.on_event(each)

        return self._do(act)

    def look(self):
        return self.send()

    def wait(self):
        """Until no job is running, no key is waiting, and the screen has what the last job found."""
        while True:
            before, was_busy = self.text, self._is_busy
            self._do(lambda: asyncio.sleep(0.01))
            if not was_busy and not self._is_busy and self.text == before:
                return self

    @property
    def _is_busy(self):
        return bool(self.session.jobs.running or self.app.turns or self.app.is_loading)

    def press(self, keys):
        """Characters, with named keys in angle brackets: "e0.5<enter>"."""
        for key in key_events(keys):
            self.send(key)
        return self

    def paste(self, text):
        return self.send(events.Paste(text))

    def repaint(self):
        """Has every widget rendered afresh."""

        async def act():
            for widget in self.app.screen.walk_children(with_self=True):
                widget.refresh()

        return self._do(act)

    def resize(self, columns, rows):
        return self._do(lambda: self.pilot.resize_terminal(columns, rows))

    def mouse(self, kind, column, row):
        return self.send(kind(None, column, row, 0, 0, 1, False, False, False))

    def hold(self, column, row):
        return self.mouse(events.MouseDown, column, row)

    def drag(self, column, row):
        return self.mouse(events.MouseMove, column, row)

    def click(self, column, row):
        return self.hold(column, row).mouse(events.MouseUp, column, row)

    def wheel(self, column, row, by):
        return self.mouse(events.MouseScrollDown if by > 0 else events.MouseScrollUp, column, row)

    def place_of(self, text):
        row, line = next((row, line) for row, line in enumerate(self.text.splitlines()) if text in line)
        return line.index(text), row

    def click_on(self, text):
        return self.click(*self.place_of(text))

    @property
    def grid(self):
        """The charts' cells with their inks, each at its place on the screen."""
        grid = Grid.blank(*self.app.size, self.app.look)
        for pane in self.app.main.query(ChartPane):
            if pane.region.area:
                grid.paste_at(pane.region.x, pane.region.y, pane.picture)
        return grid

    @property
    def reversed_words(self):
        rows = (zip(*row, strict=True) for row in self.app.painter.rows)
        return "".join(cell if "7" in brush.effect else " " for row in rows for cell, brush in row).split()

    def pane(self, title):
        """The lines inside the frame whose title begins so."""
        lines = self.text.splitlines()
        top, found = next(
            (y, found) for y, line in enumerate(lines) if (found := re.search(f"[╭┌+][─-]? {title}", line))
        )
        left = found.start()
        bottom = next(y for y in range(top + 1, len(lines)) if lines[y][left] in "╰└+")
        right = left + 1 + re.search("[╮┐+]", lines[top][left + 1 :]).start()
        return [line[left + 1 : right].rstrip() for line in lines[top + 1 : bottom]]

    def says(self, title):
        """A pane's words, as one line."""
        return " ".join(" ".join(self.pane(title)).split())

    @property
    def footer(self):
        return self.text.splitlines()[-1]

    @property
    def scene(self):
        return self.app.scene

    @property
    def study(self):
        return self.app.tutor.study

    @property
    def optimizers(self):
        return self.scene.optimizer

    @property
    def w(self):
        run = self.session.run
        return run.history.w[self.session.place(run)].tolist()


def key_events(keys):
    for name, character in re.findall(r"<([a-z+]{2,})>|(.)", keys):
        yield events.Key(name, None) if name else events.Key(_character_to_key(character), character)
