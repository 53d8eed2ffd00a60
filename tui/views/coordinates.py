"""Each weight of the selected run, and the rate that it moves at, against t."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from weakref import WeakKeyDictionary

import numpy as np

from gdtui.optim.linalg import Vector
from gdtui.optim.progress import Progress
from gdtui.optim.runs.explain import Explainer
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import thinning
from gdtui.tui.drawing.axes import counting, linear, logarithmic
from gdtui.tui.drawing.chart import Chart, fixed, halves
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.trace import Extent
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.state.travel import step_cost
from gdtui.tui.views.view import View

_MOST_WEIGHTS = 6


class CoordinatesView(View):
    name, title, about, order = (
        "coordinates",
        "Coordinates",
        "each weight and its effective rate, against t",
        4,
    )

    def __init__(self) -> None:
        super().__init__()
        # A rate costs a replay, so it is found only on a grid of steps that thins out.
        self._rates: WeakKeyDictionary[Run, dict[int, Vector]] = WeakKeyDictionary()

    def draw(self, pane: Grid, session: Session) -> None:
        run, names = session.run, session.problem.weights
        shown = session.race.shown_weights(_MOST_WEIGHTS)
        k, rates = session.place(run), self._rates.setdefault(run, {})
        legend = [f"{pane.glyphs.markers[place]} {names[i]}" for place, i in enumerate(shown)]
        legend += [f"({len(shown)} of {len(names):,}; c picks)"] * (len(shown) < len(names))
        body = pane.part(0, 0, pane.width, pane.height - _draw_legend(pane, legend))
        upper, lower, abreast = halves(body)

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
            drawn = Chart(
                area,
                title,
                fixed(counting(k), y),
                x_labels=area is lower or abreast,
                gutter=5,
            )
            for place, trace in enumerate(traces):
                drawn.trace(trace, upto, place, tagged=True)
                if not upto:
                    drawn.marks(*trace.points(0, 0), pane.glyphs.markers[place], Ink.RUN + place)

        chart(upper, "Weights", weight, k)
        last = min(max(0, k - 1), run.last - 1)
        missing = [step for step in thinning(0, last).tolist() if step not in rates] if last >= 0 else []

        def replay(progress: Progress) -> None:
            explain = session.explainer(run) if len(missing) < 3 else Explainer(run)
            for done, step in enumerate(missing):
                rates[step] = explain(step).rates
                progress(done / len(missing))

        if missing:
            with suppress(Pending):
                cost = len(missing) * (500 + 3 * step_cost(run, replay=True))
                session.ask("rates", run, missing[-1], replay, cost, "rates")
        if last >= 0 and all(step in rates for step in missing):
            chart(lower, "Effective rates (log)", rate, last)
        else:
            lower.framed("Effective rates").write(
                0, 0, "Working…" if missing else "No step was taken.", Ink.DIM
            )


def _draw_legend(pane: Grid, entries: list[str]) -> int:
    """Flows the entries over the last rows of the pane, and returns how many rows that took."""
    most = 1 + pane.height // 20
    room = max(6, pane.width // -(-len(entries) // most) - 1)
    sizes = [min(room, pane.measure(entry)) for entry in entries]
    rows = 1 if sum(sizes) + len(sizes) <= pane.width else most
    x, y = 1, pane.height - rows
    for place, (entry, size) in enumerate(zip(entries, sizes, strict=True)):
        if x + size > pane.width:
            x, y = 1, y + 1
        x = pane.write(x, y, entry, Ink.DIM if place == _MOST_WEIGHTS else Ink.RUN + place, size) + 1
    return rows
