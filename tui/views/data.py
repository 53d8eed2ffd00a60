"""The rows of a data set, with the model as it stands at the cursor."""

from contextlib import suppress

import numpy as np

from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.problems.model import Model
from gdtui.optim.wording import brief
from gdtui.tui.drawing.chart import Chart
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views import data_charts
from gdtui.tui.views.data_charts import Fit
from gdtui.tui.views.view import NotHere, View

_MOST_POINTS = 600
_MOST_TERMS = 12
_OVERFLOWED = 1e150
# Below this many rows, a pane keeps them for its chart, unless the score is short.
_ROOMY = 22
_UNITS = ", in the file's units"

Words = list[tuple[str, int]]  # texts with their inks, which are not to be parted


class DataView(View):
    name, title, about, order = "data", "Data", "the rows, with the boundary, the curve or the line", 6
    has_tab = True
    is_discreet = True

    def draw(self, pane: Grid, session: Session) -> None:
        problem, run, model = session.problem, session.run, session.problem.model
        if model is None:
            raise NotHere(f"{problem.name} has no data. Press f and choose challenger, iris or a file.")
        w = run.history.w[session.place(run)]
        if not np.abs(w).max() < _OVERFLOWED:
            raise NotHere("The weights have overflowed, so there is no model. Step back with p.")
        batch = _next_batch(session)
        rows = session.ask("rows", problem, (), lambda _: _sample(problem.rows), 0)
        fit = Fit(model, w, rows, batch[:_MOST_POINTS], session.selected)
        ruler = pane.part(0, 0, pane.width - 3, 1)
        lines = _flowed(ruler, [*_legend(fit), [(_quality(model, w, session), Ink.BOLD)]])
        if len(model.data.features) <= 2 or pane.height >= _ROOMY or len(lines) < 2:
            score = _score(model, w)
            is_rescaled = not problem.options.no_standardize and ruler.measure(score + _UNITS) <= ruler.width
            lines.append([(score, Ink.TEXT), (_UNITS if is_rescaled else "", Ink.DIM)])
        notes = self.chart(pane, len(lines), fit, session).notes
        for row, line in enumerate(lines):
            x = 0
            for text, ink in line:
                x = notes.write(x, row, text, ink)
        pane.papers[pane.inks == Ink.WRONG] = Paper.WRONG

    def chart(self, pane: Grid, notes: int, fit: Fit, session: Session) -> Chart:
        data = fit.model.data
        if not data.classes:
            return data_charts.regression(pane, notes, fit)
        if len(data.features) == 1:
            return data_charts.curve(pane, notes, fit)
        if len(data.features) == 2:
            first = int(fit.model.scaling.intercept)
            across = next(weight - first for weight in session.race.pair if weight >= first)
            return data_charts.plane(pane, notes, fit, across)
        spread = session.ask("spread of rows", session.problem, (), lambda _: data_charts.spread(fit), 0)
        return data_charts.edge_on(pane, notes, fit, spread)


class MarginsView(DataView):
    name, title, order = "margins", "Margins", 7
    has_tab = False
    about = "each row's margin or residual"

    def chart(self, pane: Grid, notes: int, fit: Fit, session: Session) -> Chart:
        return data_charts.margins(pane, notes, fit)


def _sample(rows: int) -> Indices:
    if rows <= _MOST_POINTS:
        return np.arange(rows)
    return np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)


def _next_batch(session: Session) -> Indices:
    with suppress(Pending):
        move = session.explanation(session.run)
        if move and move.rows is not None and not session.has_ended(session.run):
            return move.rows
    return np.empty(0, np.intp)


def _legend(fit: Fit) -> list[Words]:
    classes = fit.model.data.classes
    entries: list[Words] = []
    if classes:
        entries.append([("+", Ink.MARK), (f" {classes[1]}", Ink.TEXT)])
        entries.append([("o", Ink.MARK), (f" {classes[0]}", Ink.TEXT)])
        entries.append([("wrong", Ink.WRONG)])
    if len(fit.batch):
        entries.append([("batch", Ink.HEAD + fit.run)])
    if len(fit.rows) < len(fit.model.rows):
        entries.append([(f"{len(fit.rows)} rows drawn", Ink.DIM)])
    return entries


def _flowed(ruler: Grid, entries: list[Words]) -> list[Words]:
    """As many to a line as fit."""
    lines: list[Words] = []
    used = ruler.width
    for entry in entries:
        size = sum(ruler.measure(text) for text, _ in entry)
        if used + 2 + size > ruler.width:
            lines.append(list(entry))
            used = size
        else:
            lines[-1] += [("  ", Ink.TEXT), *entry]
            used += 2 + size
    return lines


def _quality(model: Model, w: Vector, session: Session) -> str:
    """Padded, so that its length is the same at every step."""
    classes = model.data.classes
    parts = [model.rows, model.held_out] if model.held_out else [model.rows]

    def work(_: object) -> list[str]:
        if classes and not w.any():  # every row is on the boundary
            return ["tied"] * len(parts)
        if classes:
            return [f"{rows.accuracies(w[None])[0]:.1%}" for rows in parts]
        return [brief(rows.typical_residual(w)) for rows in parts]

    figures = ["..."] * len(parts)
    if session.hides_move:  # as the loss is hidden, since a question may ask for it
        figures = ["?"] * len(parts)
    else:
        with suppress(Pending):
            figures = session.ask(
                "quality", session.run, session.place(session.run), work, session.problem.cost
            )
    padding = " " * sum((6 if classes else 8) - len(figure) for figure in figures)
    return f"{'accuracy' if classes else 'rms residual'} {', test '.join(figures)}{padding}"


def _score(model: Model, w: Vector) -> str:
    constant, slopes = model.in_file_units(w)
    terms = ["score =", brief(constant)] if model.scaling.intercept else ["score ="]
    for name, slope in zip(model.data.features, slopes[:_MOST_TERMS], strict=False):
        terms.append(f"{'-' if slope < 0 else '+'} {brief(abs(slope))} {name}")
    if len(slopes) > _MOST_TERMS:
        terms.append("…")
    return " ".join(terms)
