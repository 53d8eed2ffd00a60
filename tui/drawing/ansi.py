"""A grid as text for a terminal: whole, or only the cells that differ from what it already shows."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.tui.drawing.grid import WIDE, Codes, Grid
from gdtui.tui.drawing.palettes import Ink, Palette

RESET = "\x1b[m"
CLEAR = f"{RESET}\x1b[H\x1b[2J"
# A style is one number: the paper times 256, plus the ink.
_UNSTYLED = -1  # the style after a reset
_REVERSED = "7"  # the effect that swaps ink and paper


def _whole_characters(grid: Grid) -> Codes:
    """The cells, with a space for each half of a wide character whose other half was drawn over."""
    chars = grid.chars
    wide, rest = chars >= WIDE, chars == 0
    if not wide.any() and not rest.any():
        return chars
    paired = np.zeros_like(wide)
    paired[:, :-1] = wide[:, :-1] & rest[:, 1:]
    return np.where((wide & ~paired) | (rest & ~np.roll(paired, 1, axis=1)), 32, chars).astype(np.uint32)


def _text(chars: Codes) -> str:
    return (chars & np.uint32(WIDE - 1)).tobytes().decode("utf-32-le")


def _styles(grid: Grid) -> NDArray[np.int32]:
    # A blank shows no ink, unless the ink is reversed.
    shows = (grid.chars != 32) | (grid.inks >= Ink.CHOSEN)
    styles: NDArray[np.int32] = grid.papers.astype(np.int32) << 8 | grid.inks * shows
    return styles


def plain(grid: Grid) -> str:
    rows = (_text(row).replace("\0", "").rstrip() for row in _whole_characters(grid))
    return "".join(f"{row}\n" for row in rows)


def coloured(grid: Grid) -> str:
    palette = grid.look.palette
    chars, styles, lines = _whole_characters(grid), _styles(grid), []
    for y in range(grid.height):
        pieces = _pieces(chars[y : y + 1], styles[y : y + 1], np.ones((1, grid.width), bool), palette)
        lines.append("".join(piece for _, piece in pieces) + RESET + "\n")
    return "".join(lines)


def changes(old: Grid | None, new: Grid) -> str:
    """What to send to a terminal that shows `old`, or that shows anything at all, so that it shows `new`."""
    before, palette = old or Grid.blank(new.width, new.height, new.look), new.look.palette
    chars, styles = _whole_characters(new), _styles(new)
    dirty = (chars != _whole_characters(before)) | (styles != _styles(before))
    if not old and palette.has_colour:  # not every terminal clears to the colour in use
        dirty[:] = True
    # Sending a cell or two again is cheaper than moving the cursor over them.
    dirty[:, 1:-1] |= dirty[:, :-2] & dirty[:, 2:]
    dirty[:, 1:-2] |= dirty[:, :-3] & dirty[:, 3:]
    dirty[:, 2:-1] |= dirty[:, :-3] & dirty[:, 3:]
    dirty[:, :-1] |= dirty[:, 1:] & (chars[:, 1:] == 0)
    parts, end = [], -1
    for (first, last), piece in _pieces(chars, styles, dirty, palette):
        y, x = divmod(first, new.width)
        if first != end or not x:
            parts.append(f"\x1b[{first - end}C" if 0 < first - end < x else f"\x1b[{y + 1};{x + 1}H")
        parts.append(piece)
        end = last
    return ("" if old else CLEAR) + "".join(parts) + (RESET if parts else "")


def _pieces(
    chars: Codes, styles: NDArray[np.int32], dirty: NDArray[np.bool_], palette: Palette
) -> Iterator[tuple[tuple[int, int], str]]:
    """Each stretch of dirty cells in one style: its span in reading order, and its text."""
    places = np.flatnonzero(dirty)
    if not len(places):
        return
    text, style = _text(chars.ravel()[places]), styles.ravel()[places]
    breaks = (np.diff(places) != 1) | (np.diff(style) != 0) | (places[1:] % chars.shape[1] == 0)
    firsts = np.append(0, np.flatnonzero(breaks) + 1)
    switch, current = _switcher(palette), _UNSTYLED
    bounds = zip(
        firsts.tolist(),
        [*firsts[1:].tolist(), len(places)],
        places[firsts].tolist(),
        style[firsts].tolist(),
        strict=True,
    )
    for first, last, place, wanted in bounds:
        ink = 0 if current == _UNSTYLED else current & 255
        if not wanted & 255 and palette.pens[ink].effect != _REVERSED and text[first:last].isspace():
            wanted |= ink  # a blank can keep the ink in use
        yield (place, place + last - first), switch[current, wanted] + text[first:last].replace("\0", "")
        current = wanted


class _Parameters(NamedTuple):
    """A style, as the parameters of an escape."""

    effect: str = ""
    colour: str = ""
    paper: str = ""


class _Switches(dict[tuple[int, int], str]):
    """The shortest escape from one style to another."""

    def __init__(self, palette: Palette) -> None:
        self.palette = palette

    def _parameters(self, style: int) -> _Parameters:
        if style == _UNSTYLED:
            return _Parameters()
        paper, ink = divmod(style, 256)
        pen = self.palette.pens[ink]
        return _Parameters(pen.effect, pen.colour, self.palette.papers[paper])

    def __missing__(self, key: tuple[int, int]) -> str:
        old, new = map(self._parameters, key)
        # Only a reset takes a parameter away, and a new effect would add to the old one.
        loses_one = any(a and not b for a, b in zip(old, new, strict=True))
        if loses_one or old.effect not in ("", new.effect):
            codes = ["0", *filter(None, new)]
        else:
            codes = [b for a, b in zip(old, new, strict=True) if a != b]
        self[key] = f"\x1b[{';'.join(codes)}m" if codes else ""
        return self[key]


_switcher = lru_cache(maxsize=None)(_Switches)
