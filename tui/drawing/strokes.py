"""Patterns of dots: how to make them bold or dashed, and the character that stands for each."""

from functools import lru_cache

import numpy as np

from gdtui.tui.drawing.glyphs import Glyphs
from gdtui.tui.drawing.grid import Bytes, Codes

# Which bit of a braille character is which of its 4 × 2 dots.
DOT_BITS = np.array(((1, 8), (2, 16), (4, 32), (64, 128)), np.uint8)
_DOTS = (np.arange(256)[:, None, None] & DOT_BITS) != 0  # by pattern, row and column

# Without braille, a pattern becomes the character whose dots, row by row, are most like its own.
_LIKENESSES = [
    ("'", "## .. .. .."),
    ("-", ".. ## .. .."),
    ("-", ".. .. ## .."),
    ("_", ".. .. .. ##"),
    ("|", "#. #. #. #."),
    ("|", ".# .# .# .#"),
    ("/", ".# .# #. #."),
    ("/", ".# #. #. .."),
    ("/", ".. .# .# #."),
    ("\\", "#. #. .# .#"),
    ("\\", "#. .# .# .."),
    ("\\", ".. #. #. .#"),
    ("=", "## .. ## .."),
    ("=", ".. ## .. ##"),
    ("=", "## .. .. ##"),
]


@lru_cache(maxsize=8)
def characters(glyphs: Glyphs) -> Codes:
    """By pattern."""
    if glyphs.has_fine_dots:
        return np.arange(0x2800, 0x2900, dtype=np.uint32)
    shapes = np.array([[[dot == "#" for dot in row] for row in rows.split()] for _, rows in _LIKENESSES])
    # Two dots are the more alike the nearer they are.
    places = np.indices((4, 2)).reshape(2, 8).T
    nearness = np.exp(-((places[:, None] - places) ** 2).sum(axis=2) * 3.0)
    mine, theirs = _DOTS.reshape(-1, 8) * 1.0, shapes.reshape(-1, 8) * 1.0
    likeness = mine @ nearness @ theirs.T / np.sqrt(np.einsum("ai,ij,aj->a", theirs, nearness, theirs))
    return np.array([ord(_LIKENESSES[best][0]) for best in likeness.argmax(axis=1)], np.uint32)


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


def thinned(patterns: Bytes) -> Bytes:
    """Without the cells that a line only grazes, where each cell is to be one stroke."""
    counts = np.pad(np.bitwise_count(patterns), 1)
    own, left, right = counts[1:-1, 1:-1], counts[1:-1, :-2], counts[1:-1, 2:]
    kept: Bytes = patterns * ((own > 1) | ((left <= own) & (right <= own)))
    return kept


def dashed(patterns: Bytes, dash: int, gap: int) -> Bytes:
    """With gaps from left to right. Both lengths are in cells."""
    kept: Bytes = patterns * (np.arange(patterns.shape[1]) % (dash + gap) < dash)
    return kept
