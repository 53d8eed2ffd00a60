"""The path of each run over the landscape of the loss."""

from contextlib import suppress
from functools import partial

import numpy as np

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed
from gdtui.optim.wording import point
from gdtui.tui.drawing import landscape
from gdtui.tui.drawing.axes import linear, round_up, tight
from gdtui.tui.drawing.chart import Chart, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.trace import Extent
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.camera import Aim, Camera
from gdtui.tui.views.overlays import draw_overlays
from gdtui.tui.views.planes import Plane, Window
from gdtui.tui.views.view import Clickable, Pick, View

# A landscape of more rows than this is first drawn from a sample, while the true one is worked out.
_SAMPLE_ROWS = 1000


class PathView(View):
    name, title, about, order = "path", "Path", "the iterates on the landscape of the loss", 0

    def __init__(self) -> None:
        super().__init__()
        self.aim = Aim()
        self._shading: tuple[Matrix, Grid] | None = None

    def plane(self, session: Session) -> Plane:
        problem, pair = session.problem, session.race.pair
        axes = (np.arange(problem.dimension) == np.array(pair)[:, None]).astype(float)
        names = [problem.weights[i] for i in pair]
        if problem.dimension <= 2:
            title = f"Path: {names[0]}" if len(pair) == 1 else f"Path: {names[1]} against {names[0]}"
            return Plane.through(problem.start, axes, title)
        minima = session.minima_so_far()
        anchor, where = (minima[0], "minimum") if minima else (session.run.start, "start")
        notes = (f"other weights as at the {where}", f"through the {where}", f"at the {where}")
        return Plane.through(anchor, axes, f"Slice: {names[1]} against {names[0]}", notes)

    def window(self, plane: Plane, session: Session) -> Window:
        problem, start = session.problem, session.run.start
        if problem.window is not None:
            corners = problem.window
            return Window.around(
                plane.project(np.vstack([corners, start + (start - corners.mean(axis=0)) / 10])), 1, 0
            )
        minima = session.minima_so_far()
        points = plane.project(np.array([start, *minima]))
        if problem.model:
            reach = problem.reach(start)
            if minima:
                return Window.around(points, 1.7, reach / 2)
            # With no minimum the weights grow for ever, and the window follows in jumps.
            ends = plane.project(np.array([run.history.w[session.place(run)] for run in session.runs]))
            furthest = np.abs(ends - points[0]).max(initial=4 * reach, where=np.abs(ends) < 1e6)
            return Window.around(points, 1, round_up(1.1 * furthest))
        if minima and np.ptp(points, axis=0).any():
            return Window.around(
                points, 2.5 if len(minima) == 1 else 1.5, float(np.ptp(points, axis=0).max()) / 2
            )
        return Window.around(points, 1, 2 * max(1.0, float(np.abs(points).max())))

    def draw(self, pane: Grid, session: Session) -> None:
        plane = self.plane(session)
        home, flat = self.window(plane, session), len(plane.axes) == 2
        window = self.aim.over(session.problem, plane) or home
        chart = Chart(pane, plane.title, window.axes) if flat else self._curve(pane, plane, window, session)
        camera = Camera(self.aim, plane, home, chart, session)
        pane.attach(camera)
        chart.canvas.attach(Clickable(lambda column, row: Pick(start=camera.clicked_start(column, row))))
        remarks = [self._shade(chart, plane, session)] if flat else []

        def between(run: Run, first: int, last: int) -> tuple[Vector, Vector]:
            if flat:
                found = plane.project(run.history.w[first : last + 1])
                return found[:, 0], found[:, 1]
            steps = np.union1d(surveyed(run, first, last), last)
            return run.history.w[steps, 0], run.measured(steps).loss

        def place(run: Run, step: int) -> tuple[float, float]:
            x, y = between(run, step, step)
            return x[-1], y[-1]

        for index, run in session.in_drawing_order():
            trace = self.traces.get((run, plane.key), partial(between, run), series=False)
            chart.trace(trace, session.place(run), index)
        if flat and session.scene.show:
            with suppress(Pending):
                remarks.append(draw_overlays(chart, plane, session))
        for w, loss in zip(session.minima_so_far(), session.minimum_losses_so_far(), strict=False):
            spot = plane.axes @ w
            chart.marks(spot[0], spot[1] if flat else loss, pane.glyphs.minimum, Ink.MARK)
        chart.marks(*place(session.run, 0), "S", Ink.MARK)
        for index, run in session.in_drawing_order():
            for step in session.switches(run):
                chart.switch(*place(run, step), index)
        for index, run in session.in_drawing_order():
            x, y = place(run, session.place(run))
            if not chart.head(x, y, index):
                remarks.append(f"{index + 1} is off view at {point([x, y][: len(plane.axes)])}")
        chart.subtitle(*plane.notes)
        for row, remark in enumerate([*filter(None, remarks)][::-1][: 1 + chart.view.rows // 6], 1):
            chart.canvas.write(0, chart.view.rows - row, f"{remark} ", Ink.MARK)

    def _curve(self, pane: Grid, plane: Plane, window: Window, session: Session) -> Chart:
        """With one weight, the graph of the loss."""
        problem, x = session.problem, tight(window.x - window.across, window.x + window.across)
        xs = np.linspace(x.low, x.high, 161)
        losses = session.ask("curve", problem, x, lambda _: problem.losses(xs[:, None]), 50 * problem.cost)
        low, high, _ = Extent.of(losses)
        if np.isfinite(losses).any():  # a pole must not flatten the rest
            lower, upper = np.percentile(losses[np.isfinite(losses)], [15, 85])
            low, high = max(low, lower - 3 * (upper - lower)), min(high, upper + 3 * (upper - lower))
        chart = Chart(pane, plane.title, fixed(x, linear(low, high)))
        undefined = np.isnan(losses[np.linspace(0, 160, chart.view.columns).round().astype(int)])
        chart.canvas.chars[:, undefined] = ord(pane.glyphs.spell("░"))
        chart.canvas.inks[:, undefined] = Ink.FRAME
        graph = self.traces.get((problem, x), lambda a, b: (xs, losses))
        chart.lay(graph.layer(chart.view, 0).patterns, Ink.CONTOUR)
        return chart

    def _shade(self, chart: Chart, plane: Plane, session: Session) -> str:
        problem, view = session.problem, chart.view

        def heights(slot: str, of: Objective, cost: float) -> Matrix:
            def work(progress: Progress) -> Matrix:
                coarse = bool(problem.rows) or problem.cost > 30
                return landscape.heights(of.plane(plane.origin, plane.axes), view, coarse, progress)

            return session.ask(f"{self.name} {slot}", problem, (plane.key, view), work, cost, "landscape")

        remark = ""
        try:
            values = heights("landscape", problem, 0 if problem.rows <= _SAMPLE_ROWS else np.inf)
        except Pending:
            if not problem.rows:
                return "the landscape is on its way"
            sample = session.ask("sample", problem, (), lambda _: problem.thinned(_SAMPLE_ROWS), 0)
            values, remark = heights("sketch", sample, 0), f"sketched from {_SAMPLE_ROWS} rows"
        if (
            not self._shading
            or self._shading[0] is not values
            or self._shading[1].glyphs != chart.canvas.glyphs
        ):
            self._shading = values, landscape.shaded(values, chart.canvas.glyphs)
        chart.canvas.paste(self._shading[1])
        return remark or ("░ undefined" if np.isnan(values).any() else "")
