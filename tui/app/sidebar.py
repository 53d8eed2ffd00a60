"""The lists of problems and optimizers that a wide screen has room for."""

from collections.abc import Callable, Sequence
from functools import partial

from gdtui.optim.problems.catalog import BUILT_IN
from gdtui.optim.wording import brief, point
from gdtui.tui.app import edits, forms
from gdtui.tui.app.desk import Desk
from gdtui.tui.app.dialogs import Button, first_shown
from gdtui.tui.app.menus import OPTIMIZERS
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink

WIDTH = 19


def draw_sidebar(area: Grid, desk: Desk) -> None:
    session = desk.session
    run = session.run
    stepper = run.leg_from(session.place(run)).stepper
    rest = area.height - 5
    upper = min(len(BUILT_IN) + 2, (rest + 1) // 2)
    _draw_list(
        area.part(0, 0, WIDTH, upper),
        "Problem",
        "f",
        list(BUILT_IN),
        desk.scene.problem,
        partial(edits.choose_problem, desk),
    )
    _draw_list(
        area.part(0, upper, WIDTH, rest - upper),
        "Optimizer",
        "o",
        list(OPTIMIZERS),
        stepper.stage.method.name,
        lambda label: edits.continue_with(desk, OPTIMIZERS[label][0]),
    )
    pane = area.part(0, rest, WIDTH, 5)
    inside = _framed(pane, "Settings", "e")
    for row, line in enumerate(
        [
            f"η = {brief(stepper.lr)}".replace("nan", "?"),
            f"δ = {brief(run.tol)}",
            f"from {point(run.start, 2)}",
        ]
    ):
        inside.write(0, row, line)
    pane.attach(Button(partial(forms.settings_form, desk)))


def _framed(pane: Grid, title: str, key: str) -> Grid:
    inside = pane.framed(title)
    pane.write_right(pane.width - 1, 0, f" {key} ", Ink.KEY)
    return inside


def _draw_list(
    pane: Grid,
    title: str,
    key: str,
    names: Sequence[str],
    current: str,
    choose: Callable[[str], None],
) -> None:
    inside = _framed(pane, title, key)
    at = names.index(current) if current in names else 0
    first = first_shown(len(names), at, inside.height)
    for row, name in enumerate(names[first : first + inside.height]):
        inside.write(
            0, row, f"> {name}" if name == current else f"  {name}", Ink.BOLD if name == current else Ink.DIM
        )
        inside.part(0, row, inside.width, 1).attach(Button(partial(choose, name)))
