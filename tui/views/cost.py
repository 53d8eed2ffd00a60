"""What each run has paid: measured time, and evaluations of the loss and its derivatives."""

from gdtui.optim.charts.labels import method_name
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid, first_shown
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.tables import TableRow, draw_table
from gdtui.tui.state.session import Session
from gdtui.tui.views.loss import LossView


class CostView(LossView):
    name, title, about, order = "cost", "Cost", "the loss against compute time, and counts of evaluations", 10
    has_tab = False

    def draw(self, pane: Grid, session: Session) -> None:
        is_wide, has_rows = pane.width >= 58, bool(session.problem.rows)
        heads = ["evaluations", "losses", "gradients", "Hessians"] if is_wide else ["count of", "ℓ", "g", "H"]
        rows = [TableRow([*heads, "ms", "passes"] if has_rows else [*heads, "ms"], Ink.DIM)]
        room = max(1, pane.height // 3 - 1)
        first = first_shown(len(session.runs), session.selected, room)
        for index, run in list(enumerate(session.runs))[first : first + room]:
            k, history = session.place(run), run.history
            cells = [
                f"{index + 1} {method_name(run.steppers[-1])[:7]}",
                *map(str, history.counts[k].tolist()),
            ]
            cells.append(brief(1e3 * float(history.seconds[k]), 2))
            if has_rows:
                cells.append(brief(run.passes(k)))
            rows.append(TableRow(cells, Ink.RUN + index))
        draw_table(self.draw_against("time", pane, session, notes=len(rows)).notes, 0, rows)
