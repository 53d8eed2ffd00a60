"""The one widget that shows a chart's cells."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from gdtui.tui.drawing import ansi
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import Palette
from gdtui.tui.views.view import Clickable, Pick


@cache
def style_of(palette: Palette, ink: int, paper: int) -> Style:
    styles = [span.style for span in Text.from_ansi(ansi.escape(palette, ink, paper) + " ").spans]
    return Style.combine([Style(), *(style for style in styles if isinstance(style, Style))])


class ChartPane(Widget):
    @dataclass
    class Picked(Message):
        pick: Pick
        is_drag: bool  # it goes on from the last one

    picture = Grid.blank(0, 0, Look())
    _dragged: Clickable | None = None

    def show(self, draw: Callable[[Grid], None] | None, look: Look) -> None:
        """Draws it anew, and repaints the rows that changed."""
        old, self.picture = self.picture, Grid.blank(*(self.size if draw else (0, 0)), look)
        new = self.picture
        if draw and new.chars.size:
            draw(new)
        old.detach_all()
        if old.chars.shape != new.chars.shape or old.look != look:
            self.refresh()
            return
        changed = (old.chars != new.chars) | (old.inks != new.inks) | (old.papers != new.papers)
        if rows := np.flatnonzero(changed.any(axis=1)).tolist():
            self.refresh(*(Region(0, row, new.width, 1) for row in rows))

    def render_line(self, y: int) -> Strip:
        picture = self.picture
        if y >= picture.height or picture.width != self.size.width:
            return Strip.blank(self.size.width, self.rich_style)
        palette, stretches = picture.look.palette, ansi.stretches(picture, y)
        return Strip([Segment(text, style_of(palette, *style)) for text, *style in stretches], picture.width)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        clickable = self.picture.find(Clickable, (event.x, event.y)) if event.button == 1 else None
        self._dragged = clickable if clickable and clickable.drags else None
        if clickable:
            self._pick(clickable, event, is_drag=False)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragged and event.button == 1:
            self._pick(self._dragged, event, is_drag=True)

    def on_mouse_up(self) -> None:
        self._dragged = None

    def _pick(self, clickable: Clickable, event: events.MouseEvent, is_drag: bool) -> None:
        if pick := clickable.pick(event.x, event.y):
            self.post_message(self.Picked(pick, is_drag))
