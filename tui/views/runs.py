"""The table of the runs in the race."""

from gdtui.optim.errors import InputError
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.labels import run_labels, verdict_ink
from gdtui.tui.views.view import Clickable, Pick, View


class RunsView(View):
    name, title, about, order = "runs", "Runs", "each run's loss and verdict", 12

    def draw(self, pane: Grid, session: Session) -> None:
        inside = pane.framed(self.title)
        inside = pane.part(1, 1, inside.width + 1, inside.height)
        losses, verdicts = zip(
            *(_standing(index, session) for index in range(len(session.runs))), strict=True
        )
        labels, count = [run_labels(run) for run in session.runs], len(session.runs)
        end = inside.width - max(len(verdict) + 1 if verdict else 0 for verdict in verdicts)
        room = end - 5 - max(map(len, losses))
        # Where one line would cut a name short, the loss and the verdict go on a second.
        is_cut = any(inside.measure(each[0]) > room for each in labels)
        depth = 2 if is_cut and 2 * count <= inside.height else 1
        room = room if depth == 1 else inside.width - 4
        pane.write_right(end + 2, 0, " loss ", Ink.DIM)
        first = max(0, session.selected + 1 - inside.height)
        inside.attach(Clickable(lambda _, row: Pick(select=first + (row - inside.box.y) // depth)))
        for index in range(first, count):
            row, chosen = depth * (index - first), index == session.selected
            inside.write(0, row, ">" if chosen and count > 1 else " ", Ink.BOLD)
            inside.write(1, row, str(index + 1), Ink.HEAD + index)
            inside.write(2, row, pane.glyphs.markers[index], Ink.RUN + index)
            name = next((text for text in labels[index] if inside.measure(text) <= room), labels[index][-1])
            inside.write(4, row, name, Ink.BOLD if chosen else Ink.TEXT, room)
            inside.write_right(end, row + depth - 1, losses[index])
            inside.write(end + 1, row + depth - 1, verdicts[index], verdict_ink(verdicts[index]))
        if depth * count < inside.height - 1 and inside.height >= 8:
            hint = "a adds a run to race" if count == 1 else "tab selects, x removes"
            inside.write(1, inside.height - 1, hint, Ink.DIM)


def _standing(index: int, session: Session) -> tuple[str, str]:
    run, loss = session.runs[index], "..."
    try:
        loss = brief(session.loss(run), 4)
        verdict = session.verdict(run)
    except (Pending, InputError):
        return loss, ""
    return loss, verdict.name if verdict else ""
