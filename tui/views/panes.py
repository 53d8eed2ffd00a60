"""The charts, the step and the runs as one picture, for a file or for gdtui plot."""

from contextlib import suppress

from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.registry import Views

_LOWER, _LOWER_ROWS = ("step", "runs"), 10
_LEFT_SHARE = 0.56


def draw_panes(session: Session, views: Views, columns: int, rows: int, look: Look) -> Grid:
    grid = Grid.blank(columns, rows, look)
    grid.write(grid.write(1, 0, session.whereabouts, Ink.BOLD) + 3, 0, session.problem.heading)
    upper = list(dict.fromkeys(session.scene.view))
    lower = [name for name in _LOWER if name not in upper and not session.scene.full]
    top = rows - max(_LOWER_ROWS, _rows_for_verdict(grid, session)) if lower else rows
    for names, area in (
        (upper, grid.part(0, 1, columns, top - 1)),
        (lower, grid.part(0, top, columns, rows)),
    ):
        split = round(columns * _LEFT_SHARE) if len(names) == 2 else columns
        panes = area.part(0, 0, split, rows), area.part(split, 0, columns, rows)
        for name, pane in zip(names, panes, strict=False):
            views[name].show(pane, session)
    return grid


def _rows_for_verdict(grid: Grid, session: Session) -> int:
    with suppress(Pending):
        if verdict := session.verdict(session.run):
            inside = round(grid.width * _LEFT_SHARE) - 4
            return 2 + len(grid.wrap(session.reason(session.run, verdict), inside))
    return 0
