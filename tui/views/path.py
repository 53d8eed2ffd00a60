"""The path of each run over the landscape of the loss, seen from above."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from gdtui.optim.charts.axes import Axis
from gdtui.optim.charts.planes import Plane
from gdtui.optim.charts.relief import Relief, find_graph
from gdtui.optim.charts.window import Shot, stretch_note
from gdtui.optim.linalg import Vector
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed
from gdtui.optim.wording import point
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.chart import Chart, Line, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.camera import Camera
from gdtui.tui.views.overlays import draw_overlays
from gdtui.tui.views.scenery import SceneryView, write_remarks
from gdtui.tui.views.view import Clickable, Pick

_ROOM_FOR_A_SUBTITLE = 42


class _Ground(NamedTuple):
    relief: Relief
    picture: Grid


class PathView(SceneryView):
    name, title, about, order = "path", "Path", "the iterates on the landscape of the loss", 0
    is_discreet = has_tab = True

    def __init__(self) -> None:
        super().__init__()
        self._ground: _Ground | None = None  # the last that was painted

    def draw(self, pane: Grid, session: Session) -> None:
        plane, _ = shot = self.shot(session)
        is_map = len(plane.axes) == 2
        chart, remarks = self._map(pane, shot, session) if is_map else self._graph(pane, shot, session)
        camera = Camera(self.aim, shot, session)
        chart.cells.attach(Clickable(partial(self.pick, chart, camera, session), drags=True))

        def placing(run: Run, first: int, last: int) -> tuple[Vector, Vector]:
            if is_map:
                found = plane.project(run.history.w[first : last + 1])
                return found[:, 0], found[:, 1]
            steps = np.union1d(surveyed(run, first, last), last)
            return run.history.w[steps, 0], run.measured(steps).loss

        self.draw_paths(chart, session, placing, plane.key)
        if is_map and session.scene.show and not session.hides_clues:
            with suppress(Pending):
                remarks.append(draw_overlays(chart, plane, session))
        if not session.hides_clues:
            _mark_minima(chart, plane, session)
        if session.guess is not None:
            remarks.append(_mark_guess(chart, plane, session.guess, session))
        write_remarks(chart.cells, remarks + self.mark_runs(chart, session, placing, shot))

    def heading(self, plane: Plane, session: Session) -> str:
        return plane.title

    def key_rows(self, pane: Grid) -> int:
        """How many rows the key of the ground needs, besides the pane's bottom edge."""
        return 0

    def pick(self, chart: Chart, camera: Camera, session: Session, column: int, row: int) -> Pick | None:
        return Pick(start=camera.start_at(*chart.value_at(column, row)))

    def draw_ground(self, chart: Chart, shot: Shot, notes: list[str], session: Session) -> list[str]:
        """With its key, and the first of `notes` that fits. Returns remarks."""
        pane, (x, y, columns, rows) = chart.pane, chart.view
        has_star = session.minima_so_far() and not session.hides_clues
        legend = f"S start  {pane.glyphs.minimum} minimum" if has_star else "S start"
        chart.subtitle(*(notes if any(notes) else [legend]))
        try:
            relief, remark = self.relief(session, shot, x, y, (2 * rows, 2 * columns))
        except Pending:
            return ["the landscape is on its way"]
        ground = self._ground
        if not ground or ground.relief is not relief or ground.picture.look != pane.look:
            self._ground = ground = _Ground(relief, shading.landscape(relief, pane.look))
        chart.cells.paste(ground.picture)
        shading.draw_key(pane.bottom_edge(), "loss", Paper.BAND, relief.levels.tolist())
        return [remark, _undefined_remark(relief.heights)]

    def draw_backdrop(self, chart: Chart, shot: Shot, session: Session) -> list[str]:
        """Behind the graph of one weight. Returns remarks."""
        return []

    def _map(self, pane: Grid, shot: Shot, session: Session) -> tuple[Chart, list[str]]:
        plane, window = shot

        def fit(columns: int, rows: int) -> tuple[Axis, Axis]:
            return window.axes(columns, 2 * rows)  # a cell is twice as tall as it is wide

        title = self.heading(plane, session)
        if pane.width < _ROOM_FOR_A_SUBTITLE:
            title = title.removeprefix("Path: ")
        chart = Chart(pane, title, fit, notes=self.key_rows(pane))
        x, y, columns, rows = chart.view
        stretch = stretch_note(plane, x, y, columns, 2 * rows)
        notes = [", ".join(filter(None, [stretch, note])) for note in (*plane.notes, "")]
        remarks = self.draw_ground(chart, shot, notes, session)
        return chart, remarks if stretch in chart.said else [stretch, *remarks]

    def _graph(self, pane: Grid, shot: Shot, session: Session) -> tuple[Chart, list[str]]:
        """With one weight, the graph of the loss."""
        problem, (x, _) = session.problem, shot.window.axes(1, 1)
        graph = session.ask("graph", problem, x, lambda _: find_graph(problem, x), 50 * problem.cost)
        chart = Chart(pane, self.heading(shot.plane, session), fixed(x, graph.y), notes=self.key_rows(pane))
        remarks = self.draw_backdrop(chart, shot, session)
        samples = np.linspace(0, len(graph.losses) - 1, chart.view.columns).round().astype(int)
        undefined = np.isnan(graph.losses[samples])
        chart.cells.chars[:, undefined], chart.cells.inks[:, undefined] = ord(shading.UNDEFINED), Ink.FRAME
        trace = self.traces.get((problem, x), lambda first, last: (graph.weights, graph.losses))
        chart.weave([Line(trace.layer(chart.view, 0).patterns, Ink.TEXT)])
        return chart, [*remarks, _undefined_remark(graph.losses)]


class DirectionsView(PathView):
    name, title, about = "directions", "Main directions", "the path in the plane where it spreads most"
    order, is_in_menu, has_tab = 20, False, False
    follows_spread = True


def _undefined_remark(losses: Vector) -> str:
    return f"{shading.UNDEFINED * 3} undefined" if np.isnan(losses).any() else ""


def _mark_guess(chart: Chart, plane: Plane, guess: Vector, session: Session) -> str:
    """Returns a remark if it is out of view."""
    x, y = (plane.axes @ guess)[[0, -1]]
    if len(plane.axes) == 1:
        problem = session.problem
        with suppress(Pending):
            y = session.ask("guess", problem, x, lambda _: problem.loss_at(guess), problem.cost)
    if chart.marks(x, y, "?", Ink.CHOSEN):
        return "? is your guess"
    return f"your guess is off view at {point(plane.axes @ guess)}"


def _mark_minima(chart: Chart, plane: Plane, session: Session) -> None:
    """If none is in view, the best one gets a pointer at the edge."""
    star = chart.cells.glyphs.minimum
    spots = plane.spots(session.minima_so_far(), session.minimum_losses_so_far())
    if not spots or chart.marks([x for x, _ in spots], [y for _, y in spots], star, Ink.MARK):
        return
    (x, y), view = spots[0], chart.view
    column, row, _ = view.nearest_cell(x, y)
    if y < view.y.low:
        text = f"{star} is below"
    elif y > view.y.high:
        text = f"{star} is above"
    elif x < view.x.low:
        text = f"{star} further left"
    else:
        text = f"{star} further right"
    chart.cells.write(min(column, view.columns - len(text)), row, text, Ink.MARK)
