"""A grid as text: plain, or with the escapes that colour it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gdtui.tui.drawing.grid import WIDE, Codes, Grid
from gdtui.tui.drawing.palettes import Palette

RESET = "\x1b[m"
CLEAR = f"{RESET}\x1b[H\x1b[2J"


def _whole_characters(chars: Codes) -> Codes:
    """A row's cells, with a space for each half of a wide character whose other half was drawn over."""
    wide, rest = chars >= WIDE, chars == 0
    if not wide.any() and not rest.any():
        return chars
    paired = np.append(wide[:-1] & rest[1:], False)
    return np.where((wide & ~paired) | (rest & ~np.roll(paired, 1)), 32, chars).astype(np.uint32)


def stretches(grid: Grid, row: int) -> Iterator[tuple[str, int, int]]:
    """Each stretch of a row that has one style: its text, its ink and its paper."""
    inks, papers = grid.inks[row], grid.papers[row]
    text = (_whole_characters(grid.chars[row]) & np.uint32(WIDE - 1)).tobytes().decode("utf-32-le")
    changes = np.flatnonzero((inks[1:] != inks[:-1]) | (papers[1:] != papers[:-1])) + 1
    for first, last in pairwise([0, *changes.tolist(), grid.width]):
        yield text[first:last].replace("\0", ""), int(inks[first]), int(papers[first])


def escape(palette: Palette, ink: int, paper: int) -> str:
    return f"\x1b[{';'.join(filter(None, ['0', *palette.pens[ink], palette.papers[paper]]))}m"


def plain(grid: Grid) -> str:
    rows = ("".join(text for text, _, _ in stretches(grid, row)) for row in range(grid.height))
    return "".join(f"{row.rstrip()}\n" for row in rows)


def coloured(grid: Grid) -> str:
    parts = []
    for row in range(grid.height):
        parts += [escape(grid.look.palette, ink, paper) + text for text, ink, paper in stretches(grid, row)]
        parts.append(f"{RESET}\n")
    return "".join(parts)
