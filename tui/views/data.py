"""The rows of a data set, with the model as it stands at the cursor."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.problems.model import Model
from gdtui.optim.wording import brief, point
from gdtui.tui.drawing.axes import Axis, linear, round_up, tight
from gdtui.tui.drawing.chart import Chart, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import NotHere, View

_MOST_POINTS = 600
# More residuals than this would hide the rows, so only some rows get one. A batch's rows always do.
_MOST_RESIDUALS = 24
_MOST_TERMS = 12
_OVERFLOWED = 1e150


class Fit(NamedTuple):
    """A model at one w, and the rows to draw."""

    model: Model
    w: Vector
    rows: Indices
    batch: Indices  # those of the next step

    def scores(self, rows: Indices) -> Vector:
        constant, slopes = self.model.in_file_units(self.w)
        return constant + self.model.data.X[rows] @ slopes


class DataView(View):
    name, title, about, order = "data", "Data", "the rows, with the boundary, the curve or the line", 5

    def draw(self, pane: Grid, session: Session) -> None:
        problem, run, model = session.problem, session.run, session.problem.model
        if model is None:
            raise NotHere(f"{problem.name} has no data. Press f and choose challenger, iris or a file.")
        w = run.history.w[session.place(run)]
        if not np.abs(w).max() < _OVERFLOWED:
            raise NotHere("The weights have overflowed, so there is no model. Step back with p.")
        batch, remarks = _next_batch(session, pane)
        lines = [_headline(model, w, session), _score(model, w), *remarks]
        area = pane.part(0, 0, pane.width, pane.height - len(lines))
        rows = session.ask("rows", problem, (), lambda _: _sample(problem.rows), 0)
        self.chart(area, Fit(model, w, rows, batch[:_MOST_POINTS]), session)
        for row, line in enumerate(lines, area.height):
            pane.write(1, row, line)

    def chart(self, area: Grid, fit: Fit, session: Session) -> None:
        data, first = fit.model.data, int(fit.model.scaling.intercept)
        if not data.classes:
            _draw_regression(area, fit)
        elif len(data.features) == 1:
            _draw_curve(area, fit)
        else:
            chosen = [weight - first for weight in session.race.pair if weight >= first]
            across, up, *_ = dict.fromkeys([*chosen, 0, 1])
            _draw_plane(area, fit, across, up)


class MarginsView(DataView):
    name, title, order = "margins", "Margins", 6
    about = "each row's margin or residual, which takes in every feature"

    def chart(self, area: Grid, fit: Fit, session: Session) -> None:
        data = fit.model.data

        def distances(rows: Indices) -> Vector:
            return data.y[rows] * fit.scores(rows) if data.classes else data.y[rows] - fit.scores(rows)

        reach = round_up(
            max(2.0 if data.classes else 1e-9, float(np.percentile(np.abs(distances(fit.rows)), 98)))
        )
        title = "Row against margin y wᵀx" if data.classes else "Row against residual y - wᵀx"
        chart = Chart(area, title, fixed(Axis(-reach, reach), linear(1, len(data.y))))
        if data.classes:
            chart.subtitle("left of 0 is wrong")
            _draw_boundary(chart, 0, 1, 0)
        else:
            chart.line([0, 0], [chart.view.y.low, chart.view.y.high], Ink.BOLD)
        _draw_rows(chart, lambda rows: (np.clip(distances(rows), -reach, reach), rows + 1.0), fit)


def _draw_regression(area: Grid, fit: Fit) -> None:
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

    chart = Chart(area, f"{data.label} against {name}", fixed(x, y), gutter=5)
    chart.subtitle("upright lines are residuals", "residuals")
    # Evenly over the chart, so that they stand apart.
    xs, _ = places(fit.rows)
    wanted = np.linspace(xs.min(), xs.max(), min(_MOST_RESIDUALS, chart.view.columns // 3))
    some = fit.batch if len(fit.batch) else np.unique(fit.rows[np.abs(xs - wanted[:, None]).argmin(axis=1)])
    xs, ys = places(some)
    gaps = np.full(len(some), np.nan)
    chart.line(np.repeat(xs, 3), np.column_stack([ys, constant + slope * xs, gaps]).ravel(), Ink.BAD)
    _draw_rows(chart, places, fit)
    ends = np.array([x.low, x.high])
    chart.line(ends, constant + slope * ends, Ink.BOLD)


def _draw_curve(area: Grid, fit: Fit) -> None:
    """Two classes against one feature, with the probability if the loss gives one, and else the score."""
    data = fit.model.data
    assert data.classes
    constant, (slope,) = fit.model.in_file_units(fit.w)
    x = _padded(data.X[fit.rows, 0])
    xs = np.linspace(x.low, x.high, 40)
    if fit.model.row_loss.gives_odds:
        chart = Chart(area, f"P({data.classes[1]}) against {data.features[0]}", fixed(x, Axis(-0.04, 1.04)))
        chart.line(xs, 1 / (1 + np.exp(-constant - slope * xs)), Ink.BOLD)
        _draw_rows(chart, lambda rows: (data.X[rows, 0], (data.y[rows] + 1) / 2), fit)
    else:
        chart = Chart(area, f"Score against {data.features[0]}", fixed(x, Axis(-2.2, 2.2)))
        _draw_boundary(chart, constant, slope, 0)
        chart.line(xs, constant + slope * xs, Ink.BOLD)
        _draw_rows(chart, lambda rows: (data.X[rows, 0], data.y[rows]), fit)


def _draw_plane(area: Grid, fit: Fit, across: int, up: int) -> None:
    """Two classes against two of the features."""
    data = fit.model.data
    seen = data.X[np.ix_(fit.rows, np.array([across, up]))]
    title = f"{data.features[up]} against {data.features[across]}"
    chart = Chart(area, title, fixed(_padded(seen[:, 0]), _padded(seen[:, 1])))
    if len(data.features) > 2:
        # The other features go along with these two, as they do in the rows.
        centre, scores = seen.mean(axis=0), fit.scores(fit.rows)
        spread = np.where(np.ptp(seen, axis=0), np.ptp(seen, axis=0), 1)
        solution, *_ = np.linalg.lstsq((seen - centre) / spread, scores - scores.mean(), rcond=None)
        slopes = solution / spread
        _draw_boundary(chart, scores.mean() - slopes @ centre, *slopes)
        chart.subtitle("the boundary as seen from these two", "projected")
    else:
        constant, slopes = fit.model.in_file_units(fit.w)
        _draw_boundary(chart, constant, slopes[across], slopes[up])
    _draw_rows(chart, lambda rows: (data.X[rows, across], data.X[rows, up]), fit)


def _sample(rows: int) -> Indices:
    if rows <= _MOST_POINTS:
        return np.arange(rows)
    return np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)


def _padded(values: Vector) -> Axis:
    axis = tight(values.min(), values.max())
    margin = (axis.high - axis.low) / 20
    return Axis(axis.low - margin, axis.high + margin)


def _draw_boundary(chart: Chart, constant: float, a: float, b: float) -> None:
    """The line where constant + a x + b y = 0, and a shade for each side."""
    x, y, columns, rows = chart.view
    xs = x.low + (np.arange(columns) + 0.5) / columns * (x.high - x.low)
    ys = y.high - (np.arange(rows) + 0.5) / rows * (y.high - y.low)
    chart.canvas.papers[:] = np.where(constant + a * xs + b * ys[:, None] > 0, Paper.POSITIVE, Paper.NEGATIVE)
    if abs(b) * (y.high - y.low) > abs(a) * (x.high - x.low):
        ends = np.array([x.low, x.high])
        chart.line(ends, -(constant + a * ends) / b, Ink.MARK)
    elif a:
        ends = np.array([y.low, y.high])
        chart.line(-(constant + b * ends) / a, ends, Ink.MARK)


def _draw_rows(chart: Chart, places: Callable[[Indices], tuple[Vector, Vector]], fit: Fit) -> None:
    data = fit.model.data
    for rows, first_ink in ((fit.rows, Ink.RUN), (fit.batch, Ink.HEAD)):
        positive = data.y[rows] > 0 if data.classes else np.zeros(len(rows), bool)
        chart.scatter(*places(rows), np.where(positive, ord("+"), ord("o")), first_ink + ~positive)


def _next_batch(session: Session, pane: Grid) -> tuple[Indices, list[str]]:
    """Its rows, and lines that set its gradient beside the true one, if there is room for those."""
    with suppress(Pending):
        move = session.explanation(session.run)
        if move and move.rows is not None and not session.has_ended(session.run):
            lines = pane.wrap(f"batch ĝ {point(move.estimate, 3)}, true g {point(move.g, 3)}", pane.width - 1)
            return move.rows, list(lines) if len(lines) <= pane.height // 4 - 2 else []
    return np.empty(0, np.intp), []


def _headline(model: Model, w: Vector, session: Session) -> str:
    classes = model.data.classes

    def quality(_: object) -> list[str]:
        parts = [model.rows, model.held_out] if model.held_out else [model.rows]
        if classes:
            return [f"{rows.accuracies(w[None])[0]:.1%}" for rows in parts]
        return [brief(rows.typical_residual(w)) for rows in parts]

    figures = ["…"]
    with suppress(Pending):
        figures = session.ask(
            "quality", session.run, session.place(session.run), quality, session.problem.cost
        )
    line = f"{'accuracy' if classes else 'rms residual'} {', test '.join(figures)}"
    if classes:
        line += f"  + {classes[1]}  o {classes[0]}"
    if len(model.rows) > _MOST_POINTS:
        line += f"  ({_MOST_POINTS} rows drawn)"
    return line


def _score(model: Model, w: Vector) -> str:
    constant, slopes = model.in_file_units(w)
    terms = ["score =", brief(constant)] if model.scaling.intercept else ["score ="]
    for name, slope in zip(model.data.features, slopes[:_MOST_TERMS], strict=False):
        terms.append(f"{'-' if slope < 0 else '+'} {brief(abs(slope))} {name}")
    if len(slopes) > _MOST_TERMS:
        terms.append("…")
    return " ".join(terms)
