"""The main screen: it shows the state in its widgets, and turns their messages into actions."""

from collections.abc import Callable
from functools import partial
from typing import cast

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Footer, Input, OptionList, Static

from gdtui.tui.app import choices, edits, keys, menus, sliders, studying
from gdtui.tui.app.arrangement import SMALLEST, Arrangement
from gdtui.tui.app.bindings import bindings, offered_commands
from gdtui.tui.app.exercises import worksheet
from gdtui.tui.app.widgets.chart_pane import ChartPane
from gdtui.tui.app.widgets.exercise_pane import ExercisePane
from gdtui.tui.app.widgets.heading import ChartTabs, Heading, TextLine
from gdtui.tui.app.widgets.side import ChoiceList, Moved, Pane, RunsKey
from gdtui.tui.app.widgets.slider_list import SliderList
from gdtui.tui.app.widgets.text import spelled
from gdtui.tui.app.workspace import STEERING_START, Workspace
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.terminal.shell import FramedScreen
from gdtui.tui.views.runs import draw_runs, rows_for_runs

_PLACES = ("left", "right", "corner", "timeline", "step")
_ROOM_FOR_A_NAME = 100  # columns; with fewer, only the Problem pane names the problem


class MainScreen(FramedScreen, inherit_bindings=False):
    BINDINGS = list(bindings())
    AUTO_FOCUS = "#optimizer ChoiceList"

    def __init__(self, classes: frozenset[str]) -> None:
        super().__init__(classes=" ".join(classes))
        self._charts = {place: ChartPane(id=place) for place in _PLACES}
        self._runs = {place: Pane("Runs", RunsKey(), id=place) for place in ("legend", "strip")}
        self._problems, self._optimizers, self._settings = ChoiceList(), ChoiceList(), SliderList()
        self._lists = {self._problems: choices.problems, self._optimizers: choices.optimizers}
        self._heading, self._tabs, self._exercise = Heading(), ChartTabs(), ExercisePane()
        self._welcome, self._notice = TextLine(id="welcome"), TextLine(id="notice")
        self._last_focused: Widget | None = None
        self._offered: list[keys.Command] = []  # by the footer

    @property
    def workspace(self) -> Workspace:
        return cast(Workspace, self.app)

    def compose(self) -> ComposeResult:
        charts, (columns, rows) = self._charts, SMALLEST
        yield Static(f"Window too small: gdtui needs {columns} by {rows}. Your runs are safe.", id="tiny")
        yield self._heading
        with Vertical(id="upper"):
            with Vertical(id="side") as self._side:
                yield Pane("Problem", self._problems, "f")
                yield Pane("Optimizer", self._optimizers, "o")
                yield Pane("Settings", self._settings, "e")
            column = Vertical(charts["right"], self._runs["legend"], charts["corner"], id="column")
            yield Vertical(self._tabs, Horizontal(charts["left"], column))
        yield self._runs["strip"]
        yield Horizontal(charts["timeline"], charts["step"], id="lower")
        yield from (self._exercise, self._welcome, self._notice)
        yield Footer(compact=True, show_command_palette=False)

    def follow(self) -> None:
        """Brings all but the charts up to date."""
        app, tutor = self.workspace, self.workspace.tutor
        self._last_focused = self.focused or self._last_focused
        self._arrange(app.arrangement)
        for widget, listed in self._lists.items():
            listing = listed(app)
            widget.show([(spelled(self, text), is_able) for text, is_able in listing.rows], listing.current)
        self._settings.show_sliders(sliders.sliders(app.session))
        self._exercise.show(
            worksheet(tutor, app.session), tutor.study.choice if tutor.study else None, app.look
        )
        self._welcome.say(studying.welcome(app))
        self._notice.say(spelled(self, app.notice.text, "bold $bad" if app.notice.is_error else "$key"))
        self._keep_focus()
        if (offered := offered_commands(app)) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def _arrange(self, arrangement: Arrangement) -> None:
        app, (charts, runs, classes) = self.workspace, arrangement
        if classes != self.classes:
            self.set_classes(classes)
        for place, pane in (self._charts | self._runs).items():
            pane.display = place in charts or place == runs
        for part in (self._side, *self._runs.values()):
            part.disabled = app.tutor.is_locked or "-full" in classes
        if runs:
            width = self.size.width // (2 if runs == "legend" else 1) - len(" Runs ")
            self._runs[runs].styles.height = rows_for_runs(Grid.blank(width, 1, app.look), app.session)
        self._tabs.show_view(charts.get("right", charts["left"]))

    def _keep_focus(self) -> None:
        """If its pane has gone, it goes back there when it can, and to another meanwhile."""
        if self.focused is None or not all(node.display for node in self.focused.ancestors_with_self):
            chain = self.focus_chain
            able = (each for each in (self._last_focused, self._optimizers, *chain) if each in chain)
            self.set_focus(next(able, None))

    def draw(self) -> None:
        app = self.workspace
        session, (charts, runs, classes) = app.session, app.arrangement
        self._heading.show(session, app.playback, "-full" in classes or self.size.width >= _ROOM_FOR_A_NAME)
        for place, pane in self._charts.items():
            draw = partial(app.views[charts[place]].show, session=session) if place in charts else None
            pane.show(draw, app.look)
        if runs:
            self._runs[runs].query_one(RunsKey).show(partial(draw_runs, session=session), app.look)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "offered":
            return keys.COMMANDS[cast(int, parameters[0])] in self._offered
        return parameters not in (("up",), ("down",)) or self.workspace.gesture_name == STEERING_START

    def action_offered(self, index: int) -> None:
        keys.run(self.workspace, keys.COMMANDS[index])

    def action_press(self, key: str) -> None:
        keys.run(self.workspace, keys.command_for(self.workspace, key))

    def _act(self, action: Callable[..., object], *arguments: object, is_gesture: bool = False) -> None:
        self.workspace.perform(partial(action, self.workspace, *arguments), is_gesture)

    def on_moved(self, message: Moved) -> None:
        session = self.workspace.session
        if isinstance(message.pane, ChoiceList) and message.pane in self._lists:
            self._act(choices.move, self._lists[message.pane](self.workspace), message.by, is_gesture=True)
        elif isinstance(message.pane, RunsKey):
            self._act(edits.select, (session.selected + message.by) % len(session.runs))
        else:
            self._act(studying.move_highlight, message.by)

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        """Folded, a list has only the chosen entry to click, so that opens its menu."""
        source, index = message.option_list, message.option_index
        if source in self._lists and self.has_class("-folded"):
            self._act(menus.problem_menu if source is self._problems else menus.optimizer_menu)
        elif source in self._lists:
            self._act(choices.choose, self._lists[source](self.workspace), index)
        elif source is not self._settings:
            studying.highlight(self.workspace, index)
            self._act(studying.give_choice)

    def on_slider_list_turned(self, message: SliderList.Turned) -> None:
        self._act(sliders.turn, message.slider, message.value, is_gesture=True)

    def on_chart_pane_picked(self, message: ChartPane.Picked) -> None:
        if not self.workspace.tutor.is_locked:
            self._act(edits.apply, message.pick, is_gesture=message.is_drag)

    def on_chart_tabs_asked(self, message: ChartTabs.Asked) -> None:
        self._act(menus.show_tab, message.name)

    def on_input_submitted(self, message: Input.Submitted) -> None:
        self._act(studying.give, message.value.strip())

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def turn_history(self, event: events.MouseEvent) -> None:
        under, _ = self.get_widget_at(event.screen_x, event.screen_y)
        if self.workspace.arrangement.charts.get(under.id or "") == "history":
            self.action_press("n" if isinstance(event, events.MouseScrollDown) else "p")

    def on_paste(self) -> None:
        self.workspace.tell("The paste was ignored. To use a formula, press f first.")
