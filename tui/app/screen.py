"""Lays out the whole screen."""

from collections.abc import Sequence
from functools import partial

from gdtui.tui.app import sidebar, sliders
from gdtui.tui.app.desk import Desk, Focus
from gdtui.tui.app.dialogs import Dialog, Place, Wheel
from gdtui.tui.app.footer import draw_footer
from gdtui.tui.app.lesson_pane import draw_lesson, lesson_height, lesson_title, rows_short
from gdtui.tui.app.sliders import Slider
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.lessons.progress import Study
from gdtui.tui.views.runs import draw_strip

_SMALLEST = (60, 18)
# From this size on there is room for a column beside the panes.
_ROOMY = (110, 28)
# From this many rows on there is room for a lesson above them.
_TALL = 30
_CHART_BESIDE_A_LESSON, _LENT_TO_A_REPLY = 10, 2  # rows
_PANES_BELOW_A_LESSON = 21  # rows that the charts, the step and the runs always keep

Placed = dict[Focus, Grid]  # where the panes that can have the focus are


def draw_screen(desk: Desk) -> Grid:
    (columns, rows), (least_columns, least_rows) = desk.size, _SMALLEST
    grid = Grid.blank(columns, rows, desk.look)
    if columns < least_columns or rows < least_rows:
        grid.paragraph(0, f"Window too small: gdtui needs {least_columns}×{least_rows}. Your runs are safe.")
        return grid
    found = sliders.sliders(desk)
    placed = draw_scene(grid, desk, found)
    draw_footer(grid.part(0, rows - 1, columns, 1), desk, found[sliders.chosen(desk, found)].label)
    if desk.dialog and desk.dialog.place is Place.OVER:
        pane = next((pane for focus, pane in placed.items() if focus.value == desk.dialog.unfolds), None)
        desk.dialog.draw(grid.part(0, 1, columns, rows - 1), pane.box if pane else None)
    elif desk.message:
        _draw_message(grid, desk)
    return grid


def _draw_message(grid: Grid, desk: Desk) -> None:
    lines = grid.wrap(desk.message, grid.width - 2)[: grid.height - 2]
    # In a lesson it takes the footer's place, so as not to cover the page.
    bottom = grid.height if desk.study else grid.height - 1
    area = grid.part(0, bottom - len(lines), grid.width, len(lines))
    area.clear()
    for row, line in enumerate(lines):
        area.write(1, row, line, Ink.BAD if desk.is_error else Ink.KEY)


def draw_scene(grid: Grid, desk: Desk, found: Sequence[Slider]) -> Placed:
    """The screen without its footer, messages and dialogs."""
    columns, rows = grid.width, grid.height
    session, views = desk.session, desk.scene.view
    _draw_header(grid, desk)
    if desk.dialog and desk.dialog.place is Place.BELOW:
        _draw_prediction(grid.part(0, 1, columns, rows - 2), desk, desk.dialog)
        return {}
    if not desk.study and columns >= _ROOMY[0] and rows >= _ROOMY[1]:
        body = grid.part(sidebar.WIDTH, 1, columns, rows - 2)
        panes = desk.panes.draw_all(body, session, views, sidebar.settings_height(found))
        low = body.height - panes[views[0]].height
        placed = sidebar.draw_sidebar(grid.part(0, 1, sidebar.WIDTH, body.height), desk, found, low)
    else:
        sidebar.draw_folded(grid.part(0, 1, columns, 1), desk, found)
        body, placed = grid.part(0, 2, columns, rows - 3), {}
        if desk.study:
            placed[Focus.LESSON], panes = _draw_with_lesson(body, desk, desk.study)
        else:
            panes = desk.panes.draw_all(body, session, views)
    if "runs" in panes:
        placed[Focus.RUNS] = panes["runs"]
    if "history" in panes:
        panes["history"].attach(Wheel(lambda by: session.go_to(session.step + by)))
    if desk.focus in placed and not desk.dialog:
        is_lesson = desk.focus is Focus.LESSON
        placed[desk.focus].highlight(
            lesson_title(desk.study) if desk.study and is_lesson else desk.focus.value
        )
    return placed


def _draw_prediction(body: Grid, desk: Desk, dialog: Dialog) -> None:
    """The path, for the guess to be drawn on, and no view that would give the move away."""
    others = [name for name in desk.scene.view if name != "path" and desk.panes.view(name).is_discreet]
    views = ["path", *others[:1]]
    top = max(0, body.height - 2 - dialog.height(body.part(0, 0, body.width - 4, 1)))
    desk.panes.draw_row(
        body.part(0, 0, body.width, top), desk.session, views, desk.panes.split(body.width, views)
    )
    dialog.draw_below(body.part(0, top, body.width, body.height))


def _draw_with_lesson(body: Grid, desk: Desk, study: Study) -> tuple[Grid, dict[str, Grid]]:
    """Returns the lesson's pane, and each view's."""
    session, views, is_roomy = desk.session, desk.scene.view, body.height >= _TALL
    if is_roomy:
        top = min(lesson_height(study, body, is_roomy), body.height - _PANES_BELOW_A_LESSON)
        # A page asks for the step as a view for the sake of small screens. Here it has a pane of its own.
        spare = "loss" if "path" in views else "path"
        names = [spare if name == "step" else name for name in views]
        panes = desk.panes.draw_all(body.part(0, top, body.width, body.height - top), session, names)
        pane = body.part(0, 0, body.width, top)
    else:  # the lesson takes the step pane's place, and a page can ask for that as a view
        top = max(
            body.height - 1 - lesson_height(study, body, is_roomy),
            min(_CHART_BESIDE_A_LESSON, body.height // 2),
        )
        top -= min(_LENT_TO_A_REPLY, rows_short(study, desk, body.part(0, top + 1, body.width, body.height)))
        panes = desk.panes.draw_row(
            body.part(0, 0, body.width, top), session, views, desk.panes.split(body.width, views)
        )
        draw_strip(body.part(0, top, body.width, 1), session, desk.focus is Focus.RUNS)
        pane = body.part(0, top + 1, body.width, body.height)
    scroll = draw_lesson(pane, desk, study)
    pane.attach(Wheel(partial(study.scroll_by, scroll)))
    return pane, panes


def _draw_header(grid: Grid, desk: Desk) -> None:
    session = desk.session
    if jobs := session.jobs.running:
        job = next((job for job in jobs if job.label), jobs[0])
        progress = f" {job.share:.0%}" if job.share > 0 else ""
        status = f"{job.label or 'working'}{progress}, esc cancels"
    else:
        status = "ended" if session.at_end else "paused"
    end = grid.write_right(
        grid.width - 1,
        0,
        f"playing {desk.speed}/s" if desk.playing else status,
        Ink.KEY if jobs or desk.playing else Ink.DIM,
    )
    x = max(12, grid.write(1, 0, session.whereabouts, Ink.BOLD) + 2)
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
