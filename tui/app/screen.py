"""Lays out the whole screen."""

from collections.abc import Sequence

from gdtui.tui.app import sidebar
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.lesson_pane import draw_lesson, lesson_height
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink

_SMALLEST = (60, 18)
# From this size on there is room for a column beside the panes.
_ROOMY = (110, 28)
# From this many rows on there is room for a lesson above them.
_TALL = 31


def draw_screen(desk: Desk, footer: Sequence[tuple[str, str]]) -> Grid:
    """`footer` holds keys and what they do, the most needed first."""
    (columns, rows), (least_columns, least_rows) = desk.size, _SMALLEST
    if columns < least_columns or rows < least_rows:
        grid = Grid.blank(columns, rows, desk.look.glyphs)
        grid.paragraph(0, f"Window too small: gdtui needs {least_columns}×{least_rows}. Your runs are safe.")
        return grid
    grid = draw_scene(desk)
    _draw_footer(grid.part(0, rows - 1, columns, 1), footer)
    if desk.dialog:
        desk.dialog.draw(grid.part(0, 1, columns, rows - 1))
    elif desk.message:
        lines = grid.wrap(desk.message, columns - 2)[:4]
        area = grid.part(0, rows - 1 - len(lines), columns, len(lines))
        area.clear()
        for row, line in enumerate(lines):
            area.write(1, row, line, Ink.BAD if desk.is_error else Ink.KEY)
    return grid


def draw_scene(desk: Desk) -> Grid:
    """The screen without its footer, messages and dialogs."""
    (columns, rows), session, study = desk.size, desk.session, desk.study
    grid = Grid.blank(columns, rows, desk.look.glyphs)
    body, views = grid.part(0, 1, columns, rows - 2), session.scene.view
    if study and body.height >= _TALL:
        top = min(lesson_height(study.page, body, roomy=True), body.height - 22)
        # A page asks for the step as a view for the sake of small screens. Here it has a pane of its own.
        spare = "loss" if "path" in views else "path"
        names = [spare if name == "step" else name for name in views]
        desk.panes.draw_all(body.part(0, top, columns, body.height - top), session, names)
        draw_lesson(body.part(0, 0, columns, top), study, session, roomy=True)
    elif study:  # the lesson takes the step pane's place, and a page can ask for that as a view
        split = columns - 31
        low = max(
            lesson_height(study.page, body.part(0, 0, split, 1), roomy=False), 2 * len(session.runs) + 2
        )
        top = max(body.height - low, body.height // 2)
        low = body.height - top
        desk.panes.draw(
            body.part(0, 0, columns, top), None, body.part(split, top, columns, low), session, views
        )
        draw_lesson(body.part(0, top, split, low), study, session, roomy=False)
    else:
        side = sidebar.WIDTH if columns >= _ROOMY[0] and rows >= _ROOMY[1] else 0
        desk.panes.draw_all(body.part(side, 0, columns, body.height), session, views)
        if side:
            sidebar.draw_sidebar(body.part(0, 0, side, body.height), desk)
    _draw_header(grid, desk)
    return grid


def _draw_header(grid: Grid, desk: Desk) -> None:
    session = desk.session
    if jobs := session.jobs.running:
        job = next((job for job in jobs if job.label), jobs[0])
        status = f"{job.label or 'working'}{f' {job.share:.0%}' * (job.share > 0)}, esc cancels"
    else:
        status = "ended" if session.at_end else "paused"
    end = grid.write_right(
        grid.width - 1,
        0,
        f"playing {desk.speed}/s" if desk.playing else status,
        Ink.KEY if jobs or desk.playing else Ink.DIM,
    )
    x = max(12, grid.write(1, 0, f"step {session.step}", Ink.BOLD) + 2)
    problem, room = session.problem, end - x - 2
    if problem.title:  # a long name gives way, so that the loss in use stays in view
        x = grid.write(
            x,
            0,
            problem.title.rpartition("/")[2],
            Ink.BOLD,
            max(12, room - grid.measure(problem.description) - 2),
        )
        x = grid.write(x, 0, ": ")
    grid.write(x, 0, problem.description, Ink.TEXT, end - x - 2)


def _draw_footer(line: Grid, entries: Sequence[tuple[str, str]]) -> None:
    """Help and quit always show, at the end, after as many of the others as fit."""
    *others, help_entry, quit_entry = entries
    room = line.width + 1
    fitting = []
    for entry in (help_entry, quit_entry, *others):
        room -= line.measure(" ".join(entry)) + 2
        fitting += [entry] * (room >= 0)
    x = 1
    for key, label in [*fitting[2:], *fitting[:2]]:
        x = line.write(line.write(x, 0, key, Ink.KEY) + 1, 0, label, Ink.DIM) + 2
