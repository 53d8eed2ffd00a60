"""A rectangle of character cells. Every chart is drawn on one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gdtui.tui.drawing.glyphs import TIE, cells, tied, width
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import Ink

T = TypeVar("T")
Codes = NDArray[np.uint32]
Bytes = NDArray[np.uint8]

# A wide character carries this bit, and the cell after it holds 0.
WIDE = 1 << 31


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


Attached = list[tuple[Box, object]]


def first_shown(count: int, chosen: int, room: int) -> int:
    """Where to begin a list so that `chosen` lies near the middle of its room."""
    return min(max(0, chosen - room // 2), max(0, count - room))


class Grid:
    """Drawing outside the grid is ignored. A part shares its cells with the whole."""

    def __init__(
        self, chars: Codes, inks: Bytes, papers: Bytes, look: Look, x: int, y: int, attached: Attached
    ) -> None:
        self.chars, self.inks, self.papers = chars, inks, papers
        self.look, self.glyphs = look, look.glyphs
        self.height, self.width = chars.shape
        self.box = Box(x, y, self.width, self.height)  # on the whole
        self._attached = attached

    @staticmethod
    def blank(columns: int, rows: int, look: Look) -> Grid:
        shape = (max(0, rows), max(0, columns))
        return Grid(
            np.full(shape, 32, np.uint32),
            np.zeros(shape, np.uint8),
            np.zeros(shape, np.uint8),
            look,
            0,
            0,
            [],
        )

    def part(self, x: int, y: int, columns: int, rows: int) -> Grid:
        area = slice(max(0, y), max(0, y + rows)), slice(max(0, x), max(0, x + columns))
        return Grid(
            self.chars[area],
            self.inks[area],
            self.papers[area],
            self.look,
            self.box.x + x,
            self.box.y + y,
            self._attached,
        )

    def attach(self, thing: object) -> None:
        """Says what this part of the picture stands for, to whoever points at it."""
        self._attached.append((self.box, thing))

    def detach_all(self) -> None:
        """What is attached refers back to the picture, and would keep it and its runs alive."""
        self._attached.clear()

    def find(self, kind: type[T], place: tuple[int, int] | None = None) -> T | None:
        """The last thing of a kind that was attached: anywhere, or at a column and a row."""
        for box, thing in reversed(self._attached):
            if isinstance(thing, kind) and (place is None or box.holds(*place)):
                return thing
        return None

    def clear(self) -> None:
        self.chars[:], self.inks[:], self.papers[:] = 32, 0, 0

    def paste(self, other: Grid) -> None:
        self.chars[:], self.inks[:], self.papers[:] = other.chars, other.inks, other.papers

    def paste_at(self, x: int, y: int, other: Grid) -> None:
        self.part(x, y, other.width, other.height).paste(other)

    def measure(self, text: str) -> int:
        return width(self.glyphs.spell(text))

    def write(self, x: int, y: int, text: str, ink: int = Ink.TEXT, most: int = 1 << 20) -> int:
        """Writes one line, cut with an ellipsis if it is too long, and returns the column after it."""
        room = min(most, self.width - x)
        if not 0 <= y < self.height or x < 0 or room <= 0:
            return x
        codes = encoded(self.glyphs.spell(text))
        if len(codes) > room:
            dots = encoded("…" if self.glyphs.repertoire is None else "..")[:room]
            codes = np.concatenate([codes[: room - len(dots)], dots])
        end = x + len(codes)
        self.chars[y, x:end], self.inks[y, x:end] = codes, ink
        return end

    def write_right(self, end: int, y: int, text: str, ink: int = Ink.TEXT) -> int:
        """Writes a line that stops before column `end`, and returns where it begins."""
        x = max(0, end - self.measure(text))
        self.write(x, y, text, ink, end - x)
        return x

    def wrap(self, text: str, columns: int | None = None) -> tuple[str, ...]:
        return wrapped(self.glyphs.spell(text), self.width if columns is None else columns)

    def paragraph(self, y: int, text: str, ink: int = Ink.TEXT) -> int:
        """Writes wrapped text, and returns the row after it."""
        lines = self.wrap(text)
        for row, line in enumerate(lines, y):
            self.write(0, row, " ".join(lines[row - y :]) if row == self.height - 1 else line, ink)
        return y + len(lines)

    def framed(self, title: str) -> Grid:
        """Draws a border with a title, and returns the inside, with a margin at each side."""
        if self.height >= 2 and self.width >= 2:
            rule = "─" * (self.width - 2)
            top_left, top_right, bottom_left, bottom_right = list(self.glyphs.corners)
            self.write(0, 0, top_left + rule + top_right, Ink.FRAME)
            self.write(0, self.height - 1, bottom_left + rule + bottom_right, Ink.FRAME)
            sides = (slice(1, -1), slice(None, None, self.width - 1))
            self.chars[sides], self.inks[sides] = ord(self.glyphs.spell("│")), Ink.FRAME
            self.write(1, 0, f" {title} ", Ink.BOLD, self.width - 2)
        return self.part(2, 1, self.width - 4, self.height - 2)

    def subtitle(self, title: str, choices: Sequence[str], ink: int = Ink.DIM) -> str:
        """Puts the first of these that fits beside the title at the right of the top edge, and returns it."""
        room = self.width - self.measure(title) - 6
        fitting = [text for text in choices if text and self.measure(text) <= room]
        if fitting:
            self.write_right(self.width - 1, 0, f" {fitting[0]} ", ink)
        return fitting[0] if fitting else ""

    def bottom_edge(self) -> Grid:
        return self.part(1, self.height - 1, self.width - 2, 1)


@lru_cache(maxsize=4096)
def encoded(text: str) -> Codes:
    """Spelled text as cells."""
    if text.isascii():
        return np.frombuffer(text.encode("utf-32-le"), np.uint32)
    codes = []
    for character in text:
        size = cells(character)  # 0 for a combining mark, which is left out
        if size == 1:
            codes.append(ord(character))
        elif size == 2:
            codes += [ord(character) | WIDE, 0]
    return np.array(codes, np.uint32)


@lru_cache(maxsize=512)
def wrapped(text: str, columns: int) -> tuple[str, ...]:
    import textwrap

    # textwrap counts characters, so a wide one is doubled with a filler while it does.
    padded = text if text.isascii() else "".join(c + "\0" * (cells(c) - 1) for c in text)
    lines = textwrap.wrap(tied(padded), max(1, columns), break_on_hyphens=False)
    return tuple(line.replace("\0", "").replace(TIE, " ") for line in lines) or ("",)
