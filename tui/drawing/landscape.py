"""The loss over a plane, as shaded bands with a contour between each two."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.progress import Progress
from gdtui.tui.drawing.glyphs import Glyphs
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import BANDS, Ink, Paper
from gdtui.tui.drawing.raster import Viewport, packed

# Where a loss is dear, it is sampled this many times each way and interpolated.
COARSE = 24
# The share of the view that lies below each contour. They crowd towards the minimum, where the path ends.
_LEVELS = (0.03, 0.11, 0.23, 0.38, 0.54, 0.7, 0.86)
assert len(_LEVELS) == BANDS - 1


def heights(losses: Callable[[Matrix], Vector], view: Viewport, coarse: bool, progress: Progress) -> Matrix:
    """The loss at each dot of the canvas."""
    across, down = ((np.arange(dots) + 0.5) / dots for dots in (2 * view.columns, 4 * view.rows))
    xs, ys = (np.linspace(0, 1, COARSE),) * 2 if coarse else (across, down)
    points = np.stack(
        np.meshgrid(
            view.x.low + xs * (view.x.high - view.x.low), view.y.high - ys * (view.y.high - view.y.low)
        ),
        axis=-1,
    )
    blocks, done = np.array_split(points.reshape(-1, 2), COARSE * 4 if coarse else 4), []
    for block in blocks:
        done.append(losses(block))
        progress(len(done) / len(blocks))
    values = np.concatenate(done).reshape(len(ys), len(xs))
    return _stretch(down) @ values @ _stretch(across).T if coarse else values


def _stretch(shares: Vector) -> Matrix:
    """Weights that interpolate COARSE even samples with the cubic through the nearest four."""
    places = shares * (COARSE - 1)
    first = np.clip(places.astype(int) - 1, 0, COARSE - 4)
    weights = np.zeros((len(places), COARSE))
    for i in range(4):
        factors = [(places - first - j) / (i - j) for j in range(4) if j != i]
        weights[np.arange(len(places)), first + i] = np.prod(factors, axis=0)
    return weights


def shaded(values: Matrix, glyphs: Glyphs) -> Grid:
    rows, columns = values.shape[0] // 4, values.shape[1] // 2
    grid, defined = Grid.blank(columns, rows, glyphs), ~np.isnan(values)
    ordered = np.sort(values[defined])
    levels = ordered[(np.array(_LEVELS) * len(ordered)).astype(int)] if len(ordered) else np.zeros(1)
    bands, centres = np.searchsorted(levels, values), (slice(2, None, 4), slice(1, None, 2))
    grid.papers[:] = np.where(defined[centres], Paper.BAND + bands[centres], Paper.PLAIN)
    if glyphs.terrain:
        # A whole cell is too coarse for many contours, so the low ground is filled in instead.
        cells = np.array([ord(glyph) for glyph in glyphs.terrain], np.uint32)[bands[centres]]
        rim = np.logical_or(*_edges(bands[centres] > 5, defined[centres]))
        grid.chars[:] = np.where(rim, ord(glyphs.dot), cells)
    else:
        level, upright = _edges(bands if rows >= 14 else (bands + 1) // 2, defined)
        # Dotted, so that a path, which is solid, stands out even with no colour.
        level[:, 1::2] = upright[1::2] = False
        patterns = packed(level | upright).astype(np.uint32)
        grid.chars[:] = np.where(patterns, 0x2800 + patterns, 32)
    grid.inks[:] = Ink.CONTOUR
    grid.chars[~defined[centres]], grid.inks[~defined[centres]] = ord(glyphs.spell("░")), Ink.FRAME
    return grid


def _edges(bands: NDArray[Any], defined: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Where a place differs from the one above it, and where from the one to its left."""
    level, upright = np.zeros(bands.shape, bool), np.zeros(bands.shape, bool)
    level[1:] = (bands[1:] != bands[:-1]) & defined[1:] & defined[:-1]
    upright[:, 1:] = (bands[:, 1:] != bands[:, :-1]) & defined[:, 1:] & defined[:, :-1]
    return level, upright
