"""Charts of a table's rows under a model. In each, a row is on its true side and at its true distance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdtui.optim.charts.axes import Axis, linear, round_up, tight
from gdtui.optim.linalg import Indices, Matrix, Vector, norm
from gdtui.optim.problems.model import Model
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.chart import Chart, Line, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.drawing.raster import point_patterns

# More residuals than this would hide the rows, so only some rows get one. A batch's rows always do.
_MOST_RESIDUALS = 24
# In a regression, more rows than this are drawn as dots.
_MOST_CIRCLES = 60
# The shades change at these probabilities or, for a loss that gives none, at these scores.
_PROBABILITIES, _SCORES = (0.1, 0.3, 0.5, 0.7, 0.9), (-2.0, -1.0, 0.0, 1.0, 2.0)
# So many in a hundred rows are within the axis of the margins. The rest stand at its ends.
_WITHIN = 98
_PARALLEL = 0.99  # the cosine above which two directions count as one

Places = Callable[[Indices], tuple[Vector, Vector]]


class Fit(NamedTuple):
    """A model at one w, and the rows to draw."""

    model: Model
    w: Vector
    rows: Indices
    batch: Indices  # those of the next step
    run: int  # whose it is

    def scores(self, rows: Indices) -> Vector:
        constant, slopes = self.model.in_file_units(self.w)
        return constant + self.model.data.X[rows] @ slopes

    def features(self, rows: Indices) -> Matrix:
        """As the model sees them."""
        return (self.model.data.X[rows] - self.model.scaling.shift) / self.model.scaling.spread


def regression(pane: Grid, notes: int, fit: Fit) -> Chart:
    """The label against the one feature or, with more, against the score. Either way residuals are true."""
    data = fit.model.data
    constant, slopes = fit.model.in_file_units(fit.w)
    if len(slopes) == 1:
        name, slope = data.features[0], slopes[0]
        x, y = _padded(data.X[fit.rows, 0]), _padded(np.append(data.y[fit.rows], 0))
    else:
        name, constant, slope = "its score", 0.0, 1.0
        x = y = _padded(np.append(data.y[fit.rows], 0))

    def places(rows: Indices) -> tuple[Vector, Vector]:
        return data.X[rows, 0] if len(slopes) == 1 else np.clip(fit.scores(rows), x.low, x.high), data.y[rows]

    chart = Chart(pane, f"{data.label} against {name}", fixed(x, y), notes=notes, gutter=5)
    chart.subtitle("upright lines are residuals", "| residuals")
    xs, ys = places(fit.rows)
    if pane.glyphs.has_fine_dots and len(xs) > _MOST_CIRCLES:
        chart.weave([Line(point_patterns(chart.view, chart.view.dots(xs, ys)), Ink.TEXT)])
    else:
        chart.marks(xs, ys, "o", Ink.TEXT)
    # Evenly over the chart, so that they stand apart.
    wanted = np.linspace(xs.min(), xs.max(), min(_MOST_RESIDUALS, chart.view.columns // 4))
    some = fit.batch if len(fit.batch) else np.unique(fit.rows[np.abs(xs - wanted[:, None]).argmin(axis=1)])
    xs, ys = places(some)
    gaps = np.full(len(some), np.nan)
    chart.line(np.repeat(xs, 3), np.column_stack([ys, constant + slope * xs, gaps]).ravel(), Ink.BAD)
    ends = np.array([x.low, x.high])
    _draw_model(chart, ends, constant + slope * ends, fit)
    chart.marks(xs, ys, "o", Ink.MARK)
    chart.marks(*places(fit.batch), "o", Ink.HEAD + fit.run)
    return chart


def curve(pane: Grid, notes: int, fit: Fit) -> Chart:
    """Two classes against one feature, with the probability if the loss gives one, and else the score."""
    data = fit.model.data
    assert data.classes
    constant, (slope,) = fit.model.in_file_units(fit.w)
    x = _padded(data.X[fit.rows, 0])
    xs = np.linspace(x.low, x.high, 40)
    if fit.model.row_loss.gives_odds:
        title, y, labels = f"P({data.classes[1]})", Axis(-0.04, 1.04), (0, 1)
        heights = 1 / (1 + np.exp(-constant - slope * xs))
    else:
        title, y, labels = "Score", Axis(-2.2, 2.2), (-1, 1)
        heights = constant + slope * xs
    chart = Chart(pane, f"{title} against {data.features[0]}", fixed(x, y), notes=notes)
    _shade(chart, fit, constant, slope, 0)
    _draw_model(chart, xs, heights, fit)
    _draw_rows(chart, lambda rows: (data.X[rows, 0], np.where(data.y[rows] > 0, labels[1], labels[0])), fit)
    return chart


def plane(pane: Grid, notes: int, fit: Fit, across: int) -> Chart:
    """Two classes against their two features."""
    data, up = fit.model.data, 1 - across
    x, y = _padded(data.X[fit.rows, across]), _padded(data.X[fit.rows, up])
    chart = Chart(pane, f"{data.features[up]} against {data.features[across]}", fixed(x, y), notes=notes)
    constant, slopes = fit.model.in_file_units(fit.w)
    a, b = slopes[across], slopes[up]
    _shade(chart, fit, constant, a, b)
    if abs(b) * (y.high - y.low) > abs(a) * (x.high - x.low):
        ends = np.array([x.low, x.high])
        _draw_model(chart, ends, -(constant + a * ends) / b, fit)
    elif a:
        ends = np.array([y.low, y.high])
        _draw_model(chart, -(constant + b * ends) / a, ends, fit)
    _draw_rows(chart, lambda rows: (data.X[rows, across], data.X[rows, up]), fit, is_shaded=True)
    return chart


class Spread(NamedTuple):
    """Of the rows, as the model sees them."""

    centre: Vector
    between: Vector  # from the negative class to the positive one
    widest: Matrix  # the two directions in which they spread most


def spread(fit: Fit) -> Spread:
    features, y = fit.features(fit.rows), fit.model.data.y[fit.rows]
    centre = features.mean(axis=0)
    _, _, directions = np.linalg.svd(features - centre, full_matrices=False)
    # The sign of a direction is arbitrary, so it is fixed.
    widest = directions[:2] * np.where(directions[:2].sum(axis=1, keepdims=True) < 0, -1, 1)
    return Spread(centre, y @ (features - centre), widest)


def edge_on(pane: Grid, notes: int, fit: Fit, rows_spread: Spread) -> Chart:
    """With more than two features, a plane that is square to the boundary, which is then an upright line."""
    slopes = fit.w[int(fit.model.scaling.intercept) :]
    steepness = norm(slopes)
    normal = slopes / steepness if steepness else rows_spread.between / (norm(rows_spread.between) or 1.0)
    # The widest direction along the boundary: the first that is not parallel to its normal.
    side = min(rows_spread.widest, key=lambda direction: abs(direction @ normal) > _PARALLEL)
    side = side - (side @ normal) * normal
    side = side / (norm(side) or 1.0)

    def unbounded(rows: Indices) -> tuple[Vector, Vector]:
        centred = fit.features(rows) - rows_spread.centre
        return fit.scores(rows) / steepness if steepness else centred @ normal, centred @ side

    title = "Distance from the boundary" if steepness else "No boundary yet"
    across, up = (_reach(np.abs(values).max(), 1e-9) for values in unbounded(fit.rows))
    chart = _two_sided(pane, title, across, Axis(-up, up), notes)
    count = f"{len(slopes):,} features"
    chart.subtitle(f"in all {count}", count)
    _shade(chart, fit, 0 if steepness else fit.scores(fit.rows)[0], steepness, 0)
    if steepness:
        _draw_model(chart, [0, 0], [-up, up], fit)

    def places(rows: Indices) -> tuple[Vector, Vector]:
        x, y = unbounded(rows)
        return np.clip(x, -across, across), np.clip(y, -up, up)

    _draw_rows(chart, places, fit, is_shaded=True)
    return chart


def margins(pane: Grid, notes: int, fit: Fit) -> Chart:
    data = fit.model.data

    def distances(rows: Indices) -> Vector:
        return data.y[rows] * fit.scores(rows) if data.classes else data.y[rows] - fit.scores(rows)

    reach = _reach(np.percentile(np.abs(distances(fit.rows)), _WITHIN), 2.0 if data.classes else 1e-9)
    title = "Margins, y wᵀx" if data.classes else "Residuals, y - wᵀx"
    chart = _two_sided(pane, title, reach, linear(1, len(data.y)), notes)
    chart.subtitle(*(["left of 0 is wrong", "< 0 is wrong"] if data.classes else []))
    _draw_model(chart, [0, 0], [chart.view.y.low, chart.view.y.high], fit)
    _draw_rows(chart, lambda rows: (np.clip(distances(rows), -reach, reach), rows + 1.0), fit)
    return chart


def _reach(distance: float, least: float) -> float:
    """A round number that is at least both."""
    furthest = max(least, float(distance))
    step = round_up(furthest / 4)
    return step * float(np.ceil(furthest / step))


def _two_sided(pane: Grid, title: str, reach: float, y: Axis, notes: int) -> Chart:
    """A chart on which x = 0 lies between two columns, so that no mark is in a cell on the wrong side.

    Its y only spreads the rows out, and has no labels.
    """

    def axes(columns: int, rows: int) -> tuple[Axis, Axis]:
        return Axis(-reach, reach * (columns - columns // 2) / (columns // 2)), y

    return Chart(pane, title, axes, notes=notes, gutter=0)


def _padded(values: Vector) -> Axis:
    axis = tight(values.min(), values.max())
    margin = (axis.high - axis.low) / 20
    return Axis(axis.low - margin, axis.high + margin)


def _shades(fit: Fit, scores: Vector) -> Indices:
    odds = np.array(_PROBABILITIES) / (1 - np.array(_PROBABILITIES))
    return Paper.CLASS + np.searchsorted(np.log(odds) if fit.model.row_loss.gives_odds else _SCORES, scores)


def _shade(chart: Chart, fit: Fit, constant: float, a: float, b: float) -> None:
    """By the score constant + a x + b y."""
    x, y, columns, rows = chart.view
    xs = x.low + (np.arange(2 * columns) + 0.5) / (2 * columns) * (x.high - x.low)
    ys = y.high - (np.arange(2 * rows) + 0.5) / (2 * rows) * (y.high - y.low)
    shading.paint(chart.cells, _shades(fit, constant + a * xs + b * ys[:, None]))
    if fit.model.row_loss.gives_odds:
        shading.draw_key(chart.pane.bottom_edge(), "P(+)", Paper.CLASS, _PROBABILITIES)
    else:
        shading.draw_key(chart.pane.bottom_edge(), "score", Paper.CLASS, _SCORES)


def _draw_model(chart: Chart, x: ArrayLike, y: ArrayLike, fit: Fit) -> None:
    """A boundary, curve or line, in the colour of the run that it belongs to."""
    chart.weave([Line(chart.patterns(x, y), Ink.RUN + fit.run, is_bold=chart.has_room_for_bold)])


def _misclassified(fit: Fit, rows: Indices, scores: Vector) -> NDArray[np.bool_]:
    data = fit.model.data
    if not data.classes:
        return np.zeros(len(rows), bool)
    return data.y[rows] * scores < 0


def _draw_rows(chart: Chart, places: Places, fit: Fit, is_shaded: bool = False) -> None:
    """A cell that the boundary crosses takes the shade of the row in it."""
    scores = fit.scores(fit.rows)
    is_wrong = _misclassified(fit, fit.rows, scores)
    order = np.argsort(is_wrong, kind="stable")  # where rows share a cell, a wrong one shows
    codes, inks = _signs(fit, fit.rows), np.where(is_wrong, Ink.WRONG, Ink.MARK)
    papers = _shades(fit, scores)[order] if is_shaded else None
    chart.scatter(*places(fit.rows[order]), codes[order], inks[order], papers)
    # A batch's row that is wrong has both colours.
    is_wrong = _misclassified(fit, fit.batch, fit.scores(fit.batch))
    inks, papers = np.full(len(fit.batch), Ink.HEAD + fit.run), np.where(is_wrong, Paper.WRONG, Paper.PLAIN)
    chart.scatter(*places(fit.batch), _signs(fit, fit.batch), inks, papers)


def _signs(fit: Fit, rows: Indices) -> Indices:
    data = fit.model.data
    return np.where((data.y[rows] > 0) & bool(data.classes), ord("+"), ord("o"))
