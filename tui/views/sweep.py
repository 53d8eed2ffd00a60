"""The selected optimizer at many values of one parameter, or a map of two."""

import math
from collections.abc import Sequence

from gdtui.optim.methods.stages import plan_text
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.studies import sweep
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.sweep_charts import Spots, Trial, draw_curves, draw_map
from gdtui.tui.views.view import Offer, Pick, View


class SweepView(View):
    name, title, about, order = "sweep", "Sweep", "steps to a target and final loss, against a parameter", 7

    def __init__(self) -> None:
        super().__init__()
        self._question: object = None
        self._axes: list[sweep.Axis] = []
        self._key: object = None
        self._trials: list[Trial] = []
        self._spots: Spots = []

    def draw(self, pane: Grid, session: Session) -> None:
        target = self._ask(session)
        trials, self._spots = list(self._trials), []
        verdicts = "  ".join(dict.fromkeys(f"{trial.letter} {trial.verdict}" for trial in trials))
        captions = pane.wrap(verdicts, pane.width - 1)[:2]
        body = pane.part(0, 0, pane.width, pane.height - len(captions))
        title = "No target: set one with c" if target is None else f"Steps to loss < {brief(target, 6)}"
        if len(self._axes) == 1:
            self._spots = draw_curves(body, title, self._axes[0], trials)
        else:
            self._spots = draw_map(body, title, self._axes[0], self._axes[1], trials)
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
