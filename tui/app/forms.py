"""The forms. Their fields come from the declarations of parameters and options."""

from collections.abc import Sequence

from gdtui.optim.data.builtin import BLOB_DIMS, BLOB_ROWS
from gdtui.optim.methods.stages import plan_text
from gdtui.optim.problems.formula import FormulaLoss
from gdtui.optim.studies.sweep import read_axes
from gdtui.optim.wording import brief, listed
from gdtui.tui.app import edits
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Field, Form
from gdtui.tui.state.options import OPTIONS, OVERLAYS, SWITCH, written
from gdtui.tui.state.scene import Scene

_FROM_HERE, _FROM_THE_START = "this step, as a branch", "the start"
_SHOWN_AS = {"lr": "lr (η)", "tol": "tol (δ)"}


def option_fields(scene: Scene, names: Sequence[str], **placeholders: str) -> list[Field]:
    options = [OPTIONS[name] for name in names]
    return [
        Field(
            _SHOWN_AS.get(each.name, each.name),
            written(getattr(scene, each.field)),
            each.help,
            each.kind.choices,
            placeholders.get(each.field, ""),
        )
        for each in options
    ]


def with_options(scene: Scene, names: Sequence[str], texts: Sequence[str]) -> Scene:
    """An empty field restores the default."""
    values = {
        name: OPTIONS[name].read(text) if text else OPTIONS[name].usual
        for name, text in zip(names, texts, strict=True)
    }
    return scene._replace(**values)


def settings_form(desk: Desk) -> None:
    """The selected run's parameters, then what all runs share."""
    session, scene = desk.session, desk.scene
    run, problem = session.run, session.problem
    step, (stage, *rest) = session.place(run), edits.ahead(desk)
    stepper = edits.stepper_ahead(desk)
    hidden = {"batch", "sampling"} if not problem.rows else set()
    hidden |= {"steps", "until"} if not rest else set()
    hidden |= {"shrink", "c"} if stepper.search == "none" else set()
    parameters = [p for p in stage.method.parameters.values() if p.name not in hidden or stage.text(p.name)]
    defaults = {
        p.name: brief(stepper.lr) if p.name == "lr" and p.default is None else written(p.default)
        for p in parameters
    }
    fields = [
        Field(_SHOWN_AS.get(p.name, p.name), stage.text(p.name), p.help, p.kind.choices, defaults[p.name])
        for p in parameters
    ]
    if step:
        fields.append(
            Field(
                "these apply from",
                _FROM_HERE,
                "a branch keeps the old run beside it",
                (_FROM_HERE, _FROM_THE_START),
            )
        )
    shared = ["start", "tol"]
    if problem.rows:
        shared += [
            "seed",
            "l2",
            "sum",
            "no_intercept",
            "no_standardize",
            *["rows", "dims"] * (scene.problem == "blobs"),
        ]
    start = listed([brief(value) for value in problem.start], 6).replace(", ", ",")
    fields += option_fields(scene, shared, start=start, rows=str(BLOB_ROWS), dims=str(BLOB_DIMS))

    def submit(texts: list[str]) -> None:
        changed = stage.changed({p.name: text for p, text in zip(parameters, texts, strict=False)})
        new = with_options(desk.scene, shared, texts[-len(shared) :])
        if (new.no_intercept, new.dims) != (scene.no_intercept, scene.dims):  # the weights are others now
            new = new._replace(pair=(), start=None if new.start == scene.start else new.start)
        if changed == stage:
            desk.change(new)
        elif step and texts[len(parameters)] == _FROM_THE_START:
            desk.change(edits.with_selected(new, plan_text((changed, *rest))))
        else:
            edits.continue_with(desk, plan_text((changed, *rest)), new)

    desk.pause()
    desk.dialog = Form(f"Settings of run {scene.select}: {stage.method.name}", fields, submit)


def chart_form(desk: Desk) -> None:
    scene, problem = desk.scene, desk.session.problem
    names = ["y_axis", "x_axis", *["pair"] * (problem.dimension > 2)]
    names += ["target", "steps"] * ("sweep" in scene.view)
    pair = ",".join(problem.weights[i] for i in desk.session.race.pair)
    fields = option_fields(scene, names, pair=pair, target="best + 1e-6", steps="1000")
    fields += [
        Field(f"show {name}", written(name in scene.show), about, SWITCH.choices)
        for name, about in OVERLAYS.items()
    ]
    if "sweep" in scene.view:
        first, second, *_ = (*scene.vary, "", "")
        fields[:0] = [
            Field("vary", first, OPTIONS["vary"].help, placeholder="lr, around its default"),
            Field("and vary", second, "a second parameter, such as beta=0..0.95, makes a map"),
        ]

    def submit(texts: list[str]) -> None:
        vary = (
            tuple(filter(None, texts[: -len(names) - len(OVERLAYS)])) if "sweep" in scene.view else scene.vary
        )
        if vary and "sweep" in scene.view:
            read_axes(desk.session.run, vary)
        shown = tuple(
            name for name, text in zip(OVERLAYS, texts[-len(OVERLAYS) :], strict=True) if text == "yes"
        )
        new = with_options(desk.scene, names, texts[-len(names) - len(OVERLAYS) : -len(OVERLAYS)])
        desk.display(new._replace(show=shown, vary=vary))

    desk.dialog = Form("Charts", fields, submit)


def formula_form(desk: Desk) -> None:
    problem = desk.session.problem
    text = ""
    if isinstance(problem, FormulaLoss):
        text = problem.description if problem.title else problem.name
    fields = [Field("loss", text, "such as x^2 + 4xy + 5y^2, or log(1 + e^-w) + w^2/10")]
    fields += option_fields(Scene(), ["start"], start="chosen for you")

    def submit(texts: list[str]) -> None:
        desk.change(with_options(edits.with_problem(desk.scene, texts[0]), ["start"], texts[1:]))

    desk.dialog = Form("A formula", fields, submit)
