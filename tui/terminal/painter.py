"""Turns what Textual has composed into the fewest bytes that a terminal needs.

Textual sends a changed row again from the widget's left edge, with a whole style for each segment. This
sends the changed cells, with only the parameters that change, in glyphs and colours that the terminal has.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import Color, ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual._compositor import ChopsUpdate, LayoutUpdate

from gdtui.tui.drawing.ansi import CLEAR, RESET
from gdtui.tui.drawing.glyphs import BRAILLE, TIE, Glyphs
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import SIXTEEN, Palette

_REVERSED = "7"
# The parts of Textual's scrollbars, tick boxes and cut text, where a terminal has no such glyphs.
_STAND_INS = {**dict.fromkeys("▁▂▃▄▅▆▇", " "), "▐": "[", "▌": "]", "…": "~"}


class Brush(NamedTuple):
    """The parameters of an escape."""

    effect: str = ""
    ink: str | None = ""  # None for a blank, which any ink will do for
    paper: str = ""


class ScreenRow(NamedTuple):
    cells: list[str]  # the one after a wide character is empty
    brushes: list[Brush]


class Painter:
    def __init__(self, look: Look) -> None:
        self.look = look
        self.rows: list[ScreenRow] = []  # as the terminal should show them
        self._shown: list[ScreenRow] = []  # as it does; none if that is unknown

    def take(self, update: object) -> None:
        if isinstance(update, LayoutUpdate):
            width, height = update.region.size
            if height != len(self.rows) or any(len(row.cells) != width for row in self.rows):
                self.forget()
            self.rows = [ScreenRow([" "] * width, [Brush()] * width) for _ in range(height)]
            for y, strips in enumerate(update.strips):
                self._put(0, y, (segment for strip in strips for segment in strip))
        elif isinstance(update, ChopsUpdate):
            for y, first, last in update.spans:
                for (x, strip), end in zip(update.chops[y].items(), update.chop_ends[y], strict=True):
                    # Beyond the span, a strip may be that of a container which lies below other widgets.
                    if strip and x < last and end > first and y < len(self.rows):
                        self._put(x, y, strip)

    def forget(self) -> None:
        """The next frame is sent whole."""
        self._shown = []

    def changes(self) -> str:
        """What to send so that the terminal shows the rows."""
        parts = [] if self._shown else [CLEAR]
        # Not every terminal clears to the colour in use, so at first every cell counts as changed.
        self._shown = self._shown or [ScreenRow([""] * len(row.cells), row.brushes) for row in self.rows]
        held = Brush()
        for y, (row, old) in enumerate(zip(self.rows, self._shown, strict=True)):
            if row == old:
                continue
            self._shown[y], at = ScreenRow(list(row.cells), list(row.brushes)), None
            for x, (cell, brush, old_cell, old_brush) in enumerate(zip(*row, *old, strict=True)):
                if cell and (cell != old_cell or brush != old_brush):
                    if x != at:
                        parts.append(f"\x1b[{y + 1};{x + 1}H" if at is None else f"\x1b[{x - at}C")
                    switch, held = _switch(held, brush)
                    parts.append(switch + cell)
                    at = x + cell_len(cell)
        return "".join(parts) + (RESET if parts else "")

    def _put(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        row, (glyphs, palette) = self.rows[y], self.look
        for text, style, _ in segments:
            cells, brushes = _painted(text, style, glyphs, palette)
            count = min(len(cells), max(0, len(row.cells) - x))
            row.cells[x : x + count], row.brushes[x : x + count] = cells[:count], brushes[:count]
            x += count


@lru_cache(maxsize=2048)
def _painted(text: str, style: Style | None, glyphs: Glyphs, palette: Palette) -> ScreenRow:
    cells = [cell for character in text for cell in _cells(character, glyphs)]
    if style and style.color and style.color == style.bgcolor:  # as is the X of an empty tick box
        cells = [" "] * len(cells)
    brush = _brush(style or Style(), palette)
    blank = brush if _REVERSED in brush.effect else Brush("", None, brush.paper)
    return ScreenRow(cells, [blank if cell == " " else brush for cell in cells])


@lru_cache(maxsize=4096)
def _cells(character: str, glyphs: Glyphs) -> tuple[str, ...]:
    """As many as Textual laid out for it, so what is spelled with more must be spelled before that."""
    size = cell_len(character)
    if character in BRAILLE.corners:
        return (glyphs.corners[BRAILLE.corners.index(character)],)
    spelled = " " if character == TIE else glyphs.spell(character)
    if len(spelled) == 1 and cell_len(spelled) == size:
        return (spelled, "")[:size]
    return (_STAND_INS.get(character, "?"),) * size


@lru_cache(maxsize=1024)
def _brush(style: Style, palette: Palette) -> Brush:
    def parameter(colour: Color | None, is_ink: bool) -> str:
        if colour is None or not palette.has_colour:
            return ""
        system = ColorSystem.STANDARD if palette is SIXTEEN else ColorSystem.EIGHT_BIT
        return ";".join(colour.downgrade(system).get_ansi_codes(is_ink))

    effects = {"1": style.bold, _REVERSED: style.reverse}
    if not palette.has_colour:
        has_ground = style.bgcolor is not None and any(style.bgcolor.get_truecolor())
        effects |= {"2": style.dim, _REVERSED: style.reverse or has_ground}
    effect = ";".join(code for code, is_on in effects.items() if is_on)
    return Brush(effect, parameter(style.color, True), parameter(style.bgcolor, False))


@cache
def _switch(old: Brush, new: Brush) -> tuple[str, Brush]:
    """The shortest escape from one brush to another, and the brush that is then in use."""
    if new.ink is None:
        new = Brush("" if _REVERSED in old.effect else old.effect, old.ink, new.paper)
    # Only a reset takes a parameter away, and a new effect would add to the old one.
    loses_one = any(before and not after for before, after in zip(old, new, strict=True))
    if loses_one or old.effect not in ("", new.effect):
        codes = ["0", *filter(None, new)]
    else:
        codes = [after for before, after in zip(old, new, strict=True) if after and before != after]
    return f"\x1b[{';'.join(codes)}m" if codes else "", new
