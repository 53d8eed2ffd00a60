"""The selected optimizer at many values of one parameter, or a map of two."""

import math

import numpy as np

from gdtui.optim.methods.stages import plan_text
from gdtui.optim.progress import Progress
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.studies import sweep
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief
from gdtui.tui.drawing.chart import draw_legend
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.sweep_charts import Trial, draw_curves, draw_map
from gdtui.tui.views.view import Clickable, Offer, Offers, Pick, View, verdict_ink


class SweepView(View):
    name, title, about, order = "sweep", "Sweep", "steps to a target and final loss, against a parameter", 8

    def __init__(self) -> None:
        super().__init__()
        # The trials of the latest question, by their values, as its job finds them.
        self._found: tuple[object, dict[tuple[str, ...], Trial]] = (None, {})

    def draw(self, pane: Grid, session: Session) -> None:
        run, vary = session.run, session.scene.vary
        axes = session.ask(
            "axes", run, vary, lambda _: sweep.read_axes(run, vary or [_default_range(run)]), 0
        )
        trials = self._trials(axes, session)
        if len(axes) == 1:
            loss_title = "Final test loss" if run.problem.measures else "Final loss"
            spots = draw_curves(pane, _title(trials), loss_title, axes[0], trials)
        else:
            spots = draw_map(pane, _title(trials), axes[0], axes[1], trials)
        verdicts = {f"{trial.letter} {trial.verdict}": verdict_ink(trial.verdict) for trial in trials}
        draw_legend(pane, list(verdicts.items()))

        def nearest(column: int, row: int) -> Pick | None:
            near = [trial for slack in (0, -1, 1) for box, trial in spots if box.holds(column + slack, row)]
            return _pick(axes, near[0]) if near else None

        pane.attach(Clickable(nearest))
        pane.attach(Offers(lambda: [_offer(axes, trial) for trial in trials]))

    def _trials(self, axes: list[sweep.Axis], session: Session) -> list[Trial]:
        """Keeps the sweep going in the background, and returns what it has so far."""
        run, scene = session.run, session.scene
        steps = run.step_limit(scene.steps)
        # Runs that differ only in the varied value share one sweep.
        first = sweep.varied(run.plan, axes, [axis.values[0] for axis in axes])
        stages = [(stage.method, sorted(stage.given)) for stage in first]
        question = (
            session.problem,
            stages,
            axes,
            scene.start,
            scene.tol,
            scene.seed,
            scene.target,
            steps,
            scene.passes,
        )
        if question != self._found[0]:
            self._found = question, {}
        _, found = self._found

        def work(progress: Progress) -> dict[tuple[str, ...], Trial]:
            for outcome in sweep.sweep(run, scene.spec, axes, scene.target, steps, progress=progress):
                found.setdefault(outcome.values, _trial(outcome))
            return found

        try:
            return list(session.ask("sweep", session.problem, question, work, math.inf, "sweep").values())
        except Pending:
            if not found:
                raise
        return list(found.copy().values())


def _trial(outcome: sweep.Outcome) -> Trial:
    run, last = outcome.run, np.array([outcome.run.last])
    loss = float(run.measure("test_loss", last)[0]) if run.problem.measures else run.loss(run.last)
    verdict = judge(run).name
    return Trial(outcome.values, plan_text(run.plan), verdict, loss, outcome.target, outcome.steps_to_target)


def _title(trials: list[Trial]) -> str:
    target, *others = {trial.target for trial in trials}
    if others:
        return "Steps to each best + 1e-6"
    return "No target: set one with c" if target is None else f"Steps to loss < {brief(target, 6)}"


def _pick(axes: list[sweep.Axis], trial: Trial) -> Pick:
    """A stage's parameters make a new run, and l2 and the seed change the scene."""
    is_new_run = any(axis.stage is not None for axis in axes)
    return Pick(
        optimizer=trial.optimizer if is_new_run else None, settings=sweep.run_settings(axes, trial.values)
    )


def _offer(axes: list[sweep.Axis], trial: Trial) -> Offer:
    label = ",".join(f"{axis.name}={value}" for axis, value in zip(axes, trial.values, strict=True))
    detail = f"{trial.verdict}, loss {brief(trial.loss)}"
    if trial.steps is not None:
        detail += f", target in {trial.steps}"
    return Offer(label, detail, _pick(axes, trial))


def _default_range(run: Run) -> str:
    """Around the default η, not the run's own, so that picking a value does not move the range."""
    stage = run.plan[0]
    rate = make_stepper(stage.changed({"lr": ""}), run.problem, run.start, run.seed).lr
    return (
        f"lr={brief(rate / 30, 1)}..{brief(rate * (10 if run.problem.rows else 3), 1)}"
        if rate > 0
        else "lr=1e-3..1"
    )
