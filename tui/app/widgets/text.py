"""Text on its way into a widget, or out of one. It is never markup, and the terminal has its glyphs."""

from functools import lru_cache
from typing import cast

from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input

from gdtui.tui.drawing.look import Look
from gdtui.tui.terminal.shell import Shell

MAX_TEXT = 4000
_styled = lru_cache(maxsize=256)(Content.styled)  # most text is the same from key to key


def look_of(node: DOMNode) -> Look:
    return cast(Shell, node.app).look


def spelled(node: DOMNode, text: str, style: str = "") -> Content:
    return _styled(look_of(node).glyphs.spell(text), style)


class TextField(Input):
    """Its cursor does not blink, since an idle app sends nothing."""

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text, max_length=MAX_TEXT, compact=True)
        self.placeholder, self.cursor_blink = look_of(self).glyphs.spell(placeholder), False
