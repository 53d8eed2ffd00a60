"""The two pictures of a sweep: curves against one parameter, and a map of two."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.optim.charts.axes import Axis, counting, linear, logarithmic, tight
from gdtui.optim.charts.relief import BANDS
from gdtui.optim.charts.scales import Extent
from gdtui.optim.studies import sweep
from gdtui.tui.drawing.chart import Chart, TooSmall, fixed, halves
from gdtui.tui.drawing.grid import Box, Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.drawing.shading import fill
from gdtui.tui.views.view import verdict_ink

_LETTERS = {"saddle": "x", "maximum": "^", "separable": "p", "failed": "!"}  # the rest use their initial


class Trial(NamedTuple):
    values: tuple[str, ...]
    optimizer: str
    verdict: str
    loss: float  # on the held-out rows, if there are any
    target: float | None
    steps: int | None  # to the target

    @property
    def letter(self) -> str:
        return _LETTERS.get(self.verdict, self.verdict[0])


Spots = list[tuple[Box, Trial]]  # where each trial can be clicked


def draw_curves(body: Grid, title: str, loss_title: str, axis: sweep.Axis, trials: list[Trial]) -> Spots:
    spots: Spots = []
    try:
        places, unit = np.array(axis.values, float), axis.name
    except ValueError:
        places, unit = np.arange(1.0, len(axis.values) + 1), f"{axis.name}, by place in the list"
    low, high, *_ = tight(places.min(), places.max())
    log = low > 0 and high / low >= 20
    low, high = (math.log10(low), math.log10(high)) if log else (low, high)
    x, xs = Axis(low - (high - low) / 30, high + (high - low) / 30, log), places[: len(trials)]
    steps = np.array([np.nan if trial.steps is None else trial.steps for trial in trials], float)
    losses = np.array([trial.loss for trial in trials])
    # Runs that blew up sit on the top edge, and do not squash the rest.
    extent = Extent.of(np.where([trial.verdict == "diverged" for trial in trials], np.nan, losses))
    wide = extent.low >= 0 and extent.high > 100 * extent.least_positive
    y = (
        logarithmic(max(extent.least_positive, 1e-24 * extent.high), extent.high)
        if wide
        else linear(*extent[:2])
    )
    first, second, abreast = halves(body)
    upper = Chart(
        first,
        title,
        fixed(x, counting(Extent.of(steps).high)),
        x_ticks=None if abreast else (),
        gutter=5,
    )
    lower = Chart(second, loss_title, fixed(x, y), gutter=5)
    lower.subtitle(f"against {unit}", unit)
    losses = np.clip(np.nan_to_num(losses, nan=np.inf), y.limit(top=False), y.limit(top=True))
    for chart, heights in ((upper, steps), (lower, losses)):
        for trial, place, height in zip(trials, xs, heights, strict=True):
            chart.marks(place, height, trial.letter, verdict_ink(trial.verdict))
        box = chart.cells.box
        for trial, share in zip(trials, x.shares(xs), strict=True):
            spots.append((box._replace(x=box.x + int(share * box.width), width=1), trial))
    if np.isfinite(steps).any():
        best = trials[int(np.nanargmin(steps))]
        upper.subtitle(f"fewest: {best.steps} at {axis.name}={best.values[0]}", f"fewest at {best.values[0]}")
    elif len(trials) == len(places):
        upper.cells.paragraph(0, "No run got there. c sets the target and the steps.", Ink.DIM)
    return spots


def draw_map(body: Grid, title: str, across: sweep.Axis, up: sweep.Axis, trials: list[Trial]) -> Spots:
    spots: Spots = []
    inside = body.framed(title)
    gutter = max(map(inside.measure, [up.name, *up.values])) + 1
    columns, rows = (
        _spread(len(axis.values), room)
        for axis, room in ((across, (inside.width - gutter) // 2), (up, inside.height - 2))
    )
    if not columns or not rows:
        raise TooSmall
    cell = (inside.width - gutter) // len(columns)
    cell, tall = min(7, cell), max(1, min(2, (inside.height - 2) // len(rows)))
    ranked = sorted(trial.steps for trial in trials if trial.steps is not None)
    inside.write(0, 0, up.name, Ink.DIM)
    if ranked:
        best = next(trial for trial in trials if trial.steps == ranked[0])
        inside.write(gutter, 0, f"fewest: {best.steps} at {', '.join(best.values)}", Ink.DIM)
    for row, j in enumerate(reversed(rows)):
        inside.write_right(gutter - 1, 1 + row * tall, up.values[j], Ink.DIM)
        for column, i in enumerate(columns):
            for trial in trials[i * len(up.values) + j :][:1]:
                spot = inside.part(gutter + column * cell, 1 + row * tall, cell, tall)
                text, ink = trial.letter, verdict_ink(trial.verdict)
                if trial.steps is not None:
                    fill(spot, Paper.BAND + ranked.index(trial.steps) * BANDS // len(ranked))
                    text, ink = (
                        (str(trial.steps) if len(str(trial.steps)) < cell else trial.letter),
                        Ink.MARK,
                    )
                spot.write_right(cell, 0, text, ink)
                spots.append((spot.box, trial))
    bottom = 1 + len(rows) * tall
    free = inside.write(0, bottom, across.name, Ink.DIM) + 1
    for column, i in enumerate(columns, 1):
        if (begin := gutter + column * cell - len(across.values[i])) >= free:
            free = inside.write(begin, bottom, across.values[i], Ink.DIM) + 1
    return spots


def _spread(count: int, room: int) -> list[int]:
    """Which of `count` things to show in `room` places."""
    return [int(i) for i in np.unique(np.linspace(0, count - 1, max(0, min(count, room))).round())]
