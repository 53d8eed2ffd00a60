"""The table of the runs in the race."""

from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Box, Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.labels import run_labels, verdict_ink
from gdtui.tui.views.view import Pick, View


class RunsView(View):
    name, title, about, order = "runs", "Runs", "each run's loss and verdict", 12
    _rows = Box(0, 0, 0, 0)

    def draw(self, pane: Grid, session: Session) -> None:
        inside = pane.framed(self.title)
        inside = pane.part(1, 1, inside.width + 1, inside.height)
        losses, verdicts = zip(
            *(_standing(index, session) for index in range(len(session.runs))), strict=True
        )
        verdict_room = max(len(verdict) + 1 if verdict else 0 for verdict in verdicts)
        end = inside.width - verdict_room
        room = end - 5 - max(map(len, losses))
        pane.write_right(end + 2, 0, " loss ", Ink.DIM)
        first = max(0, session.selected + 1 - inside.height)
        self._rows = inside.box._replace(y=inside.box.y - first, height=len(session.runs))
        for row, (index, run) in enumerate(list(enumerate(session.runs))[first:]):
            chosen = index == session.selected
            inside.write(0, row, ">" if chosen and len(session.runs) > 1 else " ", Ink.BOLD)
            inside.write(1, row, str(index + 1), Ink.HEAD + index)
            inside.write(2, row, pane.glyphs.markers[index], Ink.RUN + index)
            labels = run_labels(run)
            name = next((text for text in labels if inside.measure(text) <= room), labels[-1])
            inside.write(4, row, name, Ink.BOLD if chosen else Ink.TEXT, room)
            inside.write_right(end, row, losses[index])
            inside.write(end + 1, row, verdicts[index], verdict_ink(verdicts[index]))
        if len(session.runs) < inside.height - 1 and inside.height >= 8:
            hint = "a adds a run to race" if len(session.runs) == 1 else "tab selects, x removes"
            inside.write(1, inside.height - 1, hint, Ink.DIM)

    def click(self, column: int, row: int, session: Session) -> Pick | None:
        return Pick(select=row - self._rows.y) if self._rows.holds(column, row) else None


def _standing(index: int, session: Session) -> tuple[str, str]:
    run, loss = session.runs[index], "..."
    try:
        loss = brief(session.loss(run), 4)
        verdict = session.verdict(run)
    except Pending:
        return loss, ""
    return loss, verdict.name if verdict else ""
