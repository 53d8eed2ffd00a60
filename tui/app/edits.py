"""Changes to the runs. A change replays a run to the step shown; only a branch makes a new one."""

from functools import lru_cache

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stage import Plan, Stage
from gdtui.optim.methods.stages import parse_plan, plan_text, script_names
from gdtui.optim.problems.catalog import is_data
from gdtui.optim.runs.branching import branch, remaining
from gdtui.optim.runs.run import Run
from gdtui.optim.wording import listed
from gdtui.tui.app.workspace import DRAGGING_START, Workspace
from gdtui.tui.state.race import Fork
from gdtui.tui.state.scene import MAX_RUNS, Scene
from gdtui.tui.state.session import SEEKING, Session
from gdtui.tui.views.view import Pick

# What does not belong to one problem, and so survives a change of it.
_CARRIED = ("optimizer", "tol", "seed", "passes", "select", "view", "y_axis", "x_axis", "show")


def with_selected(scene: Scene, optimizer: str) -> Scene:
    optimizers = list(scene.optimizer)
    optimizers[scene.select - 1] = optimizer
    return scene._replace(optimizer=tuple(optimizers))


def with_added(scene: Scene, optimizer: str) -> Scene:
    if len(scene.optimizer) == MAX_RUNS:
        raise InputError(f"there are {MAX_RUNS} runs already; x removes the selected one")
    return scene._replace(optimizer=(*scene.optimizer, optimizer), select=len(scene.optimizer) + 1)


def replayed(session: Session) -> Scene:
    """The scene, at the step to which changed runs are to go."""
    return session.scene._replace(at=session.replay_to)


def stage_in_force(session: Session) -> int:
    """The index of the selected run's stage that takes the next step or, at its end, took the last."""
    run, step = session.run, session.place(session.run)
    leg = run.leg_into(step) if session.has_ended(run) else run.leg_from(step)
    return run.steppers.index(leg.stepper)


def with_stage(session: Session, index: int, stage: Stage) -> Scene:
    plan = session.run.plan
    return with_selected(replayed(session), plan_text((*plan[:index], stage, *plan[index + 1 :])))


def shared_stages(session: Session) -> int:
    """How many stages the selected run has from the run that it left. Another optimizer keeps those."""
    run = session.run
    for count in range(stage_in_force(session), 0, -1):
        step = run.legs[count].first
        if step and any(_shares_past(other, run, step) for other in session.runs):
            return count
    return 0


def _shares_past(other: Run, run: Run, step: int) -> bool:
    return other is not run and other.last >= step and branch(other, step, ()) == branch(run, step, ())


def with_optimizer(session: Session, optimizer: str) -> Scene:
    kept = map(str, session.run.plan[: shared_stages(session)])
    return with_selected(replayed(session), " then ".join([*kept, optimizer]))


async def choose_optimizer(app: Workspace, optimizer: str) -> None:
    await app.change(with_optimizer(app.session, optimizer))


async def add_run(app: Workspace, optimizer: str) -> None:
    session = app.session
    # By passes or time the cursor counts the selected run's steps, so the new run begins unselected.
    scene = with_added(replayed(session), optimizer)
    await app.change(scene._replace(select=app.scene.select))
    select(app, scene.select - 1)


async def remove_run(app: Workspace) -> None:
    index, optimizers = app.session.selected, app.scene.optimizer
    if len(optimizers) == 1:
        raise InputError("this is the only run; o changes its optimizer")
    heir = index + 1 if index + 1 < len(optimizers) else index - 1
    step = app.session.step_under(app.session.runs[heir])
    rest = optimizers[:index] + optimizers[index + 1 :]
    await app.change(app.scene._replace(optimizer=rest, select=min(index + 1, len(rest)), at=step))
    app.tell(f"Removed run {index + 1}; u brings it back.")


def select(app: Workspace, index: int) -> None:
    if index < len(app.session.runs):
        app.redisplay(select=index + 1)


async def branch_off(app: Workspace) -> None:
    """Adds a twin of the selected run, in which changes act only from this step on."""
    session = app.session
    run, step = session.run, session.place(session.run)
    if not step:
        await add_run(app, app.scene.optimizer[session.selected])
    else:
        await _fork(app, remaining(run, step), "What you change from this step on leaves its past alone.")


async def go_on_with_newton(app: Workspace) -> None:
    session, newton = app.session, parse_plan("newton")
    run, step = session.run, session.place(session.run)
    if not step or run.legs[shared_stages(session)].first == step:  # it has no past of its own to keep
        await choose_optimizer(app, plan_text(newton))
    else:
        await _fork(app, newton, "It goes on with Newton.")


async def _fork(app: Workspace, following: Plan, remark: str) -> None:
    session = app.session
    run, step = session.run, session.place(session.run)
    scene = with_added(app.scene, plan_text(branch(run, step, following)))
    note = f"Run {scene.select} branches off run {app.scene.select} at t = {step}. {remark}"
    await app.change(scene, Fork(run, step))
    app.tell(note)


def with_problem(scene: Scene, other: Scene) -> Scene:
    """The runs and the views of `scene`, on the problem of `other` with its start and its options."""
    carried = {field: getattr(scene, field) for field in _CARRIED}
    if not is_data(other.problem):
        carried |= {"passes": Scene().passes, "x_axis": scene.x_axis.replace("passes", "steps")}
    elif not is_data(scene.problem) and other.passes < Scene().passes:  # back from where passes mean nothing
        carried |= {"passes": other.passes, "x_axis": other.x_axis}
    return other._replace(**carried, at=0)


def with_what_can_run(scene: Scene, problem: str) -> Scene:
    """`with_problem`, less the optimizers that need rows of data if the problem has none."""
    optimizers = tuple(text for text in scene.optimizer if is_data(problem) or not samples(text)) or ("gd",)
    able = scene._replace(optimizer=optimizers, select=min(scene.select, len(optimizers)))
    return with_problem(able, Scene(problem))


@lru_cache(maxsize=256)
def samples(optimizer: str) -> bool:
    if script_names(optimizer):  # reading it would run the file
        return "batch=" in optimizer
    return any(stage.values().get("batch") for stage in parse_plan(optimizer))


async def choose_problem(app: Workspace, problem: str) -> None:
    scene = with_what_can_run(app.scene, problem)
    left_out = [text for text in app.scene.optimizer if text not in scene.optimizer]
    await app.change(scene)
    if left_out:
        app.tell(f"{listed(left_out)} needs rows of data, so it was left out; u brings it back.")


async def apply(app: Workspace, pick: Pick) -> None:
    if pick.step is not None:
        app.playback.pause()
        app.begin_gesture(SEEKING)
        app.session.go_to(pick.step)
    if pick.select is not None:
        select(app, pick.select)
    if pick.start is not None:
        app.begin_gesture(DRAGGING_START)
        await app.change(replayed(app.session)._replace(start=pick.start).changed(pick.settings))
    elif pick.optimizer is not None or pick.settings:
        scene = app.scene.changed(pick.settings)
        await app.change(scene if pick.optimizer is None else with_added(scene, pick.optimizer))
