"""The two pictures of a sweep: curves against one parameter, and a heat map of two."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.charts.axes import Axis, Ticks, counting, linear, logarithmic, ticks
from gdtui.optim.charts.relief import round_levels
from gdtui.optim.charts.scales import Extent
from gdtui.optim.linalg import Vector
from gdtui.optim.methods.stage import SYMBOLS
from gdtui.optim.studies import sweep
from gdtui.optim.verdicts.verdict import VERDICTS
from gdtui.optim.wording import brief
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.chart import Chart, fixed, halves
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.state.session import Session
from gdtui.tui.views.refining import Map

Place = tuple[int, int]  # among the answers
# From a column and a row of the screen to the run that is drawn there.
Finder = Callable[[int, int], Place | None]

_GUTTER = 5
_WIDE_PANE = 48
# Up to so many values are each named on their axis, and each marked on a curve.
_FEW_VALUES = 12
_BROKEN = [VERDICTS.index(name) for name in ("diverged", "undefined", "failed")]


class Findings:
    """What a sweep has found so far. Each array has a row for each value of the first parameter."""

    def __init__(self, axes: Sequence[sweep.Varied], found: Map, is_stale: bool) -> None:
        self.axes, self.map, self.is_stale = axes, found, is_stale
        verdicts, self.losses, self.steps, self._targets = np.moveaxis(found.answers, -1, 0)
        self.verdicts = verdicts.astype(int)
        self.is_broken = np.isin(self.verdicts, _BROKEN)
        self.has_arrived = ~np.isnan(self.steps) & ~self.is_broken

    def values(self, place: Place) -> list[str]:
        return [axis.values[i * self.map.stride] for axis, i in zip(self.axes, place, strict=False)]

    def least(self, scores: Vector) -> Place | None:
        sound = np.where(self.is_broken | np.isnan(scores), np.inf, scores)
        first, second = np.unravel_index(sound.argmin(), sound.shape)
        return (int(first), int(second)) if sound.min() < np.inf else None

    @property
    def best(self) -> Place | None:
        """The quickest or, if none got to the target, the lowest."""
        return self.least(self.steps) or self.least(self.losses)

    @property
    def title(self) -> str:
        target = self._targets[0, 0]
        if np.isnan(self._targets).all():
            return "No target: set one with c"
        if not (self._targets == target).all():
            return "Steps to each best + 1e-6"
        return f"Steps to loss < {sweep.target_text(target)}"

    @property
    def broken_name(self) -> str:
        names = [VERDICTS[code] for code in _BROKEN if (self.verdicts == code).any()]
        return " or ".join(names)

    def notes(self, place: Place | None, score: str, star: str) -> list[str]:
        """Ways to say where the best is, the longest first."""
        if self.is_stale or place is None:
            return ["updating…" if self.is_stale else ""]
        pairs = zip(self.axes, self.values(place), strict=True)
        where = " ".join(f"{_symbol(axis)}={value}" for axis, value in pairs)
        return [f"{star} {score} at {where}", f"{star} {where}", f"{star} best"]


def room_for_values(pane: Grid) -> tuple[int, int]:
    """How many values a map in this pane can show across, and up."""
    return max(2, pane.width - _GUTTER - 4), max(2, 2 * (pane.height - 4))


def draw_map(pane: Grid, findings: Findings, session: Session) -> Finder:
    across, up = findings.axes
    if findings.has_arrived.any():
        title, name, unit = findings.title, "steps", " steps"
        scores, is_shaded = findings.steps, findings.has_arrived
    else:
        title, name, unit = _loss_title(session), "loss", ""
        scores, is_shaded = findings.losses, ~findings.is_broken
    chart = Chart(
        pane,
        title,
        fixed(_places(across), _places(up)),
        notes=1 if pane.width >= _WIDE_PANE else 2,
        x_ticks=_ticks(across, pane.width // 8),
        y_ticks=_ticks(up, max(2, pane.height // 3)),
        gutter=_GUTTER,
    )
    levels = round_levels(scores[is_shaded])
    papers = np.where(is_shaded, Paper.HEAT + np.searchsorted(levels, scores), Paper.UNFINISHED)
    papers[findings.is_broken] = Paper.DIVERGED
    view, found = chart.view, findings.map
    shading.paint(chart.cells, found.spread(papers, 2 * view.columns, 2 * view.rows).T[::-1])
    shading.draw_key(pane.bottom_edge(), name, Paper.HEAT, levels.tolist())

    names = f"{_symbol(up)} against {_symbol(across)}"
    chart.notes.write_right(chart.notes.width - 1, 0, names, Ink.DIM)
    key = chart.notes.part(0, chart.notes.height - 1, chart.notes.width, 1)
    room = key.width if chart.notes.height > 1 else key.width - key.measure(names) - 2
    shading.draw_swatches(key.part(0, 0, room, 1), _swatches(findings, papers))
    if best := findings.best:
        star = pane.glyphs.minimum
        chart.marks(best[0] * found.stride, best[1] * found.stride, star, Ink.MARK)
        chart.subtitle(*findings.notes(best, brief(scores[best]) + unit, star))
    _mark_selected(chart, _own_place(across, session), _own_place(up, session), session)
    is_marked = (chart.cells.inks == Ink.MARK) | (chart.cells.inks >= Ink.HEAD)
    chart.cells.papers[is_marked] = Paper.PLAIN  # or they would be lost on the brightest ground

    def finder(column: int, row: int) -> Place | None:
        box = chart.cells.box
        if not box.holds(column, row):
            return None
        first = found.standing_for(0, box.width)[column - box.x]
        return int(first), int(found.standing_for(1, box.height)[box.y + box.height - 1 - row])

    return finder


def draw_curves(pane: Grid, findings: Findings, session: Session) -> Finder:
    """The steps and the final loss or, if no run gets to the target, the loss alone."""
    (axis,), star = findings.axes, pane.glyphs.minimum
    quickest = findings.least(findings.steps)
    first, second, abreast = halves(pane) if quickest else (pane, pane, False)
    x, x_ticks = _places(axis), _ticks(axis, first.width // 7)
    papers = np.where(findings.is_broken, Paper.DIVERGED, Paper.PLAIN)

    losses = np.where(findings.is_broken, np.nan, findings.losses)[:, 0]
    lower = Chart(second, _loss_title(session), fixed(x, _loss_axis(losses)), x_ticks=x_ticks, gutter=_GUTTER)
    charts, against = [lower], f"against {_symbol(axis)}"
    _draw_curve(lower, findings, losses, papers, session)
    marks_lowest = session.problem.measures or not quickest
    lowest = findings.least(findings.losses) if marks_lowest else None
    if lowest:
        lower.marks(lowest[0] * findings.map.stride, losses[lowest[0]], star, Ink.MARK)
        notes = findings.notes(lowest, brief(findings.losses[lowest]), star)
        if not quickest:
            notes.insert(0, f"no run reaches the target; {notes[0]}")
        lower.subtitle(*notes)
    else:
        lower.subtitle(against, _symbol(axis))

    if quickest:
        steps = np.where(findings.has_arrived, findings.steps, np.nan)[:, 0]
        own_ticks = x_ticks if abreast else ()
        upper = Chart(first, findings.title, fixed(x, _steps_axis(steps)), x_ticks=own_ticks, gutter=_GUTTER)
        charts.append(upper)
        papers = np.where(findings.has_arrived | findings.is_broken, papers, Paper.UNFINISHED)
        _draw_curve(upper, findings, steps, papers, session)
        upper.marks(quickest[0] * findings.map.stride, steps[quickest[0]], star, Ink.MARK)
        upper.subtitle(*findings.notes(quickest, f"{findings.steps[quickest]:.0f}", star))
    shading.draw_swatches(first.bottom_edge(), _swatches(findings, papers), pad=True)

    def finder(column: int, row: int) -> Place | None:
        for chart in charts:
            box = chart.cells.box
            if box.holds(column, row):
                return int(findings.map.standing_for(0, box.width)[column - box.x]), 0
        return None

    return finder


def _draw_curve(
    chart: Chart, findings: Findings, heights: Vector, papers: NDArray[Any], session: Session
) -> None:
    (axis,), view = findings.axes, chart.view
    shading.fill(chart.cells, findings.map.spread(papers, view.columns, view.rows).T)
    places = np.arange(len(heights)) * findings.map.stride
    heights = np.clip(heights, view.y.limit(top=False), view.y.limit(top=True))
    chart.line(places, heights, Ink.RUN + session.selected)
    if len(axis.values) <= _FEW_VALUES:
        chart.marks(places, heights, "o", Ink.RUN + session.selected)
    own = _own_place(axis, session)
    _mark_selected(chart, own, float(np.interp(own, places, heights)), session)


def _mark_selected(chart: Chart, x: float, y: float, session: Session) -> None:
    """The selected run's number, at its own values."""
    if math.isfinite(x + y):
        chart.head(x, y, session.selected)


def _swatches(findings: Findings, papers: NDArray[Any]) -> list[shading.Swatch]:
    names = {Paper.DIVERGED: findings.broken_name, Paper.UNFINISHED: "not reached"}
    return [shading.Swatch([paper], name) for paper, name in names.items() if (papers == paper).any()]


def _loss_title(session: Session) -> str:
    return "Final test loss" if session.problem.measures else "Final loss"


def _steps_axis(steps: Vector) -> Axis:
    extent = Extent.of(steps)
    is_wide = extent.high > 30 * extent.least_positive
    return logarithmic(extent.least_positive, extent.high) if is_wide else counting(extent.high)


def _loss_axis(losses: Vector) -> Axis:
    extent = Extent.of(losses)
    if extent.low >= 0 and extent.high > 100 * extent.least_positive:
        return logarithmic(max(extent.least_positive, 1e-24 * extent.high), extent.high)
    pad = 1e-4 * abs(extent.high)  # losses that differ only by rounding are level
    return linear(extent.low - pad, extent.high + pad)


def _symbol(axis: sweep.Varied) -> str:
    return SYMBOLS.get(axis.name, axis.name)


def _places(axis: sweep.Varied) -> Axis:
    """Each value has the same room, whatever its size."""
    return Axis(-0.5, len(axis.values) - 0.5)


def _numbers(axis: sweep.Varied) -> Vector | None:
    """Its values, if they are numbers in order."""
    try:
        numbers = np.array(axis.values, float)
    except ValueError:
        return None
    return numbers if len(set(np.sign(np.diff(numbers)))) <= 1 else None


def _place_of(numbers: Vector, value: float) -> float:
    order = np.argsort(numbers)
    return float(np.interp(value, numbers[order], order, left=np.nan, right=np.nan))


def _own_place(axis: sweep.Varied, session: Session) -> float:
    """Where the selected run's own value lies on an axis; NaN if nowhere."""
    run, numbers = session.run, _numbers(axis)
    if axis.stage is None:
        value = run.seed if axis.name == "seed" else run.problem.options.l2
    else:
        stepper = run.steppers[axis.stage]
        value = stepper.lr if axis.name == "lr" else stepper.values[axis.name]
    return _place_of(numbers, value) if numbers is not None and isinstance(value, int | float) else math.nan


def _ticks(axis: sweep.Varied, most: int) -> Ticks:
    numbers, count = _numbers(axis), len(axis.values)
    if numbers is None or count <= _FEW_VALUES:
        return tuple(((place + 0.5) / count, value[:9]) for place, value in enumerate(axis.values))
    low, high = float(numbers.min()), float(numbers.max())
    is_log = low > 0 and high / low >= sweep.WIDE_RANGE
    scale = Axis(math.log10(low), math.log10(high), log=True) if is_log else Axis(low, high)
    labels = [label for _, label in ticks(scale, most)]
    return tuple(
        ((_place_of(numbers, min(max(float(label), low), high)) + 0.5) / count, label) for label in labels
    )
