"""The true loss along the step, under the two Taylor models that try to predict it."""

import numpy as np

from gdtui.optim.studies.local import profile
from gdtui.tui.drawing.axes import Axis, linear
from gdtui.tui.drawing.chart import Chart, fixed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.trace import Extent
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import NotHere, View, move_of

_POINTS = 46


class AlongView(View):
    name, title, order = "along", "Along the step", 2
    about = "the loss along s, with its first- and second-order models"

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
        low, high, _ = Extent.of(
            np.concatenate([each[near] for each in curves[1:]] + [[move.loss, move.next_loss]])
        )
        low = min(low, Extent.of(curves.loss).low)
        y = linear(low, high + (high - low) / 3)
        title = self.title if move.step == session.step else "Along the last step"
        chart = Chart(pane.part(0, 0, pane.width, pane.height - 1), title, fixed(x, y), gutter=5)
        chart.subtitle("loss at w + α s, against α", "against α")
        across = np.linspace(x.low, x.high, chart.view.columns * 2 + 1)[1::2]
        dot = pane.glyphs.dot
        chart.marks(across, np.interp(across, alpha, curves.first_order), dot, Ink.TEXT)
        chart.line(alpha, curves.loss, Ink.RUN + index)
        chart.marks(across[::3], np.interp(across[::3], alpha, curves.second_order), "+", Ink.GOOD)
        chart.marks(tried, [min(trial.loss, y.limit(top=True)) for trial in move.trials], "?", Ink.BAD)
        chart.head(0, move.loss, index)
        landing = move.next_loss if np.isfinite(move.next_loss) else y.limit(top=True)
        if chart.marks(1, landing, "X", Ink.BOLD):
            chart.label(1, landing, " lands here", Ink.BOLD)

        beyond = sum(alpha > x.high for alpha in tried)
        keys = [("── loss", Ink.RUN + index), (f"{dot} 1st order", Ink.TEXT), ("+ 2nd", Ink.GOOD)]
        keys += [("? tried" + f", {beyond} further" * bool(beyond), Ink.BAD)] * bool(tried)
        column = 6 if pane.width > 56 else 0
        for text, ink in keys:
            column = pane.write(column, pane.height - 1, text, ink) + 1 + (pane.width > 56)
