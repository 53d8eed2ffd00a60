"""The Problem, Optimizer and Settings panes, and the Runs. Folded, each shows only its chosen row."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from gdtui.tui.app.widgets.chart_pane import ChartPane

UP_AND_DOWN = (Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False))


@dataclass
class Moved(Message):
    """Up or down was pressed in a pane."""

    pane: Widget
    by: int


class Pane(Horizontal):
    """A widget with its title, which is in the border if it has one, and else beside it."""

    def __init__(self, title: str, content: Widget, key: str = "", id: str | None = None) -> None:
        super().__init__(Label(title), content, id=id or title.lower())
        self.border_title = title
        self.border_subtitle = Content.assemble((key, "$key"), " type")


class ChoiceList(OptionList, inherit_bindings=False):
    """It shows the choice that it is given, and only asks for another."""

    BINDINGS = [*UP_AND_DOWN]

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._rows: Sequence[tuple[Content, bool]] = ()

    def show(self, rows: Sequence[tuple[Content, bool]], chosen: int | None) -> None:
        """A row is its text, and whether it can be chosen."""
        if rows != self._rows:
            self._rows = rows
            self.set_options([Option(text, disabled=not is_able) for text, is_able in rows])
        self.highlighted = chosen

    def on_resize(self) -> None:
        self.scroll_to_highlight()

    def action_move(self, by: int) -> None:
        self.post_message(Moved(self, by))

    def on_mouse_scroll_down(self, event: events.MouseEvent, by: int = 1) -> None:
        event.prevent_default()
        self.action_move(by)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self.on_mouse_scroll_down(event, -1)


class RunsKey(ChartPane, can_focus=True):
    BINDINGS = [*UP_AND_DOWN]

    def action_move(self, by: int) -> None:
        self.post_message(Moved(self, by))
