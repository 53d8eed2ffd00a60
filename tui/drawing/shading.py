"""Paints papers in blocks finer than a cell or, where colours are few, with textures."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.charts.relief import Relief
from gdtui.optim.wording import shortest
from gdtui.tui.drawing.grid import Codes, Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import PAPERS, Ink, Paper

# By index: bits 1, 2, 4 and 8 are a cell's top left, top right, bottom left and bottom right.
QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
UNDEFINED = "/"  # hatches the ground where the loss is undefined
_QUADRANT_CODES = np.array([ord(character) for character in QUADRANTS], np.uint32)


def paint(grid: Grid, papers: NDArray[Any]) -> None:
    """`papers` has two rows and two columns for each cell. A cell takes its commonest, and one more."""
    quarters = np.stack([papers[::2, ::2], papers[::2, 1::2], papers[1::2, ::2], papers[1::2, 1::2]])
    votes = (quarters[:, None] == quarters).sum(axis=0)
    # Of two that are as common, the lower, so that the cells along an edge are alike and cheap to send.
    main = np.take_along_axis(quarters, (votes * PAPERS - quarters).argmax(axis=0)[None], axis=0)[0]
    fill(grid, main)
    if grid.glyphs.has_fine_dots and not grid.look.palette.textures:
        differs = quarters != main
        other = np.take_along_axis(quarters, differs.argmax(axis=0)[None], axis=0)[0]
        grid.chars[:] = _QUADRANT_CODES[np.tensordot([1, 2, 4, 8], differs, 1)]
        grid.inks[:] = Ink.FILL + other


def fill(grid: Grid, papers: NDArray[Any] | int) -> None:
    """Gives each whole cell a paper."""
    grid.papers[:] = papers
    grid.inks[:] = Ink.FILL + grid.papers
    grid.chars[:] = _textures(grid.look)[grid.papers]


@lru_cache(maxsize=16)
def _textures(look: Look) -> Codes:
    """By paper."""
    return np.array(
        [ord(look.glyphs.texture(each)) for each in look.palette.textures or " " * PAPERS], np.uint32
    )


def bands_of(relief: Relief, heights: NDArray[Any]) -> NDArray[Any]:
    """The paper for each of some heights."""
    return np.where(np.isnan(heights), Paper.PLAIN, Paper.BAND + np.searchsorted(relief.levels, heights))


def landscape(relief: Relief, look: Look) -> Grid:
    """The loss seen from above. The relief has two rows and two columns for each cell."""
    rows, columns = relief.heights.shape
    grid = Grid.blank(columns // 2, rows // 2, look)
    paint(grid, bands_of(relief, relief.heights))
    hatch_plain(grid)
    return grid


def hatch_plain(grid: Grid) -> None:
    """Marks the cells that got no paper as undefined."""
    undefined = grid.papers == Paper.PLAIN
    grid.chars[undefined], grid.inks[undefined] = ord(UNDEFINED), Ink.FRAME


def veil(grid: Grid, cells: NDArray[Any]) -> None:
    """Dims the paper of some cells or, where papers are textures, thins that out."""
    if grid.look.palette.textures:
        grid.chars[cells & (np.indices(cells.shape).sum(axis=0) % 2 == 1)] = ord(" ")
    else:
        grid.chars[cells], grid.inks[cells] = ord(grid.glyphs.texture("▒")), Ink.FILL + Paper.PLAIN


class Swatch(NamedTuple):
    papers: Sequence[int]
    name: str
    is_veiled: bool = False


def draw_swatches(line: Grid, swatches: Sequence[Swatch], pad: bool = False) -> Sequence[Swatch]:
    """A key of papers that each have a name. Returns those that did not fit. `pad` clears a frame's edge."""
    x = 0
    for place, (papers, name, is_veiled) in enumerate(swatches):
        shown = [*papers, *papers] if len(papers) == 1 else papers
        if not line.height or x + pad + len(shown) + 1 + line.measure(name) > line.width:
            return swatches[place:]
        if pad and place == 0:
            x = line.write(x, 0, " ")
        sample = line.part(x, 0, len(shown), 1)
        fill(sample, np.array(shown))
        hatch_plain(sample)
        veil(sample, np.full((1, len(shown)), is_veiled))
        x += len(shown)
        x = line.write(x, 0, f" {name}  "[: line.width - x], Ink.DIM)
    return []


def draw_key(line: Grid, name: str, first: int, levels: Sequence[float]) -> None:
    """Swatches of the papers from `first` on, with the level between each two, or as many as fit."""
    line.paste_at(0, 0, _key(name, first, tuple(levels), line.width, line.look))


@lru_cache(maxsize=16)
def _key(name: str, first: int, levels: tuple[float, ...], room: int, look: Look) -> Grid:
    palette = look.palette
    looks = [
        (palette.papers[paper], palette.pens[Ink.FILL + paper], _textures(look)[paper])
        for paper in range(first, first + len(levels) + 1)
    ]
    edges = [i for i in range(len(levels)) if looks[i] != looks[i + 1]]  # those that can be seen
    labels = {i: shortest(levels[i]) for i in edges}
    # From the most to the least room: the width of a swatch, and the edges that get their level.
    middle, some = edges[len(edges) // 2 :][:1], edges[::2]
    layouts = [(4, edges), (2, edges), (1, edges), (3, some), (2, some), (2, middle), (1, middle), (1, [])]
    for swatch, named in layouts:
        key = Grid.blank(2 * room + 200, 1, look)
        x = key.write(0, 0, f" {name} ", Ink.DIM)
        for i in [*edges, len(levels)]:
            fill(key.part(x, 0, swatch, 1), first + i)
            x += swatch
            if i in named:
                x = key.write(x, 0, f" {labels[i]} ", Ink.DIM)
        if x < room:
            break
    return key.part(0, 0, min(room, x + 1), 1)
