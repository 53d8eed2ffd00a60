"""What the pictures of the landscape share: the shot, the ground and the runs on it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from gdtui.optim.charts.axes import Axis
from gdtui.optim.charts.framing import Framing, race_window
from gdtui.optim.charts.planes import Plane, choose_plane, has_goal, main_plane, settled_step
from gdtui.optim.charts.relief import Relief, find_relief
from gdtui.optim.charts.window import Shot, Window, home_window
from gdtui.optim.linalg import Vector
from gdtui.optim.problems.objective import Objective
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import point
from gdtui.tui.drawing.chart import Canvas, Line
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import FRAMED_AHEAD, Session
from gdtui.tui.views.camera import Aim, Camera
from gdtui.tui.views.view import View

# Where on the canvas a run is, from one step to another, both included.
Placing = Callable[[Run, int, int], tuple[Vector, Vector]]
# A landscape of more rows than this is first drawn from a sample, while the true one is worked out.
_SAMPLE_ROWS = 1000


class SceneryView(View):
    follows_spread: ClassVar[bool] = False  # its plane is always that of the path's main directions

    def __init__(self) -> None:
        super().__init__()
        self.aim = Aim()
        self._framings: dict[tuple[Run, bytes, Window], Framing] = {}

    def camera(self, session: Session) -> Camera:
        return Camera(self.aim, self.shot(session), session)

    def shot(self, session: Session) -> Shot:
        if aimed := self.aim.fixed(session):
            return aimed
        plane, minima = self.plane(session), session.minima_so_far()
        key = plane.key, len(minima), session.run.start.tobytes()
        home = session.ask(
            f"{self.name} home",
            session.problem,
            key,
            lambda _: home_window(session.problem, plane, session.run.start, minima),
            0,
            runs_problem=False,
        )
        framings = self._framings_of(session.runs, plane, home)
        places = list(map(session.place, session.runs))
        # Early on there is little path to frame, so the first of the path ahead stands in.
        ahead = framings[session.selected].last_near_step(min(session.horizon(), FRAMED_AHEAD))
        places[session.selected] = max(places[session.selected], ahead)
        window = race_window(framings, places)
        if session.guess is not None:
            window = window.widened(plane.project(session.guess[None]))
        shot = Shot(plane, window)
        return self.aim.steadied(shot, session, places)

    def _framings_of(self, runs: Sequence[Run], plane: Plane, home: Window) -> list[Framing]:
        """One for each run. Only these are kept for the next frame."""
        old, self._framings = self._framings, {}
        framings = []
        for run in runs:
            key = run, plane.key, home
            self._framings[key] = framing = old.get(key) or Framing(run, plane, home)
            framings.append(framing)
        return framings

    def plane(self, session: Session) -> Plane:
        run, problem, minima = session.run, session.problem, session.minima_so_far()
        pair, place = session.race.chosen_pair, session.place(run)
        if problem.dimension <= 2 or (pair and not self.follows_spread):
            return choose_plane(run, place, pair, minima)
        if self.follows_spread or not has_goal(run.start, minima):
            step, cost = settled_step(run, place), 10 * problem.dimension
            return session.ask(
                "spread", run, step, lambda _: main_plane(run, place), cost, runs_problem=False
            )
        key = run.start.tobytes()
        return session.ask(
            "plane", problem, key, lambda _: choose_plane(run, place, pair, minima), problem.cost
        )

    def relief(
        self, session: Session, shot: Shot, x: Axis, y: Axis, shape: tuple[int, int]
    ) -> tuple[Relief, str]:
        """With a remark, if it is only a sketch."""
        problem, key = session.problem, (shot.plane.key, shot.window, x, y, shape)

        def ask(slot: str, of: Objective, cost: float) -> Relief:
            work = partial(find_relief, of, shot, x, y, shape)
            return session.ask(f"{self.name} {slot}", problem, key, work, cost, "landscape")

        try:
            return ask("landscape", problem, 0 if problem.rows <= _SAMPLE_ROWS else np.inf), ""
        except Pending:
            if not problem.rows:
                raise
        sample = session.ask("sample", problem, (), lambda _: problem.thinned(_SAMPLE_ROWS), 0)
        return ask("sketch", sample, 0), f"sketched from {_SAMPLE_ROWS} rows"

    def draw_paths(self, canvas: Canvas, session: Session, placing: Placing, key: Hashable) -> None:
        """`key` must hold all that `placing` depends on."""
        traces = [self.traces.get((run, key), partial(placing, run), series=False) for run in session.runs]
        if (horizon := session.horizon()) > session.place(session.run):
            canvas.weave([Line(traces[session.selected].layer(canvas.view, horizon).patterns, Ink.FAINT)])
        layers = [
            trace.layer(canvas.view, session.place(run))
            for trace, run in zip(traces, session.runs, strict=True)
        ]
        canvas.weave(canvas.run_lines(layers))

    def mark_runs(self, canvas: Canvas, session: Session, placing: Placing, shot: Shot) -> list[str]:
        """The start, the switches and each run's number. Returns remarks on those that are out of view."""

        def place(run: Run, step: int) -> tuple[float, float]:
            x, y = placing(run, step, step)
            return x[-1], y[-1]

        canvas.marks(*place(session.run, 0), "S", Ink.MARK)
        for index, run in enumerate(session.runs):
            for step in session.switches(run):
                canvas.switch(*place(run, step), index)
        remarks = []
        for index, run in session.selected_first():
            if not canvas.head(*place(run, session.place(run)), index):
                (where,) = shot.plane.project(run.history.w[[session.place(run)]])
                is_undefined = np.isnan(place(run, session.place(run))).any()
                remarks.append(
                    f"{index + 1} is {'undefined' if is_undefined else 'off view'} at {point(where)}"
                )
        return remarks


def write_remarks(cells: Grid, remarks: list[str]) -> None:
    """In the bottom left corner, each whole or not at all."""
    row = cells.height
    for remark in filter(None, remarks):
        lines = cells.wrap(remark, cells.width - 1)
        if row - len(lines) < cells.height * 2 // 3 - 1:
            break
        row -= len(lines)
        for y, line in enumerate(lines, row):
            cells.part(0, y, cells.measure(line) + 1, 1).clear()
            cells.write(0, y, line)
