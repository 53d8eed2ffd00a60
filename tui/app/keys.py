"""Every command, in one table that makes the bindings, the footer, the palette and the help."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gdtui.tui.app import edits, forms, menus, moving, pages, predicting, sharing, sliders, studying
from gdtui.tui.app.widgets.help_page import HelpPage
from gdtui.tui.app.workspace import STEERING_START, Action, Workspace
from gdtui.tui.lessons.progress import Study

DIRECTIONS = {"h": ("left", (-1, 0)), "j": ("down", (0, -1)), "k": ("up", (0, 1)), "l": ("right", (1, 0))}
Test = Callable[[Workspace], object]


class Command(NamedTuple):
    """A key runs the first of its commands that works now or, if none does, the last, which says why not."""

    keys: str  # the first is the one that is shown
    title: str  # in the help, neighbours that are alike up to a colon share a line
    act: Action
    label: str = ""  # in the footer
    works: Test = lambda app: True
    is_free: bool = False  # it works while a question locks the scene
    is_gesture: bool = False

    @property
    def key(self) -> str:
        return self.keys.split()[0]


def _goes_on(app: Workspace) -> bool:
    return not app.session.at_end


def _has_predicted(app: Workspace) -> bool:
    return bool(app.tutor.prediction and app.tutor.prediction.is_over)


def _study(test: Callable[[Study], object]) -> Test:
    return lambda app: app.tutor.study and not app.tutor.prediction and test(app.tutor.study)


def _shows(*names: str) -> Test:
    return lambda app: {*names} & {*app.arrangement.charts.values()}


def _outside_lessons(app: Workspace) -> bool:
    return not app.tutor.study


_in_lesson, _choosing = _study(lambda study: True), _study(lambda study: study.choices)
_unfinished = _study(lambda study: not study.is_done)
_skippable = _study(lambda study: not study.is_done and not study.awaits_typing)
Free = partial(Command, is_free=True)
Steer = partial(Command, works=lambda app: app.gesture_name == STEERING_START, is_gesture=True)

# These give a key another meaning for a while. Only the footer names them.
PASSING = [
    *(
        Steer(f"{arrow} {key}", "", partial(moving.nudge_start, direction=direction), "move")
        for key, (arrow, direction) in DIRECTIONS.items()
    ),
    Steer("enter m", "", Workspace.end_gesture, "keep"),
    Steer("escape", "", moving.escape, "undo"),
    Free("ctrl+n", "", partial(studying.turn_page, by=1), "skip", _study(lambda study: study.awaits_typing)),
    Free("enter n right P", "", predicting.go_on, "go on", _has_predicted),
    Free("enter", "", studying.give_choice, "answer", _choosing),
    Free("enter", "", partial(studying.turn_page, by=1), "go on", _study(lambda study: study.is_done)),
    Free("escape", "", moving.escape, "leave", lambda app: app.tutor.prediction),
    Free("shift+tab", "", lambda app: app.action_focus_previous()),
    Command("enter", "", studying.go_on_with_course, "", lambda app: app.tutor.welcomes),
    *(Free(str(n + 1), "", partial(studying.highlight, choice=n), "", _choosing) for n in range(9)),
]
GROUPS = {
    "Move": [
        Command("n right", "Step: forward", partial(moving.step, by=1), "step", _goes_on),
        Command("p left", "Step: back", partial(moving.step, by=-1), "back"),
        Command("] pagedown", "Ten steps: forward", partial(moving.step, by=10)),
        Command("[ pageup", "Ten steps: back", partial(moving.step, by=-10)),
        Command("}", "100 steps: forward", partial(moving.step, by=100)),
        Command("{", "100 steps: back", partial(moving.step, by=-100)),
        Command("g home", "Go to: the start", partial(moving.go_to_an_end, far=False)),
        Command("G end", "Go to: the end", partial(moving.go_to_an_end, far=True)),
        Command("space", "", lambda app: app.playback.pause(), "pause", lambda app: app.playback.is_playing),
        Command("space", "Play, or pause", moving.play, "play", _goes_on),
        Command(">", "Play: faster", partial(moving.hasten, factor=2)),
        Command("<", "Play: slower", partial(moving.hasten, factor=0.5)),
        Command("r", "Restart", moving.restart, "restart", lambda app: app.session.at_end),
        Free("escape", "Stop, or put the start back", moving.escape, is_gesture=True),
    ],
    "Change": [
        Command("- _", "Step size η: lower", partial(sliders.nudge_rate, up=False), "rate", is_gesture=True),
        Command("+ =", "Step size η: raise", partial(sliders.nudge_rate, up=True), "rate", is_gesture=True),
        Command("tab", "Next pane; then up or down", lambda app: app.action_focus_next(), "pane"),
        Command("f", "Problem, formula or file", menus.problem_menu),
        Command("o", "Optimizer", menus.optimizer_menu),
        Command("e", "Edit any setting", forms.settings_form, "edit", _in_lesson),
        Command("m", "Move the start (or drag it)", moving.begin_moving_start),
        Command("u", "Undo a change", Workspace.undo),
        Command("R", "Read your files again", moving.reload),
    ],
    "Race": [
        Command("a", "Add a run", partial(menus.optimizer_menu, add=True), "add run", _outside_lessons),
        Command("x", "Remove the selected run", edits.remove_run),
        Command("B", "Branch: alike", edits.branch_off),
        Command("N", "Branch: with Newton", edits.go_on_with_newton),
        *(Command(str(n + 1), f"Select a run: {n + 1}", partial(edits.select, index=n)) for n in range(8)),
    ],
    "Look": [
        Command("v", "Choose a view", menus.view_menu, "view", _outside_lessons),
        Free("F", "Full screen, on or off", lambda app: app.redisplay(full=not app.scene.full), "full"),
        Command("c", "Chart options and overlays", forms.chart_form, "options", _shows("sweep")),
        Command("enter", "Pick a point of a map", menus.offers_menu, "pick", _shows("sweep", "basins")),
        Command("y", "Loss chart's axis: y", moving.next_y_axis),
        Command("t", "Loss chart's axis: x", moving.next_x_axis),
        Free("z", "Zoom: in", partial(moving.zoom, factor=0.5)),
        Free("Z", "Zoom: out", partial(moving.zoom, factor=2)),
        *(
            Command(key, f"Pan, or turn the surface: {name}", partial(moving.steer, direction=direction))
            for key, (name, direction) in DIRECTIONS.items()
        ),
        Command("0", "Close in, or follow again", moving.fit),
        Command("d", "Every number of this step", pages.details),
        Command("i", "About the problem", pages.info),
        Free("b", "Switch glyphs, if boxes show", moving.next_glyphs),
    ],
    "Learn and share": [
        Free("L", "Lessons", studying.lesson_menu, "lessons", _outside_lessons),
        Free("!", "Hint, and then the solution", studying.show_hint, "hint", _unfinished),
        Free(". ctrl+n", "Page: next", partial(studying.turn_page, by=1), "skip", _skippable),
        Free(",", "Page: reset, or go back", partial(studying.turn_page, by=-1), "reset", _in_lesson),
        Command("P", "Predict the next move", predicting.predict),
        Command("s", "Share the command line", sharing.share),
        Command("w", "Write a figure or a table", sharing.export_form),
        Free(": ctrl+p", "Find any command", lambda app: app.action_command_palette(), "find"),
        Free("? f1", "Help", lambda app: app.show(HelpPage(_titles())), "help"),
        Free("q", "Quit", lambda app: app.leave(), "quit"),
    ],
}
COMMANDS = [*PASSING, *(command for group in GROUPS.values() for command in group)]


def _titles() -> dict[str, list[tuple[str, str]]]:
    return {name: [(each.key, each.title) for each in group if each.title] for name, group in GROUPS.items()}


def run(app: Workspace, command: Command) -> None:
    if app.tutor.is_locked and not command.is_free:
        way_out = "Escape leaves it." if app.tutor.prediction else "! gives a hint."
        app.tell(f"Answer the question first. {way_out}")
    else:
        app.perform(partial(command.act, app), command.is_gesture)


def command_for(app: Workspace, key: str) -> Command:
    commands = [command for command in COMMANDS if key in command.keys.split()]
    return next((command for command in commands if command.works(app)), commands[-1])
