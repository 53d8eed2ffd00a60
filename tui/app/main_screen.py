"""The main screen: it shows the state in its widgets, and turns their messages into actions."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Footer, Input, OptionList, Static

from gdtui.tui.app import choices, edits, keys, menus, moving, sliders, studying
from gdtui.tui.app.arrangement import SMALLEST
from gdtui.tui.app.exercises import Blank, worksheet
from gdtui.tui.app.widgets.chart_pane import ChartPane
from gdtui.tui.app.widgets.exercise_pane import DECLINED, ExercisePane
from gdtui.tui.app.widgets.heading import OTHER_VIEWS, ChartTabs, Heading, TextLine
from gdtui.tui.app.widgets.side import ChoiceList, Moved, Pane, RunsKey
from gdtui.tui.app.widgets.slider_list import SliderList
from gdtui.tui.app.widgets.text import spelled
from gdtui.tui.app.workspace import STEERING_START, Workspace
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.terminal.shell import FramedScreen
from gdtui.tui.views.runs import draw_runs, rows_for_runs

_PLACES = ("left", "right", "corner", "timeline", "step")
_RUNS_TITLE = len(" Runs ")


def _bindings() -> Iterator[Binding]:
    """A key that the footer can show has two bindings, so that it still answers while it is not shown."""
    for key, (arrow, direction) in keys.DIRECTIONS.items():
        yield Binding(
            f"{arrow},{key}", f"steer{direction}", "move the start", key == "h", "arrows", priority=True
        )
    yield Binding("enter,m", "steered(True)", "keep", priority=True)
    yield Binding("escape", "steered(False)", "undo", priority=True)
    # Without priority, an answer's field would take even the keys that it declines.
    for index, command in enumerate(keys.COMMANDS):
        for key in command.keys.split()[: 2 if command.label == "skip" else 1] if command.label else ():
            name, group = key.replace(",", "comma"), Binding.Group(command.label)
            yield Binding(name, f"offered({index})", command.label, priority=key in DECLINED, group=group)
    for key in dict.fromkeys(key for command in keys.COMMANDS for key in command.keys.split()):
        yield Binding(key.replace(",", "comma"), f"press({key!r})", show=False, priority=key in DECLINED)


class MainScreen(FramedScreen, inherit_bindings=False):
    BINDINGS = list(_bindings())
    AUTO_FOCUS = "#optimizer ChoiceList"

    def __init__(self, classes: frozenset[str]) -> None:
        super().__init__(classes=" ".join(classes))
        self._charts = {place: ChartPane(id=place) for place in _PLACES}
        self._runs = {place: Pane("Runs", RunsKey(), id=place) for place in ("legend", "strip")}
        self._problems, self._optimizers, self._settings = ChoiceList(), ChoiceList(), SliderList()
        self._heading, self._tabs, self._exercise = Heading(), ChartTabs(), ExercisePane()
        self._welcome, self._notice = TextLine(id="welcome"), TextLine(id="notice")
        self._offered: tuple[set[keys.Command], bool] = set(), False  # by the footer; and if the start moves

    @property
    def workspace(self) -> Workspace:
        return cast(Workspace, self.app)

    def compose(self) -> ComposeResult:
        charts = self._charts
        yield Static(
            "Window too small: gdtui needs {} by {}. Your runs are safe.".format(*SMALLEST), id="tiny"
        )
        yield self._heading
        with Vertical(id="upper"):
            with Vertical(id="side") as self._side:
                yield Pane("Problem", self._problems, "f")
                yield Pane("Optimizer", self._optimizers, "o")
                yield Pane("Settings", self._settings, "e")
            with Vertical():
                yield self._tabs
                yield Horizontal(
                    charts["left"],
                    Vertical(charts["right"], self._runs["legend"], charts["corner"], id="column"),
                )
        yield self._runs["strip"]
        with Horizontal(id="lower") as self._lower:
            yield from (charts["timeline"], charts["step"])
        yield from (self._exercise, self._welcome, self._notice)
        yield Footer(compact=True, show_command_palette=False)

    def follow(self) -> None:
        """Brings all but the charts up to date."""
        app = self.workspace
        session, tutor, (charts, runs, classes) = app.session, app.tutor, app.arrangement
        if classes != self.classes:
            self.set_classes(classes)
        for place, pane in (self._charts | self._runs).items():
            pane.display = place in charts or place == runs
        self._lower.display = "timeline" in charts or "step" in charts
        if runs:
            width = self.size.width // (2 if runs == "legend" else 1) - _RUNS_TITLE
            self._runs[runs].styles.height = rows_for_runs(Grid.blank(width, 1, app.look), session)
        self._tabs.show_view(charts.get("right", charts["left"]))
        for widget, listing in (
            (self._problems, choices.problems(app)),
            (self._optimizers, choices.optimizers(app)),
        ):
            rows = [
                (spelled(self, f" {listing.label(entry)}"), listing.can_run(entry))
                for entry in listing.entries
            ]
            widget.show(rows, listing.current)
        self._settings.show_sliders(sliders.sliders(session))
        for part in (self._side, *self._runs.values()):
            part.disabled = tutor.is_locked
        self._exercise.show(worksheet(tutor, session), tutor.study.choice if tutor.study else None, app.look)
        if self.focused is None or not all(node.display for node in self.focused.ancestors_with_self):
            self.set_focus(
                next(
                    (each for each in (self._optimizers, *self.focus_chain) if each in self.focus_chain), None
                )
            )
        self._welcome.say(studying.welcome(app) if tutor.welcomes else Content())
        self._notice.say(spelled(self, app.notice.text, "bold $bad" if app.notice.is_error else "$key"))
        self._welcome.display, self._notice.display = tutor.welcomes, bool(app.notice.text)
        room = self.size.width - len(" enter check ") * isinstance(self._exercise.sheet.entry, Blank)
        offered = keys.footer_commands(app, room), app.gesture_name == STEERING_START
        if offered != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def draw(self) -> None:
        app = self.workspace
        session, (charts, runs, classes) = app.session, app.arrangement
        self._heading.show(session, app.playback, "-full" in classes or self.size.width > 100)
        for place, pane in self._charts.items():
            pane.show(
                partial(app.views[charts[place]].show, session=session) if place in charts else None, app.look
            )
        if runs:
            self._runs[runs].query_one(RunsKey).show(partial(draw_runs, session=session), app.look)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        offered, is_steering = self._offered
        if action == "offered":
            command = keys.COMMANDS[cast(int, parameters[0])]
            return command in offered and (not is_steering or command.label in ("help", "quit"))
        return is_steering or action not in ("steer", "steered")

    def action_offered(self, index: int) -> None:
        keys.run(self.workspace, keys.COMMANDS[index])

    def action_press(self, key: str) -> None:
        keys.run(self.workspace, keys.command_for(self.workspace, key))

    def action_steer(self, right: int, up: int) -> None:
        self.workspace.perform(partial(moving.nudge_start, self.workspace, (right, up)), is_gesture=True)

    def action_steered(self, keeps: bool) -> None:
        app = self.workspace
        app.perform(app.end_gesture if keeps else app.undo_gesture, is_gesture=True)

    def on_moved(self, message: Moved) -> None:
        app, by = self.workspace, message.by
        if message.pane is self._problems:
            app.perform(partial(choices.move, app, choices.problems(app), by), is_gesture=True)
        elif message.pane is self._optimizers:
            app.perform(partial(choices.move, app, choices.optimizers(app), by), is_gesture=True)
        elif isinstance(message.pane, RunsKey):
            app.perform(partial(edits.select, app, (app.session.selected + by) % len(app.session.runs)))
        else:
            app.perform(partial(studying.move_highlight, app, by))

    @on(OptionList.OptionSelected)
    def choose_entry(self, message: OptionList.OptionSelected) -> None:
        """Folded, a list has only the chosen entry to click, so that opens its menu."""
        app, source, index = self.workspace, message.option_list, message.option_index
        if source in (self._problems, self._optimizers) and self.has_class("-folded"):
            app.perform(
                partial(menus.problem_menu if source is self._problems else menus.optimizer_menu, app)
            )
        elif source in (self._problems, self._optimizers):
            listing = choices.problems(app) if source is self._problems else choices.optimizers(app)
            app.perform(partial(choices.choose, app, listing, index))
        elif source is not self._settings:
            studying.highlight(app, index)
            app.perform(partial(studying.give_choice, app))

    def on_slider_list_turned(self, message: SliderList.Turned) -> None:
        self.workspace.perform(
            partial(sliders.turn, self.workspace, message.slider, message.value), is_gesture=True
        )

    def on_chart_pane_picked(self, message: ChartPane.Picked) -> None:
        app = self.workspace
        if not app.tutor.is_locked:
            app.perform(partial(edits.apply, app, message.pick), is_gesture=message.is_drag)

    def on_chart_tabs_asked(self, message: ChartTabs.Asked) -> None:
        act = menus.view_menu if message.name == OTHER_VIEWS else partial(menus.show_tab, name=message.name)
        keys.run(self.workspace, keys.Command("", "", act))

    def on_input_submitted(self, message: Input.Submitted) -> None:
        self.workspace.perform(partial(studying.give, self.workspace, message.value.strip()))

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def turn_history(self, event: events.MouseEvent) -> None:
        under, _ = self.get_widget_at(event.screen_x, event.screen_y)
        if self.workspace.arrangement.charts.get(under.id or "") == "history":
            self.action_press("n" if isinstance(event, events.MouseScrollDown) else "p")

    def on_paste(self) -> None:
        self.workspace.tell("The paste was ignored. To use a formula, press f first.")
