"""Asking for the next move: of the selected run, or of one exercise after another."""

from gdtui.optim.errors import InputError
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.lessons.prediction import Prediction
from gdtui.tui.state.travel import step_cost

_MOST_WEIGHTS = 3


async def predict(app: Workspace) -> None:
    app.playback.pause()
    session, race, practice = app.session, app.session.race, app.tutor.practice
    run, step = session.run, session.place(session.run)
    if session.has_ended(run):
        app.tutor.ask(None)
        raise InputError("this run has ended, so there is no move to predict; p steps back")
    weights = race.shown_weights(_MOST_WEIGHTS) if run.problem.dimension <= _MOST_WEIGHTS else race.pair
    remark, cost = practice.remark if practice else "", 5 * step_cost(run, replay=True)
    app.tutor.ask(
        await app.wait_for(lambda _: Prediction(run, step, weights, remark), cost, "setting the question")
    )
    session.guess = None


def give(app: Workspace, prediction: Prediction, answer: str) -> None:
    prediction.give(answer)
    app.session.guess = prediction.guess
    if prediction.is_over:
        app.session.go_to(app.session.step + 1)


async def go_on(app: Workspace) -> None:
    practice, prediction = app.tutor.practice, app.tutor.prediction
    if practice and prediction:
        practice.count(prediction.is_flawless)
        await app.change(practice.scene)
    await predict(app)
