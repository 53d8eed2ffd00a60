"""The table of the runs in the race."""

from functools import partial
from typing import NamedTuple

from gdtui.optim.charts.labels import run_label, short_label
from gdtui.optim.errors import InputError
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid, first_shown
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import Clickable, Pick, View, verdict_ink

_NAME_COLUMN = 4
_LOSS_COLUMNS = 7  # at least, so that a row does not wrap and unwrap as its loss changes


class _Row(NamedTuple):
    run: int
    name: str  # or the part of it that is on this row
    is_first: bool
    loss: str = ""
    verdict: str = ""


class RunsView(View):
    name, title, about, order = "runs", "Runs", "each run's loss and verdict", 22
    is_in_menu = False

    def rows_needed(self, ruler: Grid, session: Session) -> int:
        return 2 + len(_rows(ruler, session))

    def draw(self, pane: Grid, session: Session) -> None:
        pane.framed(self.title)
        inside = pane.part(1, 1, pane.width - 3, pane.height - 2)
        rows, count = _rows(pane, session), len(session.runs)
        pane.write_right(pane.width - 1, 0, " loss ", Ink.DIM)
        chosen = max(place for place, row in enumerate(rows) if row.run == session.selected)
        shown = rows[first_shown(len(rows), chosen, inside.height) :][: inside.height]
        for y, row in enumerate(shown):
            is_chosen = row.run == session.selected
            if row.is_first:
                inside.write(0, y, ">" if is_chosen and count > 1 else " ", Ink.BOLD)
                inside.write(1, y, str(row.run + 1), Ink.HEAD + row.run)
                if not (pane.glyphs.has_fine_dots and pane.look.palette.has_colour):
                    inside.write(2, y, pane.glyphs.markers[row.run], Ink.RUN + row.run)
            inside.write(_NAME_COLUMN, y, row.name, Ink.RUN + row.run)
            end = inside.write_right(inside.width, y, row.loss)
            inside.write_right(end - 1, y, row.verdict, verdict_ink(row.verdict))
        inside.part(0, 0, inside.width, len(shown)).attach(
            Clickable(lambda _, y: Pick(select=shown[y - inside.box.y].run))
        )
        hints = (
            ["a add  B branch", "a add"] if count == 1 else ["a add  B branch  x remove", "a add  x remove"]
        )
        if len(shown) < len(rows):
            hints = [f"{count} runs; 1 to {count} select"]
        hint = next((text for text in hints if len(text) + 4 <= pane.width), "")
        if hint:
            pane.write_right(pane.width - 1, pane.height - 1, f" {hint} ", Ink.DIM)


def draw_strip(line: Grid, session: Session, has_focus: bool) -> None:
    """The runs in one line, where a pane would take too many rows."""
    standings = [_standing(index, session) for index in range(len(session.runs))]
    room = (line.width - len(" Runs ")) // len(standings)
    x = line.write(0, 0, " Runs ", Ink.CHOSEN if has_focus else Ink.DIM)
    for index, (run, (loss, verdict)) in enumerate(zip(session.runs, standings, strict=True)):
        ending = f" loss {loss}" + (f" {verdict}" if verdict else "")
        names = [run_label(run), short_label(run, session.runs)]
        name = next((each for each in names if line.measure(each + ending) + 4 <= room), names[-1])
        part = line.part(x + index * room, 0, room, 1)
        part.attach(Clickable(partial(_selecting, index)))
        part.write(0, 0, ">" if index == session.selected and len(standings) > 1 else "", Ink.BOLD)
        part.write(1, 0, str(index + 1), Ink.HEAD + index)
        ending = ending if part.measure(name + ending) + 4 <= room else f" {verdict or loss}"
        end = part.write(3, 0, name, Ink.RUN + index, max(4, room - 4 - len(ending)))
        part.write(end, 0, ending, verdict_ink(verdict) if verdict else Ink.TEXT)


def _selecting(index: int, column: int, row: int) -> Pick:
    return Pick(select=index)


def _rows(ruler: Grid, session: Session) -> list[_Row]:
    """A name is never cut. It loses what it shares with its likes, and then runs on to further rows."""
    standings = [_standing(index, session) for index in range(len(session.runs))]
    full_room = ruler.width - 3 - _NAME_COLUMN
    rows = []
    for index, (run, standing) in enumerate(zip(session.runs, standings, strict=True)):
        label, (loss, verdict) = run_label(run), standing
        room = full_room - 1 - max(_LOSS_COLUMNS, len(loss)) - (len(verdict) + 1 if verdict else 0)
        if ruler.measure(label) > 2 * full_room or (ruler.measure(label) > room and len(standings) > 3):
            label = short_label(run, session.runs)
        lines = list(ruler.wrap(label, full_room))
        if ruler.measure(lines[-1]) > room:
            lines.append("")
        rows += [_Row(index, line, not place) for place, line in enumerate(lines[:-1])]
        rows.append(_Row(index, lines[-1], len(lines) == 1, *standing))
    return rows


def _standing(index: int, session: Session) -> tuple[str, str]:
    run, loss = session.runs[index], "..."
    try:
        loss = "?" if session.hides_move else brief(session.loss(run), 4)
        verdict = session.verdict(run)
    except (Pending, InputError):
        return loss, ""
    name = verdict.name if verdict else ""
    # Beside the loss, a bare "maximum" would read as its name.
    return loss, f"at a {name}" if name in ("maximum", "saddle") else name
