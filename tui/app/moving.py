"""Moving the cursor, the camera and the start."""

from gdtui.optim.wording import brief, listed
from gdtui.tui.app import edits
from gdtui.tui.app.workspace import DRAGGING_START, STEERING_START, Workspace
from gdtui.tui.drawing.glyphs import GLYPH_SETS
from gdtui.tui.state.options import X_AXES, Y_AXES
from gdtui.tui.views.surface import SurfaceView


def step(app: Workspace, by: int) -> None:
    app.playback.pause()
    session = app.session
    session.go_to(by + (session.cursor.goal if by > 0 and session.is_behind else session.step))


def go_to_an_end(app: Workspace, far: bool) -> None:
    app.playback.pause()
    app.session.go_to(app.session.next_stop if far else 0)


def play(app: Workspace) -> None:
    if app.session.is_behind:
        app.session.halt()
    elif app.session.at_end:
        app.tell("Every run has ended; r restarts.")
    else:
        app.playback.play()


def hasten(app: Workspace, factor: float) -> None:
    app.playback.hasten(factor)
    app.tell(f"Space plays at {brief(app.playback.haste)} times the usual speed.")


def restart(app: Workspace) -> None:
    app.start_afresh()
    app.views.clear()
    app.session.go_to(0)


async def reload(app: Workspace) -> None:
    app.start_afresh()
    await app.change(app.scene, afresh=True)
    app.tell("Read the files again.")


async def escape(app: Workspace) -> None:
    """Takes back the one thing that is nearest to hand."""
    if app.gesture_name in (DRAGGING_START, STEERING_START):
        await app.undo_gesture()
        return
    app.tutor.ask(None)
    app.end_gesture()
    is_moving = app.playback.is_playing or app.session.is_behind
    if not is_moving and (names := app.exports.give_up()):
        app.tell(f"Stopped writing {listed(names)}; nothing was written.")
    app.stop()


def zoom(app: Workspace, factor: float) -> None:
    for camera in app.cameras():
        camera.zoom(factor)


def fit(app: Workspace) -> None:
    for camera in app.cameras():
        camera.fit()


def steer(app: Workspace, direction: tuple[int, int]) -> None:
    surface = app.views[SurfaceView.name]
    if isinstance(surface, SurfaceView) and surface.name in app.arrangement.charts.values():
        surface.turn(*direction)
    else:
        app.cameras()[0].pan(*direction)


def begin_moving_start(app: Workspace) -> None:
    app.cameras()  # refuses if no chart shows the start
    app.begin_gesture(STEERING_START)


async def nudge_start(app: Workspace, direction: tuple[int, int]) -> None:
    camera = app.cameras()[0]
    start = camera.nudged_start(*direction)
    await app.change(edits.replayed(app.session)._replace(start=start))
    camera.keep_in_view(start)


def next_y_axis(app: Workspace) -> None:
    app.redisplay(y_axis=Y_AXES[(Y_AXES.index(app.scene.y_axis) + 1) % len(Y_AXES)])
    app.tell(f"The loss chart's y axis: {app.scene.y_axis}.")


def next_x_axis(app: Workspace) -> None:
    axes = [name for name in X_AXES if name != "passes" or app.session.problem.rows]
    app.redisplay(x_axis=axes[(axes.index(app.scene.x_axis) + 1) % len(axes)])


def next_glyphs(app: Workspace) -> None:
    glyphs = GLYPH_SETS[(GLYPH_SETS.index(app.look.glyphs) + 1) % len(GLYPH_SETS)]
    app.restyle(app.look._replace(glyphs=glyphs))
    app.tell(f"Glyphs: {glyphs.name}. Press b again if they look wrong.")
