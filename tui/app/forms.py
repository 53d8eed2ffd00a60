"""The forms. Their fields come from the declarations of parameters and options."""

import math
from collections.abc import Mapping, Sequence

from gdtui.optim.data.dataset import BLOB_DIMS, BLOB_ROWS
from gdtui.optim.methods.stepper import Stepper
from gdtui.optim.problems.options import LossOptions
from gdtui.optim.studies.sweep import read_axes
from gdtui.optim.wording import brief, listed
from gdtui.tui.app import edits
from gdtui.tui.app.widgets.form import Field, Form, TickField
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.state.options import OPTIONS, OVERLAYS, written
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.sweep import default_ranges

Fields = Mapping[str, Field]  # by the name of what each sets

_SHOWN_AS = {"lr": "lr (η)", "tol": "tol (δ)"}


def option_fields(scene: Scene, names: Sequence[str], **placeholders: str) -> dict[str, Field]:
    fields, settings = {}, scene.settings
    for name in names:
        option = OPTIONS[name]
        label = _SHOWN_AS.get(option.name, option.name)
        fields[name] = Field(
            label, written(settings[name]), option.help, option.kind.choices, placeholders.get(name, "")
        )
    return fields


def with_options(scene: Scene, fields: Fields) -> Scene:
    """An empty field restores the default."""
    values = {}
    for name, field in fields.items():
        values[name] = OPTIONS[name].read(field.text) if field.text else OPTIONS[name].usual
    return scene.changed(values)


def settings_form(app: Workspace) -> None:
    """The selected run's parameters, then what all runs share."""
    session, scene, index = app.session, app.scene, edits.stage_in_force(app.session)
    stepper, is_chained = session.run.steppers[index], len(session.run.plan) > 1
    parameters, shared = _parameter_fields(app, stepper, is_chained), _shared_fields(app)

    async def submit() -> None:
        changed = stepper.stage.changed({name: field.text for name, field in parameters.items()})
        new = (
            edits.replayed(session) if changed == stepper.stage else edits.with_stage(session, index, changed)
        )
        new = with_options(new, shared)
        if (new.shape.no_intercept, new.dims) != (scene.shape.no_intercept, scene.dims):  # other weights
            new = new._replace(pair=(), start=None if new.start == scene.start else new.start)
        await app.change(new)

    app.playback.pause()
    title = f"Settings of run {scene.select}: {stepper.stage.method.name}"
    app.show(Form(title, [*parameters.values(), *shared.values()], submit))


def _parameter_fields(app: Workspace, stepper: Stepper, is_chained: bool) -> Fields:
    stage = stepper.stage
    hidden: set[str] = set()  # unless they are set already
    if not app.session.problem.rows:
        hidden |= {"batch", "sampling"}
    if not is_chained:
        hidden |= {"steps", "until"}
    if stepper.search == "none":
        hidden |= {"shrink", "c"}
    fields = {}
    for name, parameter in stage.method.parameters.items():
        if name not in hidden or stage.text(name):
            is_chosen = name == "lr" and parameter.default is None
            default = brief(stepper.lr) if is_chosen else written(parameter.default)
            fields[name] = Field(
                _SHOWN_AS.get(name, name), stage.text(name), parameter.help, parameter.kind.choices, default
            )
    return fields


def _shared_fields(app: Workspace) -> Fields:
    scene, problem = app.scene, app.session.problem
    names = ["start", "tol"]
    if problem.model:
        names += ["seed", *LossOptions._fields, "test"]
    if scene.passes < math.inf:
        names.append("passes")
    if scene.problem == "blobs":
        names += ["rows", "dims"]
    start = listed([brief(value) for value in problem.start], 6).replace(", ", ",")
    usual = {"start": start, "loss": problem.options.loss, "test": "none"}
    return option_fields(scene, names, rows=str(BLOB_ROWS), dims=str(BLOB_DIMS), **usual)


def _vary_fields(app: Workspace) -> list[Field]:
    """One for each of a sweep's two parameters. While both are empty, they show the default ranges."""
    first, second, *_ = (*app.scene.vary, "", "")
    usual_first, usual_second, *_ = (*default_ranges(app.session.run), "")
    about_second = "a second parameter, such as beta=0..0.95, makes a map"
    return [
        Field("vary", first, OPTIONS["vary"].help, placeholder=usual_first),
        Field("and vary", second, about_second, placeholder="" if first else usual_second),
    ]


def chart_form(app: Workspace) -> None:
    scene, problem = app.scene, app.session.problem
    names, varied = ["y_axis", "x_axis"], []
    if problem.dimension > 2:
        names.append("pair")
    if "sweep" in scene.view:
        names += ["target", "steps"]
        varied = _vary_fields(app)
    elif "basins" in scene.view:
        names.append("steps")
    options = option_fields(
        scene, names, pair="none: the plane of the start and the minimum", target="best + 1e-6", steps="1000"
    )
    labels = {name: f"{name}: {about}" for name, about in OVERLAYS.items()}
    overlays = TickField("show", labels, scene.show, "overlays on the path chart; space ticks one")

    def submit() -> None:
        new = with_options(app.scene, options)
        if varied:
            new = new._replace(vary=tuple(field.text for field in varied if field.text))
            read_axes(app.session.run, new.vary)  # refuses a bad range while the form can still say so
        app.redisplay(**new._replace(show=tuple(filter(overlays.ticked.__contains__, OVERLAYS))).settings)

    app.show(Form("Charts", [*varied, *options.values(), overlays], submit))


def formula_form(app: Workspace) -> None:
    formula = Field(
        "loss", app.session.problem.formula, "such as x^2 + 4xy + 5y^2, or log(1 + e^-w) + w^2/10"
    )
    options = option_fields(Scene(), ["start"], start="chosen for you")

    async def submit() -> None:
        await app.change(with_options(edits.with_what_can_run(app.scene, formula.text), options))

    app.show(Form("A formula", [formula, *options.values()], submit))
