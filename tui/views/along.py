"""The true loss along the step, beside the two Taylor models that try to predict it."""

import numpy as np

from gdtui.optim.charts.axes import Axis, linear
from gdtui.optim.charts.scales import Extent
from gdtui.optim.studies.local import profile
from gdtui.tui.drawing.chart import Chart, Line, draw_legend, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.strokes import dashed
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import NotHere, View, move_of

_POINTS = 46
_WIDE = 47


class AlongView(View):
    name, title, order = "along", "Along the step", 3
    about = "the loss along s, with its tangent and its parabola"
    has_tab = True

    def draw(self, pane: Grid, session: Session) -> None:
        move, problem, index = move_of(session), session.problem, session.selected
        if not np.isfinite(move.s).all():
            raise NotHere("This step is not finite, so there is no line to follow. Step back with p.")
        if not move.s.any():
            cause = "The line search found no decrease" if move.trials else "There is nothing to follow"
            raise NotHere(f"{cause}: this step is zero. Step back with p.")
        tried = [trial.eta / move.eta for trial in move.trials]
        x = Axis(-0.25, 4.25 if any(2 < alpha <= 4.2 for alpha in tried) else 2.1)
        alpha = np.linspace(x.low, x.high, _POINTS)
        curves = session.ask(
            "along",
            session.run,
            move.step,
            lambda _: profile(problem, move.w, move.s, alpha),
            _POINTS * problem.cost / 2,
        )

        # The view holds the step itself and what each model promises for it.
        near = (alpha >= 0) & (alpha <= 1.05)
        promised = curves.loss[near], curves.first_order[near], curves.second_order[near]
        low, high, _ = Extent.of(np.concatenate([*promised, [move.loss, move.next_loss]]))
        low = min(low, Extent.of(curves.loss).low)
        y = linear(low, high + (high - low) / 3)
        is_next = move.step == session.place(session.run)
        names = {0: "w", 1: "w+s", 2: "w+2s", 4: "w+4s"}
        ticks = tuple((float(x.shares(place)), name) for place, name in names.items() if place < x.high)
        chart = Chart(
            pane, self.title if is_next else "Along the last step", fixed(x, y), x_ticks=ticks, gutter=5
        )

        has_colour = pane.look.palette.has_colour
        chart.weave(
            [
                Line(chart.patterns(alpha, curves.loss), Ink.RUN + index, is_bold=True),
                Line(dashed(chart.patterns(alpha, curves.first_order), 2, 1), Ink.FIRST, "t"),
            ]
        )
        # Crosses lie over the loss without hiding it, where the two agree.
        across = np.linspace(x.low, x.high, chart.view.columns * 2 + 1)[1::6]
        chart.marks(across, np.interp(across, alpha, curves.second_order), "+", Ink.SECOND)
        chart.marks(tried, [min(trial.loss, y.limit(top=True)) for trial in move.trials], "?", Ink.BAD)
        chart.head(0, move.loss, index)
        landing = move.next_loss if np.isfinite(move.next_loss) else y.limit(top=True)
        chart.marks(1, landing, "X", Ink.BOLD)

        beyond = sum(alpha > x.high for alpha in tried)
        trials = f"? tried, {beyond} further" if beyond else "? tried"
        chart.subtitle(
            *([f"X lands, {trials}", trials, "? tried"] if tried else ["X is where it lands", "X lands"])
        )
        tangent = "╌ tangent" if has_colour else "t tangent"
        if move.rows is not None and pane.width >= _WIDE:  # the step pane's promise is the batch's
            tangent += " of all rows"
        draw_legend(pane, [("━ loss", Ink.RUN + index), (tangent, Ink.FIRST), ("+ parabola", Ink.SECOND)])
