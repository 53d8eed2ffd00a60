"""The keys, in one table that also makes the help."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from gdtui.optim.errors import InputError
from gdtui.tui.app import choices, edits, forms, menus, pages, predicting, sharing, sliders, studying
from gdtui.tui.app.desk import SPEEDS, Desk, Focus
from gdtui.tui.app.dialogs import Pager
from gdtui.tui.drawing.glyphs import GLYPH_SETS
from gdtui.tui.drawing.grid import Scroll
from gdtui.tui.state.options import X_AXES, Y_AXES
from gdtui.tui.views.camera import Camera
from gdtui.tui.views.surface import Turntable

# How far "go to the end" follows a run that has no end, each time it is asked.
END_STRIDE = 100_000
DIRECTIONS = {"h": (-1, 0), "j": (0, -1), "k": (0, 1), "l": (1, 0)}
ARROWS = {"left": "h", "down": "j", "up": "k", "right": "l"}


class Binding(NamedTuple):
    keys: str  # printable ones, as the help shows them
    about: str
    act: Callable[[Desk, int], None]  # is told which of the keys it was
    also: tuple[str, ...] = ()  # other names for them, in the same order


def _move(size: int) -> Callable[[Desk, int], None]:
    def act(desk: Desk, back: int) -> None:
        desk.pause()
        session = desk.session
        session.go_to(session.step - size if back else session.wanted + size)

    return act


def _to_an_end(desk: Desk, far: int) -> None:
    desk.pause()
    session = desk.session
    if far:
        stride = session.pace.stride(END_STRIDE)
        session.limit = (session.step // stride + 1) * stride
        session.go_to(session.limit)
    else:
        session.go_to(0)


def _toggle_play(desk: Desk, _: int) -> None:
    if desk.playing:
        desk.pause()
    elif desk.session.step < desk.session.wanted:
        desk.session.halt()
    elif desk.session.at_end:
        desk.tell("Every run has ended; r restarts.")
    else:
        desk.play()


def _change_speed(desk: Desk, slower: int) -> None:
    desk.speed = SPEEDS[min(max(SPEEDS.index(desk.speed) + (-1 if slower else 1), 0), len(SPEEDS) - 1)]
    desk.tell(f"Space plays {desk.speed:,} steps a second.")


def _restart(desk: Desk, reload: int) -> None:
    desk.cancel()
    desk.session.jobs.retry()
    if reload:
        desk.change(desk.scene, then=lambda: desk.tell("Read the files again."), afresh=True, remember=False)
    else:
        desk.panes.reset()
        desk.session.limit = None
        desk.session.go_to(0)


def cameras(desk: Desk) -> list[Camera]:
    found = desk.picture.find_all(Camera)
    if not found:
        raise InputError("that needs the path chart; v shows it")
    return found


def _zoom(desk: Desk, out: int) -> None:
    for camera in cameras(desk):
        camera.zoom(2 if out else 0.5)


def _steer(desk: Desk, key: int) -> None:
    direction = list(DIRECTIONS.values())[key]
    if turntable := desk.picture.find(Turntable):
        turntable.turn(*direction)
    else:
        cameras(desk)[0].pan(*direction)


def _fit(desk: Desk) -> None:
    for camera in cameras(desk):
        camera.fit()


def _begin_moving(desk: Desk) -> None:
    cameras(desk)  # refuses if no chart shows the start
    desk.moving_start = True
    desk.begin_gesture("start", holds_fast=True)


def _move_focus(desk: Desk, back: int) -> None:
    panes = [focus for focus in Focus if desk.study or focus is not Focus.LESSON]
    desk.focus = panes[(panes.index(desk.focus) + (-1 if back else 1)) % len(panes)]


def _choose(desk: Desk, down: int) -> None:
    by = 1 if down else -1
    if desk.focus is Focus.PROBLEM:
        choices.move(desk, choices.problems(desk), by)
    elif desk.focus is Focus.OPTIMIZER:
        choices.move(desk, choices.optimizers(desk), by)
    elif desk.focus is Focus.SETTINGS:
        sliders.choose_next(desk, by)
    elif desk.focus is Focus.RUNS:
        edits.select_next(desk, by)
    elif desk.study and (scroll := desk.picture.find(Scroll)):
        desk.study.scroll_by(scroll, by)


def _cycle_axis(desk: Desk, across: int) -> None:
    scene = desk.scene
    if across:
        axes = [name for name in X_AXES if name != "passes" or desk.session.problem.rows]
        desk.display(scene._replace(x_axis=axes[(axes.index(scene.x_axis) + 1) % len(axes)]))
    else:
        desk.display(scene._replace(y_axis=Y_AXES[(Y_AXES.index(scene.y_axis) + 1) % len(Y_AXES)]))
        desk.tell(f"The loss chart's y axis: {desk.scene.y_axis}.")


def _switch_glyphs(desk: Desk, _: int) -> None:
    glyphs = GLYPH_SETS[(GLYPH_SETS.index(desk.look.glyphs) + 1) % len(GLYPH_SETS)]
    desk.look = desk.look._replace(glyphs=glyphs)
    desk.tell(f"Glyphs: {glyphs.name}. Press b again if they look wrong.")


def _help_column(titles: list[str], spell: Callable[[str], str]) -> list[str]:
    """Some groups of keys, with an empty line between each two."""
    lines: list[str] = []
    for title in titles:
        if lines:
            lines.append("")
        lines.append(title.upper())
        lines += [f"{binding.keys:8}{spell(binding.about)}" for binding in GROUPS[title]]
    return lines


def _help(desk: Desk, _: int) -> None:
    titles, spell = list(GROUPS), desk.look.glyphs.spell
    columns = _help_column(titles[:2], spell), _help_column(titles[2:], spell)
    lines = [f" {left:38}{right}" for left, right in zip_longest(*columns, fillvalue="")]
    desk.dialog = Pager("Keys", [*lines, "Boxes or gaps in the charts? Your font lacks braille: press b."])
    desk.dialog.columns = 80


def _quit(desk: Desk, _: int) -> None:
    desk.quitting = True


def _plain(*actions: Callable[[Desk], None]) -> Callable[[Desk, int], None]:
    """One action for each of a binding's keys."""
    return lambda desk, key: actions[key](desk)


GROUPS = {
    "Move": [
        Binding("n p", "step, back (or → ←)", _move(1), ("right", "left")),
        Binding("] [", "10 steps on, back", _move(10), ("pagedown", "pageup")),
        Binding("} {", "100 steps on, back", _move(100)),
        Binding("g G", "to the start, the end", _to_an_end, ("home", "end")),
        Binding("space", "play, pause", _toggle_play, (" ",)),
        Binding("> <", "play faster, slower", _change_speed),
        Binding("r R", "restart; reload files", _restart),
    ],
    "Change": [
        Binding("tab", "next pane", _move_focus, ("tab", "shift+tab")),
        Binding("up down", "choose in that pane", _choose),
        Binding(
            "+ -", "move the slider, η at first", lambda desk, down: sliders.nudge(desk, not down), ("=", "_")
        ),
        Binding("f", "type a formula, open a file", _plain(menus.problem_menu)),
        Binding("o e", "type an optimizer; a setting", _plain(menus.optimizer_menu, forms.settings_form)),
        Binding("m", "move the start (or drag it)", _plain(_begin_moving)),
        Binding(
            "a x", "add a run; remove it", _plain(partial(menus.optimizer_menu, add=True), edits.remove_run)
        ),
        Binding("B N", "branch here; with Newton", _plain(edits.branch_off, edits.go_on_with_newton)),
        Binding("u", "undo a change", _plain(Desk.undo)),
    ],
    "Look": [
        Binding("v", "views: surface, along, data...", _plain(menus.view_menu)),
        Binding("c", "chart options, overlays", _plain(forms.chart_form)),
        Binding("y t", "loss chart's y, x axis", _cycle_axis),
        Binding("z Z", "zoom in, out", _zoom),
        Binding("h j k l", "pan, or turn the surface", _steer),
        Binding("0", "close in; follow again", _plain(_fit)),
        Binding("d", "every number of this step", _plain(pages.details)),
        Binding("i", "about the problem", _plain(pages.info)),
        Binding("b", "switch glyphs", _switch_glyphs),
    ],
    "Learn and share": [
        Binding("P", "predict the next move", _plain(predicting.predict)),
        Binding("L", "lessons", _plain(studying.lesson_menu)),
        Binding(
            ". ,",
            "next page; reset, or go back",
            lambda desk, back: studying.turn_page(desk, -1 if back else 1),
        ),
        Binding("!", "hint, then solution", _plain(studying.show_hint)),
        Binding("s", "show and copy the command line", _plain(sharing.share)),
        Binding("w", "write a figure or a table", _plain(sharing.export_form)),
        Binding("?", "this page", _help, ("f1",)),
        Binding("q", "quit", _quit),
    ],
}
ACTIONS = {
    key: (binding.act, place)
    for group in GROUPS.values()
    for binding in group
    for keys in (binding.keys.split(), binding.also)
    for place, key in enumerate(keys)
}
