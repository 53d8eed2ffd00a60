"""What each run has paid: measured time, and evaluations of the loss and its derivatives."""

from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.tables import Row, draw_table
from gdtui.tui.state.session import Session
from gdtui.tui.views.labels import run_labels
from gdtui.tui.views.loss import LossView


class CostView(LossView):
    name, title, about, order = "cost", "Cost", "the loss against compute time, and counts of evaluations", 8

    def draw(self, pane: Grid, session: Session) -> None:
        wide, data = pane.width >= 56, bool(session.problem.rows)
        counts = ["losses", "gradients", "Hessians"] if wide else ["ℓ", "g", "H"]
        rows = [Row(["evaluations" if wide else "count of", *counts, "ms", *["passes"] * data], Ink.DIM)]
        room = max(1, pane.height // 3 - 1)
        first = max(0, session.selected + 1 - room)
        for index, run in list(enumerate(session.runs))[first : first + room]:
            k, history = session.place(run), run.history
            spent = [brief(1e3 * float(history.seconds[k]), 2), *[brief(run.passes(k))] * data]
            name = f"{index + 1} {run_labels(run)[-1][:9]}"
            rows.append(Row([name, *map(str, history.counts[k].tolist()), *spent], Ink.RUN + index))
        self.draw_against("time", pane.part(0, 0, pane.width, pane.height - len(rows)), session)
        draw_table(pane.part(1, 0, pane.width - 1, pane.height), pane.height - len(rows), rows)
