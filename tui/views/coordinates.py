"""Each weight of the selected run, and the rate that it moves at, against t."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.charts.axes import counting, linear, logarithmic
from gdtui.optim.charts.scales import Extent
from gdtui.optim.linalg import Vector
from gdtui.optim.progress import Progress
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import thinning
from gdtui.tui.drawing.chart import Chart, Line, fixed, halves
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import WEIGHTS, Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.state.travel import step_cost
from gdtui.tui.views.view import View


class CoordinatesView(View):
    name, title, order = "coordinates", "Coordinates", 5
    about = "each weight and its effective rate, against t"

    def __init__(self) -> None:
        super().__init__()
        # A rate costs a replay, so it is found only on a grid of steps that thins out.
        self._rates: WeakKeyDictionary[Run, dict[int, Vector]] = WeakKeyDictionary()

    def draw(self, pane: Grid, session: Session) -> None:
        run, names = session.run, session.problem.weights
        shown = session.race.shown_weights(WEIGHTS)
        k, rates = session.place(run), self._rates.setdefault(run, {})
        markers = pane.glyphs.markers
        legend = [f"{markers[place]} {names[i]}" for place, i in enumerate(shown)]
        if len(shown) < len(names):
            legend.append(f"({len(shown)} of {len(names):,}; c picks)")
        upper, lower, abreast = halves(pane)
        legend_places = _legend_places(lower, legend)
        _, last_row = legend_places[-1]
        legend_rows = min(last_row + 1, max(1, lower.height - 6))
        if not abreast:
            upper, lower, _ = halves(pane, legend_rows)

        def weight(i: int, first: int, last: int) -> tuple[Vector, Vector]:
            return np.arange(first, last + 1.0), run.history.w[first : last + 1, i]

        def rate(i: int, first: int, last: int) -> tuple[Vector, Vector]:
            steps = thinning(first, last)
            return steps + 1.0, np.abs([rates[step][i] for step in steps.tolist()])

        def chart(
            area: Grid, title: str, points: Callable[[int, int, int], tuple[Vector, Vector]], upto: int
        ) -> None:
            traces = [self.traces.get((run, title, i), partial(points, i)) for i in shown]
            low, high, least = reduce(Extent.__or__, (trace.extent(upto) for trace in traces))
            y = linear(low, high) if points is weight else logarithmic(least, high)
            x_ticks = None if area is lower or abreast else ()  # stacked, they share the lower one's labels
            notes = legend_rows if area is lower else 0
            drawn = Chart(area, title, fixed(counting(k), y), x_ticks=x_ticks, notes=notes, gutter=5)
            layers = [trace.layer(drawn.view, upto) for trace in traces]
            drawn.weave([Line(each.patterns, Ink.WEIGHT + i, markers[i]) for i, each in enumerate(layers)])
            for place, trace in enumerate(traces):
                across, up = trace.points(upto, upto)
                drawn.marks(across[-1], up[-1], markers[place], Ink.WEIGHT + place)
            for place, (entry, (column, row)) in enumerate(zip(legend, legend_places, strict=True)):
                drawn.notes.write(column, row, entry, Ink.WEIGHT + place if place < len(shown) else Ink.DIM)

        chart(upper, "Weights", weight, k)
        last = min(max(0, k - 1), run.last - 1)
        if last < 0:
            lower.framed("Effective rates").write(0, 0, "No step was taken.", Ink.DIM)
        elif _find_rates(rates, last, session):
            chart(lower, "Effective rates (log)", rate, last)
        else:
            lower.framed("Effective rates").write(0, 0, "Working…", Ink.DIM)


def _find_rates(rates: dict[int, Vector], last: int, session: Session) -> bool:
    """Adds the selected run's rates up to step `last`, perhaps in the background. True once all are there."""
    run = session.run
    missing = [step for step in thinning(0, last).tolist() if step not in rates]

    def replay(progress: Progress) -> None:
        explain = session.explainer(run) if len(missing) < 3 else Explainer(run)
        for done, step in enumerate(missing):
            rates[step] = explain(step).rates
            progress(done / len(missing))

    if missing:
        with suppress(Pending):
            cost = len(missing) * (500 + 3 * step_cost(run, replay=True))
            session.ask("rates", run, missing[-1], replay, cost, "rates")
    return all(step in rates for step in missing)


def _legend_places(ruler: Grid, entries: list[str]) -> list[tuple[int, int]]:
    """The column and the row of each, as they flow over as many rows as they need."""
    places, x, y = [], 0, 0
    for entry in entries:
        if x and x + ruler.measure(entry) > ruler.width - 3:
            x, y = 0, y + 1
        places.append((x, y))
        x += ruler.measure(entry) + 2
    return places
