"""The selected optimizer at many values of one parameter, or a map of two."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdtui.optim.methods.stages import plan_text
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.studies import sweep
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief
from gdtui.tui.drawing.axes import Axis, counting, linear, logarithmic, tight
from gdtui.tui.drawing.chart import Chart, fixed, halves
from gdtui.tui.drawing.grid import Box, Grid
from gdtui.tui.drawing.palettes import BANDS, Ink, Paper
from gdtui.tui.drawing.trace import Extent
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.labels import verdict_ink
from gdtui.tui.views.view import NotHere, Offer, Pick, View

_LETTERS = {"saddle": "x", "maximum": "^", "separable": "p", "failed": "!"}  # the rest use their initial


class Trial(NamedTuple):
    values: tuple[str, ...]
    optimizer: str
    verdict: str
    loss: float
    steps: int | None  # to the target

    @property
    def letter(self) -> str:
        return _LETTERS.get(self.verdict, self.verdict[0])


class SweepView(View):
    name, title, about, order = "sweep", "Sweep", "steps to a target and final loss, against a parameter", 7

    def __init__(self) -> None:
        super().__init__()
        self._question: object = None
        self._axes: list[sweep.Axis] = []
        self._key: object = None
        self._trials: list[Trial] = []
        self._spots: list[tuple[Box, Trial]] = []

    def draw(self, pane: Grid, session: Session) -> None:
        target = self._ask(session)
        trials, self._spots = list(self._trials), []
        verdicts = "  ".join(dict.fromkeys(f"{trial.letter} {trial.verdict}" for trial in trials))
        captions = pane.wrap(verdicts, pane.width - 1)[:2]
        body = pane.part(0, 0, pane.width, pane.height - len(captions))
        title = "No target: set one with c" if target is None else f"Steps to loss < {brief(target, 6)}"
        if len(self._axes) == 1:
            self._draw_curves(body, title, trials, session)
        else:
            self._draw_map(body, title, trials)
        for row, caption in enumerate(captions, body.height):
            pane.write(1, row, caption, Ink.DIM)

    def _ask(self, session: Session) -> float | None:
        """Keeps the sweep going in the background, and returns its target."""
        run, scene = session.run, session.scene
        if self._question != (run, scene.vary):
            self._axes = sweep.read_axes(run, scene.vary or [_default_range(run)])
            self._question = run, scene.vary
        axes, steps = self._axes, run.step_limit(scene.steps, math.inf)
        best = session.minima().loss if scene.target is None else None
        target = scene.target if best is None else best + sweep.TARGET_MARGIN
        # Runs that differ only in the varied value share one sweep.
        first = sweep.varied(run.plan, axes, [axis.values[0] for axis in axes])
        key = (
            session.problem,
            [(each.method, sorted(each.given)) for each in first],
            axes,
            scene.start,
            scene.tol,
            scene.seed,
            target,
            steps,
        )
        if key != self._key:
            self._key, self._trials = key, []
        trials = self._trials

        def work(progress: Progress) -> list[Trial]:
            trials.clear()
            for values, each, reached in sweep.sweep(run, axes, target, steps, progress=progress):
                trials.append(
                    Trial(values, plan_text(each.plan), judge(each).name, each.loss(each.last), reached)
                )
            return trials

        try:
            self._trials = session.ask("sweep", session.problem, key, work, math.inf, "sweep")
        except Pending:
            if not trials:
                raise
        return target

    def _draw_curves(self, body: Grid, title: str, trials: list[Trial], session: Session) -> None:
        (axis,) = self._axes
        try:
            places, unit = np.array(axis.values, float), axis.name
        except ValueError:
            places, unit = np.arange(1.0, len(axis.values) + 1), f"{axis.name}, by place in the list"
        low, high, *_ = tight(places.min(), places.max())
        log = low > 0 and high / low >= 20
        low, high = (math.log10(low), math.log10(high)) if log else (low, high)
        x, xs = Axis(low - (high - low) / 30, high + (high - low) / 30, log), places[: len(trials)]
        steps = np.array([np.nan if trial.steps is None else trial.steps for trial in trials], float)
        losses = np.array([trial.loss for trial in trials])
        # Runs that blew up sit on the top edge, and do not squash the rest.
        extent = Extent.of(np.where([trial.verdict == "diverged" for trial in trials], np.nan, losses))
        wide = extent.low >= 0 and extent.high > 100 * extent.least_positive
        y = (
            logarithmic(max(extent.least_positive, 1e-24 * extent.high), extent.high)
            if wide
            else linear(*extent[:2])
        )
        first, second, abreast = halves(body)
        upper = Chart(
            first,
            title,
            fixed(x, counting(Extent.of(steps).high)),
            x_labels=abreast,
            gutter=5,
        )
        lower = Chart(second, "Final loss", fixed(x, y), gutter=5)
        lower.subtitle(f"against {unit}", unit)
        losses = np.clip(np.nan_to_num(losses, nan=np.inf), y.limit(top=False), y.limit(top=True))
        for chart, heights in ((upper, steps), (lower, losses)):
            for trial, place, height in zip(trials, xs, heights, strict=True):
                chart.marks(place, height, trial.letter, verdict_ink(trial.verdict))
            box = chart.canvas.box
            for trial, share in zip(trials, x.shares(xs), strict=True):
                self._spots.append((box._replace(x=box.x + int(share * box.width), width=1), trial))
        if np.isfinite(steps).any():
            best = trials[int(np.nanargmin(steps))]
            upper.subtitle(f"best: {best.steps} at {axis.name}={best.values[0]}", f"best at {best.values[0]}")
        elif len(trials) == len(places):
            upper.canvas.paragraph(0, "No run got there. c sets the target and the steps.", Ink.DIM)

    def _draw_map(self, body: Grid, title: str, trials: list[Trial]) -> None:
        across, up = self._axes
        inside = body.framed(title)
        gutter = max(map(inside.measure, [up.name, *up.values])) + 1
        columns, rows = (
            _spread(len(axis.values), room)
            for axis, room in ((across, (inside.width - gutter) // 2), (up, inside.height - 2))
        )
        if not columns or not rows:
            raise NotHere("This needs a larger window.")
        cell = (inside.width - gutter) // len(columns)
        cell, tall = min(7, cell), max(1, min(2, (inside.height - 2) // len(rows)))
        ranked = sorted(trial.steps for trial in trials if trial.steps is not None)
        inside.write(0, 0, up.name, Ink.DIM)
        if ranked:
            best = next(trial for trial in trials if trial.steps == ranked[0])
            inside.write(gutter, 0, f"best: {best.steps} at {', '.join(best.values)}", Ink.DIM)
        for row, j in enumerate(reversed(rows)):
            inside.write_right(gutter - 1, 1 + row * tall, up.values[j], Ink.DIM)
            for column, i in enumerate(columns):
                for trial in trials[i * len(up.values) + j :][:1]:
                    spot = inside.part(gutter + column * cell, 1 + row * tall, cell, tall)
                    text, ink = trial.letter, verdict_ink(trial.verdict)
                    if trial.steps is not None:
                        spot.papers[:] = Paper.BAND + ranked.index(trial.steps) * BANDS // len(ranked)
                        text, ink = (
                            (str(trial.steps) if len(str(trial.steps)) < cell else trial.letter),
                            Ink.MARK,
                        )
                    spot.write_right(cell, 0, text, ink)
                    self._spots.append((spot.box, trial))
        bottom = 1 + len(rows) * tall
        free = inside.write(0, bottom, across.name, Ink.DIM) + 1
        for column, i in enumerate(columns, 1):
            if (begin := gutter + column * cell - len(across.values[i])) >= free:
                free = inside.write(begin, bottom, across.values[i], Ink.DIM) + 1

    def offers(self, session: Session) -> Sequence[Offer]:
        return [
            Offer(
                ",".join(
                    f"{axis.name}={value}" for axis, value in zip(self._axes, trial.values, strict=False)
                ),
                f"{trial.verdict}, loss {brief(trial.loss)}"
                + f", target in {trial.steps}" * (trial.steps is not None),
                Pick(optimizer=trial.optimizer),
            )
            for trial in self._trials
        ]

    def click(self, column: int, row: int, session: Session) -> Pick | None:
        near = [trial for slack in (0, -1, 1) for box, trial in self._spots if box.holds(column + slack, row)]
        return Pick(optimizer=near[0].optimizer) if near else None


def _default_range(run: Run) -> str:
    """Around the default η, not the run's own, so that picking a value does not move the range."""
    stage = run.plan[0]
    rate = make_stepper(stage.changed({"lr": ""}), run.problem, run.start, run.seed).lr
    return (
        f"lr={brief(rate / 30, 1)}..{brief(rate * (10 if run.problem.rows else 3), 1)}"
        if rate > 0
        else "lr=1e-3..1"
    )


def _spread(count: int, room: int) -> list[int]:
    """Which of `count` things to show in `room` places."""
    return [int(i) for i in np.unique(np.linspace(0, count - 1, max(0, min(count, room))).round())]
