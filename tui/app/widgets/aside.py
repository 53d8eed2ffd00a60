"""A lesson's hint or solution."""

from collections.abc import Sequence
from typing import cast

from textual import events
from textual.binding import Binding

from gdtui.tui.app.widgets.dialog import Chosen, Deed, TextPage
from gdtui.tui.terminal.shell import Shell


class Aside(TextPage):
    """While a question is open, what could answer it closes this, and goes to the answer."""

    BINDINGS = [
        Binding("enter,exclamation_mark", "go_on('Hint')", "show the solution"),
        Binding("enter", "go_on('Solution')", "play it"),
        Binding("enter", "dismiss", show=False),
    ]

    def __init__(self, title: str, paragraphs: Sequence[str], is_asking: bool, onward: Deed | None) -> None:
        from gdtui.tui.app.widgets.prose import Prose  # only here, as Markdown is slow to import

        super().__init__(title, Prose(paragraphs))
        self._kind, self._is_asking, self._onward = title, is_asking, onward

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "go_on" or (self._onward is not None and parameters == (self._kind,))

    def action_go_on(self, kind: str) -> None:
        if self._onward:
            self.post_message(Chosen(self._onward))

    def on_key(self, event: events.Key) -> None:
        could_answer = event.key in ("up", "down") or (event.is_printable and event.character not in [*"!?q"])
        if self._is_asking and could_answer:
            self._give_way(event)

    def on_paste(self, event: events.Paste) -> None:
        self._give_way(event)

    def _give_way(self, event: events.Key | events.Paste) -> None:
        event.stop()
        self.dismiss()
        cast(Shell, self.app).turns.repeat(event)
