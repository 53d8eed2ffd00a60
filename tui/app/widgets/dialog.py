"""What every dialog has, and the simplest one: a page to read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.message import Message
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Static

from gdtui.tui.app.widgets.text import spelled
from gdtui.tui.terminal.shell import FramedScreen

# What is to be done when something is chosen. It may be a coroutine function.
Deed = Callable[[], object]


@dataclass
class Chosen(Message):
    deed: Deed


class Dialog(ModalScreen[None], FramedScreen):
    BINDINGS = [Binding("escape", "dismiss", "close")]

    def __init__(self, title: str, body: Iterable[Widget], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._error = Static(id="error")
        self.box = Vertical(*body, self._error, id="box")
        self.box.border_title = spelled(self, title)

    def compose(self) -> ComposeResult:
        yield self.box
        yield Footer(compact=True, show_command_palette=False)

    def refuse(self, cause: str) -> None:
        self._error.update(spelled(self, cause))
        self._error.display = bool(cause)


class TextPage(Dialog):
    BINDINGS = [
        Binding("enter,q,question_mark", "dismiss", show=False),
        Binding("j", "turn(1)", show=False),
        Binding("k", "turn(-1)", show=False),
        Binding("space", "turn(10)", show=False),
    ]

    def __init__(self, title: str, *body: Widget, classes: str = "") -> None:
        self._page = VerticalScroll(*body)
        super().__init__(title, [self._page], classes)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:  # beside the box
            self.dismiss()

    def action_turn(self, lines: int) -> None:
        self._page.scroll_relative(y=lines)
