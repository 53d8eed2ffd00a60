"""The loss of each run against steps, passes over the data or time."""

from contextlib import suppress
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed, thinning
from gdtui.optim.wording import brief
from gdtui.tui.drawing.axes import counting, linear, logarithmic
from gdtui.tui.drawing.chart import Chart, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.trace import Extent
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import Clickable, Pick, View

_TITLES = {"gap": "Loss above the best", "gradient": "Gradient norm"}
_UNITS = {"steps": "steps", "passes": "passes", "time": "ms"}


class LossView(View):
    name, title, about, order = "loss", "Loss", "the loss or the gradient's norm, step by step", 1

    def draw(self, pane: Grid, session: Session) -> None:
        self.draw_against(session.scene.x_axis, pane, session)

    def draw_against(self, across: str, pane: Grid, session: Session) -> None:
        mode, best, remark = session.scene.y_axis, session.best_loss(), ""
        if mode == "gap" and best is None:
            mode, remark = "linear", "no best loss is known"
        floor = best if mode == "gap" and best else 0.0

        def at(run: Run, steps: Indices) -> tuple[Vector, Vector]:
            loss, grad_norm = run.measured(steps)
            return _progress(run, steps, across), grad_norm if mode == "gradient" else loss - floor

        def between(run: Run, first: int, last: int) -> tuple[Vector, Vector]:
            return at(run, surveyed(run, first, last))

        key, runs = (mode == "gradient", floor, across), session.in_drawing_order()
        traces = [self.traces.get((run, key), partial(between, run)) for _, run in runs]
        extents = [trace.extent(session.place(run)) for trace, (_, run) in zip(traces, runs, strict=True)]
        extent = _shared_extent(extents, traces[0].extent(0).high)
        held_out = None if mode in ("gap", "gradient") else _held_out(session)
        if held_out:
            extent |= Extent.of(held_out.losses)
        if mode == "auto":
            # Powers of ten best show a loss that heads for 0 or explodes, and keep a held-out curve apart.
            to_zero = best is not None and abs(best) < 1e-12 and not session.problem.rows
            explodes = extent.high > 1e3 * session.run.loss(0)
            is_tested = "test_loss" in session.problem.measures
            log = extent.low >= 0 and extent.high > 0 and (to_zero or explodes or is_tested)
        else:
            log = mode != "linear"
        if log:
            y = logarithmic(min(extent.least_positive, extent.high / 30), extent.high)
            remark = "≤ 0 is drawn at the bottom" if extent.low <= 0 else remark
        else:
            y = linear(min(extent.low, extent.low if best is None else best), extent.high)
        furthest = max(float(_progress(run, session.place(run), across)) for _, run in runs)
        x = counting(furthest) if across == "steps" else counting(furthest, 1, whole=False)
        chart = Chart(pane, _TITLES.get(mode, "Loss") + (" (log)" if log else ""), fixed(x, y), gutter=5)
        unit = _UNITS[across]
        chart.subtitle(remark and f"{remark}; {unit}", f"against {unit}", unit)
        if held_out:
            _draw_held_out(chart, _progress(session.run, held_out.steps, across), held_out)
        for trace, (index, run) in zip(traces, runs, strict=True):
            chart.trace(trace, session.place(run), index, tagged=len(runs) > 1)
        for index, run in runs:
            try:
                session.loss(run)  # on large data, this has it worked out in the background
            except Pending:
                continue
            for step in session.switches(run):
                (x_,), (y_,) = at(run, np.array([step]))
                chart.switch(x_, y_, index)
            (x_,), (y_,) = at(run, np.array([session.place(run)]))
            if not chart.head(x_, y_, index):  # off the scale, or undefined
                chart.head(x_, y.limit(top=not y_ < y.limit(top=False)), index)
        if across == "steps":
            chart.canvas.attach(
                Clickable(lambda column, row: Pick(step=round(chart.value_at(column, row)[0])))
            )


class _HeldOut(NamedTuple):
    """The selected run's loss on the held-out rows, on a grid of steps that thins out."""

    steps: Indices
    losses: Vector


def _held_out(session: Session) -> _HeldOut | None:
    """None if there are no such rows, or not yet."""
    run = session.run
    if "test_loss" not in run.problem.measures:
        return None
    k = session.place(run)
    steps = np.union1d(thinning(0, k), k)
    cost = len(run.unmeasured("test_loss", steps)) * run.problem.cost
    with suppress(Pending):
        return _HeldOut(
            steps, session.ask("held out", run, k, lambda _: run.measure("test_loss", steps), cost)
        )
    return None


def _draw_held_out(chart: Chart, xs: Vector, held_out: _HeldOut) -> None:
    chart.line(xs, held_out.losses, Ink.BOLD)
    best = int(np.argmin(np.nan_to_num(held_out.losses, nan=np.inf)))
    # In the top right corner, which a falling loss leaves empty.
    lines = [f"── test {brief(held_out.losses[-1])}"]
    if best < len(xs) - 1:
        chart.marks(xs[best], held_out.losses[best], chart.canvas.glyphs.minimum, Ink.BOLD)
        lines.append(
            f"{chart.canvas.glyphs.minimum} best {brief(held_out.losses[best])} at {held_out.steps[best]}"
        )
    for row, line in enumerate(lines):
        chart.canvas.write_right(chart.canvas.width, row, line, Ink.BOLD)


def _shared_extent(extents: list[Extent], first: float) -> Extent:
    """In a race, a run that explodes or lands exactly must not squash the others into a line."""
    whole, scale = reduce(Extent.__or__, extents), abs(first) or 1.0
    tame = [each for each in extents if max(each.high, -each.low) < 1e12 * scale]
    if len(extents) == 1 or not tame:
        return whole
    low, high, least = reduce(Extent.__or__, tame)
    return Extent(low, max(high, min(whole.high, 100 * scale)), max(least, 1e-24 * scale))


def _progress(run: Run, steps: Any, across: str) -> Any:
    if across == "time":
        return run.history.seconds[steps] * np.float64(1e3)
    return run.passes(steps) if across == "passes" else steps
