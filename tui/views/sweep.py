"""The selected optimizer at many values of one parameter, or a map of two."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Indices, Matrix
from gdtui.optim.methods.stages import plan_text
from gdtui.optim.parameters import DECAY
from gdtui.optim.progress import Progress
from gdtui.optim.runs.ensemble import can_run_together
from gdtui.optim.runs.run import Run, make_stepper
from gdtui.optim.studies.effort import affordable_runs
from gdtui.optim.studies.sweep import MAX_RUNS, Sweep, Varied, read_axes, run_settings, varied
from gdtui.optim.verdicts.verdict import VERDICTS
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.state.session import Session
from gdtui.tui.views.refining import MapRequest, Refiner
from gdtui.tui.views.sweep_charts import Findings, draw_curves, draw_map, room_for_values
from gdtui.tui.views.view import Clickable, Offer, Offers, Pick, View

# Enter offers every run if there are no more, and else the best and a spread of the others.
_MOST_OFFERS = 40
# Ranges get a value for each place on the chart, if so many runs can be afforded.
_FINE_CURVE, _FINE_MAP = 200, 1000
_FEW_RUNS = 150


class SweepView(View):
    name, title, about, order = "sweep", "Sweep", "the steps to a target, over one parameter or two", 8
    has_tab = True

    def __init__(self) -> None:
        super().__init__()
        self._refiner = Refiner("sweep")

    def draw(self, pane: Grid, session: Session) -> None:
        run, scene = session.run, session.scene
        steps, key = run.step_limit(scene.steps), (scene.vary, scene.steps, pane.width, pane.height)
        axes = session.ask("axes", run, key, lambda _: _axes(run, scene.vary, steps, pane), 0)
        request = _request(Sweep(run, scene.spec, axes, scene.target, steps), session)
        found = self._refiner.best_so_far(request, session)
        findings = Findings(axes, found, is_stale=found.request.key != request.key)
        draw = draw_curves if len(axes) == 1 else draw_map
        place_at = draw(pane, findings, session)

        def pick(column: int, row: int) -> Pick | None:
            place = place_at(column, row)
            return None if place is None else _pick(run, findings, place)

        purpose = "add a run" if _varies_a_stage(axes) else "change the scene"
        pane.attach(Clickable(pick))
        pane.attach(Offers(purpose, lambda: [_offer(run, findings, place) for place in _offered(findings)]))


def default_ranges(run: Run) -> list[str]:
    """η and, if the rule has one, its β. The range is around the default η, so a pick does not move it."""
    stage = run.plan[0]
    rate = make_stepper(stage.changed({"lr": ""}), run.problem, run.start, run.seed).lr
    if not rate > 0:  # a user's file may have none
        return ["lr=1e-3..1"]
    decays = [f"{each.name}=0..0.99" for each in stage.method.own if each.kind is DECAY]
    if stage.adapts:
        lowest, highest = rate / 10, rate * 100
    else:
        lowest, highest = rate / 30, rate * (10 if run.problem.rows or decays else 3)
    return [f"lr={brief(lowest, 1)}..{brief(highest, 1)}", *decays[:1]]


def _axes(run: Run, vary: tuple[str, ...], steps: int, pane: Grid) -> list[Varied]:
    texts = vary or default_ranges(run)
    try:
        axes = read_axes(run, texts)
    except InputError as error:  # as when another optimizer is chosen
        raise InputError(f"{error}. Press c to choose what to vary.") from None
    is_shared = all(axis.stage is not None for axis in axes)  # a seed or an l2 is dear, and has few values
    if not is_shared or affordable_runs(run, steps) < (_FINE_CURVE if len(axes) == 1 else _FINE_MAP):
        return axes
    counts = [min(count, math.isqrt(MAX_RUNS)) for count in room_for_values(pane)]
    try:
        return read_axes(run, texts, counts)
    except InputError:  # with a long list for the other parameter, there would be too many runs
        return axes


def _request(sweep: Sweep, session: Session) -> MapRequest:
    run, axes, scene = sweep.model, sweep.axes, session.scene
    # Runs that differ only in the varied value share one sweep.
    first = varied(run.plan, axes, [axis.values[0] for axis in axes])
    stages = [(stage.method, sorted(stage.given)) for stage in first]
    key = (
        run.problem,
        stages,
        axes,
        scene.start,
        run.tol,
        run.seed,
        sweep.target,
        sweep.steps,
        run.most_passes,
    )
    shape = len(axes[0].values), len(axes[1].values) if len(axes) == 2 else 1
    # A value that was asked for is never left out, and nor is any of a few.
    is_whole = math.prod(shape) <= _FEW_RUNS or any(":" in text or ".." not in text for text in scene.vary)
    subject = run.problem.name, [stage.method for stage in run.plan], axes
    affordable, work = affordable_runs(run, sweep.steps), partial(_answers, sweep)
    return MapRequest(key, subject, shape, affordable, is_whole, can_run_together(run), work)


def _answers(sweep: Sweep, firsts: Indices, seconds: Indices, progress: Progress) -> Matrix:
    """A row for each run, with the columns of Findings."""
    places = zip(firsts.tolist(), seconds.tolist(), strict=True)
    grid = [tuple(axis.values[i] for axis, i in zip(sweep.axes, place, strict=False)) for place in places]
    rows = []
    for outcome in sweep.outcomes(grid, progress):
        loss = outcome.loss
        if sweep.model.problem.measures or outcome.verdict == "failed":
            run = outcome.run()
            if run.ending and run.ending.timed_out:
                raise InputError(run.ending.reason)
            loss = run.measure("test_loss", np.array([run.last]))[0] if run.problem.measures else loss
        rows.append((VERDICTS.index(outcome.verdict), loss, outcome.steps_to_target, outcome.target))
    return np.array(rows, float)  # None becomes NaN


def _offered(findings: Findings) -> list[tuple[int, int]]:
    places = [(int(i), int(j)) for i, j in np.ndindex(findings.losses.shape)]
    if len(places) <= _MOST_OFFERS:
        return places
    spread = [places[i] for i in np.linspace(0, len(places) - 1, _MOST_OFFERS).astype(int)]
    return list(dict.fromkeys([findings.best or spread[0], *spread]))


def _varies_a_stage(axes: Sequence[Varied]) -> bool:
    return any(axis.stage is not None for axis in axes)


def _pick(run: Run, findings: Findings, place: tuple[int, int]) -> Pick:
    """A stage's parameters make a new run, and l2 and the seed change the scene."""
    axes, values = findings.axes, findings.values(place)
    optimizer = plan_text(varied(run.plan, axes, values)) if _varies_a_stage(axes) else None
    return Pick(optimizer=optimizer, settings=run_settings(axes, values))


def _offer(run: Run, findings: Findings, place: tuple[int, int]) -> Offer:
    pairs = zip(findings.axes, findings.values(place), strict=True)
    label = ",".join(f"{axis.name}={value}" for axis, value in pairs)
    detail = f"{VERDICTS[findings.verdicts[place]]}, loss {brief(findings.losses[place])}"
    if not np.isnan(steps := findings.steps[place]):
        detail += f", target in {steps:.0f}"
    return Offer(label, detail, _pick(run, findings, place))
