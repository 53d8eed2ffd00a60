"""The loss of each run against steps, passes over the data or time."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from gdtui.optim.charts.axes import counting
from gdtui.optim.charts.scales import Extent, LossChart, off_scale_note, spent
from gdtui.optim.linalg import Indices, Vector
from gdtui.optim.runs.run import Run
from gdtui.optim.runs.survey import surveyed, thinning
from gdtui.optim.wording import brief
from gdtui.tui.drawing.chart import Chart, Line, draw_legend, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import FRAMED_AHEAD, Session
from gdtui.tui.views.view import Clickable, Pick, View

_MOST_RISE = 1e4  # that the chart makes room for in the steps ahead

Legend = list[tuple[str, int]]


class LossView(View):
    name, title, about, order = "loss", "Loss", "the loss or the gradient's norm, step by step", 2
    is_discreet = has_tab = True

    def draw(self, pane: Grid, session: Session) -> None:
        self.draw_against(session.scene.x_axis, pane, session)

    def draw_against(self, across: str, pane: Grid, session: Session, notes: int = 0) -> Chart:
        is_telling = session.hides_clues and session.scene.y_axis == "gradient"
        mode = "auto" if is_telling else session.scene.y_axis
        shown = LossChart.asked(mode, across, session.best_loss())
        runs, selected = session.runs, session.selected

        def between(run: Run, first: int, last: int) -> tuple[Vector, Vector]:
            return shown.points(run, surveyed(run, first, last))

        traces = [self.traces.get((run, shown), partial(between, run)) for run in runs]
        places = list(map(session.place, runs))
        ends, horizon = list(places), session.horizon()
        framed = max(FRAMED_AHEAD, places[selected] * 3 // 2)
        # While the cursor is dragged back, the chart keeps the span that it had.
        ends[selected] = min(horizon, framed) if session.looks_ahead else horizon
        extents = [trace.extent(end) for trace, end in zip(traces, ends, strict=True)]
        so_far, ahead = traces[selected].extent(places[selected]), extents[selected]
        extents[selected] = ahead._replace(high=min(ahead.high, _MOST_RISE * abs(so_far.high) or ahead.high))
        held_out = _held_out(session) if shown.shows_held_out(session.run) else None
        y = shown.y_axis(session.run, extents, Extent.of(held_out.losses) if held_out else Extent())
        furthest = max(float(spent(run, end, across)) for run, end in zip(runs, ends, strict=True))
        x = counting(furthest) if across == "steps" else counting(furthest, 1, whole=False)
        chart = Chart(pane, shown.title + (" (log)" if y.log else ""), fixed(x, y), notes=notes, gutter=5)
        chart.subtitle(f"against {shown.unit}", shown.unit)

        legend: Legend = []
        if horizon > places[selected]:
            chart.weave([Line(traces[selected].layer(chart.view, horizon).patterns, Ink.FAINT)])
            legend.append(("╌ the steps ahead", Ink.FAINT))
        lines = chart.run_lines([trace.layer(chart.view, k) for trace, k in zip(traces, places, strict=True)])
        if held_out:
            xs = spent(session.run, held_out.steps, across)
            chart.weave([*lines, Line(chart.patterns(xs, held_out.losses), Ink.TEXT, "t")])
            legend += _mark_held_out(chart, xs, held_out)
        else:
            chart.weave(lines)
        legend += _mark_runs(chart, shown, session)
        if shown.mode != mode:
            legend.append(("no best loss is known", Ink.DIM))
        if y.log and (lowest := min(extent.low for extent in extents)) <= 0:
            legend.append((f"{'≤ 0' if lowest else '0'} is drawn at the bottom", Ink.DIM))
        draw_legend(pane, legend)
        chart.cells.attach(Clickable(partial(_seek, chart, across, session), drags=True))
        return chart


def _seek(chart: Chart, across: str, session: Session, column: int, row: int) -> Pick:
    """Against passes or time, it goes by the selected run's mean cost of a step."""
    run, (x, _) = session.run, chart.value_at(column, row)
    known = max(1, session.horizon())
    cost = float(spent(run, min(known, run.last), across)) / known
    return Pick(step=round(x if across == "steps" or not cost else x / cost))


def _mark_runs(chart: Chart, shown: LossChart, session: Session) -> Legend:
    """Their switches and their numbers. Returns what to say of those that are off the scale."""
    ends = [chart.view.y.limit(top=True)] * len(session.runs)
    for index, run in session.selected_first():
        try:
            session.loss(run)  # on large data, this has it worked out in the background
        except Pending:
            continue
        xs, ys = shown.points(run, np.array([*session.switches(run), session.place(run)]))
        for x, y in zip(xs[:-1], ys[:-1], strict=True):
            chart.switch(x, y, index)
        chart.head(xs[-1], ys[-1], index)
        ends[index] = ys[-1]
    note = off_scale_note(ends, chart.view.y)
    return [(note, Ink.DIM)] if note else []


class _HeldOut(NamedTuple):
    """The selected run's loss on the held-out rows, on a grid of steps that thins out."""

    steps: Indices
    losses: Vector


def _held_out(session: Session) -> _HeldOut | None:
    """None until it is worked out."""
    run = session.run
    k = session.place(run)
    steps = np.union1d(thinning(0, k), k)
    cost = len(run.unmeasured("test_loss", steps)) * run.problem.cost
    with suppress(Pending):
        return _HeldOut(
            steps, session.ask("held out", run, k, lambda _: run.measure("test_loss", steps), cost)
        )
    return None


def _mark_held_out(chart: Chart, xs: Vector, held_out: _HeldOut) -> Legend:
    sample = "──" if chart.pane.look.palette.has_colour else "t"
    legend: Legend = [(f"{sample} test {brief(held_out.losses[-1])}", Ink.TEXT)]
    best = int(np.argmin(np.nan_to_num(held_out.losses, nan=np.inf)))
    if best < len(xs) - 1:
        chart.marks(xs[best], held_out.losses[best], "B", Ink.BOLD)
        legend.append((f"Best {brief(held_out.losses[best])} at {held_out.steps[best]}", Ink.BOLD))
    return legend
