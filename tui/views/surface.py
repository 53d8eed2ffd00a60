"""The landscape in three dimensions, with the runs on it."""

import numpy as np

from gdtui.optim.charts.window import stretch_note
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.runs.run import Run
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.chart import Canvas, TooSmall
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.drawing.solid import Angle, Solid
from gdtui.tui.state.session import Session
from gdtui.tui.views.scenery import SceneryView, write_remarks
from gdtui.tui.views.view import NotHere

_SAMPLES = (96, 96)
# A place this near the middle of the picture is on neither side. The block reaches 1 each way along y.
_CENTRAL = 0.2


class SurfaceView(SceneryView):
    name, title, about, order = "surface", "Surface", "the same landscape in 3-D; h j k l turn it", 1
    has_tab = True

    def __init__(self) -> None:
        super().__init__()
        self.angle = Angle()
        self._solid: tuple[object, Solid] | None = None

    def turn(self, right: int, up: int) -> None:
        """By so many notches to the right, and upwards."""
        self.angle = self.angle.moved(right, up)

    def draw(self, pane: Grid, session: Session) -> None:
        plane, window = shot = self.shot(session)
        if len(plane.axes) < 2:
            raise NotHere("With one weight, the path view already shows the loss as a height.")
        cells = pane.framed(self.title)
        if cells.height < 3 or cells.width < 10:
            raise TooSmall
        length = window.shape
        x, y = window.axes(length, 1)
        relief, remark = self.relief(session, shot, x, y, _SAMPLES)
        key = session.problem, plane.key, window, remark, self.angle, cells.box, pane.look
        if not self._solid or self._solid[0] != key:
            self._solid = key, Solid(relief, length, self.angle, cells.width, cells.height, pane.look)
        _, solid = self._solid
        cells.paste(solid.picture)
        canvas = Canvas(cells, solid.x, solid.y)

        def on_top(points: Matrix) -> tuple[Vector, Vector]:
            places = plane.project(points)
            return solid.on_top(2 * x.shares(places[:, 0]) - 1, 2 * y.shares(places[:, 1]) - 1)

        def placing(run: Run, first: int, last: int) -> tuple[Vector, Vector]:
            return on_top(run.history.w[first : last + 1])

        _name_the_sides(canvas, solid, plane.names)
        self.draw_paths(canvas, session, placing, solid)
        for w in session.minima_so_far():
            if plane.holds(w) and window.holds(plane.project(w[None]))[0]:
                canvas.marks(*on_top(w[None]), pane.glyphs.minimum, Ink.MARK)
        write_remarks(cells, [remark, *self.mark_runs(canvas, session, placing, shot)])
        stretch = stretch_note(plane, x, y, length, 1)
        said = ", ".join(filter(None, [stretch, "a slice" if plane.notes else ""]))
        pane.subtitle(self.title, [", ".join(filter(None, [said, "height: loss, compressed"])), said])
        shading.draw_key(pane.bottom_edge(), "loss", Paper.BAND, relief.levels.tolist())


def _name_the_sides(canvas: Canvas, solid: Solid, names: tuple[str, ...]) -> None:
    """Each axis is named below the nearer of its two edges, with the way in which it grows."""
    sides, middle = np.array([-1.0, 1.0]), np.zeros(2)
    for name, edges, onward in zip(names, [(middle, sides), (sides, middle)], [(1, 0), (0, 1)], strict=True):
        across, up = solid.on_floor(*edges)
        near = int(up.argmin())
        heading, _ = solid.on_floor(*np.array(onward, float)[:, None])
        if abs(heading[0]) < _CENTRAL:  # it runs straight away from the eye
            continue
        text = f"{name} ▸" if heading[0] > 0 else f"◂ {name}"
        column, row, _ = canvas.view.nearest_cell(across[near], up[near])
        size = canvas.cells.measure(text)
        if across[near] < -_CENTRAL:
            begin = column - size
        elif across[near] > _CENTRAL:
            begin = column + 1
        else:
            begin = column - size // 2
        spot = canvas.cells.part(
            max(0, min(begin, canvas.view.columns - size)), min(row + 1, canvas.view.rows - 1), size, 1
        )
        spot.clear()
        spot.write(0, 0, text, Ink.DIM)
