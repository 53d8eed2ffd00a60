"""Reads a chart as a student would: by its tick labels, its marks and its colours."""

import re

import numpy as np

from gdtui.tui.drawing.ansi import plain
from gdtui.tui.drawing.glyphs import BRAILLE
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import DARK, Ink
from gdtui.tui.state.command_line import read_line
from gdtui.tui.state.jobs import Jobs
from gdtui.tui.state.race import build_race
from gdtui.tui.state.session import Session
from gdtui.tui.views.panes import draw_panes
from gdtui.tui.views.registry import Views
from tests.support.student import Student

NUMBER = r"-?[\d.]+(?:e-?\d+)?"
ALONG = {"w": 0, "w+s": 1, "w+2s": 2, "w+4s": 4}


def plotted(arguments, size, glyphs=BRAILLE, palette=DARK):
    session = Session(build_race(read_line(f"gdtui {arguments}")), Jobs())
    session.catch_up()
    return draw_panes(session, Views(), *size, Look(glyphs, palette))


class Picture:
    """The first chart of a scene, which is shown at the whole width."""

    def __init__(self, arguments, log=False, size=(100, 44), keys=None, **look):
        """With `keys` it is in the app, after those. Without, it is as gdtui plot draws it."""
        if keys is None:
            self.grid = plotted(arguments, size, **look)
            self.text = plain(self.grid)
        else:
            self.student = Student(f"{arguments} --full", size, **look).press(keys)
            self.text, self.grid = self.student.text, self.student.grid
        lines = self.text.splitlines()
        self.top = next(row for row, line in enumerate(lines) if line[0] in "╭┌+") + 1
        # The canvas ends at the labels of x, or at the frame.
        labels = re.compile(rf"[│|] *({NUMBER}|w)( +({NUMBER}|w\+\d?s))+ *[│|]|[╰└+]")
        self.bottom = next(row for row in range(self.top, len(lines)) if labels.match(lines[row]))
        ticks = [
            (row, re.match(rf"[│|] *({NUMBER}) ", lines[row][:9])) for row in range(self.top, self.bottom)
        ]
        ticks = [
            (row, found) for row, found in ticks if found and self.grid.inks[row, found.start(1)] == Ink.DIM
        ]
        self.left, self._up = 1, (-1, 0)  # where y has no labels
        if len(ticks) > 1:
            rows, values = zip(*((row, float(found[1])) for row, found in ticks), strict=True)
            self.left, self._up = ticks[0][1].end(), np.polyfit(rows, np.log10(values) if log else values, 1)
        line = re.split("[│|]", lines[self.bottom] + "│")[1]
        ticks = [(1 + (found.start() + found.end()) // 2, found[0]) for found in re.finditer(r"\S+", line)]
        values = [float(ALONG.get(label, label)) for _, label in ticks]
        self._across = np.polyfit([column for column, _ in ticks], values, 1) if ticks else (1, 0)
        # What a cell stands for, each way. A tick is itself placed only to the nearest cell.
        self.cell = np.abs([self._across[0], self._up[0]])

    def cells(self, glyph=None, ink=None):
        """The rows and columns of the chart's cells that hold this glyph, in this ink."""
        chars, inks = self.grid.chars[self.top : self.bottom], self.grid.inks[self.top : self.bottom]
        wanted = chars == ord(glyph) if glyph else chars != ord(" ")
        rows, columns = np.nonzero(wanted if ink is None else wanted & (inks == ink))
        return rows[columns >= self.left] + self.top, columns[columns >= self.left]

    def points(self, glyph=None, ink=None):
        """The x and the y, or its logarithm, that those cells stand for."""
        rows, columns = self.cells(glyph, ink)
        assert len(rows), f"no {glyph or ink} in\n{self.text}"
        return self.values_at(rows, columns)

    def values_at(self, rows, columns):
        return np.column_stack([np.polyval(self._across, columns), np.polyval(self._up, rows)])

    def shows(self, x, y, glyph=None, ink=None):
        """Whether such a cell is at this point, as nearly as cells can be."""
        return bool((np.abs(self.points(glyph, ink) - [x, y]) <= 1.5 * self.cell).all(axis=1).any())

    def follows(self, curve, glyph=None, ink=None):
        """Whether every such cell lies on y = curve(x)."""
        x, y = self.points(glyph, ink).T
        nearby = np.array([curve(x + shift * self.cell[0]) for shift in (-1.5, 0, 1.5)])
        slack = 1.5 * self.cell[1]
        return bool(((nearby.min(axis=0) - slack <= y) & (y <= nearby.max(axis=0) + slack)).all())
