"""A lesson's paragraphs, lists and tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from textual.widgets import Markdown

from gdtui.tui.app.widgets.text import look_of
from gdtui.tui.drawing.glyphs import TIE, tied
from gdtui.tui.lessons.markdown import STRESS

_ROWS = re.compile(r" *\|.*"), re.compile("`[^`]+`")  # of a table, and of a listing
_UNMARKED = re.compile(f"[^{STRESS}{TIE}]+")
_MOST_BLOCKS = 200  # each is a widget, so more are shown as plain lines
_SHORT_FORMULA = 19  # characters, which stay on one line


class Prose(Markdown):
    """It knows only lists, tables, code and emphasis, so no text can become a link or an image."""

    BULLETS = ["• ", "- "]

    def __init__(self, paragraphs: Sequence[str], classes: str = "") -> None:
        spell, lines = look_of(self).glyphs.spell, []
        is_plain = len(paragraphs) > _MOST_BLOCKS
        for before, text in pairwise(["", *paragraphs]):
            if not is_plain and not any(row.fullmatch(before) and row.fullmatch(text) for row in _ROWS):
                lines.append("")
            indent = len(text) - len(text.lstrip(" "))  # doubled, it is enough below a numbered item too
            lines.append(" " * indent + _UNMARKED.sub(lambda words: spell(words[0]), text))
        parser = MarkdownIt("zero").enable([] if is_plain else ["list", "table"])
        parser.core.ruler.at("inline", _read_inline)
        super().__init__("\n".join(lines), classes=classes, parser_factory=lambda: parser, open_links=False)


def _read_inline(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            token.children = list(_inline_tokens(token.content))


def _inline_tokens(text: str) -> Iterator[Token]:
    is_stressed = False
    for place, piece in enumerate(re.split(f"(`[^`]+`|{STRESS}|\n)", text)):
        if piece == STRESS:
            is_stressed = not is_stressed
            yield Token("strong_open" if is_stressed else "strong_close", "", 0)
        elif piece == "\n":
            yield Token("hardbreak", "", 0)
        elif place % 2:
            code = piece.strip("`")
            code = code.replace(" ", TIE) if len(code) <= _SHORT_FORMULA else tied(code)
            yield Token("code_inline", "", 0, content=code)
        else:
            yield Token("text", "", 0, content=tied(piece))
    if is_stressed:
        yield Token("strong_close", "", 0)
