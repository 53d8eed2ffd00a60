"""A line of text that keys can edit."""

from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink

MAX_TEXT = 4000


class TextLine:
    """Its first text is selected, so typing replaces it and an arrow key keeps it."""

    def __init__(self, text: str = "") -> None:
        self.text, self.cursor, self.selected = text, len(text), bool(text)

    def insert(self, text: str) -> None:
        before, after = ("", "") if self.selected else (self.text[: self.cursor], self.text[self.cursor :])
        before = (before + text)[: MAX_TEXT - len(after)]
        self.text, self.cursor, self.selected = before + after, len(before), False

    def press(self, key: str) -> None:
        text, at = self.text, self.cursor
        moves = {
            "left": at - 1,
            "right": at + 1,
            "home": 0,
            "ctrl+a": 0,
            "end": len(text),
            "ctrl+e": len(text),
        }
        cuts = {"backspace": (max(0, at - 1), at), "delete": (at, at + 1), "ctrl+u": (0, len(text))}
        if len(key) == 1:  # a printable key is named by its character, and any other by a word
            self.insert(key)
        elif key in moves:
            self.cursor, self.selected = min(max(moves[key], 0), len(text)), False
        elif key in cuts:
            first, last = cuts["ctrl+u" if self.selected else key]
            self.text, self.cursor, self.selected = text[:first] + text[last:], first, False

    def draw(self, grid: Grid, placeholder: str = "") -> None:
        before = self.text[max(0, self.cursor - grid.width) : self.cursor]
        while before and grid.measure(before) > grid.width - 2:
            before = before[1:]
        x = grid.write(0, 0, before, Ink.CHOSEN if self.selected else Ink.TEXT)
        x = grid.write(x, 0, self.text[self.cursor : self.cursor + 1] or " ", Ink.CHOSEN)
        grid.write(
            x,
            0,
            self.text[self.cursor + 1 :] if self.text else placeholder,
            Ink.TEXT if self.text else Ink.DIM,
        )
