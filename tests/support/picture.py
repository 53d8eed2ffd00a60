"""Reads a chart as a student would: by its tick labels, its marks and its colours."""

import re

import numpy as np

from tests.support.student import Student

NUMBER = r"-?[\d.]+(?:e-?\d+)?"


class Picture:
    """The first chart of a scene, which is shown at the whole width."""

    def __init__(self, arguments, log=False, size=(100, 44)):
        self.student = Student(arguments, size)
        self.text, self.grid, self._log = self.student.text, self.student.grid, log
        lines = self.text.splitlines()
        self.bottom = next(row for row, line in enumerate(lines) if "┬" in line or "└" in line)
        ticks = [(row, re.match(rf" *({NUMBER})┤", line)) for row, line in enumerate(lines[: self.bottom])]
        rows, values = zip(*((row, float(found[1])) for row, found in ticks if found), strict=True)
        self._up = np.polyfit(rows, np.log10(values) if log else values, 1)
        columns = [column for column, glyph in enumerate(lines[self.bottom]) if glyph == "┬"]
        labels = list(map(float, re.findall(NUMBER, lines[self.bottom + 1])))
        self._across = np.polyfit(columns, labels, 1) if columns else (1, 0)
        # What a cell stands for, each way. A tick is itself placed only to the nearest cell.
        self.cell = np.abs([self._across[0], self._up[0]])

    def cells(self, glyph=None, ink=None):
        """The rows and columns of the chart's cells that hold this glyph, in this ink."""
        chars, inks = self.grid.chars[2 : self.bottom], self.grid.inks[2 : self.bottom]
        wanted = chars == ord(glyph) if glyph else chars != ord(" ")
        rows, columns = np.nonzero(wanted if ink is None else wanted & (inks == ink))
        return rows + 2, columns

    def points(self, glyph=None, ink=None):
        """The x and the y, or its logarithm, that those cells stand for."""
        rows, columns = self.cells(glyph, ink)
        assert len(rows), f"no {glyph or ink} in\n{self.text}"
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
