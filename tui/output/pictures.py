"""Pictures as files: a grid as text or SVG, and a figure."""

from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import groupby

import numpy as np

from gdtui.optim.charts.figure import Subject, draw_figure, write_figure
from gdtui.optim.progress import Progress
from gdtui.tui.drawing.ansi import plain
from gdtui.tui.drawing.glyphs import Glyphs, width
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import DARK, MONOCHROME, Ink, Paper
from gdtui.tui.drawing.shading import QUADRANTS
from gdtui.tui.drawing.strokes import DOT_BITS
from gdtui.tui.output.files import save

_FONT, _ACROSS, _DOWN = 15, 9, 18
# Frames as paths from a cell's middle, since fonts leave gaps between their pieces.
_RULES = {
    "─": "m-4.5 0h9",
    "│": "m0-9v18",
    "╭": "m4.5 0q-4.5 0-4.5 4.5v4.5",
    "╮": "m-4.5 0q4.5 0 4.5 4.5v4.5",
    "╰": "m4.5 0q-4.5 0-4.5-4.5v-4.5",
    "╯": "m-4.5 0q4.5 0 4.5-4.5v-4.5",
}


def look_for(kind: str, glyphs: Glyphs) -> Look:
    """Text has no colours, so it is drawn as for a terminal that has none."""
    return Look(glyphs, MONOCHROME if kind == "txt" else DARK)


def save_figure(name: str, kind: str, subject: Subject, replace: bool, progress: Progress) -> None:
    figure = draw_figure(subject, progress)
    save(name, lambda file: write_figure(figure, file.buffer, kind), replace)


def svg(grid: Grid) -> str:
    """Blocks, dots and frames are shapes, so that they need no font. Each word is put at its own cell."""
    size = f"{grid.width * _ACROSS} {grid.height * _DOWN}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}">',
            f'<rect width="100%" height="100%" fill="{_colour(DARK.papers[Paper.PLAIN])}"/>',
            *_blocks(grid),
            *_dots_and_rules(grid),
            f'<g font-family="DejaVu Sans Mono, Menlo, monospace" font-size="{_FONT}">',
            *_texts(grid),
            "</g></svg>\n",
        ]
    )


def _blocks(grid: Grid) -> Iterator[str]:
    """A path for each colour of the background, at a quarter of a cell."""
    papers = np.array([_colour(paper) for paper in DARK.papers])[grid.papers]
    inks = np.array([_colour(pen.colour) for pen in DARK.pens])[grid.inks]
    lit = np.where(grid.inks >= Ink.CHOSEN, 15, 0)
    for bits, block in enumerate(QUADRANTS):
        lit[grid.chars == ord(block)] |= bits
    paths: dict[str, str] = {}
    for row in range(2 * grid.height):
        y, half = divmod(row, 2)
        sides = [np.where(lit[y] >> (2 * half + side) & 1, inks[y], papers[y]) for side in (0, 1)]
        x = 0.0
        for colour, quarters in groupby(np.column_stack(sides).ravel().tolist()):
            length = len(list(quarters)) * _ACROSS / 2
            shape = f"M{x:g} {row * _DOWN // 2}h{length:g}v{_DOWN // 2}h-{length:g}z"
            paths[colour], x = paths.get(colour, "") + shape, x + length
    paths.pop(_colour(DARK.papers[Paper.PLAIN]), None)
    return (
        f'<path fill="{colour}" shape-rendering="crispEdges" d="{path}"/>' for colour, path in paths.items()
    )


def _dots_and_rules(grid: Grid) -> Iterator[str]:
    paths: dict[tuple[str, float], str] = {}  # by colour and thickness
    for (y, x), code in np.ndenumerate(grid.chars):
        left, top, colour = x * _ACROSS, y * _DOWN, _colour(DARK.pens[grid.inks[y, x]].colour)
        if 0x2800 <= code < 0x2900:
            dots = np.argwhere(DOT_BITS & (code & 255)) * 4.5 + 2.25
            shape = "".join(f"M{left + across:g} {top + down:g}h0" for down, across in dots)
            paths[colour, 3.4] = paths.get((colour, 3.4), "") + shape
        elif code < 0x2600 and chr(code) in _RULES:
            paths[colour, 1] = paths.get((colour, 1), "") + f"M{left + 4.5} {top + 9}{_RULES[chr(code)]}"
    for (colour, thickness), path in paths.items():
        pen = f'stroke="{colour}" stroke-width="{thickness}" stroke-linecap="round"'
        yield f'<path fill="none" {pen} d="{path}"/>'


def _texts(grid: Grid) -> Iterator[str]:
    for y, line in enumerate(plain(grid).splitlines()):
        for x, word in _words(line, grid.inks[y].tolist()):
            if word in _RULES or word in QUADRANTS or "\u2800" <= word < "\u2900":
                continue
            effect, colour = DARK.pens[grid.inks[y, x]]
            fill = _colour(DARK.papers[Paper.PLAIN] if effect == "7" else colour)
            weight = ' font-weight="bold"' if effect == "1" else ""
            yield f'<text x="{x * _ACROSS}" y="{y * _DOWN + 14}" fill="{fill}"{weight}>{escape(word)}</text>'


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


@cache
def _colour(parameters: str) -> str:
    from rich.color import Color

    return Color.from_ansi(int(parameters.rpartition(";")[2])).get_truecolor().hex


PICTURES = {"svg": svg, "txt": plain}
