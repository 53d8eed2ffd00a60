"""The keys, in one table that also makes the help, and the few that the footer names."""

from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from gdtui.optim.errors import InputError
from gdtui.tui.app import edits, forms, menus, pages, sharing, studying
from gdtui.tui.app.desk import SPEEDS, Desk
from gdtui.tui.app.dialogs import Pager
from gdtui.tui.drawing.glyphs import GLYPH_SETS
from gdtui.tui.state.options import X_AXES, Y_AXES
from gdtui.tui.views.camera import Camera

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
        session.limit = (session.step // END_STRIDE + 1) * END_STRIDE
    session.go_to(session.limit or 0 if far else 0)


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


def camera(desk: Desk) -> Camera:
    found = desk.picture.find(Camera)
    if found is None:
        raise InputError("that needs the path chart; v shows it")
    return found


def _begin_moving(desk: Desk, _: int) -> None:
    camera(desk)
    desk.moving_start = True


def _cycle_axis(desk: Desk, across: int) -> None:
    scene = desk.scene
    if across:
        choices = [name for name in X_AXES if name != "passes" or desk.session.problem.rows]
        desk.display(scene._replace(x_axis=choices[(choices.index(scene.x_axis) + 1) % len(choices)]))
    else:
        desk.display(scene._replace(y_axis=Y_AXES[(Y_AXES.index(scene.y_axis) + 1) % len(Y_AXES)]))
        desk.tell(f"The loss chart's y axis: {desk.scene.y_axis}.")


def _switch_glyphs(desk: Desk, _: int) -> None:
    glyphs = GLYPH_SETS[(GLYPH_SETS.index(desk.look.glyphs) + 1) % len(GLYPH_SETS)]
    desk.look = desk.look._replace(glyphs=glyphs)
    desk.tell(f"Glyphs: {glyphs.name}. Press b again if they look wrong.")


def _help(desk: Desk, _: int) -> None:
    spell = desk.look.glyphs.spell
    columns = [
        [
            line
            for title in titles
            for line in [title.upper(), *(f"{each.keys:8}{spell(each.about)}" for each in GROUPS[title]), ""]
        ][:-1]
        for titles in (list(GROUPS)[:2], list(GROUPS)[2:])
    ]
    lines = [f" {left:38}{right}" for left, right in zip_longest(*columns, fillvalue="")]
    desk.dialog = Pager("Keys", [*lines, "Boxes or gaps in the charts? Your font lacks braille: press b."])
    desk.dialog.columns = 80


def _quit(desk: Desk, _: int) -> None:
    desk.quitting = True


def _plain(action: Callable[[Desk], None]) -> Callable[[Desk, int], None]:
    return lambda desk, _: action(desk)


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
        Binding("f", "problem, formula or data", _plain(menus.problem_menu)),
        Binding("o a", "optimizer; add a run", lambda desk, add: menus.optimizer_menu(desk, bool(add))),
        Binding("+ -", "raise, lower η", lambda desk, down: edits.nudge_rate(desk, not down), ("=", "_")),
        Binding("N", "go on with Newton", lambda desk, _: edits.continue_with(desk, "newton")),
        Binding("e", "edit parameters, δ, start", _plain(forms.settings_form)),
        Binding("m", "move the start (or click)", _begin_moving),
        Binding("tab", "select a run (or 1 to 8)", lambda desk, _: edits.select_next(desk, 1)),
        Binding("x", "remove the selected run", _plain(edits.remove_run)),
        Binding("u", "undo a change", _plain(Desk.undo)),
    ],
    "Look": [
        Binding("v", "views: along, data, sweep...", _plain(menus.view_menu)),
        Binding("c", "chart options, overlays", _plain(forms.chart_form)),
        Binding("y t", "loss chart's y, x axis", _cycle_axis),
        Binding("z Z", "zoom in, out", lambda desk, out: camera(desk).zoom(2 if out else 0.5)),
        Binding("h j k l", "pan", lambda desk, i: camera(desk).pan(*DIRECTIONS["hjkl"[i]])),
        Binding("0", "fit the paths", lambda desk, _: camera(desk).fit()),
        Binding("d", "every number of this step", _plain(pages.details)),
        Binding("i", "about the problem", _plain(pages.info)),
        Binding("b", "switch glyphs", _switch_glyphs),
    ],
    "Learn and share": [
        Binding("L", "lessons", _plain(studying.lesson_menu)),
        Binding(
            ". ,",
            "next page; reset, or go back",
            lambda desk, back: studying.turn_page(desk, -1 if back else 1),
        ),
        Binding("!", "hint, then solution", _plain(studying.show_hint)),
        Binding("s", "show and copy the command line", _plain(sharing.share)),
        Binding("w", "write CSV, JSON, SVG or text", _plain(sharing.export_form)),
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


def footer(desk: Desk) -> list[tuple[str, str]]:
    if desk.moving_start:
        entries = [("arrows or h j k l", "move the start"), ("enter", "done")]
    else:
        entries = [("n", "step"), ("p", "back"), ("space", "pause" if desk.playing else "play")]
        if "sweep" in desk.scene.view:
            entries += [("enter", "pick a value"), ("c", "set the sweep")]
        choose, tune = [("f", "problem"), ("o", "optimizer"), ("L", "lessons")], [("+ -", "η"), ("e", "edit")]
        entries += [*tune, ("o", "optimizer")] if desk.study else [*choose, *tune]
        entries += [("v", "view"), ("G", "end"), ("r", "restart")]
    return [*entries, ("?", "help"), ("q", "quit")]
