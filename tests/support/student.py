"""The app without a terminal: keys in, screen text out, and all work done at once."""

import re

from gdtui.tui.app import controls
from gdtui.tui.app.desk import Desk
from gdtui.tui.drawing.ansi import plain
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import DARK
from gdtui.tui.state.command_line import read_line
from gdtui.tui.state.jobs import Jobs
from gdtui.tui.state.race import build_race


class Student:
    def __init__(self, arguments="", size=(80, 24), glyphs=BRAILLE, study=None, palette=DARK):
        scene = study.page.scene if study else read_line(f"gdtui {arguments}")
        self.desk = Desk(build_race(scene), Look(glyphs, palette), Jobs(), study)
        self.desk.size = size
        self.session = self.desk.session
        self.look()

    def look(self):
        self.desk.tick()
        self.grid = controls.frame(self.desk)
        self.text = plain(self.grid)

    def press(self, keys):
        """Characters, with named keys in angle brackets: "e0.5<enter>"."""
        for name, character in re.findall(r"<([a-z+]{2,})>|(.)", keys):
            controls.press(self.desk, name or character)
            self.look()
        return self

    def click_on(self, text):
        row, line = next((row, line) for row, line in enumerate(self.text.splitlines()) if text in line)
        return self.click(line.index(text), row)

    def click(self, column, row):
        controls.click(self.desk, column, row)
        self.look()
        return self

    def drag(self, column, row):
        controls.drag(self.desk, column, row)
        self.look()
        return self

    def pane(self, title):
        """The lines inside the frame whose title begins so."""
        lines = self.text.splitlines()
        top, found = next(
            (y, found) for y, line in enumerate(lines) if (found := re.search(f"[╭┌+] {title}", line))
        )
        left = found.start()
        bottom = next(y for y in range(top + 1, len(lines)) if lines[y][left] in "╰└+")
        right = left + 1 + re.search("[╮┐+]", lines[top][left + 1 :]).start()
        return [line[left + 1 : right].rstrip() for line in lines[top + 1 : bottom]]

    def says(self, title):
        """A pane's words, as one line."""
        return " ".join(" ".join(self.pane(title)).split())

    @property
    def optimizers(self):
        return self.desk.scene.optimizer

    @property
    def w(self):
        run = self.session.run
        return run.history.w[self.session.place(run)].tolist()
