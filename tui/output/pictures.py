"""A grid as the contents of a text or SVG file."""

from html import escape

from gdtui.tui.drawing.ansi import plain
from gdtui.tui.drawing.glyphs import width
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import DARK

_FONT, _ACROSS, _DOWN = 15, 9.03, 18
_INK, _PAPER = "#d0d0d0", "#101010"


def svg(grid: Grid) -> str:
    """Each word, and each symbol, is put at its own cell, since fonts and viewers differ in their widths."""
    papers, words = [], []
    for y, line in enumerate(plain(grid).splitlines()):
        for x in grid.papers[y].nonzero()[0]:
            papers.append(_cell(x, y, _colour(DARK.papers[grid.papers[y, x]])))
        for x, word in _words(line, grid.inks[y].tolist()):
            effect, colour = DARK.pens[grid.inks[y, x]]
            fill, weight = _colour(colour), ' font-weight="bold"' * (effect == "1")
            if effect == "7":
                papers.append(_cell(x, y, fill))
                fill = _PAPER
            words.append(f'<text {_corner(x, y, 14)} fill="{fill}"{weight}>{escape(word)}</text>')
    size = f"0 0 {grid.width * _ACROSS:.0f} {grid.height * _DOWN}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{size}" shape-rendering="crispEdges">',
            f'<rect width="100%" height="100%" fill="{_PAPER}"/>',
            *papers,
            f'<g font-family="DejaVu Sans Mono, Menlo, monospace" font-size="{_FONT}">',
            *words,
            "</g></svg>\n",
        ]
    )


def _words(line: str, inks: list[int]) -> list[tuple[int, str]]:
    """Each stretch of ASCII in one ink, and each other character, with its column."""
    words: list[tuple[int, str]] = []
    x = 0
    for character in line:
        first, word = words[-1] if words else (-1, "")
        if character != " ":
            if (word + character).isascii() and first + len(word) == x and inks[first] == inks[x]:
                words[-1] = first, word + character
            else:
                words.append((x, character))
        x += width(character)
    return words


def _corner(x: int, y: int, lower: int = 0) -> str:
    return f'x="{x * _ACROSS:.1f}" y="{y * _DOWN + lower}"'


def _cell(x: int, y: int, fill: str) -> str:
    return f'<rect {_corner(x, y)} width="{_ACROSS + 0.2:.1f}" height="{_DOWN}" fill="{fill}"/>'


def _colour(parameters: str) -> str:
    from rich.color import Color

    return Color.from_ansi(int(parameters.rpartition(";")[2])).get_truecolor().hex if parameters else _INK


PICTURES = {"svg": svg, "txt": plain}
