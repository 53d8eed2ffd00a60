"""The runs in the race, each with its loss and its verdict, as many to a row as fit."""

import math
from functools import partial

from gdtui.optim.charts.labels import run_label, short_label
from gdtui.optim.errors import InputError
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import Clickable, Pick, View, verdict_ink

# The columns before a run's name, and those after it: for a loss or a verdict, and for both.
_LEAD, _EITHER, _BOTH = 3, 13, 20
_USUAL_ROWS = 2


class RunsView(View):
    name, title, about, order = "runs", "Runs", "each run's loss and verdict", 22
    is_in_menu = False

    def draw(self, pane: Grid, session: Session) -> None:
        draw_runs(pane.framed(self.title), session)


def rows_for_runs(ruler: Grid, session: Session) -> int:
    """It is the same whichever run is selected, and whatever their losses are."""
    _, abreast = _layout(ruler, session, _USUAL_ROWS)
    return math.ceil(len(session.runs) / abreast)


def _layout(ruler: Grid, session: Session, most_rows: int) -> tuple[list[str], int]:
    """The runs' names, and how many go in a row. For want of room, a name loses what it shares."""
    runs = session.runs
    short = partial(short_label, race=runs)
    for label, after in ((run_label, _BOTH), (short, _BOTH), (short, _EITHER)):
        names = [label(run) for run in runs]
        abreast = ruler.width // (_LEAD + max(map(ruler.measure, names)) + after)
        if abreast * most_rows >= len(runs):
            break
    return names, max(1, abreast)


def draw_runs(area: Grid, session: Session) -> None:
    names, abreast = _layout(area, session, area.height)
    if area.height >= len(names):
        abreast = 1
    room, is_plain = area.width // abreast, not (area.glyphs.has_fine_dots and area.look.palette.has_colour)
    for index, (run, name) in enumerate(zip(session.runs, names, strict=True)):
        entry = area.part(index % abreast * room, index // abreast, room, 1)
        entry.attach(Clickable(partial(_selecting, index)))
        entry.write(0, 0, ">" if index == session.selected and len(names) > 1 else "", Ink.BOLD)
        entry.write(1, 0, str(index + 1), Ink.HEAD + index)
        entry.write(2, 0, area.glyphs.markers[index] if is_plain else "", Ink.RUN + index)
        loss, verdict = standing(run, session)
        end = entry.write(_LEAD + is_plain, 0, name, Ink.RUN + index, room - _LEAD - 2 - len(verdict or loss))
        if not verdict or end + len(f"  {loss} {verdict}") < room:
            end = entry.write(end + 1, 0, f" {loss}")
        entry.write(end + 1, 0, verdict, verdict_ink(verdict))


def _selecting(index: int, column: int, row: int) -> Pick:
    return Pick(select=index)


def standing(run: Run, session: Session) -> tuple[str, str]:
    """A run's loss under the cursor, and its verdict if it has one."""
    loss = "..."
    try:
        loss = "?" if session.hides_move else brief(session.loss(run), 4)
        verdict = session.verdict(run)
    except (Pending, InputError):
        return loss, ""
    name = verdict.name if verdict else ""
    # Beside the loss, a bare "maximum" would read as its name.
    return loss, f"at a {name}" if name in ("maximum", "saddle") else name
