"""The one door to plotext, which draws every line.

A NaN or a far-off point makes plotext exhaust memory, so only whole dots inside the canvas pass. Its one
figure is not thread-safe, so only the thread that draws may call this. Users' text never goes in.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.tui.drawing.grid import Bytes

Dots = NDArray[np.int64]
# A piece of no more cells than this is worth remembering.
_SMALL = 200


@cache
def blank_figure() -> Any:
    """plotext is imported here, so that a first screen with no line on it need not wait for that."""
    import plotext

    plotext.terminal.limit(False, False)
    plotext.figure.axes(False)
    for axis in "xy":
        plotext.figure.ruler(axis).frequency(0).alignment(lim="edge")
    return plotext.figure


def draw_segments(canvas: Bytes, segments: Dots) -> None:
    """Adds lines to a canvas of braille patterns. A row of `segments` is x0, y0, x1, y1 in dots, y down."""
    xs, ys = segments[:, 0::2], segments[:, 1::2]
    left, right, top, bottom = int(xs.min()) // 2, int(xs.max()) // 2, int(ys.min()) // 4, int(ys.max()) // 4
    if left < 0 or top < 0 or right >= canvas.shape[1] or bottom >= canvas.shape[0]:
        raise ValueError("a segment lies outside the canvas")
    local = tuple(map(tuple, (segments - [2 * left, 4 * top] * 2).tolist()))
    columns, rows = right - left + 1, bottom - top + 1
    draw = _remembered if len(local) < 3 and columns * rows <= _SMALL else _patterns
    canvas[top : bottom + 1, left : right + 1] |= draw(columns, rows, local)


def _patterns(columns: int, rows: int, segments: Sequence[Sequence[int]]) -> Bytes:
    points: list[tuple[int, int]] = []
    breaks = []
    for x0, y0, x1, y1 in segments:
        if not points or points[-1] != (x0, y0):
            breaks.append(len(points))
            points.append((x0, y0))
        points.append((x1, y1))
    figure = blank_figure()
    figure.clear.data()
    figure.plot_size(columns, rows)
    figure.ruler("x").lim(0, 2 * columns)
    figure.ruler("y").lim(0, 4 * rows)
    # A hair off centre, so that rounding never decides which of two dots a line takes.
    xs, ys = [x + 0.53 for x, _ in points], [4 * rows - y - 0.53 for _, y in points]
    signal = figure.signal(xs, ys, marker="braille").lines()
    for index in breaks:
        signal.line(index, False)
    figure.draw(signal)
    text = figure.build().string(colorless=True).replace("\n", "").replace(" ", "\u2800")
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint8).reshape(rows, columns)


# The newest piece of a path is usually one of a few short shapes.
_remembered = lru_cache(maxsize=2048)(_patterns)
