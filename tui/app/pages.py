"""Pages to read: the whole arithmetic of a step, and facts about the problem."""

from collections.abc import Sequence

import numpy as np
from textual.content import Content
from textual.widgets import Static

from gdtui.optim.data.builtin import DATA_SETS
from gdtui.optim.runs.explain import Explanation
from gdtui.optim.wording import brief, counted, point
from gdtui.tui.app.widgets.dialog import TextPage
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.tables import Columns, figure
from gdtui.tui.views.step import arithmetic, label, scalar_text, summary

_CELL, _WIDE = 10, 100
_MATRIX_CORNER = 6


def show_text(app: Workspace, title: str, lines: Sequence[str], classes: str = "") -> None:
    text = Content("\n".join(map(app.look.glyphs.spell, lines)))
    app.show(TextPage(title, Static(text), classes=classes))


def details(app: Workspace) -> None:
    """Every weight of the selected run's move, one a line."""
    session, ruler = app.session, Grid.blank(min(_WIDE, app.size.width) - 5, 1, app.look)
    run = session.run
    lines = [app.scene.optimizer[session.selected]]
    if verdict := session.verdict(run):
        lines += [f"{verdict.name}: {session.reason(run, verdict)}"]
    if move := session.explanation(run):
        lines += ["", f"The move from t = {move.step} to {move.step + 1}", *summary(move, run.tol, ruler), ""]
        lines += _arithmetic_in_full(move, session.problem.weights, ruler)
        if move.trials:
            lines += ["", *_trials(move, ruler)]
    show_text(app, f"Run {session.selected + 1} in full", lines, "-wide")


def _arithmetic_in_full(move: Explanation, names: Sequence[str], ruler: Grid) -> list[str]:
    """A table of the vectors, with a row for each weight, and then the matrices and the scalars."""
    quantities = arithmetic(move)
    vectors = [line for line in quantities if np.shape(line.value) == (len(names),)]
    rows = [["", *(line.name for line in vectors)]]
    rows += [[name, *(figure(line.value[i]) for line in vectors)] for i, name in enumerate(names)]
    lines = ["; ".join(label(line) for line in vectors if line.formula), *_table(rows, ruler)]
    for line in quantities:
        if np.ndim(line.value) == 2:
            corner = line.value[:_MATRIX_CORNER, :_MATRIX_CORNER]
            is_cut = corner.size < line.value.size
            lines += ["", f"{label(line)}, its top left corner" if is_cut else label(line)]
            lines += _table([["", *map(figure, row)] for row in corner], ruler)
        elif np.shape(line.value) != (len(names),):
            lines.append(f"{label(line)} = {scalar_text(line.value)}")
    return lines


def _trials(move: Explanation, ruler: Grid) -> list[str]:
    """A table of what the line search tried."""
    rows = [["trial", "η", "loss", "slope"]]
    for number, trial in enumerate(move.trials, 1):
        rows.append([str(number), figure(trial.eta), figure(trial.loss), figure(trial.slope)])
    return _table(rows, ruler)


def info(app: Workspace) -> None:
    session = app.session
    problem, run = session.problem, session.run
    lines = [problem.heading, f"The start is {point(run.start, 8)}."]
    if (best := session.best_loss()) is not None:
        lines += [f"The best known loss is {brief(best, 8)}."]
    if derivatives := problem.derivatives():
        lines += ["", *(f"{name} = {text}" for name, text in derivatives)]
    if problem.model:
        lines += [
            "",
            f"{counted(problem.rows, 'row')}, {counted(problem.dimension, 'weight')}",
            *problem.notes,
        ]
        if problem.name in DATA_SETS and DATA_SETS[problem.name].credit:
            lines.append(f"Source: {DATA_SETS[problem.name].credit}")
        w = run.history.w[session.place(run)]
        pairs = zip(problem.coefficients(w).items(), w, strict=True)
        rows = [[name, figure(weight), figure(value)] for (name, value), weight in pairs]
        lines += ["", *_table([["", "w", "in units"], *rows], Grid.blank(72, 1, app.look))]
    show_text(app, "About the problem", lines)


def _table(rows: Sequence[Sequence[str]], ruler: Grid) -> list[str]:
    """A long name gives way to the numbers."""
    room = max(_CELL, ruler.width - _CELL * (len(rows[0]) - 1))
    shortened = [[ruler.glyphs.spell(name)[:room], *cells] for name, *cells in rows]
    columns = Columns.fitting(shortened, ruler.glyphs, least=_CELL - 1)._replace(gap=1)
    return list(map(columns.line, shortened))
