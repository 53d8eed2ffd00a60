"""Patterns of dots: how to make them bold or dashed, and the character that stands for each."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gdtui.tui.drawing.glyphs import Glyphs
from gdtui.tui.drawing.grid import Bytes, Codes

# Which bit of a braille character is which of its 4 × 2 dots.
DOT_BITS = np.array(((1, 8), (2, 16), (4, 32), (64, 128)), np.uint8)
_DOTS = (np.arange(256)[:, None, None] & DOT_BITS) != 0  # by pattern, row and column


@lru_cache(maxsize=8)
def characters(glyphs: Glyphs) -> Codes:
    """By pattern."""
    if glyphs.has_fine_dots:
        return np.arange(0x2800, 0x2900, dtype=np.uint32)
    return np.array([ord(_stroke(dots)) for dots in _DOTS], np.uint32)


def _stroke(dots: NDArray[np.bool_]) -> str:
    """One of very few strokes, since a mix of many reads as text and not as a line."""
    left, right = np.flatnonzero(dots[:, 0]), np.flatnonzero(dots[:, 1])
    rows = np.union1d(left, right)
    if not len(rows):
        return " "
    if len(rows) > 1 and not (len(left) and len(right)):
        return "|"
    is_one_steep_line = len(rows) >= 3 and np.ptp(rows) < len(rows) and dots.sum() <= len(rows) + 1
    if not is_one_steep_line:
        return "_" if rows[0] == 3 else "-"
    return "/" if left.mean() > right.mean() else "\\"


def _moved(down: int, right: int) -> Bytes:
    """By pattern, what is left in a cell of its dots when they are moved so far."""
    padded = np.pad(_DOTS, ((0, 0), (4, 4), (2, 2)))
    table: Bytes = (padded[:, 4 - down : 8 - down, 2 - right : 4 - right] * DOT_BITS).sum((1, 2), np.uint8)
    return table


# For a move by one dot: what stays in a cell, and what enters it from the cell before.
_MOVES = {
    (down, right): (_moved(down, right), _moved(-3 * down, -right))
    for down, right in ((1, 0), (-1, 0), (0, 1), (0, -1))
}
_TO, _FROM = (
    {1: slice(1, None), 0: slice(None), -1: slice(-1)},
    {1: slice(-1), 0: slice(None), -1: slice(1, None)},
)


def _smeared(patterns: Bytes, down: int, right: int) -> Bytes:
    stays, enters = _MOVES[down, right]
    smeared: Bytes = patterns | stays[patterns]
    smeared[_TO[down], _TO[right]] |= enters[patterns[_FROM[down], _FROM[right]]]
    return smeared


def thickened(patterns: Bytes) -> Bytes:
    """Each dot as a square of four."""
    return _smeared(_smeared(patterns, 1, 0), 0, 1)


def beaded(patterns: Bytes) -> Bytes:
    """Each dot with the four around it."""
    return _smeared(_smeared(patterns, 1, 0), -1, 0) | _smeared(_smeared(patterns, 0, 1), 0, -1)


# By pattern: a dot in its left column, or in its right one, for each row that has a dot.
_TO_THE_LEFT, _TO_THE_RIGHT = (_DOTS.any(axis=2) @ DOT_BITS[:, side] for side in (0, 1))


def thinned(patterns: Bytes) -> Bytes:
    """Where a steep line passes through two cells of a row, one stroke stands for both."""
    padded = np.pad(patterns, ((0, 0), (1, 2)))
    before, after, beyond = padded[:, :-3], padded[:, 2:-1], padded[:, 3:]
    merged = _TO_THE_LEFT[patterns] | _TO_THE_RIGHT[after]
    is_steep = np.bitwise_count(_TO_THE_LEFT[patterns | after]) >= 3
    is_pair = (before == 0) & (patterns != 0) & (after != 0) & (beyond == 0) & is_steep
    thin = np.where(is_pair, merged, patterns).astype(np.uint8)
    thin[:, 1:][is_pair[:, :-1]] = 0
    return thin


def dashed(patterns: Bytes, dash: int, gap: int) -> Bytes:
    """With gaps from left to right. Both lengths are in cells."""
    kept: Bytes = patterns * (np.arange(patterns.shape[1]) % (dash + gap) < dash)
    return kept
