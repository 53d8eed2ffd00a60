"""The selected run as a table of iterations."""

import numpy as np

from gdtui.optim.runs.survey import is_sparse
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.tables import TableRow, draw_table, figure_or_dash
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import Clickable, Pick, View


class HistoryView(View):
    name, title, about, order = "history", "History", "a table of iterations", 11

    def draw(self, pane: Grid, session: Session) -> None:
        run, weights = session.run, session.race.pair
        inside = pane.framed(f"History of run {session.selected + 1}")
        room, k, history = max(1, inside.height - 1), session.place(run), run.history
        # It scrolls by a quarter of a page, so that most steps move only the highlight.
        stride = max(1, room // 4)
        first = max(0, k - k % stride + stride - room)
        steps = np.arange(first, k + 1)
        if not is_sparse(run):
            run.measured(steps)
        grad_norms = history.grad_norm[steps]
        if session.hides_move:
            grad_norms = np.where(steps < k, grad_norms, np.nan)
        # Where the pane is narrow, the last are left off.
        columns = [history.eta[steps], history.loss[steps], *(history.w[steps, i] for i in weights)]
        columns += [grad_norms, history.step_norm[steps]]
        names = [session.problem.weights[i][:9] for i in weights]
        rows = [TableRow(["t", "η", "loss", *names, "‖g‖", "‖s‖"], Ink.DIM)]
        digits = 8 if inside.width >= 56 else 7
        for step, values in zip(steps.tolist(), np.column_stack(columns).tolist(), strict=True):
            cells = [figure_or_dash(value, digits) for value in values]
            rows.append(TableRow([str(step), *cells], Ink.CHOSEN if step == k else Ink.TEXT))
        draw_table(inside, 0, rows, gap=2 if inside.width >= 44 else 1)
        table = inside.part(0, 1, inside.width, len(steps))
        table.attach(Clickable(lambda _, row: Pick(step=first + row - table.box.y)))
