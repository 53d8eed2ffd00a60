"""Each point of the landscape, coloured by where the selected optimizer ends from there."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from gdtui.optim.charts.labels import method_name
from gdtui.optim.charts.planes import Plane, has_goal, plane_towards
from gdtui.optim.charts.window import Shot, home_window
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Matrix, Vector
from gdtui.optim.methods.stages import plan_text
from gdtui.optim.progress import Progress
from gdtui.optim.runs.ensemble import can_run_together
from gdtui.optim.studies.basins import find_ends, pinned
from gdtui.optim.studies.effort import affordable_runs
from gdtui.optim.verdicts.verdict import VERDICTS
from gdtui.optim.wording import point
from gdtui.tui.drawing import shading
from gdtui.tui.drawing.chart import Chart
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.drawing.raster import Viewport
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.basin_colours import Painting, deepest, painted, split_answers
from gdtui.tui.views.camera import Camera
from gdtui.tui.views.path import PathView
from gdtui.tui.views.refining import MapRequest, Refiner
from gdtui.tui.views.view import Offer, Offers, Pick

_MOST_RUNS = 12_000
# A table's own window holds little more than the way from 0 to the minimum, and methods fail further out.
_WIDER_ON_DATA = 3
_MOST_STARS = 16
_WIDE_PANE = 72


class BasinsView(PathView):
    name, title, about, order = "basins", "Basins", "where the optimizer ends, from each start", 9
    is_discreet = False

    def __init__(self) -> None:
        super().__init__()
        self._refiner = Refiner("basins")
        self._painting: Painting | None = None
        self._painted_for: object = None

    def shot(self, session: Session) -> Shot:
        """It holds still, whatever the paths do, since each move means thousands of runs.

        It is stretched to its pane, so that the shares in the key are the same on any screen.
        """
        if aimed := self.aim.fixed(session):
            return aimed
        problem, plane = session.problem, self.plane(session)
        window = home_window(problem, plane, problem.start, session.minima_so_far())
        window = window.zoomed(_WIDER_ON_DATA if problem.model else 1)
        start = session.run.start
        if not window.holds(plane.project(start[None])).all():
            window = home_window(problem, plane, start, session.minima_so_far())
        return Shot(plane, window._replace(is_stretched=True))

    def plane(self, session: Session) -> Plane:
        """The slice through the problem's own start, if it holds this one, so that no pick turns it."""
        problem, minima = session.problem, session.minima_so_far()
        if problem.dimension > 2 and not session.race.chosen_pair and has_goal(problem.start, minima):
            usual = session.ask(
                "usual plane",
                problem,
                (),
                lambda _: plane_towards(minima[0], problem, problem.start),
                problem.cost,
            )
            if usual.holds(session.run.start):
                return usual
        return super().plane(session)

    def heading(self, plane: Plane, session: Session) -> str:
        return f"Where {' then '.join(map(method_name, session.run.steppers))} ends"

    def key_rows(self, pane: Grid) -> int:
        return int(pane.width < _WIDE_PANE)

    def draw_ground(self, chart: Chart, shot: Shot, notes: list[str], session: Session) -> list[str]:
        request = _request(chart.view, shot.plane, session)
        try:
            found = self._refiner.best_so_far(request, session)
        except (Pending, InputError) as reason:
            self._painting = None
            return [str(reason)]
        painting, known = self._painting, session.minima_so_far()
        key = chart.cells.look, len(known)
        if not painting or painting.found is not found or self._painted_for != key:
            painting = painted(found, chart.cells, shot.window.size, known)
            self._painting, self._painted_for = painting, key
        minima = painting.minima
        chart.cells.paste(painting.ground)
        _draw_key(chart, painting.swatches)
        if len(minima) <= _MOST_STARS and session.problem.dimension == 2:  # the map may have found more
            chart.marks([x for x, _ in minima], [y for _, y in minima], chart.cells.glyphs.minimum, Ink.MARK)
        names = shot.plane.names
        about = "from each start" if len(names) == 1 else f"from each start ({names[0]}, {names[1]})"
        choices = [*(f"from each start; {note}" for note in notes if note), about, "from each start"]
        chart.subtitle(*(["updating…"] if found.request.key != request.key else choices))
        chart.pane.attach(Offers("move the start", partial(_offers, painting, session)))
        return []

    def draw_backdrop(self, chart: Chart, shot: Shot, session: Session) -> list[str]:
        return self.draw_ground(chart, shot, [], session)

    def pick(self, chart: Chart, camera: Camera, session: Session, column: int, row: int) -> Pick | None:
        """The very start whose colour is there: of those in the cell, one that has the cell's paper."""
        painting, box = self._painting, chart.cells.box
        if painting is None:
            return None
        x, y = min(max(column - box.x, 0), box.width - 1), min(max(row - box.y, 0), box.height - 1)
        rows = painting.found.standing_for(0, 2 * box.height)[2 * y : 2 * y + 2]
        columns = painting.found.standing_for(1, 2 * box.width)[2 * x : 2 * x + 2]
        places = [(i, j) for i in rows for j in columns]
        place = max(places, key=lambda place: painting.papers[place] == painting.ground.papers[y, x])
        return _run_from(painting.found.answers[place], session)


def _draw_key(chart: Chart, swatches: list[shading.Swatch]) -> None:
    """Every colour gets its name, and its share too if there is room."""
    edge = chart.pane.bottom_edge()
    lines = chart.notes, edge.part(1, 0, edge.width - 2, 1)

    def flow(upper: Grid, lower: Grid, entries: Sequence[shading.Swatch]) -> Sequence[shading.Swatch]:
        """Draws them on two lines, and returns those that fit on neither."""
        return shading.draw_swatches(lower, shading.draw_swatches(upper, entries), pad=True)

    upper_ruler, lower_ruler = (Grid.blank(line.width, line.height, line.look) for line in lines)
    left_out = flow(upper_ruler, lower_ruler, swatches)
    if left_out:  # the share is a name's last word
        swatches = [each._replace(name=each.name.rpartition(" ")[0]) for each in swatches]
    flow(*lines, swatches)


def _request(view: Viewport, plane: Plane, session: Session) -> MapRequest:
    run = session.run
    steps, plan = run.step_limit(session.scene.steps), pinned(run)
    # Newton's runs are short and the edges of its basins intricate, so it gets two starts across each cell.
    in_a_cell = 2 if plan[-1].is_curved else 1
    row_count = 2 * view.rows if len(plane.axes) == 2 else 1
    column_count = in_a_cell * view.columns

    def work(rows: Indices, columns: Indices, progress: Progress) -> Matrix:
        across = _samples(view.x.low, view.x.high, column_count)
        down = _samples(view.y.high, view.y.low, row_count) if len(plane.axes) == 2 else np.zeros(1)
        coordinates = np.column_stack([across[columns], down[rows]])[:, : len(plane.axes)]
        starts = plane.origin + coordinates @ plane.axes
        verdicts, ends = find_ends(run, starts, steps, progress)
        return np.column_stack([list(map(VERDICTS.index, verdicts)), starts, ends])

    subject = run.problem.name, plane.key, view
    key = subject, run.problem, plan, steps, run.tol, run.seed, run.most_passes
    affordable = min(_MOST_RUNS, affordable_runs(run, steps))
    shape = row_count, column_count
    return MapRequest(
        key, subject, shape, affordable, is_whole=False, is_quick=can_run_together(run), work=work
    )


def _samples(first: float, last: float, count: int) -> Vector:
    """The middles of so many stretches, rounded so that a start is short to type."""
    width = (last - first) / count
    places = 1 - math.floor(math.log10(abs(width)))
    return np.array([round(first + (i + 0.5) * width, places) for i in range(count)])


def _run_from(answer: Vector, session: Session) -> Pick:
    """The run that the map made, at its end."""
    run, scene = session.run, session.scene
    _, start, _ = split_answers(answer)
    optimizers = list(scene.optimizer)
    plan = pinned(run)
    if plan != run.plan:
        optimizers[session.selected] = plan_text(plan)
    settings = {"optimizer": tuple(optimizers), "at": run.step_limit(scene.steps)}
    return Pick(start=tuple(start.tolist()), settings=settings)


def _offers(painting: Painting, session: Session) -> list[Offer]:
    """A start for each entry of the key, and for each minimum's colour, from the midst of its ground."""
    _, starts, ends = split_answers(painting.found.answers)
    offers = []
    for name, chosen in painting.kinds.items():
        for paper in sorted(set(painting.papers[chosen].tolist()) - {Paper.PLAIN}):
            place = deepest(chosen & (painting.papers == paper))
            detail = f"from {point(starts[place])} to {point(ends[place])}"
            offers.append(Offer(name, detail, _run_from(painting.found.answers[place], session)))
    return offers
