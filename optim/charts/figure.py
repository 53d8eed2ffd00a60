"""A figure for a handout: the paths on the landscape, and the loss. Only this file uses matplotlib."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from gdtui.optim.charts.axes import Axis
from gdtui.optim.charts.framing import Framing, race_window
from gdtui.optim.charts.labels import run_label
from gdtui.optim.charts.planes import Plane, choose_plane
from gdtui.optim.charts.relief import BANDS, find_graph, find_relief
from gdtui.optim.charts.scales import Extent, LossChart, off_scale_note, spent
from gdtui.optim.charts.window import Shot, home_window, stretch_note
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed, thinning
from gdtui.optim.studies.minima import Minima, known_minima
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import shortest

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Figure

FORMATS = ("pdf", "png")
_INCHES, _DOTS_AN_INCH = (10.5, 4.6), 200
_SHAPE = (1.25, 1.0)  # of the path chart
_SAMPLES = (200, 250)
# Each has a contrast of 3 to 1 with every band, and a marker of its own for a page that is printed in grey.
RUN_COLOURS = ("#a82200", "#005f32", "#82198c", "#1e1e1e", "#6e4b00", "#14328c", "#a0145a", "#00555f")
BAND_COLOURS = ("#7fb2dc", "#9fc6e5", "#bad7ed", "#d1e4f4", "#e4eff9", "#f4f8fd")
assert len(BAND_COLOURS) == BANDS
_UNDEFINED: dict[str, Any] = {"facecolor": "none", "hatch": "///", "edgecolor": "0.6", "label": "undefined"}
_MARKERS = "os^Dv<>P"
# Up to this many steps, each iterate has a marker. A very long line is thinned to so many points.
_MARKED_STEPS, _MOST_POINTS = 60, 20_000
# matplotlib's own arithmetic overflows beyond this.
_FURTHEST = 1e150


class Subject(NamedTuple):
    """What a figure shows."""

    runs: Sequence[Run]
    places: Sequence[int]  # the step up to which each is drawn
    selected: int = 0
    pair: Sequence[int] = ()
    y_axis: str = "auto"
    x_axis: str = "steps"
    shot: Shot | None = None  # if the user has aimed the camera


def new_figure() -> Figure:
    # Its notes on its font cache and its settings folder would land on the app's screen.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(
            "a figure needs matplotlib, the extra gdtui[figures]; run: pip install matplotlib"
        ) from None
    return Figure(_INCHES, _DOTS_AN_INCH, facecolor="white", layout="constrained")


@np.errstate(all="ignore")
def draw_figure(subject: Subject, progress: Progress = unwatched) -> Figure:
    figure, problem = new_figure(), subject.runs[0].problem
    minima = known_minima(problem, progress)
    left, right = figure.subplots(1, 2, width_ratios=(1.3, 1))
    _draw_paths(left, subject, minima, progress)
    _draw_losses(right, subject, minima)
    figure.suptitle(_text(problem.heading))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def write_figure(figure: Figure, file: BinaryIO, kind: str) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as of a letter that the font lacks
        figure.savefig(file, format=kind)


def _draw_paths(chart: Axes, subject: Subject, minima: Minima, progress: Progress) -> None:
    shot = subject.shot or _shot(subject, minima)
    plane, window = shot
    run = subject.runs[subject.selected]
    is_map = len(plane.axes) == 2  # or else the loss is drawn against the only weight
    x, y = window.axes(*_SHAPE) if is_map else window.axes(1, 1)
    if is_map:
        _draw_landscape(chart, run, shot, x, y, progress)
    else:
        y = _draw_graph(chart, run, x)
    for index, (each, place) in enumerate(zip(subject.runs, subject.places, strict=True)):
        steps = _drawn_steps(each, place)
        points = plane.project(each.history.w[steps])
        heights = points[:, 1] if is_map else np.nan_to_num(each.measured(steps).loss, nan=y.high)
        _draw_line(chart, points[:, 0], heights, index, _text(_name(index, each, place, progress)))
    starts = np.array([[*(plane.axes @ each.start), each.loss(0)][:2] for each in subject.runs])
    chart.plot(*starts.T, "o", color="black", markerfacecolor="white", markersize=8, label="start")
    _draw_minima(chart, plane, minima, x, y)
    notes = [stretch_note(plane, x, y, *_SHAPE), *plane.notes[:1]] if is_map else []
    chart.set_title(_text("; ".join(filter(None, [plane.title, *notes]))), fontsize="medium", wrap=True)
    chart.set(
        xlim=(x.low, x.high),
        ylim=(y.low, y.high),
        xlabel=_text(plane.names[0]),
        ylabel=_text(plane.names[1]) if is_map else "loss",
    )
    chart.set_box_aspect(_SHAPE[1] / _SHAPE[0])


def _draw_graph(chart: Axes, run: Run, x: Axis) -> Axis:
    """Draws the loss of one weight, and returns the axis that suits its heights."""
    weights, losses, y = find_graph(run.problem, x)
    chart.plot(weights, losses, color="0.55")
    undefined = np.isnan(losses)
    if undefined.any():
        chart.fill_between(weights, y.low, y.high, undefined.tolist(), **_UNDEFINED)
    return y


def _draw_minima(chart: Axes, plane: Plane, minima: Minima, x: Axis, y: Axis) -> None:
    spots = np.array(plane.spots(minima.points, minima.losses)).reshape(-1, 2)
    in_view = (np.abs(x.shares(spots[:, 0]) - 0.5) <= 0.5) & (np.abs(y.shares(spots[:, 1]) - 0.5) <= 0.5)
    if in_view.any():
        stars = spots[in_view].T
        chart.plot(
            *stars, "*", color="black", markerfacecolor="white", markersize=13, label="minimum", zorder=1.5
        )


def _text(words: str) -> str:
    """Names come from users, and a dollar sign in one is no mathematics."""
    return words.replace("$", r"\$")


def _name(index: int, run: Run, place: int, progress: Progress) -> str:
    name = f"{index + 1}: {run_label(run)}"
    verdict = judge(run, place, progress).name if place == run.last else "max-steps"
    return name if verdict == "max-steps" else f"{name}, {verdict} at {place}"


def _shot(subject: Subject, minima: Minima) -> Shot:
    run, place = subject.runs[subject.selected], subject.places[subject.selected]
    plane = choose_plane(run, place, subject.pair, minima.points)
    home = home_window(run.problem, plane, run.start, minima.points)
    return Shot(plane, race_window([Framing(each, plane, home) for each in subject.runs], subject.places))


def _draw_landscape(chart: Axes, run: Run, shot: Shot, x: Axis, y: Axis, progress: Progress) -> None:
    heights, levels = find_relief(run.problem, shot, x, y, _SAMPLES, progress)
    rows, columns = _SAMPLES
    xs, ys = np.linspace(x.low, x.high, columns), np.linspace(y.high, y.low, rows)
    if np.isnan(heights).any():
        chart.contourf(xs, ys, np.isnan(heights), [0.5, 1.5], colors="none", hatches=["///"])
        chart.fill([], [], **_UNDEFINED)
    if len(levels) < 2:
        return
    bounded = np.clip(heights, -1e300, 1e300)
    bands = chart.contourf(xs, ys, bounded, levels, colors=BAND_COLOURS[: len(levels) + 1], extend="both")
    chart.contour(xs, ys, bounded, levels, colors="#6f97ba", linewidths=0.4, linestyles="solid")
    key = chart.figure.colorbar(bands, ax=chart, shrink=0.8, pad=0.02)
    key.ax.set_title("loss", fontsize="medium", loc="left")
    key.set_ticks(levels.tolist(), labels=[shortest(level) for level in levels])


def _draw_losses(chart: Axes, subject: Subject, minima: Minima) -> None:
    shown = LossChart.asked(subject.y_axis, subject.x_axis, minima.loss)
    run, place = subject.runs[subject.selected], subject.places[subject.selected]
    lines = [
        shown.points(each, _drawn_steps(each, k))
        for each, k in zip(subject.runs, subject.places, strict=True)
    ]
    steps = np.union1d(thinning(0, place), place)
    held_out = run.measure("test_loss", steps) if shown.shows_held_out(run) else np.empty(0)
    y = shown.y_axis(run, [Extent.of(losses) for _, losses in lines], Extent.of(held_out))
    y = y._replace(low=y.value(-0.02), high=y.value(1.03))
    low, high = np.clip(
        [y.limit(top=False), y.limit(top=True)], 1 / _FURTHEST if y.log else -_FURTHEST, _FURTHEST
    )
    chart.set(yscale="log" if y.log else "linear", ylim=(low, high))
    for index, (xs, losses) in enumerate(lines):
        _draw_line(chart, xs, np.maximum(losses, low / 10) if y.log else losses, index)
    if len(held_out):
        label = f"{subject.selected + 1}: on the held-out rows"
        chart.plot(
            spent(run, steps, shown.across), held_out, "--", color=RUN_COLOURS[subject.selected], label=label
        )
    chart.set(xlabel=shown.unit, ylabel=shown.title.lower())
    note = off_scale_note([losses[-1] for _, losses in lines], y)
    chart.set_title("; ".join(filter(None, [shown.title, note])), fontsize="medium")
    chart.locator_params("x", integer=shown.across == "steps")
    chart.spines[["top", "right"]].set_visible(False)
    chart.grid(color="0.92")


def _drawn_steps(run: Run, place: int) -> Indices:
    """An odd stride keeps both sides of a zigzag."""
    steps = surveyed(run, 0, place)
    odd_stride = (len(steps) // _MOST_POINTS) | 1
    thinned = steps[::odd_stride]
    return np.unique(np.concatenate([steps[: _MOST_POINTS // 10], thinned, [place]]))


def _draw_line(chart: Axes, x: Vector, y: Vector, index: int, label: str = "") -> None:
    x, y = np.clip(x, -_FURTHEST, _FURTHEST), np.clip(y, -_FURTHEST, _FURTHEST)
    marked = None if len(x) <= _MARKED_STEPS else [len(x) - 1]
    colour, marker = RUN_COLOURS[index], _MARKERS[index]
    chart.plot(x, y, color=colour, linewidth=1.4, marker=marker, markersize=4, markevery=marked, label=label)
