"""Changes to the runs: another η, optimizer, problem or start, and branches."""

import math

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stage import Plan
from gdtui.optim.methods.stages import parse_plan, plan_text, script_names
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.problems.catalog import is_data
from gdtui.optim.runs.branching import branch, remaining, without_changes
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import brief
from gdtui.tui.app.desk import Desk
from gdtui.tui.state.race import Fork
from gdtui.tui.state.scene import MAX_RUNS, Scene
from gdtui.tui.views.view import Pick

# + and - move η along these, times a power of ten.
_RUNGS = (1, 1.1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)


def with_selected(scene: Scene, optimizer: str) -> Scene:
    optimizers = list(scene.optimizer)
    optimizers[scene.select - 1] = optimizer
    return scene._replace(optimizer=tuple(optimizers))


def with_added(scene: Scene, optimizer: str) -> Scene:
    if len(scene.optimizer) == MAX_RUNS:
        raise InputError(f"there are {MAX_RUNS} runs already; x removes the selected one")
    return scene._replace(optimizer=(*scene.optimizer, optimizer), select=len(scene.optimizer) + 1)


def add_run(desk: Desk, optimizer: str) -> None:
    desk.change(with_added(desk.scene, optimizer))


def remove_run(desk: Desk) -> None:
    scene, index = desk.scene, desk.session.selected
    if len(scene.optimizer) == 1:
        raise InputError("this is the only run; o changes its optimizer")
    rest = scene.optimizer[:index] + scene.optimizer[index + 1 :]
    desk.change(scene._replace(optimizer=rest, select=min(scene.select, len(rest))))
    desk.tell(f"Removed run {index + 1}; u brings it back.")


def select(desk: Desk, index: int) -> None:
    if index < len(desk.session.runs):
        desk.display(desk.scene._replace(select=index + 1))


def select_next(desk: Desk, by: int) -> None:
    select(desk, (desk.session.selected + by) % len(desk.session.runs))


def continue_with(desk: Desk, following: str, scene: Scene | None = None) -> None:
    """Lets the selected run go on from the cursor with another optimizer.

    At step 0 that replaces it. Later it makes a branch, unless the run is one that begins right here.
    """
    session, scene = desk.session, scene or desk.scene
    run = session.run
    step = session.place(run)
    if not step:
        desk.change(with_selected(scene, following))
        return
    text = f"{plan_text(branch(run, step, ()))} then {following}"
    if run.leg_from(step).first == step and any(_shares_past(other, run, step) for other in session.runs):
        desk.change(with_selected(scene, text), Fork(run, step))
        return
    note = f"A new run branches off at t = {step}. To change a whole run, go to its start (g) first."
    desk.change(with_added(scene, text), Fork(run, step), lambda: desk.tell(note))


def _shares_past(other: Run, run: Run, step: int) -> bool:
    return other is not run and other.last >= step and branch(other, step, ()) == branch(run, step, ())


def ahead(desk: Desk) -> Plan:
    """What the selected run has left to do from the cursor."""
    run = desk.session.run
    step = desk.session.place(run)
    return remaining(run, step) if step else without_changes(run.plan)


def stepper_ahead(desk: Desk) -> Stepper:
    """That of the first stage of `ahead`."""
    run = desk.session.run
    step = desk.session.place(run)
    first = ahead(desk)[0]
    return run.leg_from(step).stepper if step else next(each for each in run.steppers if each.stage is first)


def nudge_rate(desk: Desk, up: bool) -> None:
    (stage, *rest), rate = ahead(desk), stepper_ahead(desk).lr
    if not 1e-290 < rate < 1e290:
        raise InputError(f"{stage.method.name} has no η to change here; e edits its parameters")
    power = math.floor(math.log10(rate))
    ladder = [float(f"{rung}e{exponent}") for exponent in (power - 1, power, power + 1) for rung in _RUNGS]
    rate = min(rung for rung in ladder if rung > rate) if up else max(rung for rung in ladder if rung < rate)
    continue_with(desk, plan_text((stage.changed({"lr": brief(rate)}), *rest)))


def with_problem(scene: Scene, problem: str) -> Scene:
    """The same optimizers on another problem, without the settings that belonged to the old one."""
    kept = [text for text in map(_portable, scene.optimizer) if is_data(problem) or not _samples(text)]
    optimizers = tuple(dict.fromkeys(kept)) or ("gd",)
    across = scene.x_axis if is_data(problem) or scene.x_axis != "passes" else "steps"
    select = min(scene.select, len(optimizers))
    return Scene(
        problem,
        optimizers,
        seed=scene.seed,
        select=select,
        view=scene.view,
        y_axis=scene.y_axis,
        x_axis=across,
        show=scene.show,
    )


def _portable(optimizer: str) -> str:
    """Without η, which suits one problem only, and without the stages that only changed it."""
    if script_names(optimizer):
        return optimizer
    return plan_text(tuple(stage.changed({"lr": ""}) for stage in without_changes(parse_plan(optimizer))))


def _samples(optimizer: str) -> bool:
    if script_names(optimizer):  # reading it would run the file
        return "batch=" in optimizer
    return any(stage.values().get("batch") for stage in parse_plan(optimizer))


def choose_problem(desk: Desk, problem: str) -> None:
    desk.change(with_problem(desk.scene, problem))


def apply(desk: Desk, pick: Pick) -> None:
    if pick.step is not None:
        desk.pause()
        desk.session.go_to(pick.step)
    if pick.select is not None:
        select(desk, pick.select)
    if pick.start is not None:
        desk.change(desk.scene._replace(start=pick.start, at=desk.session.replay_to))
    if pick.optimizer is not None or pick.settings:
        scene = desk.scene.changed(pick.settings)
        desk.change(scene if pick.optimizer is None else with_added(scene, pick.optimizer))
