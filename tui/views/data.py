"""The rows of a data set, with the classifier as it stands at the cursor."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.problems.logistic import LogisticLoss, misses
from gdtui.optim.wording import brief, point
from gdtui.tui.drawing.axes import Axis, linear, round_up, tight
from gdtui.tui.drawing.chart import Chart, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import NotHere, View

_MOST_POINTS = 600


class DataView(View):
    name, title, about, order = "data", "Data", "the rows, with the boundary or the fitted curve", 5

    def draw(self, pane: Grid, session: Session) -> None:
        problem, run = session.problem, session.run
        if not isinstance(problem, LogisticLoss):
            raise NotHere(f"{problem.name} has no data. Press f and choose challenger, iris or a file.")
        k = session.place(run)
        w = run.history.w[k]
        if not np.abs(w).max() < 1e150:
            raise NotHere("The weights have overflowed, so there is no classifier. Step back with p.")
        lines, batch = _captions(problem, w, session, pane)
        area = pane.part(0, 0, pane.width, pane.height - len(lines))
        rows = session.ask("rows", problem, (), lambda _: _sample(problem), 0)
        self.chart(area, problem, w, rows, batch[:_MOST_POINTS], session)
        for row, line in enumerate(lines, area.height):
            pane.write(1, row, line)

    def chart(
        self, area: Grid, problem: LogisticLoss, w: Vector, rows: Indices, batch: Indices, session: Session
    ) -> None:
        data, (constant, slopes) = problem.data, problem.in_file_units(w)
        pair = [i - problem.intercept for i in session.race.pair if i >= problem.intercept]
        across, *up = list(dict.fromkeys([*pair, 0, 1]))[: min(2, len(slopes))]
        x = _padded(data.X[rows, across])
        if up:
            (j,) = up
            chart = Chart(
                area,
                f"{data.features[j]} against {data.features[across]}",
                fixed(x, _padded(data.X[rows, j])),
            )
            if len(slopes) > 2:
                # The other features go along with these two, as they do in the rows.
                seen = data.X[np.ix_(rows, np.array([across, j]))]
                centre, scores = seen.mean(axis=0), constant + data.X[rows] @ slopes
                spread = np.where(np.ptp(seen, axis=0), np.ptp(seen, axis=0), 1)
                a, b = (
                    np.linalg.lstsq((seen - centre) / spread, scores - scores.mean(), rcond=None)[0] / spread
                )
                _draw_boundary(chart, scores.mean() - a * centre[0] - b * centre[1], a, b)
                chart.subtitle("the boundary as seen from these two", "projected")
            else:
                _draw_boundary(chart, constant, slopes[across], slopes[j])
            _draw_rows(chart, lambda some: (data.X[some, across], data.X[some, j]), data.y, rows, batch)
        else:
            chart = Chart(
                area, f"P({data.classes[1]}) against {data.features[0]}", fixed(x, Axis(-0.04, 1.04))
            )
            xs = np.linspace(x.low, x.high, 40)
            chart.line(xs, misses(-(constant + slopes[0] * xs)), Ink.BOLD)
            _draw_rows(chart, lambda some: (data.X[some, 0], (data.y[some] + 1) / 2), data.y, rows, batch)


class MarginsView(DataView):
    name, title, about, order = (
        "margins",
        "Margins",
        "how far each row lies on its own side, in all features",
        6,
    )

    def chart(
        self, area: Grid, problem: LogisticLoss, w: Vector, rows: Indices, batch: Indices, session: Session
    ) -> None:
        reach = round_up(max(2.0, float(np.percentile(np.abs(problem.Z[rows] @ w), 98))))
        chart = Chart(area, "Row against margin y wᵀx", fixed(Axis(-reach, reach), linear(1, problem.rows)))
        chart.subtitle("left of 0 is wrong")
        _draw_boundary(chart, 0, 1, 0)
        _draw_rows(
            chart,
            lambda some: (np.clip(problem.Z[some] @ w, -reach, reach), some + 1.0),
            problem.data.y,
            rows,
            batch,
        )


def _sample(problem: LogisticLoss) -> Indices:
    if problem.rows <= _MOST_POINTS:
        return np.arange(problem.rows)
    return np.random.default_rng(0).choice(problem.rows, _MOST_POINTS, replace=False)


def _padded(values: Vector) -> Axis:
    low, high, *_ = tight(values.min(), values.max())
    return Axis(low - (high - low) / 20, high + (high - low) / 20)


def _draw_boundary(chart: Chart, constant: float, a: float, b: float) -> None:
    """The line where constant + a x + b y = 0, and a shade for each side."""
    x, y, columns, rows = chart.view
    xs = x.low + (np.arange(columns) + 0.5) / columns * (x.high - x.low)
    ys = y.high - (np.arange(rows) + 0.5) / rows * (y.high - y.low)
    chart.canvas.papers[:] = np.where(constant + a * xs + b * ys[:, None] > 0, Paper.POSITIVE, Paper.NEGATIVE)
    if abs(b) * (y.high - y.low) > abs(a) * (x.high - x.low):
        chart.line(x[:2], -(constant + a * np.array(x[:2])) / b, Ink.MARK)
    elif a:
        chart.line(-(constant + b * np.array(y[:2])) / a, y[:2], Ink.MARK)


def _draw_rows(
    chart: Chart,
    places: Callable[[Indices], tuple[Vector, Vector]],
    labels: Vector,
    rows: Indices,
    batch: Indices,
) -> None:
    for chosen, first_ink in ((rows, Ink.RUN), (batch, Ink.HEAD)):
        positive = labels[chosen] > 0
        chart.scatter(*places(chosen), np.where(positive, ord("+"), ord("o")), first_ink + ~positive)


def _captions(problem: LogisticLoss, w: Vector, session: Session, pane: Grid) -> tuple[list[str], Indices]:
    """Lines for under the chart, the most important first, and the rows of the next batch."""
    run, (negative, positive) = session.run, problem.data.classes
    accuracy, batch, gradients = "…", np.empty(0, np.intp), []
    with suppress(Pending):
        share = session.ask("accuracy", run, session.place(run), lambda _: problem.accuracy(w), problem.cost)
        accuracy = f"{share:.1%}"
        move = session.explanation(run)
        if move and move.rows is not None and not session.has_ended(run):
            batch, gradients = move.rows, [f"batch ĝ {point(move.estimate, 3)}, true g {point(move.g, 3)}"]
    sampled = f"  ({_MOST_POINTS} rows drawn)" * (problem.rows > _MOST_POINTS)
    constant, slopes = problem.in_file_units(w)
    terms = [
        f"{'-' if value < 0 else '+'} {brief(abs(value))} {name}"
        for name, value in zip(problem.data.features, slopes[:12], strict=False)
    ]
    score = " ".join(["score =", *[brief(constant)] * problem.intercept, *terms, *["…"] * (len(slopes) > 12)])
    head = f"accuracy {accuracy}  + {positive}  o {negative}{sampled}"
    both = [line for text in gradients for line in pane.wrap(text, pane.width - 1)]
    return [head, score, *both * (len(both) <= pane.height // 4 - 2)], batch
